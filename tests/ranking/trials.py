"""Seeded trials of the ranking. The tests run them on a few seeds, and benchmarks/ranking.py on thousands."""

from functools import cache

from arena import make_rules
from arena.solver.bank import bank_round
from arena.solver.points import PointsRound
from tests.lab import Lab, stands_at, variant, wavering

UNLIKE = {"low": 2.5, "high": 6.5}
"""Where two bots stand. The value tables stand between 4 and 5."""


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


def twins(game, seed):
    return Lab({"a": {"play": wavering}, "b": {"play": wavering}}, variant(game, 100, rounds=2), seed)


def league_tells_twins_apart(game, seed):
    return twins(game, seed).rank().standings[0].rank_range == (1, 1)


def duel_tells_twins_apart(game, seed, most_deals=3200):
    """With no margin, the duel looks again and again until its budget ends."""
    return twins(game, seed).duel(most_deals, margin=0).winner is not None


def duel_finds_four_better(seed):
    return Lab({"4": stands_at(4), "5": stands_at(5)}, variant("points", 100), seed).duel().winner == "4"
