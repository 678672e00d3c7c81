"""Hit-or-stand decisions a second, between threshold bots, beside a bare pinned ping-pong. Linux only."""

import argparse
import os
import shutil
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from statistics import median
from unittest.mock import patch

from tabulate import tabulate

from arena.league.config.file import LeagueFile
from arena.league.referee import run_match
from arena.league.schedule.matches import Schedule
from arena.runner.bot import Conditions
from benchmarks.measure import moves, moves_in, ping_pong, run_cost
from tests import lab
from tests.support import HOUSE, Club, stands_at

GAMES = ("bank", "points")
PAIR = [stands_at(4), stands_at(5)]
FIELD = [stands_at(3.5 + number % 5 / 2, f"bot-{number}") for number in range(16)]
IN_C = [{**entry, "path": str(HOUSE / "_starters/c")} for entry in PAIR]
ROWS = {
    "unbatched": "one decision a message",
    "pair": "2 bots",
    "pair-2": "the same, with two jobs on two cores",
    "class": "16 bots, 100 deals a table",
    "class-2": "the same, with two jobs on two cores",
    "class-twice": "two such leagues at once, of one job each",
    "seats": "6 bots at 4 seats, 100 deals a table",
    "c": "2 starter bots in C, a quarter of the deals",
    "ceiling": "the games of the 2 bots in one process",
}


class Trials:
    """Each gives one measurement, in decisions a second. This process is on the first of `cores`."""

    def __init__(self, club, game, deals, cores):
        self._club, self._game, self._deals, self._cores = club, game, deals, cores
        self.by_row = {
            "unbatched": self._unbatched,
            "pair": partial(self._whole_run, PAIR, deals),
            "pair-2": partial(self._whole_run, PAIR, deals, jobs=2),
            "class": partial(self._whole_run, FIELD, 100),
            "class-2": partial(self._whole_run, FIELD, 100, jobs=2),
            "class-twice": self._twice,
            "seats": partial(self._whole_run, FIELD[:6], 100, seats=4),
            "c": partial(self._whole_run, IN_C, deals // 4),
            "ceiling": self._ceiling,
        }

    def _config(self, bots, deals, seats=2):
        return self._club.config(bots, {"v": {"game": self._game, "seats": seats}}, deals=deals, sandbox="required")

    def _whole_run(self, bots, deals, jobs=1, seats=2):
        spent, folder = run_cost(self._club, self._config(bots, deals, seats), "--jobs", jobs, cores=self._cores[:jobs])
        return moves_in(folder) / spent.seconds

    def _twice(self):
        """Nothing is shared or waited for, so two jobs cannot gain more on this machine."""
        config = self._config(FIELD, 100)
        with ThreadPoolExecutor() as pool:
            runs = list(pool.map(lambda core: run_cost(self._club, config, "--jobs", 1, cores=[core]), self._cores[:2]))
        return sum(moves_in(folder) / spent.seconds for spent, folder in runs)

    def _unbatched(self):
        league = LeagueFile(self._config(PAIR, 200)).league
        specs = list(Schedule(league, league.variants[0], Conditions()))
        with patch("arena.runner.player.MOST_PACKED", 1):
            run_match(specs[0])  # Starts the fork server.
            return rate_of(run_match, specs)

    def _ceiling(self):
        variant = LeagueFile(self._config(PAIR, self._deals)).league.variants[0]
        local = lab.Lab({"4": lab.stands_at(4), "5": lab.stands_at(5)}, variant, 0)
        return rate_of(local.play, local.schedule)


def rate_of(play, specs):
    started = time.perf_counter()
    return moves(map(play, specs)) / (time.perf_counter() - started)


def measure(trials, rows, repeats):
    """By row: each repeat's rate, and the mean of the ping-pongs just before and after it."""
    samples, before = {row: [] for row in rows}, ping_pong()
    for _ in range(repeats):
        for row in rows:
            rate, after = trials.by_row[row](), ping_pong()
            samples[row].append((rate, (before + after) / 2))
            before = after
    return samples


def table(title, samples):
    lines = [("", "a bare ping-pong", f"{median(ping for each in samples.values() for _, ping in each):,.0f}", "1", "")]
    for row, each in samples.items():
        over_one_job = ""
        if "-" in row and (alone := samples.get(row.partition("-")[0])):
            over_one_job = spread([two / one for (two, _), (one, _) in zip(each, alone, strict=True)], digits=2)
        rates, ratios = [rate for rate, _ in each], [rate / ping for rate, ping in each]
        lines.append((row, ROWS[row], f"{median(rates):,.0f}", spread(ratios, digits=1), over_one_job))
    return tabulate(lines, ["row", title, "a second", "× ping-pong", "× one job"], disable_numparse=True)


def spread(values, digits):
    return f"{median(values):.{digits}f} ({min(values):.{digits}f} to {max(values):.{digits}f})"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", nargs="+", choices=ROWS, help="only these")
    parser.add_argument("--game", choices=GAMES, help="only this one")
    parser.add_argument("--deals", type=int, default=10_000, help="for the rows with two bots")
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    rows = options.rows or [row for row in ROWS if row != "c" or shutil.which("gcc")]
    cores = sorted(os.sched_getaffinity(0))
    os.sched_setaffinity(0, cores[:1])
    for game in [options.game] if options.game else GAMES:
        with tempfile.TemporaryDirectory() as folder:
            samples = measure(Trials(Club(Path(folder)), game, options.deals, cores), rows, options.repeats)
        print(table(f"{game} game, {options.deals:,} deals", samples), end="\n\n", flush=True)


if __name__ == "__main__":
    main()
