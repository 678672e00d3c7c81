"""Hit-or-stand decisions a second, heads-up between threshold bots, beside a bare pinned ping-pong. Linux only."""

import argparse
import os
import tempfile
import time
from pathlib import Path
from statistics import median
from unittest.mock import patch

import numpy as np
from tabulate import tabulate

from arena.config.league import load_league
from arena.model.match import Conditions
from arena.referee.match import run_match
from arena.schedule.matches import Schedule
from benchmarks.measure import moves, moves_in, ping_pong, run_cost
from tests import lab
from tests.support import Club, stands_at


def rate_of(play, specs):
    started = time.perf_counter()
    return moves(map(play, specs)) / (time.perf_counter() - started)


def rates(club, game, deals, cores):
    """One measurement of each path. This process is on the first core."""

    def config(deals):
        return club.config([stands_at(4), stands_at(5)], {"v": {"game": game}}, deals=deals, sandbox="required")

    def whole_run(jobs):
        spent, folder = run_cost(club, config(deals), "--jobs", jobs, cores=cores[:jobs])
        return moves_in(folder) / spent.seconds

    few = load_league(config(200))
    with patch("arena.runner.player.MOST_PACKED", 1):
        specs = list(Schedule(few, few.variants[0], Conditions()))
        run_match(specs[0])  # Starts the fork server.
        unbatched = rate_of(run_match, specs)
    local = lab.Lab({"4": lab.stands_at(4), "5": lab.stands_at(5)}, load_league(config(deals)).variants[0], 0)
    return {
        "bare ping-pong": ping_pong(),
        "unbatched: one decision a message": unbatched,
        "arena run, one job on one core": whole_run(1),
        "arena run, two jobs on two cores": whole_run(2),
        "ceiling: the same games in one process": rate_of(local.play, local.schedule),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--deals", type=int, default=10_000)
    parser.add_argument("--repeats", type=int, default=9)
    options = parser.parse_args()
    cores = sorted(os.sched_getaffinity(0))
    os.sched_setaffinity(0, cores[:1])
    for game in ("bank", "points"):
        with tempfile.TemporaryDirectory() as folder:
            samples = [rates(Club(Path(folder)), game, options.deals, cores) for _ in range(options.repeats)]
        columns = {path: np.array([sample[path] for sample in samples]) for path in samples[0]}
        baseline, _, one, two, _ = columns.values()
        rows = [(path, f"{median(rate):,.0f}", f"{median(rate / baseline):.1f}") for path, rate in columns.items()]
        print(
            tabulate(rows, [f"{game} game, {options.deals:,} deals", "a second", "× ping-pong"], disable_numparse=True)
        )
        print(
            f"Two jobs are {median(gain := two / one):.2f} times one (from {min(gain):.2f} to {max(gain):.2f}).\n",
            flush=True,
        )


if __name__ == "__main__":
    main()
