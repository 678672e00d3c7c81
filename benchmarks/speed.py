"""Hit-or-stand decisions a second, between threshold bots, beside a bare pinned ping-pong. Linux only."""

import argparse
import os
import shutil
import tempfile
import time
from pathlib import Path
from statistics import median
from unittest.mock import patch

import numpy as np
from tabulate import tabulate

from arena.league.config.file import load_league
from arena.league.referee import run_match
from arena.league.schedule.matches import Schedule
from arena.runner.bot import Conditions
from benchmarks.measure import moves, moves_in, ping_pong, run_cost
from tests import lab
from tests.support import HOUSE, Club, stands_at

PING_PONG, ONE_JOB, TWO_JOBS = "bare ping-pong", "2 bots, one job on one core", "2 bots, two jobs on two cores"


def rate_of(play, specs):
    started = time.perf_counter()
    return moves(map(play, specs)) / (time.perf_counter() - started)


def rates(club, game, deals, cores):
    """One measurement of each path. This process is on the first core."""
    pair = [stands_at(4), stands_at(5)]
    field = [stands_at(3.5 + number % 5 / 2, f"bot-{number}") for number in range(16)]

    def config(bots, deals, seats=2):
        return club.config(bots, {"v": {"game": game, "seats": seats}}, deals=deals, sandbox="required")

    def whole_run(bots, deals, jobs=1, seats=2):
        spent, folder = run_cost(club, config(bots, deals, seats), "--jobs", jobs, cores=cores[:jobs])
        return moves_in(folder) / spent.seconds

    few = load_league(config(pair, 200))
    with patch("arena.runner.player.MOST_PACKED", 1):
        specs = list(Schedule(few, few.variants[0], Conditions()))
        run_match(specs[0])  # Starts the fork server.
        unbatched = rate_of(run_match, specs)
    local = lab.Lab({"4": lab.stands_at(4), "5": lab.stands_at(5)}, load_league(config(pair, deals)).variants[0], 0)
    found = {
        PING_PONG: ping_pong(),
        "unbatched: one decision a message": unbatched,
        "16 bots, 100 deals a table, one job": whole_run(field, 100),
        ONE_JOB: whole_run(pair, deals),
        TWO_JOBS: whole_run(pair, deals, jobs=2),
        "6 bots at 4 seats, 100 deals a table, one job": whole_run(field[:6], 100, seats=4),
        "ceiling: the same games in one process": rate_of(local.play, local.schedule),
    }
    if shutil.which("gcc"):
        in_c = [{**entry, "path": str(HOUSE / "_starters/c")} for entry in pair]
        found["2 starter bots in C, a quarter of the deals, one job"] = whole_run(in_c, deals // 4)
    return found


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--deals", type=int, default=10_000, help="for the rows with two bots")
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    cores = sorted(os.sched_getaffinity(0))
    os.sched_setaffinity(0, cores[:1])
    for game in ("bank", "points"):
        with tempfile.TemporaryDirectory() as folder:
            samples = [rates(Club(Path(folder)), game, options.deals, cores) for _ in range(options.repeats)]
        columns = {path: np.array([sample[path] for sample in samples]) for path in samples[0]}
        baseline, gain = columns[PING_PONG], columns[TWO_JOBS] / columns[ONE_JOB]
        rows = [(path, f"{median(rate):,.0f}", f"{median(rate / baseline):.1f}") for path, rate in columns.items()]
        headings = [f"{game} game, {options.deals:,} deals", "a second", "× ping-pong"]
        print(tabulate(rows, headings, disable_numparse=True))
        print(f"Two jobs are {median(gain):.2f} times one (from {min(gain):.2f} to {max(gain):.2f}).\n", flush=True)


if __name__ == "__main__":
    main()
