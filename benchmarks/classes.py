"""A messy class: what it costs, whether everyone is accounted for, false claims, and the readers under fuzzing."""

import argparse
import csv
import random
import resource
import tempfile
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import arena
from arena.classroom.grade import MAX_DEALS
from arena.league.config.file import DEFAULT_VARIANTS
from benchmarks.measure import cost
from tests.classroom.classes import LAYOUTS, download, messy_class, roster
from tests.classroom.equals import verdict_of_an_equal
from tests.classroom.fuzz import try_a_file, try_some_names
from tests.classroom.packing import zipped
from tests.support import BANK, POINTS, Club


def costs(club, options):
    """The round robin has as many deals as the shipped league."""
    pupils = messy_class(options.size)
    club.write("all.zip", zipped(download(pupils, "moodle")))
    club.write("roster.csv", roster(pupils))
    config = club.config(["bots/*"], {"bank": BANK, "points": POINTS}, deals=150)
    arena.solve(variant="bank")  # A machine solves a variant once, and keeps the solution.
    seconds = {
        "intake": cost(club, "intake", "all.zip", "--roster", "roster.csv", "--config", config).seconds,
        "grade": cost(club, "grade", config, "--baselines", options.baselines, "--out", "grades", "--seed", 1).seconds,
        "round robin": cost(club, "run", config, "--out", "run").seconds,
    }
    print(", ".join(f"{name}: {value:.1f} s" for name, value in seconds.items()))
    print(
        f"intake and grade over the round robin: {(seconds['intake'] + seconds['grade']) / seconds['round robin']:.2f}"
    )
    with (club.folder / "grades/grades.csv").open(encoding="utf-8-sig") as file:
        verdicts = Counter(
            cell for row in csv.DictReader(file) for key, cell in row.items() if "verdict" in key and cell
        )
    print("verdicts:", dict(verdicts))


def layouts(club, options):
    pupils = messy_class(options.size)
    listed = club.write("roster.csv", roster(pupils))
    for layout in LAYOUTS:
        packed = club.write(f"{layout}.zip", zipped(download(pupils, layout)))
        result = arena.intake(packed, to=club.folder / layout, roster=listed, config={"variants": {"v": POINTS}})
        found = {receipt.id: receipt for receipt in result.entrants}
        right = sum(found[p.id].status == p.status and p.reason in found[p.id].reason for p in pupils if p.id in found)
        statuses = dict(Counter(receipt.status for receipt in result.entrants))
        print(f"{layout}: {statuses}; {right} of {len(pupils)} have the status and reason that they were made for")


def equals(club, options):
    with ProcessPoolExecutor() as pool:
        for variant in DEFAULT_VARIANTS:
            trial = partial(verdict_of_an_equal, variant, max_deals=MAX_DEALS)
            print(f"{variant.name}, {options.seeds} seeds:", dict(Counter(pool.map(trial, range(options.seeds)))))


def fuzz(club, options):
    for attempt in (try_a_file, try_some_names):
        rng, slowest, bots = random.Random(0), 0.0, 0
        for _ in range(options.cases):
            started = time.perf_counter()
            bots += bool(attempt(rng))
            slowest = max(slowest, time.perf_counter() - started)
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
        print(
            f"{attempt.__name__}: {bots:,} of {options.cases:,} gave a bot; slowest {slowest:.2f} s; peak {peak:.0f} MB"
        )


def main():
    parts = {part.__name__: part for part in (costs, layouts, equals, fuzz)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=parts)
    parser.add_argument("--size", type=int, default=40)
    parser.add_argument("--baselines", default="random,threshold,counter")
    parser.add_argument("--seeds", type=int, default=200)
    parser.add_argument("--cases", type=int, default=20_000)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        parts[options.part](Club(Path(folder)), options)


if __name__ == "__main__":
    main()
