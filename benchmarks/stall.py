"""How long one bot can hold up a match of 100 deals, within the default limits. It takes a few minutes."""

import argparse
import tempfile
import time
from pathlib import Path

from tabulate import tabulate

from arena.league.config.file import LeagueFile
from arena.league.referee import run_match
from arena.league.schedule.matches import Schedule
from arena.runner.bot import Conditions
from arena.runner.launcher import current_launcher
from arena.runner.snapshot import MOST_BYTES, MOST_FILES
from tests.support import FIXTURES, PYTHON, Club, stands_at

DAWDLES = """
    import time
    time.sleep(9.5)

    def play(view):
        time.sleep(0.019)
        return "hit" if view.total < 7.5 else "stand"

    def bet(view):
        time.sleep(0.019)
        return view.min_bet
"""
FIDGETS = """
    import threading, time
    time.sleep(9.5)

    def fidget():
        while True:
            time.sleep(0.001)

    threading.stack_size(2**18)
    for target in [threading.Event().wait] * 100 + [fidget]:
        threading.Thread(target=target, daemon=True).start()

    def play(view):
        time.sleep(0.9)
        return "stand"
"""


def crowded_folder(club):
    for number in range(MOST_FILES - 1):
        club.write(f"crowded/{number % 25}/{number}", bytes(MOST_BYTES // MOST_FILES))
    return club.write("crowded/bot.py", "def play(view): return 'stand'").parent


def main():
    argparse.ArgumentParser(description=__doc__).parse_args()
    with tempfile.TemporaryDirectory() as folder:
        club = Club(Path(folder))
        restarts = {"command": [PYTHON, "speaker.py", "slow-start-garbage", "9.5"], "dir": str(FIXTURES / "raw")}
        bots = {
            "plays at once": stands_at(4),
            "ships as many files and bytes as it may": crowded_folder(club),
            "uses all its time, and draws as often as it can": club.write("dawdles.py", DAWDLES),
            "starts slowly and breaks the protocol, again and again": restarts,
            "sleeps, with threads that make it look busy": club.write("fidgets.py", FIDGETS),
        }
        rows = []
        for name, entry in bots.items():
            league = LeagueFile(club.config([entry, stands_at(5)], deals=100)).league
            spec = next(iter(Schedule(league, league.variants[0], Conditions())))
            for bot in spec.seating:  # Unpacking is done once a run.
                current_launcher().prepare(bot, spec.conditions)
            if not rows:
                run_match(spec)  # Starts the fork server.
            started = time.perf_counter()
            seat = next(seat for seat in run_match(spec).seats if seat.bot != "at-5")
            seconds = time.perf_counter() - started
            outcome = "out" if seat.disqualified_for else "in"
            rows.append((name, f"{seconds:.2f}", f"{seat.seconds:.2f}", f"{seat.decisions:,}", outcome))
    print(tabulate(rows, ["the bot", "seconds", "charged", "decisions", ""], disable_numparse=True))


if __name__ == "__main__":
    main()
