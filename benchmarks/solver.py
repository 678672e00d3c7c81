"""How long the solver and the analysis take, and how much memory, through the real commands.

It exits with 1 if a target is missed.
"""

import sys
import tempfile
from pathlib import Path

from benchmarks.measure import cost
from tests.support import Club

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


def main():
    missed = False
    with tempfile.TemporaryDirectory() as cache:
        for title, args, target in CASES:
            seconds, megabytes = cost(
                Club(Path(cache)), *args, "--variant", "sette-e-mezzo", env={"XDG_CACHE_HOME": cache}
            )
            misses = target is not None and (seconds > target or megabytes > MOST_MB)
            verdict = "" if target is None else f"{'MISSES' if misses else 'within'} {target} s and 1 GB"
            print(f"{title:<36}{seconds:6.1f} s{megabytes:6.0f} MB   {verdict}".rstrip(), flush=True)
            missed |= misses
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
