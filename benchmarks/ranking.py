"""Is the ranking honest? Coverage, false claims, power, collusion and finals. Name some parts, or run all."""

import argparse
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import product

import numpy as np

from tests.lab import GAMES
from tests.league.ranking import trials

RANKINGS = ("rating", "head_to_head")
FIELDS = [(2, 2, None), (8, 2, None), (40, 2, None), (40, 2, 200), (6, 3, None), (9, 4, 27), (20, 4, 100)]
"""Bots, seats and `max_tables`."""


def intervals(share, seeds):
    share("a default duel finds 4 better than 5", trials.duel_finds_four_better, seeds // 10)
    for game in GAMES:
        share(f"{game}: the interval covers the exact value", partial(trials.covers, game), seeds)
        share(f"{game}: a league tells twins apart", partial(trials.league_tells_twins_apart, game), seeds)
        share(f"{game}: a duel tells twins apart", partial(trials.duel_tells_twins_apart, game), seeds // 10)


def copies(share, seeds):
    for ranking, kind, number in product(RANKINGS, ("variant", "overall", "final"), (2, 3, 8)):
        trial = partial(trials.twins_keep_their_places, number, kind, ranking=ranking)
        share(f"{ranking}, {kind}: the ranges of {number} copies cover their places", trial, seeds)


def stakes(share, seeds):
    for max_bet in (100, 10_000):
        share(f"rare bets of {max_bet:,}: the interval covers", partial(trials.rare_bets_are_covered, max_bet), seeds)
    for game, totals in product(GAMES, ((4, 5), (4.5, 5), (4, 4.5, 5, 5.5, 6))):
        share(f"{game}, standing at {totals}: the width", partial(trials.widening, game, totals), seeds // 100)


def rating(share, seeds):
    for bots, seats, most in FIELDS:
        field, few = f"{bots} bots at {seats} seats, max_tables {most}", seeds // (1 if bots < 20 else 5)
        share(f"{field}: copies are put in order", partial(trials.copies_are_put_in_order, bots, seats, most), few)
        for wildness in (1, 10):
            trial = partial(trials.ranges_hold, bots, seats, most, wildness)
            share(f"{field}, noise ×{wildness}: all ranges hold; intervals hold; pairs apart", trial, few)


def classes(share, seeds):
    share("a class of 40 at 100 deals: pairs apart", trials.class_is_told_apart, max(1, seeds // 250))


def ladders(share, seeds):
    for kind in ("even", "class", "real"):
        title = f"a ladder of 300, {kind}: all ranges hold the long run; and one round robin; pairs apart; correlation"
        share(title, partial(trials.ladder_agrees, kind, 300), max(1, seeds // 100))


def thrown(seats, throws_high, seed):
    result = trials.collusion(seats, throws_high, seed, honest=max(3, seats), ranking="rating")
    is_named = any(warning.bots[:2] == ["friend", "thrower"] for warning in result.warnings)
    return trials.friend_is_surely_above_a_better_bot(result), is_named


def collusion(share, seeds):
    for ranking in RANKINGS:
        trial = partial(trials.accomplice_lifts_its_friend, ranking=ranking)
        share(f"{ranking}: the friend is surely above a bot that beats it", trial, seeds)
    for seats in (2, 3, 4):
        for bots in (seats + 2, 10, 40):
            trial = partial(trials.friend_passes_a_better_bot, bots, seats)
            share(f"{bots} bots at {seats} seats: the friend is surely above a better bot", trial, seeds // (bots // 4))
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
    parts = {part.__name__: part for part in (intervals, stakes, rating, classes, ladders, copies, collusion, finals)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(parts), help=", ".join(parts))
    parser.add_argument("--seeds", type=int, default=2000)
    parser.add_argument("--jobs", type=int)
    options = parser.parse_args()

    def share(title, trial, seeds):
        shares = np.atleast_1d(np.mean([*pool.map(trial, range(seeds), chunksize=1 + seeds // 200)], axis=0))
        print(f"{title}: {'; '.join(f'{each:.1%}' for each in shares)} of {seeds:,} seeds", flush=True)

    with ProcessPoolExecutor(options.jobs) as pool:
        for name in options.parts:
            parts[name](share, options.seeds)


if __name__ == "__main__":
    main()
