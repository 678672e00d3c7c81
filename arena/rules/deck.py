"""Chance. The rules take every card from a `Deck`, so one game serves play, replay and simulation."""

import hashlib
from collections.abc import Sequence
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from arena.rules.cards import DECK

Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]
Floats = NDArray[np.float64]


class Deck(Protocol):
    """One stock of cards for each of several games."""

    def shuffle(self, name: str) -> None:
        """Start every game's stock afresh. `name` tells this shuffle from the others of a game."""

    def restock(self, game: int, cards: Sequence[int]) -> None:
        """Make `cards`, shuffled, the stock of one game."""

    def draw(self, games: Ints) -> Ints:
        """The next card of each of these games."""


class ShuffledDeck:
    """Shuffles that follow from a key, the game's number and the shuffle's name, and from nothing else.

    It is a Fisher-Yates shuffle, done one card at a time because a round uses few cards.
    The random numbers come from SHAKE-128, so the cards seen say nothing of those to come.
    """

    _CARDS_PER_HASH = 4

    def __init__(self, key: bytes, games: int) -> None:
        self._key = key
        self._games = games
        self._fresh = np.tile(np.arange(len(DECK), dtype=np.uint8), games)
        self.shuffle("")

    def shuffle(self, name: str) -> None:
        self._name = name
        self._stock = self._fresh.copy()
        self._left = np.full(self._games, len(DECK))
        self._drawn = np.zeros(self._games, dtype=np.intp)
        self._random: Ints = np.empty(0, dtype=np.uint32)

    def restock(self, game: int, cards: Sequence[int]) -> None:
        self._stock[game * len(DECK) : game * len(DECK) + len(cards)] = cards
        self._left[game] = len(cards)

    def draw(self, games: Ints) -> Ints:
        drawn, left = self._drawn[games], self._left[games]
        bottom = games * len(DECK)
        chosen = bottom + self._random_numbers(drawn * self._games + games) % left
        cards: Ints = self._stock[chosen]
        left -= 1
        self._stock[chosen] = self._stock[bottom + left]
        self._left[games] = left
        self._drawn[games] = drawn + 1
        return cards

    def _random_numbers(self, places: Ints) -> Ints:
        while True:
            try:
                return self._random[places]
            except IndexError:
                depth = len(self._random) // self._games
                stream = hashlib.shake_128(self._key + f"/{self._name}/{depth}".encode())
                fresh = np.frombuffer(stream.digest(4 * self._CARDS_PER_HASH * self._games), dtype="<u4")
                self._random = np.concatenate([self._random, fresh.reshape(self._games, -1).T.ravel()])
