"""Every draw and decision of some games. Put through the rules again, they give back everything else."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from arena.rules.deck import Bools, Deck, Ints
from arena.rules.game import play_games
from arena.rules.options import Rules
from arena.rules.round import Round
from arena.rules.table import Players, Table


@dataclass(frozen=True, slots=True)
class Stream:
    """A sequence of numbers for each game, end to end."""

    lengths: Ints
    values: Ints

    def of_games(self, games: Sequence[int]) -> "Stream":
        ends = self.lengths.cumsum()
        parts = [self.values[ends[game] - self.lengths[game] : ends[game]] for game in games]
        return Stream(self.lengths[list(games)], np.concatenate(parts))


@dataclass(frozen=True, slots=True)
class Transcript:
    draws: Stream
    """The cards in the order drawn, the lot for the first dealer included."""
    hits: Stream
    """1 for a hit and 0 for a stand, wherever a seat was asked."""
    bets: Stream

    @property
    def games(self) -> int:
        return len(self.draws.lengths)

    def of_games(self, games: Sequence[int]) -> "Transcript":
        return Transcript(self.draws.of_games(games), self.hits.of_games(games), self.bets.of_games(games))


class _Writer:
    def __init__(self) -> None:
        self._games: list[Ints] = [np.empty(0, dtype=np.intp)]
        self._values: list[Ints | Bools] = [np.empty(0, dtype=np.uint8)]

    def add(self, games: Ints, values: Ints | Bools) -> None:
        self._games.append(games)
        self._values.append(values)

    def stream(self, count: int) -> Stream:
        games = np.concatenate(self._games)
        by_game = games.astype(np.uint16).argsort(kind="stable")
        values: Ints = np.concatenate(self._values).astype(np.int32)
        return Stream(np.bincount(games, minlength=count), values[by_game])


class Recorder:
    """Stands between the rules and a real deck and players, and writes down what passes."""

    def __init__(self, deck: Deck, players: Players) -> None:
        self._deck = deck
        self._players = players
        self._draws, self._hits, self._bets = _Writer(), _Writer(), _Writer()

    def shuffle(self, name: str) -> None:
        self._deck.shuffle(name)

    def restock(self, game: int, cards: Sequence[int]) -> None:
        self._deck.restock(game, cards)

    def draw(self, games: Ints) -> Ints:
        cards = self._deck.draw(games)
        self._draws.add(games, cards)
        return cards

    def bet(self, table: Table, hands: Ints) -> Ints:
        bets = self._players.bet(table, hands)
        self._bets.add(table.games[hands // table.rules.seats], bets)
        return bets

    def hit(self, table: Table, hands: Ints) -> Bools:
        hits = self._players.hit(table, hands)
        self._hits.add(table.games[hands // table.rules.seats], hits)
        return hits

    def transcript(self, count: int) -> Transcript:
        return Transcript(self._draws.stream(count), self._hits.stream(count), self._bets.stream(count))


class TranscriptError(ValueError):
    """A transcript does not fit the rules."""


class _Reader:
    def __init__(self, stream: Stream) -> None:
        self._values = stream.values
        self._ends = stream.lengths.cumsum()
        self._next = self._ends - stream.lengths

    def take(self, games: Ints) -> Ints:
        places = self._next[games]
        if (places >= self._ends[games]).any():
            raise TranscriptError("the stored draws and decisions end before the game does")
        self._next[games] = places + 1
        values: Ints = self._values[places]
        return values

    def is_finished(self) -> bool:
        return bool((self._next == self._ends).all())


class Playback:
    """A deck and players that repeat a transcript. A subclass can watch each decision go by."""

    def __init__(self, transcript: Transcript) -> None:
        self._games = transcript.games
        self._draws, self._hits, self._bets = map(_Reader, (transcript.draws, transcript.hits, transcript.bets))

    def rounds(self, rules: Rules) -> Iterator[Round]:
        yield from play_games(rules, self, self, self._games)
        if not all(reader.is_finished() for reader in (self._draws, self._hits, self._bets)):
            raise TranscriptError("the stored draws and decisions go on after the game has ended")

    def shuffle(self, name: str) -> None:
        """The transcript already holds the cards in the order in which they came."""

    def restock(self, game: int, cards: Sequence[int]) -> None:
        """As for `shuffle`."""

    def draw(self, games: Ints) -> Ints:
        return self._draws.take(games)

    def bet(self, table: Table, hands: Ints) -> Ints:
        return self._bets.take(table.games[hands // table.rules.seats])

    def hit(self, table: Table, hands: Ints) -> Bools:
        return self._hits.take(table.games[hands // table.rules.seats]).astype(bool)
