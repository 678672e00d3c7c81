"""Is the ranking honest? Calibration, false claims, power, bias and variance. It takes some minutes."""

import argparse
from concurrent.futures import ProcessPoolExecutor
from functools import cache, partial

import numpy as np

from arena import make_rules
from arena.model.config import Variant
from arena.solver.bank import bank_round
from arena.solver.points import PointsRound
from benchmarks.lab import Lab, bias, house, stands_at, variances

GAMES = ("bank", "points")
UNLIKE = {"low": 2.5, "high": 6.5}
"""Where two bots stand. The value tables stand between 4 and 5."""


def variant(game, deals, **options):
    return Variant("v", make_rules(game, **options), deals)


@cache
def exact_mean(game):
    """What the bot `low` really averages in a game against `high`, from the solver."""
    rules = make_rules(game)
    if game == "points":
        solver = PointsRound(rules)
        return rules.rounds * solver.value(solver.standing_at(UNLIKE["low"]))
    solver = bank_round(rules)
    as_player, as_bank = (
        solver.value(solver.player_standing_at(UNLIKE[player]), solver.bank_standing_at(UNLIKE[bank]))
        for player, bank in (("low", "high"), ("high", "low"))
    )
    return rules.rounds / 2 * rules.min_bet * (as_player - as_bank)


def covers(game, seed):
    result = Lab({name: stands_at(total) for name, total in UNLIKE.items()}, variant(game, 100), seed).rank()
    row = next(row for row in result.standings if row.bot == "low")
    return row.low <= exact_mean(game) <= row.high


def wavering(view):
    return "hit" if view.total < 3 + 3 * view.rng.random() else "stand"


def twins(game, seed):
    return Lab({"a": {"play": wavering}, "b": {"play": wavering}}, variant(game, 100, rounds=2), seed)


def league_tells_twins_apart(game, seed):
    return twins(game, seed).rank().standings[0].rank_range == (1, 1)


def duel_tells_twins_apart(game, seed, most_deals=3200):
    """With no margin, the duel looks again and again until its budget ends."""
    return twins(game, seed).duel(most_deals, margin=0).winner is not None


def duel_finds_four_better(seed):
    return Lab({"4": stands_at(4), "5": stands_at(5)}, variant("points", 1), seed).duel().winner == "4"


def variance_ratios(game, seats, deals):
    """Against independent deals with raw scores: rotation alone, and with luck taken out."""
    bots = {"5": stands_at(5), "4": stands_at(4)} | {f"other-{n}": stands_at(4.5) for n in range(seats - 2)}
    plain, rotated, ours = variances(*Lab(bots, variant(game, deals, seats=seats), 0).scores())
    return plain / rotated, plain / ours


def wild_bet(view):
    """It uses its first card where it may see it, chases losses, and now and then bets illegally."""
    if view.rng.random() < 0.02:
        return -1
    return view.max_bet if view.total >= 6 or view.seats[view.seat].score < 400 else view.min_bet


def bias_cases():
    wild = {"play": wavering, "bet": wild_bet}
    counter, greedy = house("counter"), stands_at(7.5)
    crowd = {"wild": wild, "counter": counter} | {f"greedy-{n}": greedy for n in range(10)}
    return {
        "a wild bettor": ({"wild": wild, "bold": house("bold")}, "bank", {"bank_passes": "on_reale", "ties": "push"}),
        "bets after the first card": ({"wild": wild, "5": stands_at(5)}, "bank", {"bet_after_first_card": True}),
        "a counter, points game": ({"counter": counter, "7": stands_at(7)}, "points", {}),
        "a counter, bank game": ({"counter": counter, "7": stands_at(7)}, "bank", {"matta": "whole"}),
        "12 seats, cards running out": (crowd, "bank", {"seats": 12, "rounds": 2, "bet_after_first_card": True}),
    }


def largest_bias(case, deals):
    bots, game, options = bias_cases()[case]
    return np.abs(bias(*Lab(bots, variant(game, deals * 2 // len(bots), **options), 0).scores())).max()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=2000)
    parser.add_argument("--jobs", type=int)
    options = parser.parse_args()

    def share(title, trial, seeds=options.seeds):
        print(f"{title}: {np.mean([*pool.map(trial, range(seeds), chunksize=20)]):.1%} of {seeds:,} seeds", flush=True)

    with ProcessPoolExecutor(options.jobs) as pool:
        for game in GAMES:
            for seats in (2, 4, 8):
                rotated, ours = variance_ratios(game, seats, 20_000 // seats)
                print(f"{game}, {seats} seats: variance {ours:.1f} times lower; by rotation alone {rotated:.1f}")
        for case in bias_cases():
            print(f"{case}: adjusted and raw differ by at most {largest_bias(case, 20_000):.1f} errors", flush=True)
        share("a default duel finds 4 better than 5", duel_finds_four_better, options.seeds // 10)
        for game in GAMES:
            share(f"{game}: the interval covers the exact value", partial(covers, game))
            share(f"{game}: a league tells twins apart", partial(league_tells_twins_apart, game))
            share(f"{game}: a duel tells twins apart", partial(duel_tells_twins_apart, game))


if __name__ == "__main__":
    main()
