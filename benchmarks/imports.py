"""What a language adds to the command's start, and a heavy library to a one-job league of 20 matches. Linux only."""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from importlib.util import find_spec
from pathlib import Path
from statistics import median

from tabulate import tabulate

from benchmarks.measure import cost, moves_in, run_cost
from tests.support import Club, stands_at

IMPORTS = {
    "numpy": "import numpy",
    "pandas": "import pandas",
    "sklearn": "from sklearn.linear_model import LogisticRegression",
    "torch": "import torch",
}


def import_seconds(line):
    started = time.perf_counter()
    subprocess.run([sys.executable, "-c", f"{line}; import os; os._exit(0)"], check=True)
    return time.perf_counter() - started


def league_seconds(club, line):
    club.write("learner.py", f"{line}\ndef play(view): return 'hit' if view.total < 5 else 'stand'")
    config = club.config(
        ["learner.py", *(stands_at(4, f"rival-{n}") for n in range(10))], deals=100, gauntlet="learner"
    )
    spent, folder = run_cost(club, config, "--jobs", 1)
    assert moves_in(folder)
    return spent.seconds


def start_rows(club, repeats):
    """The languages take turns, so that a busy moment slows them alike."""
    rows = []
    for command in (["--help"], ["check", "threshold"]):
        samples = [[cost(club, "--lang", code, *command).seconds for code in ("en", "es")] for _ in range(3 * repeats)]
        english, spanish = (median(column) for column in zip(*samples, strict=True))
        rows.append((" ".join(["arena", *command]), f"{english:.2f}", f"{spanish:.2f}", f"{spanish / english:.1f}"))
    return rows


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--languages", action="store_true", help="Leave out the libraries.")
    given = parser.parse_args()
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        club = Club(Path(folder))
        headers = ["command", "English, s", "Spanish, s", "Spanish over English"]
        print(tabulate(start_rows(club, given.repeats), headers, disable_numparse=True), end="\n\n")
        if given.languages:
            return
        for library in filter(find_spec, IMPORTS):
            line = IMPORTS[library]
            samples = [
                (import_seconds(line), league_seconds(club, line) - league_seconds(club, ""))
                for _ in range(given.repeats)
            ]
            once, added = (median(column) for column in zip(*samples, strict=True))
            rows.append((library, f"{once:.2f}", f"{added:.2f}", f"{added / once:.1f}"))
    print(tabulate(rows, ["library", "one import, s", "added to the league, s", "imports"], disable_numparse=True))


if __name__ == "__main__":
    main()
