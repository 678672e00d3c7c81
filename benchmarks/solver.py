"""How long the solver and the analysis take, and how much memory, through the real commands."""

import tempfile
from pathlib import Path

from benchmarks.measure import cost
from tests.support import Club

POINTS = ["--variant", "siete-y-medio"]
# In order: the first run of each set of rules fills the cache for those after it.
CASES = [
    ("first solve", ["solve"]),
    ("first solve, matta: whole", ["solve", "--rule", "matta=whole"]),
    ("first solve, bet_after_first_card", ["solve", "--rule", "bet_after_first_card=true"]),
    ("first solve, by wins", ["solve", "--rule", "rank_by=wins"]),
    ("first solve, points", ["solve", *POINTS]),
    ("first solve, points, by wins", ["solve", *POINTS, "--rule", "rank_by=wins"]),
    ("cached solve", ["solve"]),
    ("cached solve, by wins", ["solve", "--rule", "rank_by=wins"]),
    ("analyze threshold", ["analyze", "threshold"]),
    ("analyze nash, which randomises", ["analyze", "nash"]),
]


def main():
    times = {}
    with tempfile.TemporaryDirectory() as cache:
        for title, args in CASES:
            times[title], megabytes = cost(Club(Path(cache)), *args, env={"XDG_CACHE_HOME": cache})
            print(f"{title:<36}{times[title]:6.1f} s{megabytes:6.0f} MB", flush=True)
    for title in ("first solve", "first solve, points"):
        print(f"{title}: by wins takes {times[f'{title}, by wins'] / times[title]:.1f} times as long; the target is 5")


if __name__ == "__main__":
    main()
