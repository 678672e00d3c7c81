"""How time, memory and disk grow: with the games, and with the bots. Linux only."""

import tempfile
from pathlib import Path

import numpy as np

from benchmarks.measure import cost, run_cost
from tests.support import BANK, POINTS, Club, stands_at


def more_games(club):
    def league(deals):
        return run_cost(club, club.config([stands_at(4), stands_at(5)], deals=deals), "--jobs", 1)

    (small, _), (large, folder) = league(50_000), league(500_000)
    print(f"A million rounds, one job: {small.seconds:.1f} s and {small.megabytes:.0f} MB")
    print(f"Ten times the games: {large.seconds / small.seconds:.1f} times the time, ", end="")
    print(f"{large.megabytes / small.megabytes:.2f} times the memory")
    print(f"The store: {(folder / 'run.sqlite').stat().st_size / 10**7:.1f} bytes a heads-up round")
    print(f"arena results on ten million rounds: {cost(club, 'results', folder).seconds:.2f} s")
    print(f"arena --help: {np.median([cost(club, '--help').seconds for _ in range(9)]):.3f} s", flush=True)


def a_class(club):
    bots = [stands_at(3 + number % 8 / 2, f"pupil-{number}") for number in range(40)]
    spent, _ = run_cost(club, club.config(bots, {"bank": BANK, "points": POINTS}, deals=100))
    print(f"40 bots, heads-up at 100 deals in both games: {spent.seconds:.0f} s", flush=True)


def gauntlets(club):
    def costs(rivals):
        bots = [stands_at(3 + number % 8 / 2, f"bot-{number}") for number in range(rivals)]
        _, folder = run_cost(club, club.config(bots, {"v": {**BANK, "rounds": 2}}, deals=10, gauntlet="bot-0"))
        printed = len(club.arena("results", folder, "--details").stdout)
        page = (folder / "report.html").stat().st_size
        return np.array([cost(club, "results", folder).seconds, cost(club, "report", folder).seconds, printed, page])

    small, large = costs(100), costs(1000)
    for title, one, other in zip(
        ("results, s", "report, s", "printed, bytes", "page, bytes"), small, large, strict=True
    ):
        print(f"A gauntlet of 100 bots and of 1,000, {title}: {one:,.2f} and {other:,.2f}, {other / one:.1f} times")


def main():
    for measure in (more_games, a_class, gauntlets):
        with tempfile.TemporaryDirectory() as folder:
            measure(Club(Path(folder)))


if __name__ == "__main__":
    main()
