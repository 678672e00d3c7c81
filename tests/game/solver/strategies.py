"""Reads a house bot's whole strategy by calling its functions, with no process and no sampling."""

import runpy

import numpy as np

from arena import make_rules, situation
from arena.coach.analyze.interview import Context
from arena.game.solver.bank import PlayerStrategy, bank_round
from arena.game.solver.decisions import bank_roles
from arena.game.solver.wins import Plan
from tests.support import HOUSE


def hit_chance_of(name):
    """The function from a view to the chance that this bot hits."""
    if name == "nash":
        return runpy.run_path(str(HOUSE / "nash" / "bot.py"))["hit_chance"]
    play = runpy.run_path(str(HOUSE / f"{name}.py"))["play"]
    return lambda view: play(view) == "hit"


def bank_strategies(rules, *hit_chances):
    """Each bot's strategy as player and as bank, at two seats and level bets."""
    game, context = bank_round(rules), Context(rules, (rules.min_bet,))
    by_role = []
    for role in bank_roles(game):
        views = [context.view(role.name, decision) for decision in role.decisions]
        by_role.append([role.strategy(np.array([*map(chance, views)], dtype=float)) for chance in hit_chances])
    if rules.bank_stands_at is not None:
        by_role.append([game.bank_standing_at(rules.bank_stands_at)] * len(hit_chances))
    return [(PlayerStrategy(game.stakes(), draws), bank) for draws, bank in zip(*by_role, strict=True)]


def bank_plan(name):
    """Its strategy for a whole bank game by wins, if only its bets depend on the scores."""
    rules, bet = make_rules(), runpy.run_path(str(HOUSE / f"{name}.py"))["bet"]

    def bets(round, leads):
        scores = [(rules.chips + won, rules.chips - won) for won in (leads // 2).astype(int).tolist()]
        return np.array([bet(situation(rules=rules, rank_by="wins", round=round, scores=each)) for each in scores])

    ((player, bank),) = bank_strategies(rules, hit_chance_of(name))
    return Plan([player.draws], [bank], bets=bets)
