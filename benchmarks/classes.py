"""A class: what it costs, how steady its marks are, whether all are accounted for, false claims, and fuzzing."""

import argparse
import json
import random
import resource
import statistics
import tempfile
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

from msgspec import structs

import arena
from arena.classroom.assessment import GradeTerms
from arena.classroom.grade import MAX_DEALS, MAX_DEALS_FOR_MARKS
from arena.classroom.marking import Marker
from arena.classroom.marks import overall_mark, read_marks
from arena.league.config.file import DEFAULT_VARIANTS, LeagueFile
from arena.league.job import new_job
from arena.runner.snapshot import take_snapshot
from benchmarks.measure import cost
from tests.classroom.classes import LAYOUTS, download, messy_class, policy, roster
from tests.classroom.equals import verdict_of_an_equal
from tests.classroom.fuzz import try_a_file, try_some_names
from tests.classroom.packing import zipped
from tests.support import BANK, HOUSE, POINTS, Club

GAMES = {"bank": BANK, "points": POINTS}
_WAVERERS = {"about-4": [4] * 9 + [5], "about-5": [4.5, 5, 5, 5.5]}
DEALS = 150
"""As in the shipped league."""
WAVERER = """\
def play(view):
    return "hit" if view.total < view.rng.choice({limits}) else "stand"
"""
HALF = """
inferring = play


def play(view):
    if view.rng.random() < 0.5:
        return inferring(view)
    return "hit" if view.total < 5 else "stand"
"""
"""Added to `inferrer`, it makes a bot that is halfway up the steepest part of the scale."""


def costs(club, options):
    """A messy class, beside its round robin."""
    pupils = messy_class(options.size)
    marked, config = _take_in_and_mark(club, download(pupils, "moodle"), roster(pupils), options)
    round_robin = cost(club, "run", config, "--out", "run").seconds
    print(f"round robin: {round_robin:.1f} s; intake and marks over the round robin: {marked / round_robin:.2f}")


def growth(club, options):
    """A class, and one ten times as large with the same mix of play. No two bots have the same bytes."""
    seconds = []
    for size in (options.size, 10 * options.size):
        files = {
            f"Pupil {number}_{number}_assignsubmission_file/bot.py": f"# {number}\n{policy(number % options.size)}"
            for number in range(size)
        }
        listed = "name,email\n" + "".join(f"Pupil {number},p{number}@example.org\n" for number in range(size))
        seconds.append(_take_in_and_mark(Club(club.folder / str(size)), files, listed, options)[0])
    print(f"{10 * options.size} over {options.size}: {seconds[1] / seconds[0]:.2f}")


def _take_in_and_mark(club, files, listed, options):
    club.write("all.zip", zipped(files))
    club.write("roster.csv", listed)
    config = club.config(["bots/*"], {game: GAMES[game] for game in options.games}, deals=DEALS)
    for game in options.games:
        arena.solve(variant=game)  # A machine solves a variant once, and keeps the solution.
    intake = cost(club, "intake", "all.zip", "--roster", "roster.csv", "--config", config).seconds
    grade = cost(club, "grade", config, "--marks", options.marks, "--out", "grades", "--seed", 1).seconds
    rows = json.loads((club.folder / "grades/grades.json").read_bytes())["grades"]
    deals = [sum(mark["deals"] for mark in row["variant_marks"]) for row in rows if row["variant_marks"]]
    games = (club.folder / "grades/games/run.sqlite").stat().st_size / 2**20
    print(
        f"{len(rows)} people: intake {intake:.1f} s, marks {grade:.1f} s; {statistics.mean(deals):,.0f} deals a bot, "
        f"at most {max(deals):,}; {games:.1f} MB of games"
    )
    return intake + grade, config


def steady(club, options):
    """Each bot's mark over many seeds. None of them learns, so long matches give the same figures sooner."""
    paths = [HOUSE / f"{name}.py" for name in ("counter", "inferrer", "bold")]
    paths += [club.write(f"{name}.py", WAVERER.format(limits=limits)) for name, limits in _WAVERERS.items()]
    paths.append(club.write("half.py", (HOUSE / "inferrer.py").read_text("utf-8") + HALF))
    scale, found = read_marks(options.marks), {path.stem: [] for path in paths}
    baselines = tuple(take_snapshot(next(HOUSE.glob(f"{name}*"))) for name in scale)
    league = LeagueFile({"deals": 500, "variants": {game: GAMES[game] for game in options.games}}).settings
    with new_job() as job, job.workers(league, options.jobs) as workers:
        for seed in range(options.seeds or 20):
            seeded = structs.replace(league, seed=str(seed))
            terms = GradeTerms(league=seeded, baselines=baselines, marks=scale, max_deals=MAX_DEALS_FOR_MARKS)
            marker = Marker(job, workers, terms)
            marker.check_order()
            for bot, its in marker.mark(list(map(take_snapshot, paths))):
                found[bot.name].append((*overall_mark(its.marks), sum(mark.deals for mark in its.marks)))
    for name, rows in found.items():
        marks, lows, highs, deals = zip(*rows, strict=True)
        mean = statistics.mean(marks)
        covering = sum(low <= round(mean, 2) <= high for low, high in zip(lows, highs, strict=True))
        print(
            f"{name}: mean {mean:.2f}, at most {max(abs(mark - mean) for mark in marks):.2f} from it; "
            f"{covering} of {len(rows)} intervals hold it; {statistics.mean(deals):,.0f} deals"
        )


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
    seeds = range(options.seeds or 200)
    with ProcessPoolExecutor() as pool:
        for variant in DEFAULT_VARIANTS:
            trial = partial(verdict_of_an_equal, variant, max_deals=MAX_DEALS)
            print(f"{variant.name}, {len(seeds)} seeds:", dict(Counter(pool.map(trial, seeds))))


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
    parts = {part.__name__: part for part in (costs, growth, steady, layouts, equals, fuzz)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=parts)
    parser.add_argument("--size", type=int, default=40)
    parser.add_argument("--marks", default="random=2,threshold=5,nash=10")
    parser.add_argument("--games", nargs="+", choices=GAMES, default=list(GAMES))
    parser.add_argument("--seeds", type=int)
    parser.add_argument("--jobs", type=int)
    parser.add_argument("--cases", type=int, default=20_000)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        parts[options.part](Club(Path(folder)), options)


if __name__ == "__main__":
    main()
