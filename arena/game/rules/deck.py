"""Chance. The rules take every card from a `Deck`, so one game serves play, replay and simulation.

The shuffles of a match follow from a key, the game's number and the shuffle's name, and from nothing else.

The random numbers come from SHAKE-128, so the cards seen say nothing of those to come.
The names and the layout of the numbers decide which cards a seed deals, so they must never change.
"""

import hashlib
import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cached_property, partial

import numpy as np
from numpy.typing import NDArray

from arena.game.rules.arrays import Ints, as_items, with_room
from arena.game.rules.cards import DECK
from arena.game.rules.hands import LONGEST_HAND
from arena.game.rules.options import Rules

LOT = 0
"""In place of a round's number, for the draw that picks the first dealer."""
SEATS_TO_RUN_OUT = 9
"""At a smaller table the stock never runs out: the deck counts 118, and no hand more than 14."""
_FULL_DECK = np.arange(len(DECK), dtype=np.uint8)
_CARDS_PER_HASH = 4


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


def deck_for_matches(keys: Sequence[bytes], deals: int, rules: Rules) -> Deck:
    """The games of each key, end to end. Each match gets the cards that it would get alone."""
    return (ReadyDeck if rules.seats < SEATS_TO_RUN_OUT else ShuffledDeck)(keys, deals, rules)


def _numbers(keys: Sequence[bytes], deals: int, round: int, again: int, drawn: int) -> bytes:
    """The random numbers for the next few cards of a shuffle, game by game."""
    if round == LOT:
        name = f"lot {again}" if again else ""
    else:
        name = f"round {round}, extra play {again - 1}" if again else f"round {round}"
    ending = f"/{name}/{drawn}".encode()
    return b"".join([hashlib.shake_128(key + ending).digest(4 * _CARDS_PER_HASH * deals) for key in keys])


def _by_card(numbers: bytes) -> Ints:
    """A row for each card, and a column for each game."""
    return np.frombuffer(numbers, "<u4").reshape(-1, _CARDS_PER_HASH).T


def _most(again: Ints | int) -> int:
    return again if isinstance(again, int) else int(again.max())


class ShuffledDeck(RandomDeck):
    """Picks each card as it is drawn."""

    def __init__(self, keys: Sequence[bytes], deals: int, rules: Rules) -> None:
        super().__init__(games := len(keys) * deals)
        self._numbers_of = partial(_numbers, keys, deals)
        self._rounds = 1 + rules.rounds
        self._most_draws = _CARDS_PER_HASH * math.ceil(rules.seats * LONGEST_HAND / _CARDS_PER_HASH)
        self._next_draws = np.zeros(games, dtype=np.intp)
        """Every draw of every shuffle has a number, and this is the one that each game has come to."""
        self._starts: Ints = np.zeros(self._rounds * self._most_draws, dtype=np.intp)
        """Where in `_numbers` each draw has a number for each game; 0 until a game first comes to it."""
        self._numbers: Ints = np.zeros(1, dtype=np.uint32)
        self._end = 1

    def shuffle(self, games: Ints, rounds: Ints | int, again: Ints | int = 0) -> None:
        super().shuffle(games, rounds, again)
        self._next_draws[games] = (again * self._rounds + rounds) * self._most_draws
        self._starts = with_room(self._starts, (_most(again) + 1) * self._rounds * self._most_draws)

    def _random_numbers(self, games: Ints) -> Ints:
        draws = self._next_draws[games]
        self._next_draws[games] = draws + 1
        while np.count_nonzero(starts := self._starts[draws]) < len(games):
            self._hash(int(draws[starts.argmin()]))
        numbers: Ints = self._numbers[starts + games]
        return numbers

    def _hash(self, draw: int) -> None:
        """Makes the numbers of this draw and the next few, for all the games."""
        shuffle, drawn = divmod(draw, self._most_draws)
        again, round = divmod(shuffle, self._rounds)
        start, self._end = self._end, self._end + _CARDS_PER_HASH * self.games
        self._numbers = with_room(self._numbers, self._end)
        self._numbers[start : self._end] = _by_card(self._numbers_of(round, again, drawn)).ravel()
        self._starts[draw : draw + _CARDS_PER_HASH] = range(start, self._end, self.games)


class ReadyDeck(Deck):
    """The very same cards as `ShuffledDeck`, worked out ahead for many games and rounds at once.

    A draw then costs a third as much. It serves tables at which the stock cannot run out, so it does not count it.
    """

    _SHUFFLES_AT_ONCE = 2000

    def __init__(self, keys: Sequence[bytes], deals: int, rules: Rules) -> None:
        super().__init__(games := len(keys) * deals)
        self._numbers_of = partial(_numbers, keys, deals)
        self._rounds = 1 + rules.rounds
        self._stride = len(DECK) * games
        self._cards: Ints = np.zeros(self._rounds * self._stride, dtype=np.uint8)
        """By shuffle, draw and game: 1 more than the card, and 0 until it is worked out."""
        self._next = np.zeros(games, dtype=np.intp)
        self._picks: dict[tuple[int, range], Ints] = {}

    def shuffle(self, games: Ints, rounds: Ints | int, again: Ints | int = 0) -> None:
        self._next[games] = (again * self._rounds + rounds) * self._stride + games
        self._cards = with_room(self._cards, (_most(again) + 1) * self._rounds * self._stride)

    def draw(self, games: Ints) -> Ints:
        places = self._next[games]
        self._next[games] = places + self.games
        while (missing := (cards := self._cards[places]).tobytes().find(0)) >= 0:
            self._work_out(*divmod(int(places[missing]) // self._stride, self._rounds))
        cards -= 1
        return cards

    def _work_out(self, again: int, round: int) -> None:
        """The next few cards of this shuffle, and of the same shuffle in the rounds near it."""
        together = max(1, self._SHUFFLES_AT_ONCE // self.games)
        first = round - (round - 1) % together
        rounds = range(LOT, LOT + 1) if round == LOT else range(first, min(first + together, self._rounds))
        earlier = self._picks.get((again, rounds), np.empty((0, len(rounds) * self.games), dtype=np.uint8))
        drawn = len(earlier)
        numbers = _by_card(b"".join([self._numbers_of(each, again, drawn) for each in rounds])).copy()
        left = len(DECK) - np.arange(drawn, drawn + _CARDS_PER_HASH, dtype=np.uint32)
        cards = (numbers % left[:, None]).astype(np.uint8)
        self._picks[again, rounds] = picks = np.vstack([earlier, cards])

        # Each draw moved the stock's last card to the place that it picked. Follow those moves back.
        to_last_card = np.arange(len(DECK) - 1, -1, -1, dtype=np.uint8)[: len(picks), None] - picks
        for draw in range(len(picks) - 2, -1, -1):
            later = cards[max(0, draw + 1 - drawn) :]
            later += (later == picks[draw]).view(np.uint8) * to_last_card[draw]
        shuffles = self._cards.reshape(-1, len(DECK), self.games)[again * self._rounds + rounds.start :][: len(rounds)]
        shuffles[:, drawn : len(picks)] = cards.reshape(_CARDS_PER_HASH, len(rounds), -1).swapaxes(0, 1) + 1
