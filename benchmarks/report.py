"""The time and size of the web page: of a million rounds, and of a gauntlet as it grows tenfold."""

import tempfile
import time
from pathlib import Path

from arena.league.ranking.overall import rank_league
from arena.league.report.page import write_report
from arena.league.store import Store
from benchmarks.measure import cost, run_cost
from tests.support import BANK, POINTS, Club, stands_at

FAULTY = "def play(view): return 1 / 0 if view.total == 7 and view.round < 4 else 'stand'"


def million_rounds(club, bots, deals):
    entries = [stands_at(3 + number % 8 / 2, f"pupil-{number}") for number in range(bots)]
    config = club.config(entries, {"bank": BANK, "points": {**POINTS, "rounds": 10}}, deals=deals)
    _, folder = run_cost(club, config)
    seconds, size = cost(club, "report", folder).seconds, (folder / "report.html").stat().st_size
    print(f"{bots} bots, {bots * (bots - 1) * deals * 20:,} rounds: {seconds:.1f} s, {size / 1e6:.2f} MB", flush=True)


def gauntlet(club, bots):
    """The page's CPU seconds and bytes. Every bot has faults, and so a replay of its own: the worst case."""
    path = str(club.write("faulty.py", FAULTY))
    config = club.config([{"path": path, "name": f"pupil-{number}"} for number in range(bots)], deals=10)
    _, folder = run_cost(club, config, "--gauntlet", "pupil-0")
    with Store(folder) as store:
        result, seconds = rank_league(store), []
        for _ in range(3):
            began = time.process_time()
            size = write_report(store, result).stat().st_size
            seconds.append(time.process_time() - began)
    print(f"A gauntlet of {bots:,} bots: {min(seconds):.2f} s of CPU, {size / 1e6:.2f} MB", flush=True)
    return min(seconds), size


def main():
    with tempfile.TemporaryDirectory() as temporary:
        club = Club(Path(temporary))
        for bots, deals in ((2, 25_000), (40, 33)):
            million_rounds(club, bots, deals)
        seconds, size = (large / small for small, large in zip(gauntlet(club, 100), gauntlet(club, 1000), strict=True))
        print(f"Ten times the matches: {seconds:.1f} times the time, {size:.1f} times the size")


if __name__ == "__main__":
    main()
