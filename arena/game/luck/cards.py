"""The cards of settled rounds in the order dealt, what else each could have been, and what each hand is worth.

The worth is that under one fixed, sensible strategy. A poor choice would add noise, never bias.
"""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import numpy as np

from arena.game.rules.arrays import Floats, Ints
from arena.game.rules.bank import OUTCOMES, payoffs
from arena.game.rules.hands import HIGHEST_TOTAL, LONGEST_HAND, SEVEN_AND_A_HALF, Hand, payoff, points_for
from arena.game.rules.options import Rules
from arena.game.solver.lattice import EMPTY, KIND_OF, SUPPLY, HandGraph, hand_graph
from arena.game.solver.points import hand_values, points_values, stands_at

FIRST_CARD, LATER_CARDS, ALL_CARDS = range(1), range(1, LONGEST_HAND), range(LONGEST_HAND)
_ROWS_AT_ONCE = 4000
"""Enough to spread numpy's overhead, and few enough to stay in the processor's cache."""
ENDINGS = (Hand(HIGHEST_TOTAL, 3), *(Hand(total, 3) for total in range(1, 16)), Hand(SEVEN_AND_A_HALF, 2))
"""The ways in which a hand can end that any rule tells apart: a bust, each total, and a reale."""


def batches(rows: int) -> Iterator[Ints]:
    return (np.arange(start, min(rows, start + _ROWS_AT_ONCE)) for start in range(0, rows, _ROWS_AT_ONCE))


class Worth:
    """What each hand of the solver's `hand_graph` is worth: one figure, or several.

    There may be several such tables, one for each case.
    """

    def __init__(self, matta: str, cases: Floats) -> None:
        after = hand_graph(matta).after
        self.hands = len(after)
        self.after: Floats = cases.take(after, axis=1).reshape(-1, after.shape[1], *cases.shape[2:])
        """By case and hand, and then by the kind of card drawn to it."""


class Draw(NamedTuple):
    """One card in each of some rows."""

    rows: Ints
    hands: Ints
    """The hand to which it came."""
    kinds: Ints
    left: Floats
    """How many cards of each kind could have come."""
    stock: Ints

    def surprise(self, worth: Worth, cases: Ints | None = None) -> Floats:
        """What the hand is worth with this card, less the average over all that could have come."""
        hands = self.hands if cases is None else cases.take(self.rows) * worth.hands + self.hands
        average = np.einsum("ij...,ij->...i", worth.after.take(hands, axis=0), self.left) / self.stock
        made = worth.after.reshape(-1, *worth.after.shape[2:]).take(hands * len(SUPPLY) + self.kinds, axis=0)
        surprise: Floats = made - average.T
        return surprise


class Shuffles:
    """The hands of many shuffles, by playing position and row, and what is left of each stock."""

    def __init__(self, matta: str, cards: Ints, sizes: Ints) -> None:
        self._cards = cards
        self._sizes = sizes
        self._after = hand_graph(matta).after
        self._hands = np.full(sizes.shape, EMPTY)
        self._left = np.tile(SUPPLY.astype(float), (sizes.shape[1], 1))
        self._stock = np.full(sizes.shape[1], SUPPLY.sum())

    def draws(self, position: int, numbers: range, reserved: Ints | int = 0) -> Iterator[Draw]:
        """These cards of a position's hands. `reserved` cards were dealt already, but still count as in the stock.

        Cards after a reshuffle are left out. That is known before each is drawn, so it adds no bias.
        """
        held = self._hands[position]
        rows, reserved = np.arange(len(held)), np.broadcast_to(reserved, len(held))
        for number in numbers:
            rows = rows[(self._sizes[position].take(rows) > number) & (self._stock.take(rows) > reserved[rows])]
            if not rows.size:
                return
            kinds = KIND_OF.take(self._cards[position, :, number][rows])
            hands, left, stock = held[rows], self._left.take(rows, axis=0), self._stock[rows]
            held[rows] = self._after.take(hands * len(SUPPLY) + kinds)
            self._left.reshape(-1)[rows * len(SUPPLY) + kinds] -= 1
            self._stock[rows] = stock - 1
            yield Draw(rows=rows, hands=hands, kinds=kinds, left=left, stock=stock)

    def surprise(self, position: int, numbers: range, worth: Worth, reserved: Ints | int = 0) -> Floats:
        """The surprises of those cards, added up for each row."""
        total = np.zeros((len(self._stock), *worth.after.shape[2:]))
        for draw in self.draws(position, numbers, reserved):
            total[draw.rows] += draw.surprise(worth)
        return total


def _sensible(graph: HandGraph) -> Floats:
    """Decent bots draw below 4 and stand from 5½. In between they differ, so this takes the middle."""
    return np.interp(graph.totals / 2, [3.5, 4, 4.5, 5, 5.5], [1, 0.6, 0.5, 0.1, 0])


def _bank_draws(graph: HandGraph, rules: Rules) -> Floats:
    return _sensible(graph) if rules.bank_stands_at is None else stands_at(graph, rules.bank_stands_at)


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
    against_bank = hand_values(graph, _bank_draws(graph, rules), payoffs(rules).T[outcomes].astype(float))
    if rules.show_exact and rules.bank_stands_at is None:
        is_exact = [hand.is_exact for hand in OUTCOMES]
        to_the_end = hand_values(graph, stands_at(graph, 7.5), payoffs(rules).T[outcomes].astype(float))
        against_bank[:, is_exact] = to_the_end[:, is_exact]
    own = hand_values(graph, _sensible(graph), against_bank[EMPTY, outcomes])
    return Worth(rules.matta, own[None]), Worth(rules.matta, against_bank.T)


def endings_of(totals: Ints, sizes: Ints) -> Ints:
    """Each hand's place in `ENDINGS`. A seat with no cards counts as bust."""
    places: Ints = totals * (totals <= SEVEN_AND_A_HALF) + ((totals == SEVEN_AND_A_HALF) & (sizes == 2))
    return places


def _ending_chances(graph: HandGraph, draws: Floats) -> Floats:
    return hand_values(graph, draws, np.eye(len(ENDINGS))[endings_of(graph.totals, graph.sizes)])


class PointsOdds:
    """How a hand of the points game may end, and the half points that each ending brings."""

    def __init__(self, rules: Rules) -> None:
        graph = hand_graph(rules.matta)
        chances = _ending_chances(graph, _sensible(graph))
        self.endings = Worth(rules.matta, chances[None])
        self.points = np.array([points_for(hand.total, rules) for hand in ENDINGS], dtype=float)
        an_extra_play = rules.units * points_values(graph, rules, _sensible(graph), _sensible(graph))[1][EMPTY]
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


def _mean_and_variance(values: Floats, chances: Floats) -> tuple[float, float]:
    mean = float(values @ chances)
    return mean, float((values - mean) ** 2 @ chances)


points_odds = cache(PointsOdds)
bank_odds = cache(BankOdds)
