"""Stops a league at random moments, and checks what is left: no process, no socket, and a run that resumes."""

import argparse
import random
import tempfile
from pathlib import Path

from tests.stops import SIGNALS, league, stop_and_resume
from tests.support import Club


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--times", type=int, default=60)
    times, rng = parser.parse_args().times, random.Random(0)
    with tempfile.TemporaryDirectory() as folder:
        club = Club(Path(folder))
        config = league(club)
        whole = club.run(config)
        for attempt in range(times):
            stop_and_resume(club, config, whole, SIGNALS[attempt % len(SIGNALS)], rng)
    print(f"{times} runs stopped, a third each by Ctrl-C, SIGTERM and SIGKILL: nothing left, and all resumed alike.")


if __name__ == "__main__":
    main()
