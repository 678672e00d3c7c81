"""Is the ranking honest? Coverage, false claims, power, collusion and finals. Name some parts, or run all."""

import argparse
from concurrent.futures import ProcessPoolExecutor
from functools import partial

import numpy as np

from arena.report.warnings import warnings_of
from tests.lab import GAMES
from tests.ranking import trials


def intervals(share, seeds):
    share("a default duel finds 4 better than 5", trials.duel_finds_four_better, seeds // 10)
    for game in GAMES:
        share(f"{game}: the interval covers the exact value", partial(trials.covers, game), seeds)
        share(f"{game}: a league tells twins apart", partial(trials.league_tells_twins_apart, game), seeds)
        share(f"{game}: a duel tells twins apart", partial(trials.duel_tells_twins_apart, game), seeds // 10)


def copies(share, seeds):
    for kind in ("head to head", "overall", "final"):
        for number in (2, 3, 8):
            trial = partial(trials.twins_keep_their_places, number, kind)
            share(f"{kind}: the ranges of {number} copies cover their places", trial, seeds)


def thrown(seats, throws_high, seed):
    result = trials.collusion(seats, throws_high, seed)
    is_named = any(warning.bots[:2] == ["friend", "thrower"] for warning in warnings_of(result))
    return trials.friend_is_surely_above_a_better_bot(result), is_named


def collusion(share, seeds):
    share("made-up fields: the friend is surely above a bot that beats it", trials.accomplice_lifts_its_friend, seeds)
    for seats in (2, 3, 4):
        for throws_high, bets in ((True, "the largest bets"), (False, "the smallest")):
            title = f"{seats} seats, throwing {bets}: the friend is surely above a better bot; a warning names both"
            share(title, partial(thrown, seats, throws_high), seeds // 100)


def finals(share, seeds):
    deals = np.array(
        [[trials.deals_to_settle(40, seed, final) for final in (True, False)] for seed in range(seeds // 400)]
    )
    with_final, without = np.median(deals, axis=0)
    ratios = deals[:, 0] / deals[:, 1]
    print(f"The top three of 40 bots: {with_final:,.0f} deals with a final and {without:,.0f} without, as medians.")
    print(f"A final takes {np.median(ratios):.1%} of the deals; at most {ratios.max():.1%} in {len(deals)} seeds.")


def main():
    parts = {part.__name__: part for part in (intervals, copies, collusion, finals)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(parts), help=", ".join(parts))
    parser.add_argument("--seeds", type=int, default=2000)
    parser.add_argument("--jobs", type=int)
    options = parser.parse_args()

    def share(title, trial, seeds):
        shares = np.atleast_1d(np.mean([*pool.map(trial, range(seeds), chunksize=10)], axis=0))
        print(f"{title}: {'; '.join(f'{each:.1%}' for each in shares)} of {seeds:,} seeds", flush=True)

    with ProcessPoolExecutor(options.jobs) as pool:
        for name in options.parts:
            parts[name](share, options.seeds)


if __name__ == "__main__":
    main()
