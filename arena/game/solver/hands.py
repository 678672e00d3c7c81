"""The hands that are not bust: as one seat holds them, and as the bank and the other seats see them."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from arena.game.rules.arrays import Bools, Floats, Ints
from arena.game.rules.hands import HIGHEST_TOTAL, SEVEN_AND_A_HALF, Hand
from arena.game.solver.lattice import EMPTY, Kinds, Lattice, Turn, compact_graph

ENDINGS = (Hand(HIGHEST_TOTAL, 3), *(Hand(total, 3) for total in range(1, 16)), Hand(SEVEN_AND_A_HALF, 2))
"""The ways in which a hand can end that any rule tells apart: a bust, each total, and a reale."""


def endings_of(totals: Ints, sizes: Ints) -> Ints:
    """Each hand's place in `ENDINGS`. A seat with no cards counts as bust."""
    places: Ints = totals * (totals <= SEVEN_AND_A_HALF) + ((totals == SEVEN_AND_A_HALF) & (sizes == 2))
    return places


@dataclass(frozen=True, slots=True)
class LiveHands:
    """The hands of a `HandGraph` that are not bust, numbered as the nodes of `lattice`."""

    lattice: Lattice
    counts: Ints
    totals: Ints
    sizes: Ints
    after: Ints
    """The hand that follows from each hand and kind; `EMPTY` for a bust, or a card that cannot come."""
    supply: Ints

    @property
    def has_choice(self) -> Bools:
        return (self.totals < SEVEN_AND_A_HALF) & (self.sizes > 0)

    @property
    def careless(self) -> Floats:
        """The chance of drawing to each hand for a seat that mostly stands near 5, but may do anything."""
        draws: Floats = 1 / (1 + np.exp(self.totals - 9.5))
        return draws.round(9)  # The last digits of `exp` depend on the processor.

    def turn(self, more_axes: int = 0) -> Turn:
        """The turn of a seat that is dealt a card and then draws to it."""
        shape = (-1,) + (1,) * more_axes
        return Turn(self.lattice, self.has_choice.reshape(shape), (self.sizes == 0).reshape(shape))

    def chances(self, gone: Ints | None = None) -> Floats:
        """The chance of each hand's cards in one given order, from a deck that lacks the cards `gone`.

        `gone` counts each kind. If it has rows, so has the result.
        """
        left = self.supply if gone is None else self.supply - gone
        chances = 1 / np.maximum(_ways(left.sum(axis=-1), self.sizes), 1)
        for kind in range(len(self.supply)):
            chances *= _ways(left[..., kind], self.counts[:, kind])
        return chances


@dataclass(frozen=True, slots=True)
class ShownCards:
    """The face-up cards of a seat that is not bust."""

    lattice: Lattice
    hands: Ints
    """The whole hand, for each node and kind of face-down card; `EMPTY` where the two do not fit."""


class FaceUp:
    """A column for each node of the player's `ShownCards`, and under `show_exact` one more for each hand of 7½.

    The player's arrays go by node, level and face-down card. The bank's go by column.
    """

    def __init__(self, matta: str, show_exact: bool) -> None:
        live, self._shown = live_hands(matta), shown_cards(matta)
        self._is_turned_up = (live.totals == SEVEN_AND_A_HALF) & show_exact
        whole_hands = np.flatnonzero(self._is_turned_up)
        self._nodes = nodes = len(self._shown.lattice)
        self.cards = (*self._shown.lattice.cards, *(live.lattice.cards[hand] for hand in whole_hands))
        self.is_whole_hand = np.arange(len(self.cards)) >= nodes
        self.hands = np.full((len(self.cards), len(live.supply)), EMPTY)
        """The hands that may lie behind each column. Any other place is `EMPTY`, which has no chance."""
        self.hands[:nodes] = self.if_hidden(self._shown.hands)
        self.hands[nodes:, 0] = whole_hands
        self._turned_up = self._is_turned_up[self._shown.hands].nonzero()
        self._their_columns = nodes + whole_hands.searchsorted(self._shown.hands[self._turned_up])
        self._whole_hands = {tuple(sorted(self.cards[column])): column for column in range(nodes, len(self.cards))}

    def find(self, cards: Kinds, is_whole_hand: bool) -> int | None:
        return self._whole_hands.get(tuple(sorted(cards))) if is_whole_hand else self._shown.lattice.find(cards)

    def if_hidden(self, hands: Ints) -> Ints:
        """`EMPTY` in place of each hand that would be turned up."""
        return np.where(self._is_turned_up[hands], EMPTY, hands)

    def by_column(self, weights: Floats) -> Floats:
        """The player's weights, each moved to the place of its hand in `hands`."""
        nodes, firsts = self._turned_up
        moved = np.zeros((len(self.cards), *weights.shape[1:]))
        moved[: self._nodes] = weights
        np.add.at(moved[:, :, 0], self._their_columns, weights[nodes, :, firsts])
        return moved

    def by_node(self, values: Floats) -> Floats:
        """The way back: the value at that place, for each of the player's."""
        nodes, firsts = self._turned_up
        moved = values[: self._nodes].copy()
        moved[nodes, :, firsts] = values[self._their_columns, :, 0]
        return moved


face_up = cache(FaceUp)


@cache
def live_hands(matta: str) -> LiveHands:
    graph = compact_graph(matta)
    live = np.flatnonzero(graph.totals <= SEVEN_AND_A_HALF)
    numbers = np.full(len(graph.totals), EMPTY)
    numbers[live] = np.arange(len(live))
    after = np.where(graph.after[live] == live[:, None], EMPTY, numbers[graph.after[live]])
    cards: dict[int, Kinds] = {EMPTY: ()}
    edges = []
    for hand, kind in np.argwhere(after).tolist():
        larger = int(after[hand, kind])
        cards.setdefault(larger, (*cards[hand], kind))
        edges.append((hand, larger))
    lattice = Lattice([cards[hand] for hand in range(len(live))], edges)
    return LiveHands(lattice, graph.counts[live], graph.totals[live], graph.sizes[live], after, graph.supply)


@cache
def shown_cards(matta: str, in_order: bool = False) -> ShownCards:
    """With `in_order`, the same cards in another order are another node."""
    after = live_hands(matta).after
    cards: list[Kinds] = [()]
    hands = [after[EMPTY]]
    numbers: dict[Kinds, int] = {}
    edges = []
    for node, shown in enumerate(cards):  # The list grows as new nodes are found.
        larger = after[hands[node]] * (hands[node] != EMPTY)[:, None]
        for kind in np.flatnonzero(larger.any(axis=0)).tolist():
            longer = (*shown, kind)
            child = numbers.setdefault(longer if in_order else tuple(sorted(longer)), len(cards))
            if child == len(cards):
                cards.append(longer)
                hands.append(larger[:, kind])
            hands[child] = np.maximum(hands[child], larger[:, kind])
            edges.append((node, child))
    return ShownCards(Lattice(cards, edges), np.array(hands))


def _ways(supply: Ints, taken: Ints) -> Floats:
    """In how many ways each number `taken` can be drawn, in order, from each `supply`."""
    factors = np.maximum(np.asarray(supply)[..., None] + 1.0 - np.arange(taken.max() + 1), 0)
    factors[..., 0] = 1
    ways: Floats = factors.cumprod(axis=-1)[..., taken]
    return ways
