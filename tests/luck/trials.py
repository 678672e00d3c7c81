"""Seeded trials of the luck adjustment. The tests run them briefly, and benchmarks/luck.py at length."""

import numpy as np

from tests.lab import Lab, house, stands_at, variant, wavering


def variances(raw, adjusted):
    """Of the gap between the first two bots, for the same hands: independent deals, rotation alone, and ours."""
    raw_gap, gap = raw[..., 0] - raw[..., 1], adjusted[..., 0] - adjusted[..., 1]
    return np.array([raw_gap.var() / raw.shape[1], raw_gap.mean(axis=1).var(), gap.mean(axis=1).var()])


def bias(raw, adjusted):
    """How many standard errors each bot's adjusted mean is from its raw one."""
    luck = (raw - adjusted).mean(axis=1)
    return luck.mean(axis=0) / (luck.std(axis=0, ddof=1) / np.sqrt(len(luck)))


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
