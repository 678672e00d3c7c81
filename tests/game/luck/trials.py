"""Seeded trials of the luck adjustment. The tests run them briefly, and benchmarks/luck.py at length."""

import numpy as np
from msgspec import structs
from scipy import stats

from arena.game.rules.game import WIN, wins
from tests.lab import Lab, house, stands_at, variant, wavering

SPANISH = {"matta": "none", "exact_pays": 2, "show_exact": True, "bank_passes": "on_exact"}


def scores(bots, game, deals, rank_by="score", **options):
    """Raw and adjusted results, or shares of the win, by deal, rotation and bot."""
    raw, adjusted = Lab(bots, structs.replace(variant(game, deals, **options), rank_by=rank_by), 0).scores()
    return wins(raw.reshape(-1, len(bots))).reshape(raw.shape) / WIN if rank_by == "wins" else raw, adjusted


def variances(raw, adjusted):
    """Of the gap between the first two bots, for the same hands: independent deals, rotation alone, and ours."""
    raw_gap, gap = raw[..., 0] - raw[..., 1], adjusted[..., 0] - adjusted[..., 1]
    return np.array([raw_gap.var() / raw.shape[1], raw_gap.mean(axis=1).var(), gap.mean(axis=1).var()])


def bias(raw, adjusted):
    """How many standard errors each bot's adjusted mean is from its raw one."""
    luck = (raw - adjusted).mean(axis=1)
    return luck.mean(axis=0) / (luck.std(axis=0, ddof=1) / np.sqrt(len(luck)))


def five_against_four(seats=2, **betting):
    others = {f"other-{n}": stands_at(4.5) for n in range(seats - 2)}
    return {"5": stands_at(5) | betting, "4": stands_at(4)} | others


def variance_ratios(game, seats, deals, rank_by="score", **betting):
    """Against independent deals with raw scores: rotation alone, and with luck taken out."""
    plain, rotated, ours = variances(*scores(five_against_four(seats, **betting), game, deals, rank_by, seats=seats))
    return plain / rotated, plain / ours


def coverage_by_wins(game, intervals, deals=100):
    """The share of 95% intervals, each from its own few deals, that hold the mean of them all."""
    means = scores(five_against_four(), game, intervals * deals, "wins")[1][..., 0].mean(axis=1).reshape(intervals, -1)
    return np.mean(
        np.abs(means.mean(axis=1) - means.mean()) <= stats.t.ppf(0.975, deals - 1) * stats.sem(means, axis=1)
    )


def bets_the_most(view):
    return view.max_bet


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
        "12 seats, some sitting out": (crowd, "bank", {"seats": 12, "rounds": 3, "chips": 20, "matta": "none"}),
        "the Spanish bank game": ({"wild": wild, "6": stands_at(6)}, "bank", SPANISH),
    }


def largest_bias(case, deals, rank_by="score"):
    bots, game, options = bias_cases()[case]
    return np.abs(bias(*scores(bots, game, deals * 2 // len(bots), rank_by, **options))).max()
