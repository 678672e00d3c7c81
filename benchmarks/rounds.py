"""How long a notebook waits for `pandas.DataFrame(run.rounds())` of 240,000 rows. With --against, as a ratio."""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.support import BANK, POINTS, Club, stands_at

MEASURE = """
import sys, time, arena, pandas
run, began = arena.open_run(sys.argv[1]), time.process_time()
frame = pandas.DataFrame(run.rounds())
print(time.process_time() - began, len(frame), pandas.util.hash_pandas_object(frame).sum())
"""


def measure(python, folder):
    """The least CPU seconds of three fresh processes, the number of rows, and a hash of them."""
    tries = [subprocess.check_output([python, "-c", MEASURE, folder], cwd=folder, text=True).split() for _ in range(3)]
    seconds, rows, digest = min(tries, key=lambda found: float(found[0]))
    return float(seconds), int(rows), digest


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--against", metavar="PYTHON", help="the python of another checkout, to read the same run")
    against = parser.parse_args().against
    with tempfile.TemporaryDirectory() as temporary:
        bots, variants = [stands_at(total) for total in range(3, 8)], {"bank": BANK, "points": POINTS | {"rounds": 10}}
        config, folder = Club(Path(temporary)).config(bots, variants, deals=300), Path(temporary, "run")
        # The other plays it, since an older release cannot open a newer one's run.
        play = [against or sys.executable, "-m", "arena", "run", config, "--out", folder]
        subprocess.run(play, cwd=temporary, check=True, capture_output=True)
        seconds, rows, digest = measure(sys.executable, folder)
        print(f"{rows:,} rows: {seconds:.2f} s of CPU", flush=True)
        if against:
            other_seconds, _, other_digest = measure(against, folder)
            assert digest == other_digest, "the rows differ"
            print(
                f"The other gives the same rows in {other_seconds:.2f} s: {other_seconds / seconds:.1f} times as long"
            )


if __name__ == "__main__":
    main()
