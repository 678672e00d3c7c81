"""Where the CPU time of a class's match goes, beside what a bare ping-pong would take. On one core; Linux only."""

import argparse
import os
import resource
import tempfile
from pathlib import Path

import numpy as np
import psutil
from tabulate import tabulate

from arena.league.config.file import LeagueFile
from arena.league.referee import run_matches
from arena.league.schedule.matches import Schedule
from arena.runner.bot import Conditions
from benchmarks.measure import moves, ping_pong
from benchmarks.speed import FIELD, GAMES
from tests.support import Club

PARTS = ("the referee", "its kernel", "the fork server", "two bots", "their kernel")
GROUP = 15


def cpu_seconds():
    """So far, for each of `PARTS`. The bots are the fork server's children."""
    own, servers = resource.getrusage(resource.RUSAGE_SELF), [each.cpu_times() for each in psutil.Process().children()]
    of_servers = np.sum([(each.user + each.system, each.children_user, each.children_system) for each in servers], 0)
    return np.array([own.ru_utime, own.ru_stime, *of_servers])


def row(club, game, deals):
    league = LeagueFile(club.config(FIELD, {"v": {"game": game}}, deals=deals)).league
    specs = [spec for spec in Schedule(league, league.variants[0], Conditions(sandbox="required")) if not spec.rotation]
    run_matches(specs[:GROUP])  # Starts the fork server, and unpacks the bots.
    before = cpu_seconds()
    decisions = sum(moves(run_matches(specs[start : start + GROUP])) for start in range(0, len(specs), GROUP))
    parts = 1000 * (cpu_seconds() - before) / len(specs)
    return [f"{game}, {deals} deals", *parts, parts.sum(), 1000 * decisions / len(specs) / ping_pong()]


def main():
    argparse.ArgumentParser(description=__doc__).parse_args()
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    with tempfile.TemporaryDirectory() as folder:
        rows = [row(Club(Path(folder)), game, deals) for game in GAMES for deals in (1, 100)]
    print(tabulate(rows, ["ms a match", *PARTS, "in all", "a ping-pong for each decision"], floatfmt=".1f"))


if __name__ == "__main__":
    main()
