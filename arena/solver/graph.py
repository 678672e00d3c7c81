"""Every hand that a seat can hold, with suits and order set aside."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from arena.rules.arrays import Bools, Floats, Ints
from arena.rules.cards import DECK, HALVES, KING_OF_COINS
from arena.rules.hands import SEVEN_AND_A_HALF, best_total

KIND_HALVES = (1, 2, 4, 6, 8, 10, 12, 14, 1)
"""The kinds of card that play differently: a figure, ace to seven, and the king of coins."""
FIGURE = 0
KING = len(KIND_HALVES) - 1
KIND_OF = np.array([KING if card == KING_OF_COINS else KIND_HALVES.index(HALVES[card]) for card in DECK])
SUPPLY = np.bincount(KIND_OF)
EMPTY = 0
"""The hand before the deal."""


@dataclass(frozen=True, slots=True)
class HandGraph:
    """Hands are numbered by size, so a card always leads to a later hand. Bust hands are included."""

    counts: Ints
    """How many cards of each kind each hand holds."""
    totals: Ints
    sizes: Ints
    after: Ints
    """The hand that follows from each hand and kind; the hand itself where that card cannot come."""
    supply: Ints
    """How many cards of each kind the deck holds."""

    @property
    def can_draw(self) -> Bools:
        return self.totals < SEVEN_AND_A_HALF

    @property
    def chances(self) -> Floats:
        """The chance of each kind as the next card, from a deck that lacks only the hand's own cards."""
        left = self.supply - self.counts
        chances: Floats = left / left.sum(axis=1, keepdims=True)
        return chances


@cache
def hand_graph(matta: str) -> HandGraph:
    return _build(matta, SUPPLY.tolist())


@cache
def compact_graph(matta: str) -> HandGraph:
    """Like `hand_graph`, but a king of coins that is not wild is one of the figures: half as many hands."""
    return _build(matta, np.bincount(kinds_of(matta), minlength=len(SUPPLY)).tolist())


def kinds_of(matta: str) -> Ints:
    """Each card's kind in `compact_graph`."""
    return np.where(KIND_OF == KING, FIGURE, KIND_OF) if matta == "none" else KIND_OF


def _build(matta: str, supply: list[int]) -> HandGraph:
    hands = [(0,) * len(SUPPLY)]
    numbers = {hands[0]: EMPTY}
    totals, after = [], []
    for number, hand in enumerate(hands):  # The list grows as new hands are found.
        low = sum(held * halves for held, halves in zip(hand, KIND_HALVES, strict=True))
        totals.append(best_total(low, hand[KING] > 0, matta))
        after.append([number] * len(hand))
        for kind, held in enumerate(hand):
            if totals[-1] < SEVEN_AND_A_HALF and held < supply[kind]:
                larger = (*hand[:kind], held + 1, *hand[kind + 1 :])
                if larger not in numbers:
                    numbers[larger] = len(hands)
                    hands.append(larger)
                after[-1][kind] = numbers[larger]
    counts = np.array(hands)
    return HandGraph(counts, np.array(totals), counts.sum(axis=1), np.array(after), np.array(supply))
