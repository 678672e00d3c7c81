"""Kills a contest site or its worker at random moments, while entrants upload and closing runs are played."""

import argparse
import tempfile
from pathlib import Path

from tests.support import Club
from tests.web.kills import survive_kills


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--times", type=int, default=20)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        outcome = survive_kills(Club(Path(folder)), options.times, options.seed)
    print(
        f"{options.times} kills, {outcome.acknowledged} uploads acknowledged: {outcome.lost} lost, "
        f"{outcome.unchecked} not accepted. The ladder equals a plain run's: {outcome.is_same_ladder}. "
        f"{outcome.kills_in_closing} kills came during a closing run. All have their grades, and the last equals a "
        f"plain run: {outcome.is_same_closing}."
    )


if __name__ == "__main__":
    main()
