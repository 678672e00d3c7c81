"""What the bank can see of a player who is still in."""

from functools import cache

import numpy as np

from arena.rules.arrays import Floats, Ints
from arena.rules.hands import SEVEN_AND_A_HALF
from arena.solver.graph import EMPTY
from arena.solver.live import live_hands, shown_cards
from arena.solver.turn import Kinds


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
