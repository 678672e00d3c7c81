"""Is the ranking honest? Calibration, false claims and power. It takes some minutes."""

import argparse
from concurrent.futures import ProcessPoolExecutor
from functools import partial

import numpy as np

from tests.lab import GAMES
from tests.ranking.trials import covers, duel_finds_four_better, duel_tells_twins_apart, league_tells_twins_apart


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=2000)
    parser.add_argument("--jobs", type=int)
    options = parser.parse_args()

    def share(title, trial, seeds=options.seeds):
        print(f"{title}: {np.mean([*pool.map(trial, range(seeds), chunksize=20)]):.1%} of {seeds:,} seeds", flush=True)

    with ProcessPoolExecutor(options.jobs) as pool:
        share("a default duel finds 4 better than 5", duel_finds_four_better, options.seeds // 10)
        for game in GAMES:
            share(f"{game}: the interval covers the exact value", partial(covers, game))
            share(f"{game}: a league tells twins apart", partial(league_tells_twins_apart, game))
            share(f"{game}: a duel tells twins apart", partial(duel_tells_twins_apart, game))


if __name__ == "__main__":
    main()
