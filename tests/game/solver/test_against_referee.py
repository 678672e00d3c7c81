"""Exact values against leagues of real bot processes."""

import numpy as np
import pytest

from arena import make_rules
from arena.game.solver.bank import bank_round
from arena.game.solver.points import PointsRound
from tests.game.solver.strategies import bank_strategies, hit_chance_of
from tests.support import HOUSE, stands_at

BANK_VARIANTS = {
    "usual": {},
    "push": {"matta": "none", "ties": "push", "reale_pays": 3, "reale_wins_ties": True},
    "spanish": {"matta": "none", "exact_pays": 2, "show_exact": True},
    "fixed": {"matta": "whole", "bank_stands_at": 5.5, "reale_wins_ties": True, "bet_after_first_card": True},
}
POINTS_VARIANTS = {
    "usual": {},
    "once": {"extra_play": "once", "exact_points": 15, "seats": 3},
    "none": {"extra_play": "none", "exact_points": 7.5},
}


def check_intervals(run, exact):
    """One in twenty true values lies outside its 95% interval, and hardly any outside a 99.9% one."""
    misses = []
    for (variant, bot), value in exact.items():
        row = run.standings(variant)[bot]
        misses.append(abs(row["mean"] - value) / (row["high"] - row["mean"]))
    assert max(misses) < 3.29 / 1.96
    assert np.mean(np.array(misses) < 1) >= 0.75


@pytest.mark.slow
def test_bank_game(club):
    names = ["beginner", "counter", "nash", "threshold"]
    entries = [HOUSE / name if name == "nash" else HOUSE / f"{name}.py" for name in names]
    variants = {name: {"game": "bank", "max_bet": 10, **options} for name, options in BANK_VARIANTS.items()}
    run = club.league(entries, variants, deals=1000)
    exact = {}
    for variant, options in variants.items():
        rules = make_rules(**options)
        game, strategies = bank_round(rules), bank_strategies(rules, *map(hit_chance_of, names))
        gains = np.array([[game.value(player, bank) for _, bank in strategies] for player, _ in strategies])
        chips = (gains - gains.T).sum(axis=1) / (len(names) - 1) * rules.min_bet * rules.rounds / 2
        exact |= {(variant, name): each for name, each in zip(names, chips, strict=True)}
    check_intervals(run, exact)


@pytest.mark.slow
def test_points_game(club):
    totals = (3.5, 5.5, 6)
    variants = {name: {"game": "points", **options} for name, options in POINTS_VARIANTS.items()}
    run = club.league([stands_at(total) for total in totals], variants, deals=1000)
    exact = {}
    for variant, options in variants.items():
        game = PointsRound(make_rules(**options))
        exact |= {(variant, f"at-{t}"): game.value(game.standing_at(t)) * game.rules.rounds for t in totals}
    check_intervals(run, exact)
