"""Each module is a command, such as `python -m benchmarks.speed`. docs/reference/benchmarks.md has their figures."""
