"""How long the solver and the analysis take, and how much memory, through the real commands.

It exits with 1 if a target is missed.
"""

import os
import subprocess
import sys
import tempfile
import time

# In order: the first run of each set of rules fills the cache for those after it.
CASES = [
    ("first solve", ["solve"], 20),
    ("first solve, matta: whole", ["solve", "--rule", "matta=whole"], 20),
    ("first solve, bet_after_first_card", ["solve", "--rule", "bet_after_first_card=true"], 20),
    ("cached solve", ["solve"], None),
    ("analyze threshold", ["analyze", "threshold"], 10),
    ("analyze nash, which randomises", ["analyze", "nash"], None),
]
MOST_MB = 1024


def measure(args, cache):
    """The seconds that a command takes, and its peak memory in MB."""
    start = time.perf_counter()
    process = subprocess.Popen(
        [sys.executable, "-m", "arena", *args, "--variant", "sette-e-mezzo"],
        env=os.environ | {"XDG_CACHE_HOME": cache},
        stdout=subprocess.DEVNULL,
    )
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        sys.exit(f"arena {' '.join(args)} failed")
    return time.perf_counter() - start, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def main():
    missed = False
    with tempfile.TemporaryDirectory() as cache:
        for title, args, target in CASES:
            seconds, megabytes = measure(args, cache)
            misses = target is not None and (seconds > target or megabytes > MOST_MB)
            verdict = "" if target is None else f"{'MISSES' if misses else 'within'} {target} s and 1 GB"
            print(f"{title:<36}{seconds:6.1f} s{megabytes:6.0f} MB   {verdict}".rstrip(), flush=True)
            missed |= misses
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
