"""Chance. The rules take every card from a `Deck`, so one game serves play, replay and simulation."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from arena.rules.arrays import Ints, as_items
from arena.rules.cards import DECK

LOT = 0
"""In place of a round's number, for the draw that picks the first dealer."""

SEATS_TO_RUN_OUT = 9
"""At a smaller table the stock never runs out: the deck counts 118, and no hand more than 14."""

_FULL_DECK = np.arange(len(DECK), dtype=np.uint8)


class Deck(ABC):
    """One stock of cards for each of several games."""

    def __init__(self, games: int) -> None:
        self.games = games
        self.left = np.full(games, len(DECK), dtype=np.uint32)  # Like the random numbers, for speed.
        """How many cards each stock holds."""

    def shuffle(self, games: Ints, rounds: Ints | int, again: Ints | int = 0) -> None:
        """Shuffle all forty cards for a round, or `again` for its first, second... extra play or try at the lot."""
        self.left[games] = len(DECK)

    def restock(self, game: int, cards: Sequence[int]) -> None:
        """Make `cards`, shuffled, the stock of one game."""
        self.left[game] = len(cards)

    @abstractmethod
    def draw(self, games: Ints) -> Ints:
        """Take the next card of each of these games."""


class RandomDeck(Deck):
    """A Fisher-Yates shuffle, done one card at a time because a round uses few cards."""

    def __init__(self, games: int) -> None:
        super().__init__(games)
        self._cards = np.tile(_FULL_DECK, games)

    def __getstate__(self) -> dict[str, object]:
        """A copy of `_stocks` would no longer be the same memory as `_cards`."""
        return {name: value for name, value in vars(self).items() if name != "_stocks"}

    @cached_property
    def _stocks(self) -> NDArray[np.void]:
        return as_items(self._cards.reshape(self.games, -1))

    def shuffle(self, games: Ints, rounds: Ints | int, again: Ints | int = 0) -> None:
        super().shuffle(games, rounds, again)
        self._stocks[games] = as_items(_FULL_DECK[None])

    def restock(self, game: int, cards: Sequence[int]) -> None:
        super().restock(game, cards)
        self._cards[game * len(DECK) : game * len(DECK) + len(cards)] = cards

    def draw(self, games: Ints) -> Ints:
        left, bottom = self.left[games], games * len(DECK)
        chosen = bottom + self._random_numbers(games) % left
        cards: Ints = self._cards[chosen]
        left -= 1
        self._cards[chosen] = self._cards[bottom + left]
        self.left[games] = left
        return cards

    @abstractmethod
    def _random_numbers(self, games: Ints) -> Ints:
        """The next number of each game, from 0 up to 2³²."""
