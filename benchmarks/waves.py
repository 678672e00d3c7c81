"""What it costs a two-job league to keep its rotations apart: its speed, over that of the same league in one wave."""

import argparse
import tempfile
from pathlib import Path
from statistics import median

from tabulate import tabulate

from benchmarks.measure import cost
from tests.support import Club, stands_at

IN_WAVES = "from arena.league.schedule import scheduler"
IN_ONE_WAVE = f"""{IN_WAVES}
assert scheduler.waves
scheduler.waves = lambda specs, jobs: [sorted(specs, key=lambda spec: spec.rotation)]
"""
LEAGUES = {  # Bots, seats and deals.
    "16 bots, 100 deals": (16, 2, 100),
    "6 bots at 4 seats, 100 deals": (6, 4, 100),
    "2 bots, 10,000 deals: five blocks": (2, 2, 10_000),
    "2 bots, 4,000 deals: two blocks": (2, 2, 4000),
    "2 bots, 2,000 deals: one block": (2, 2, 2000),
}


def seconds(club, config, code):
    return cost(club, "run", config, "--out", tempfile.mkdtemp(dir=club.folder), "--jobs", 2, mishap=code).seconds


def measure(club, bots, seats, deals, repeats):
    field = [stands_at(3.5 + number % 5 / 2, f"bot-{number}") for number in range(bots)]
    config = club.config(field, {"v": {"game": "bank", "seats": seats}}, deals=deals, sandbox="required")
    samples = []
    for repeat in range(repeats):  # Each goes first in turn, since the machine's speed drifts.
        order = (IN_WAVES, IN_ONE_WAVE) if repeat % 2 else (IN_ONE_WAVE, IN_WAVES)
        samples.append({code: seconds(club, config, code) for code in order})
    ratios = [sample[IN_ONE_WAVE] / sample[IN_WAVES] for sample in samples]
    return median(sample[IN_WAVES] for sample in samples), median(ratios), min(ratios), max(ratios)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=6)
    repeats = parser.parse_args().repeats
    with tempfile.TemporaryDirectory() as folder:
        rows = [(name, *measure(Club(Path(folder)), *league, repeats)) for name, league in LEAGUES.items()]
    print(tabulate(rows, ["bank game, two jobs", "seconds", "speed kept", "least", "most"], floatfmt=".2f"))


if __name__ == "__main__":
    main()
