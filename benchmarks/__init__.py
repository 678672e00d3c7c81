"""Each module is a command, such as `python -m benchmarks.speed`. docs/benchmarks.md has their figures."""
