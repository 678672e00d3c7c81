"""What each hand is worth, and how it may end, under one fixed and sensible strategy.

A poor choice of strategy would add noise to a bot's luck, never bias.
"""

from functools import cache

import numpy as np

from arena.game.rules.arrays import Floats
from arena.game.rules.bank import OUTCOMES, payoffs
from arena.game.rules.hands import SEVEN_AND_A_HALF, payoff, points_for
from arena.game.rules.options import Rules
from arena.game.solver.hands import ENDINGS, endings_of
from arena.game.solver.lattice import EMPTY, HandGraph, hand_graph


class Worth:
    """What each hand of the solver's `hand_graph` is worth: one figure, or several.

    There may be several such tables, one for each case.
    """

    def __init__(self, matta: str, cases: Floats) -> None:
        after = hand_graph(matta).after
        self.hands = len(after)
        self.after: Floats = cases.take(after, axis=1).reshape(-1, after.shape[1], *cases.shape[2:])
        """By case and hand, and then by the kind of card drawn to it."""


@cache
def points_tables(rules: Rules) -> tuple[Worth, Worth]:
    """The half points to come from each hand: in a round, and in an extra play."""
    graph = hand_graph(rules.matta)
    in_round, in_extra_play = _points_values(graph, rules, _sensible(graph), _sensible(graph))
    return Worth(rules.matta, rules.units * in_round[None]), Worth(rules.matta, rules.units * in_extra_play[None])


@cache
def bank_tables(rules: Rules) -> tuple[Worth, Worth]:
    """A player's gain per chip: by its own hand, and then by its outcome and the bank's hand."""
    graph = hand_graph(rules.matta)
    outcomes = 2 * graph.totals + (graph.sizes == 2)
    against_bank = _hand_values(graph, _bank_draws(graph, rules), payoffs(rules).T[outcomes].astype(float))
    if rules.show_exact and rules.bank_stands_at is None:
        is_exact = [hand.is_exact for hand in OUTCOMES]
        to_the_end = _hand_values(graph, _stands_at(graph, 7.5), payoffs(rules).T[outcomes].astype(float))
        against_bank[:, is_exact] = to_the_end[:, is_exact]
    own = _hand_values(graph, _sensible(graph), against_bank[EMPTY, outcomes])
    return Worth(rules.matta, own[None]), Worth(rules.matta, against_bank.T)


class PointsOdds:
    """How a hand of the points game may end, and the half points that each ending brings."""

    def __init__(self, rules: Rules) -> None:
        graph = hand_graph(rules.matta)
        chances = _ending_chances(graph, _sensible(graph))
        self.endings = Worth(rules.matta, chances[None])
        self.points = np.array([points_for(hand.total, rules) for hand in ENDINGS], dtype=float)
        an_extra_play = rules.units * _points_values(graph, rules, _sensible(graph), _sensible(graph))[1][EMPTY]
        with_another = self.points + an_extra_play * np.array([hand.is_exact for hand in ENDINGS])
        self.in_round = self.points if rules.extra_play == "none" else with_another
        """With the average of the extra plays that it earns."""
        self.in_extra_play = with_another if rules.extra_play == "chain" else self.points
        self.mean, self.variance = _mean_and_variance(self.in_round, chances[EMPTY])


class BankOdds:
    """How a hand of the bank game may end, and what a player gains per chip."""

    def __init__(self, rules: Rules) -> None:
        graph = hand_graph(rules.matta)
        players, banks = _ending_chances(graph, _sensible(graph)), _ending_chances(graph, _bank_draws(graph, rules))
        self.banks_endings = Worth(rules.matta, banks[None])
        self.payoffs = np.array([[payoff(player, bank, rules) for bank in ENDINGS] for player in ENDINGS], dtype=float)
        self.by_ending = self.payoffs @ banks[EMPTY]
        """The average gain of a player who has ended so, before the bank's turn."""
        self.gains = np.unique(self.payoffs)
        chances = players @ ((self.payoffs == self.gains[:, None, None]) @ banks[EMPTY]).T
        self.players_gains = Worth(rules.matta, chances[None])
        """The chance of each of `gains`."""
        self.mean, self.variance = _mean_and_variance(self.gains, chances[EMPTY])


points_odds = cache(PointsOdds)
bank_odds = cache(BankOdds)


def _sensible(graph: HandGraph) -> Floats:
    """Decent bots draw below 4 and stand from 5½. In between they differ, so this takes the middle."""
    return np.interp(graph.totals / 2, [3.5, 4, 4.5, 5, 5.5], [1, 0.6, 0.5, 0.1, 0])


def _bank_draws(graph: HandGraph, rules: Rules) -> Floats:
    return _sensible(graph) if rules.bank_stands_at is None else _stands_at(graph, rules.bank_stands_at)


def _ending_chances(graph: HandGraph, draws: Floats) -> Floats:
    return _hand_values(graph, draws, np.eye(len(ENDINGS))[endings_of(graph.totals, graph.sizes)])


def _mean_and_variance(values: Floats, chances: Floats) -> tuple[float, float]:
    mean = float(values @ chances)
    return mean, float((values - mean) ** 2 @ chances)


def _stands_at(graph: HandGraph, total: float) -> Floats:
    """The strategy that draws below `total` points, as the chance of drawing to each hand."""
    return (graph.totals < 2 * total).astype(float)


def _hand_values(graph: HandGraph, draws: Floats, on_standing: Floats) -> Floats:
    """What each hand is worth to a seat that draws to it with chance `draws`.

    `on_standing` has a row for each hand, and may have a column for each of several payoffs.
    """
    values = on_standing.astype(float).reshape(len(draws), -1)
    draws = np.where(graph.sizes == 0, 1.0, draws * graph.can_draw)
    chances = graph.chances
    for size in range(graph.sizes.max(), -1, -1):
        hands = ((graph.sizes == size) & (draws > 0)).nonzero()[0]
        on_drawing = (chances[hands, :, None] * values[graph.after[hands]]).sum(axis=1)
        values[hands] += draws[hands, None] * (on_drawing - values[hands])
    return values.reshape(on_standing.shape)


def _points_values(graph: HandGraph, rules: Rules, draws: Floats, extra_draws: Floats) -> tuple[Floats, Floats]:
    """The points to come from each hand of the points game: in a round, and in an extra play."""
    points = np.array([points_for(total, rules) / 2 for total in graph.totals.tolist()])
    exact = (graph.totals == SEVEN_AND_A_HALF).astype(float)
    extra, again = _hand_values(graph, extra_draws, np.stack([points, exact], axis=1)).T
    if rules.extra_play == "chain":
        extra = extra + again * extra[EMPTY] / (1 - again[EMPTY])
    bonus = 0.0 if rules.extra_play == "none" else extra[EMPTY]
    return _hand_values(graph, draws, points + bonus * exact), extra
