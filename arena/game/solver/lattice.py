"""Every hand that a seat can hold, and one seat's turn as a lattice of draws.

All solving comes down to two sweeps over that lattice.

A node is a set of cards drawn, and a strategy is the chance of drawing at each node: `draws`.
Arrays have a row for each node. Further axes hold whatever else the seat knows, and are swept side by side.

Chance is kept out of the sweeps. Every order of the same cards is as likely as any other, so the
chance of one order is multiplied into what standing is worth, and values then simply add up.
Values are counted from what a bust is worth, so bust hands need no nodes.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import pairwise

import numpy as np

from arena.game.rules.arrays import Bools, Floats, Ints
from arena.game.rules.cards import DECK, HALVES, KING_OF_COINS
from arena.game.rules.hands import SEVEN_AND_A_HALF, best_total

KIND_HALVES = (1, 2, 4, 6, 8, 10, 12, 14, 1)
"""The kinds of card that play differently: a figure, ace to seven, and the king of coins."""
FIGURE = 0
KING = len(KIND_HALVES) - 1
KIND_OF = np.array([KING if card == KING_OF_COINS else KIND_HALVES.index(HALVES[card]) for card in DECK])
SUPPLY = np.bincount(KIND_OF)
EMPTY = 0
"""The hand before the deal."""
Kinds = tuple[int, ...]
"""Cards, by their kind."""

# glibc gives large blocks back to the system as soon as they are free, unless it has seen a larger one go. Fetching
# the sweeps' arrays anew, page by page, would take as long as the sweeps. This block is untouched, and costs nothing.
np.empty(16 * 2**20, dtype=np.uint8)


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


class Lattice:
    """Node 0 holds no card, and nodes are numbered by size."""

    def __init__(self, cards: Sequence[Kinds], edges: Sequence[tuple[int, int]]) -> None:
        self.cards = tuple(cards)
        """Each node's cards, in an order in which they can come."""
        self._numbers = {tuple(sorted(kinds)): node for node, kinds in enumerate(cards)}
        children: list[list[int]] = [[] for _ in cards]
        parents: list[list[int]] = [[] for _ in cards]
        for parent, child in edges:
            children[parent].append(child)
            parents[child].append(parent)
        starts = np.cumsum([0, *np.bincount([len(kinds) for kinds in cards])]).tolist()
        self.layers: list[tuple[slice, Ints, Ints, Ints]] = []
        """The nodes of each size, their parents, those that have children, and the children. A spare node pads."""
        for start, end in pairwise(starts):
            inner = [node for node in range(start, end) if children[node]] or [start]
            below = self._padded([children[node] for node in inner])
            self.layers.append((slice(start, end), self._padded(parents[start:end]), np.array(inner), below))

    def __len__(self) -> int:
        return len(self.cards)

    def find(self, kinds: Sequence[int]) -> int | None:
        return self._numbers.get(tuple(sorted(kinds)))

    def _padded(self, lists: list[list[int]]) -> Ints:
        width = max(1, *map(len, lists))
        return np.array([nodes + [len(self)] * (width - len(nodes)) for nodes in lists]).T


@dataclass(frozen=True, slots=True)
class Prospects:
    """What standing and drawing are worth at each node, and the strategy that is followed from there."""

    standing: Floats
    drawing: Floats
    draws: Floats

    @property
    def values(self) -> Floats:
        values: Floats = self.standing + self.draws * (self.drawing - self.standing)
        return values

    @property
    def at_start(self) -> Floats:
        values: Floats = self.standing[0] + self.draws[0] * (self.drawing[0] - self.standing[0])
        return values


@dataclass(frozen=True, slots=True)
class Turn:
    """One seat's turn, with the two sweeps: `reach` from the first card on, and `prospects` back from the last."""

    lattice: Lattice
    free: Bools
    """Where the seat chooses."""
    dealt: Bools
    """Where it gets a card unasked."""

    def legal(self, draws: Floats) -> Floats:
        """`draws` where the seat chooses, and what the rules say elsewhere."""
        return np.where(self.free, draws, self.dealt)

    def reach(self, draws: Floats, start: Floats | float = 1.0) -> Floats:
        """How often the strategy comes to each node, summed over the orders of its cards."""
        reach = np.empty_like(draws)
        onward = np.zeros((len(draws) + 1, *draws.shape[1:]))
        for size, (nodes, parents, _, _) in enumerate(self.lattice.layers):
            reach[nodes] = onward[parents].sum(axis=0) if size else start
            onward[nodes] = reach[nodes] * draws[nodes]
        return reach

    def stands(self, draws: Floats, start: Floats | float = 1.0) -> Floats:
        """How often the strategy ends its turn at each node."""
        return self.reach(draws, start) * (1 - draws)

    def prospects(self, standing: Floats, draws: Floats | None = None, busting: Floats | None = None) -> Prospects:
        """The prospects under `draws`; without it, under the best strategy.

        Where busts are not all worth the same, `busting` is what those that follow each node add up to.
        """
        values = np.zeros((len(standing) + 1, *standing.shape[1:]))
        drawing = np.zeros_like(standing)
        chosen = np.empty_like(standing) if draws is None else draws
        for nodes, _, inner, children in reversed(self.lattice.layers):
            drawing[inner] = values[children].sum(axis=0)
            if busting is not None:
                drawing[nodes] += busting[nodes]
            gain = drawing[nodes] - standing[nodes]
            if draws is None:
                chosen[nodes] = self.dealt[nodes] | (self.free[nodes] & (gain > 0))
            values[nodes] = standing[nodes] + chosen[nodes] * gain
        return Prospects(standing, drawing, chosen)

    def costs(self, best: Prospects, draws: Floats, start: Floats | float = 1.0) -> Floats:
        """What `draws` gives up at each node. The costs add up to its whole loss against `best`."""
        return self.reach(draws, start) * (best.draws - draws) * (best.drawing - best.standing)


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
