"""The cards of settled rounds in the order dealt, and what else each could have been."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from arena.game.luck.worth import Worth
from arena.game.rules.arrays import Floats, Ints
from arena.game.rules.hands import LONGEST_HAND
from arena.game.solver.lattice import EMPTY, KIND_OF, SUPPLY, hand_graph

FIRST_CARD, LATER_CARDS, ALL_CARDS = range(1), range(1, LONGEST_HAND), range(LONGEST_HAND)
_ROWS_AT_ONCE = 4000
"""Enough to spread numpy's overhead, and few enough to stay in the processor's cache."""


def batches(rows: int) -> Iterator[Ints]:
    return (np.arange(start, min(rows, start + _ROWS_AT_ONCE)) for start in range(0, rows, _ROWS_AT_ONCE))


@dataclass(frozen=True, slots=True)
class Draw:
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
