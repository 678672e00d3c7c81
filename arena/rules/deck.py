"""Chance. The rules take every card from a `Deck`, so one game serves play, replay and simulation."""

import hashlib
import math
from abc import ABC, abstractmethod
from collections.abc import Sequence

import numpy as np

from arena.rules.arrays import Bools, Floats, Ints, as_items, with_room
from arena.rules.cards import DECK
from arena.rules.hands import LONGEST_HAND
from arena.rules.options import Rules

__all__ = ["LOT", "Bools", "Deck", "Floats", "Ints", "RandomDeck", "ShuffledDeck"]

LOT = 0
"""In place of a round's number, for the draw that picks the first dealer."""

_FULL_DECK = np.arange(len(DECK), dtype=np.uint8)


class Deck(ABC):
    """One stock of cards for each of several games."""

    def __init__(self, games: int) -> None:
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
        self._stocks = as_items(self._cards.reshape(games, -1))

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


class ShuffledDeck(RandomDeck):
    """Shuffles that follow from a key, the game's number and the shuffle's name, and from nothing else.

    The random numbers come from SHAKE-128, so the cards seen say nothing of those to come.
    The names and the layout of the numbers decide which cards a seed deals, so they must never change.
    """

    _CARDS_PER_HASH = 4

    def __init__(self, key: bytes, games: int, rules: Rules) -> None:
        super().__init__(games)
        self._key = key
        self._rounds = 1 + rules.rounds
        self._most_draws = self._CARDS_PER_HASH * math.ceil(rules.seats * LONGEST_HAND / self._CARDS_PER_HASH)
        self._next_draws = np.zeros(games, dtype=np.intp)
        """Every draw of every shuffle has a number, and this is the one that each game has come to."""
        self._starts: Ints = np.zeros(self._rounds * self._most_draws, dtype=np.intp)
        """Where in `_numbers` each draw has a number for each game; 0 until a game first comes to it."""
        self._numbers: Ints = np.zeros(1, dtype=np.uint32)
        self._end = 1

    def shuffle(self, games: Ints, rounds: Ints | int, again: Ints | int = 0) -> None:
        super().shuffle(games, rounds, again)
        self._next_draws[games] = (again * self._rounds + rounds) * self._most_draws
        most = again if isinstance(again, int) else int(again.max())
        self._starts = with_room(self._starts, (most + 1) * self._rounds * self._most_draws)

    def _random_numbers(self, games: Ints) -> Ints:
        draws = self._next_draws[games]
        self._next_draws[games] = draws + 1
        while np.count_nonzero(starts := self._starts[draws]) < len(games):
            self._hash(int(draws[starts.argmin()]))
        numbers: Ints = self._numbers[starts + games]
        return numbers

    def _hash(self, draw: int) -> None:
        """Makes the numbers of this draw and the next few, for all the games."""
        games, size = len(self.left), self._CARDS_PER_HASH * len(self.left)
        shuffle, drawn = divmod(draw, self._most_draws)
        stream = hashlib.shake_128(self._key + f"/{self._name(shuffle)}/{drawn}".encode())
        start, self._end = self._end, self._end + size
        self._numbers = with_room(self._numbers, self._end)
        self._numbers[start : self._end] = np.frombuffer(stream.digest(4 * size), "<u4").reshape(games, -1).T.ravel()
        self._starts[draw : draw + self._CARDS_PER_HASH] = range(start, self._end, games)

    def _name(self, shuffle: int) -> str:
        again, number = divmod(shuffle, self._rounds)
        if number == LOT:
            return f"lot {again}" if again else ""
        return f"round {number}, extra play {again - 1}" if again else f"round {number}"
