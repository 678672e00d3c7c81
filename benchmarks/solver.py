"""How long the solver and the analysis take, and how much memory, through the real commands."""

import tempfile
from pathlib import Path

from benchmarks.measure import cost
from tests.support import Club

# In order: the first run of each set of rules fills the cache for those after it.
CASES = [
    ("first solve", ["solve"]),
    ("first solve, matta: whole", ["solve", "--rule", "matta=whole"]),
    ("first solve, bet_after_first_card", ["solve", "--rule", "bet_after_first_card=true"]),
    ("cached solve", ["solve"]),
    ("analyze threshold", ["analyze", "threshold"]),
    ("analyze nash, which randomises", ["analyze", "nash"]),
]


def main():
    with tempfile.TemporaryDirectory() as cache:
        for title, args in CASES:
            seconds, megabytes = cost(
                Club(Path(cache)), *args, "--variant", "sette-e-mezzo", env={"XDG_CACHE_HOME": cache}
            )
            print(f"{title:<36}{seconds:6.1f} s{megabytes:6.0f} MB", flush=True)


if __name__ == "__main__":
    main()
