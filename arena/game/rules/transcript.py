"""Every draw and decision of some games. Put through the rules again, they give back everything else."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from arena.game.rules.arrays import Bools, Ints
from arena.game.rules.deck import Deck
from arena.game.rules.game import new_games, play_rounds
from arena.game.rules.options import Rules
from arena.game.rules.state import Event, Games
from arena.game.rules.table import Round


@dataclass(frozen=True, slots=True)
class Stream:
    """A sequence of numbers for each game, end to end."""

    lengths: Ints
    values: Ints

    def of_games(self, games: Sequence[int]) -> "Stream":
        ends = self.lengths.cumsum()
        parts = [self.values[ends[game] - self.lengths[game] : ends[game]] for game in games]
        return Stream(self.lengths[list(games)], np.concatenate(parts))

    def split(self, parts: int) -> list["Stream"]:
        """Into parts of equally many games."""
        lengths = self.lengths.reshape(parts, -1)
        return list(map(Stream, lengths, np.split(self.values, lengths.sum(axis=1).cumsum()[:-1])))

    @staticmethod
    def joined(streams: Sequence["Stream"]) -> "Stream":
        return Stream(np.concatenate([s.lengths for s in streams]), np.concatenate([s.values for s in streams]))


@dataclass(frozen=True, slots=True)
class Transcript:
    draws: Stream
    """The cards in the order drawn, the lot for the first dealer included."""
    hits: Stream
    """1 for a hit and 0 for a stand, wherever a seat was asked."""
    bets: Stream

    def of_games(self, games: Sequence[int]) -> "Transcript":
        return Transcript(self.draws.of_games(games), self.hits.of_games(games), self.bets.of_games(games))

    def split(self, parts: int) -> list["Transcript"]:
        return list(map(Transcript, self.draws.split(parts), self.hits.split(parts), self.bets.split(parts)))

    @staticmethod
    def joined(parts: Sequence["Transcript"]) -> "Transcript":
        return Transcript(
            draws=Stream.joined([part.draws for part in parts]),
            hits=Stream.joined([part.hits for part in parts]),
            bets=Stream.joined([part.bets for part in parts]),
        )


class _Writer:
    def __init__(self) -> None:
        self.hands: list[Ints] = [np.empty(0, dtype=np.intp)]
        self.values: list[NDArray[Any]] = [np.empty(0, dtype=np.uint8)]

    def stream(self, seats: int, count: int) -> Stream:
        games = np.concatenate(self.hands) // seats
        by_game = games.astype(np.uint16).argsort(kind="stable")
        values: Ints = np.concatenate(self.values).astype(np.int32)
        return Stream(np.bincount(games, minlength=count), values[by_game])


class Recorder:
    """Listens to some games, and writes their transcript."""

    def __init__(self, state: Games) -> None:
        self._seats, self._count = state.rules.seats, len(state.all)
        self._streams = draws, hits, bets = _Writer(), _Writer(), _Writer()
        self._writers = {"draws_lot": draws, "is_dealt": draws, "draws": draws, "decides": hits, "bets": bets}
        state.listeners.append(self._hear)

    def transcript(self) -> Transcript:
        draws, hits, bets = (writer.stream(self._seats, self._count) for writer in self._streams)
        return Transcript(draws=draws, hits=hits, bets=bets)

    def _hear(self, event: Event, hands: Ints, values: NDArray[Any]) -> None:
        if writer := self._writers.get(event):
            writer.hands.append(hands)
            writer.values.append(values)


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


class _StoredDeck(Deck):
    """The cards come in the stored order, whatever is shuffled."""

    def __init__(self, draws: Stream) -> None:
        super().__init__(len(draws.lengths))
        self.reader = _Reader(draws)

    def draw(self, games: Ints) -> Ints:
        self.left[games] -= 1
        return self.reader.take(games)


class Playback:
    """Steps some games as a transcript says. Listen to `state` to hear what happens in them."""

    def __init__(self, rules: Rules, transcript: Transcript) -> None:
        deck = _StoredDeck(transcript.draws)
        self._draws, self._hits, self._bets = deck.reader, _Reader(transcript.hits), _Reader(transcript.bets)
        self.state = new_games(rules, deck)

    def rounds(self) -> Iterator[Round]:
        yield from play_rounds(self.state, self.bets, self.hits)
        if not all(reader.is_finished() for reader in (self._draws, self._hits, self._bets)):
            raise TranscriptError("the stored draws and decisions go on after the game has ended")

    def bets(self, games: Ints) -> Ints:
        return self._bets.take(games)

    def hits(self, games: Ints) -> Bools:
        return self._hits.take(games).astype(bool)
