"""What each hand is worth under one fixed, sensible strategy. A poor choice would add noise, never bias."""

from functools import cache

import numpy as np

from arena.luck.cards import Worth
from arena.rules.arrays import Floats
from arena.rules.bank import OUTCOMES, payoffs
from arena.rules.options import Rules
from arena.solver.fixed import hand_values, points_values, stands_at
from arena.solver.graph import EMPTY, HandGraph, hand_graph


def _sensible(graph: HandGraph) -> Floats:
    """Decent bots draw below 4 and stand from 5½. In between they differ, so this takes the middle."""
    return np.interp(graph.totals / 2, [3.5, 4, 4.5, 5, 5.5], [1, 0.6, 0.5, 0.1, 0])


@cache
def points_tables(rules: Rules) -> tuple[Worth, Worth]:
    """The half points to come from each hand: in a round, and in an extra play."""
    graph = hand_graph(rules.matta)
    in_round, in_extra_play = points_values(graph, rules, _sensible(graph), _sensible(graph))
    return Worth(rules.matta, rules.units * in_round[None]), Worth(rules.matta, rules.units * in_extra_play[None])


@cache
def bank_tables(rules: Rules) -> tuple[Worth, Worth]:
    """A player's gain per chip: by its own hand, and then by its outcome and the bank's hand."""
    graph = hand_graph(rules.matta)
    outcomes = 2 * graph.totals + (graph.sizes == 2)
    bank_draws = _sensible(graph) if rules.bank_stands_at is None else stands_at(graph, rules.bank_stands_at)
    against_bank = hand_values(graph, bank_draws, payoffs(rules).T[outcomes].astype(float))
    if rules.show_exact and rules.bank_stands_at is None:
        is_exact = [hand.is_exact for hand in OUTCOMES]
        to_the_end = hand_values(graph, stands_at(graph, 7.5), payoffs(rules).T[outcomes].astype(float))
        against_bank[:, is_exact] = to_the_end[:, is_exact]
    own = hand_values(graph, _sensible(graph), against_bank[EMPTY, outcomes])
    return Worth(rules.matta, own[None]), Worth(rules.matta, against_bank.T)
