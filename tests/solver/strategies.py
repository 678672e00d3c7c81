"""Reads a house bot's whole strategy by calling its functions, with no process and no sampling."""

import runpy

import numpy as np

from arena.coach.analyze.scene import Scene
from arena.solver.bank import Player, bank_round
from arena.solver.spots import bank_roles
from tests.support import HOUSE


def hit_chance_of(name):
    """The function from a view to the chance that this bot hits."""
    if name == "nash":
        return runpy.run_path(str(HOUSE / "nash" / "bot.py"))["hit_chance"]
    play = runpy.run_path(str(HOUSE / f"{name}.py"))["play"]
    return lambda view: play(view) == "hit"


def bank_strategies(rules, *hit_chances):
    """Each bot's strategy as player and as bank, at two seats and level bets."""
    game, scene = bank_round(rules), Scene(rules, (rules.min_bet,))
    by_role = []
    for role in bank_roles(game):
        views = [scene.view(role.name, spot) for spot in role.spots]
        by_role.append([role.strategy(np.array([*map(chance, views)], dtype=float)) for chance in hit_chances])
    if rules.bank_stands_at is not None:
        by_role.append([game.bank_standing_at(rules.bank_stands_at)] * len(hit_chances))
    return [(Player(game.stakes(), draws), bank) for draws, bank in zip(*by_role, strict=True)]
