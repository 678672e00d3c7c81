"""Settled rounds, as they lay on the table."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate

import numpy as np

from arena.rules.arrays import Ints
from arena.rules.hands import LONGEST_HAND
from arena.rules.table import Table

EXTRA_PLAY = np.dtype([("seat", np.uint8), ("total", np.uint8), ("size", np.uint8), ("cards", np.uint8, LONGEST_HAND)])
ExtraPlays = np.ndarray[tuple[int, ...], np.dtype[np.void]]


@dataclass(slots=True)
class Round:
    """A row for each of some settled rounds. They need not be of different games, or have the same number."""

    games: Ints
    table: Table
    """Every card is face up, and the scores include this round."""
    gains: Ints
    """A column for each seat. Extra plays are included."""
    extra_plays: ExtraPlays
    """An `EXTRA_PLAY` for each, by row and then in the order played."""
    extra_play_rows: Ints

    @property
    def scores(self) -> Ints:
        return self.table.by_seat(self.table.scores)

    @staticmethod
    def joined(rounds: Sequence["Round"]) -> "Round":
        """All the rows of these, in order."""
        starts = accumulate((len(part.games) for part in rounds), initial=0)
        return Round(
            games=np.concatenate([part.games for part in rounds]),
            table=Table.joined([part.table for part in rounds]),
            gains=np.concatenate([part.gains for part in rounds]),
            extra_plays=np.concatenate([part.extra_plays for part in rounds], dtype=EXTRA_PLAY),
            extra_play_rows=np.concatenate([part.extra_play_rows + next(starts) for part in rounds]),
        )

    def extra_plays_by_row(self) -> dict[int, list[tuple[int, bytes]]]:
        """The seat and the cards of each extra play."""
        plays: dict[int, list[tuple[int, bytes]]] = {}
        for row, (seat, _, size, cards) in zip(self.extra_play_rows.tolist(), self.extra_plays.tolist(), strict=True):
            plays.setdefault(row, []).append((seat, cards[:size].tobytes()))
        return plays


class ExtraPlayLog:
    """The extra plays that each game has had in its present round."""

    def __init__(self, games: int) -> None:
        self._counts = np.zeros(games, dtype=np.intp)
        self._plays = np.zeros((games, 2), dtype=EXTRA_PLAY)

    def clear(self, games: Ints) -> None:
        self._counts[games] = 0

    def add(self, games: Ints, table: Table, hands: Ints) -> None:
        counts = self._counts[games]
        if counts.max() == self._plays.shape[1]:
            self._plays = np.hstack([self._plays, self._plays])
        self._plays["seat"][games, counts] = hands % table.rules.seats
        self._plays["total"][games, counts] = table.totals[hands]
        self._plays["size"][games, counts] = table.sizes[hands]
        self._plays["cards"][games, counts] = table.shown.take(hands, axis=0)
        self._counts[games] = counts + 1

    def of_games(self, games: Ints) -> tuple[ExtraPlays, Ints]:
        """The plays, and for each the place of its game in `games`."""
        room = self._plays.shape[1]
        rows, numbers = (np.arange(room) < self._counts[games][:, None]).nonzero()
        return self._plays.take(games[rows] * room + numbers), rows
