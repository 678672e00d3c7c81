"""The time and size of the web page of a million rounds, between 2 bots and between 40."""

import tempfile
from pathlib import Path

from benchmarks.measure import cost, run_cost
from tests.support import BANK, POINTS, Club, stands_at


def main():
    for bots, deals in ((2, 25_000), (40, 33)):
        with tempfile.TemporaryDirectory() as temporary:
            club = Club(Path(temporary))
            entries = [stands_at(3 + number % 8 / 2, f"pupil-{number}") for number in range(bots)]
            config = club.config(entries, {"bank": BANK, "points": {**POINTS, "rounds": 10}}, deals=deals)
            _, folder = run_cost(club, config)
            seconds, size = cost(club, "report", folder).seconds, (folder / "report.html").stat().st_size
            print(f"{bots} bots, {bots * (bots - 1) * deals * 20:,} rounds: {seconds:.1f} s, {size / 1e6:.2f} MB")


if __name__ == "__main__":
    main()
