"""How much faster a population plays as functions than as files: 16 one-line bots at 50 deals, on one core. Linux only.

Each figure is one call of `arena.run` in a new process, with the imports that the call makes and the report.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median

SCRIPT = """
import sys, time, arena

totals = [2.5 + number % 8 / 2 for number in range(16)]
if sys.argv[1] == "functions":
    bots = [lambda view, total=total: "hit" if view.total < total else "stand" for total in totals]
else:
    bots = [f"bot{number}.py" for number in range(16)]
    for bot, total in zip(bots, totals):
        with open(bot, "w") as file:
            file.write(f"def play(view): return 'hit' if view.total < {total} else 'stand'")
started = time.perf_counter()
arena.run({"seed": 1, "deals": 50, "bots": bots, "variants": {"v": {"game": "bank"}}}, jobs=1)
print(time.perf_counter() - started)
"""


def seconds(python, kind):
    with tempfile.TemporaryDirectory() as folder:
        return float(subprocess.check_output([python, "-c", SCRIPT, kind], cwd=folder))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument(
        "--files-with", type=Path, default=sys.executable, help="The python of another install of arena."
    )
    options = parser.parse_args()
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    other = options.files_with.absolute()
    pairs = [(seconds(other, "files"), seconds(sys.executable, "functions")) for _ in range(options.repeats)]
    ratios = [files / functions for files, functions in pairs]
    files, functions = map(median, zip(*pairs, strict=True))
    print(f"As files {files:.2f} s, as functions {functions:.2f} s.")
    print(f"{median(ratios):.1f} times as fast, from {min(ratios):.1f} to {max(ratios):.1f}.")


if __name__ == "__main__":
    main()
