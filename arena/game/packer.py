"""Packs what one seat may see of a table."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from arena.game.rules.arrays import Ints
from arena.game.rules.deck import SEATS_TO_RUN_OUT
from arena.game.rules.hands import LONGEST_HAND, Ask
from arena.game.rules.table import Round, Table
from arena.game.view import GAME_HANDLE, ROUND, PackedViews

PLACES = np.dtype([("bet", "<i8"), ("score", "<i8"), ("status", "u1"), ("size", "u1"), ("cards", f"V{LONGEST_HAND}")])
"""`view.PLACE`, for numpy."""
ROUNDS = np.dtype([("number", "<u2"), ("dealer", "u1"), ("is_extra_play", "?")])
"""`view.ROUND`, for numpy."""
_CARDS = PLACES.itemsize - LONGEST_HAND
_SIZE = _CARDS - 1
_HANDLE_BYTES = np.dtype(GAME_HANDLE).itemsize


class Columns(NamedTuple):
    """Those of `PackedViews`, for views that need not be of one seat."""

    games: bytes
    rounds: bytes
    totals: bytes
    places: bytes

    def request(self, ask: Ask, seat: int, start: int, stop: int) -> PackedViews:
        """The views from `start` up to `stop`, which must all be this seat's."""
        games, rounds, totals, places = self
        width = len(places) // len(totals)
        return PackedViews(
            ask=ask,
            seat=seat,
            games=games[start * _HANDLE_BYTES : stop * _HANDLE_BYTES],
            rounds=rounds[start * ROUND.size : stop * ROUND.size],
            totals=totals[start:stop],
            places=places[start * width : stop * width],
        )


def pack_views(table: Table, ask: Ask, seat: int, rows: Ints, games: Ints | None = None) -> PackedViews:
    """What all may see of these rows, and the seat's own first card and total. `games` defaults to the rows."""
    columns = Packer(table, rows, seat, rows if games is None else games).columns
    return PackedViews(ask=ask, seat=seat, **columns._asdict())


def places_of(table: Table, hands: Ints, own: Ints) -> NDArray[np.void]:
    """What all may see of these hands, and the first card of those among them that are the viewer's `own`."""
    places = np.empty(len(hands), dtype=PLACES)
    places["bet"] = table.bets[hands]
    places["score"] = table.scores[hands]
    places["status"] = table.status[hands]
    places["size"] = table.sizes[hands]
    places["cards"] = table.shown_hands.take(hands)
    cards_of(places)[:, 0][own] = table.first_cards[hands[own]]
    return places


def cards_of(places: NDArray[np.void]) -> Ints:
    """The same memory, as a row of cards for each place."""
    return places.view(np.uint8).reshape(len(places), -1)[:, _CARDS:]


def pack_showdown(settled: Round, seat: int) -> PackedViews:
    packed = pack_views(settled.table, "round_over", seat, np.arange(len(settled.games)), settled.games)
    packed.gains = settled.gains.tolist()
    packed.extra_plays = settled.extra_plays_by_row()
    return packed


class Packer:
    """Packs a view of each of these rows, for one seat or for a seat of each. `games` are their numbers for a bot."""

    def __init__(self, table: Table, rows: Ints, seats: Ints | int, games: Ints) -> None:
        hands = table.hands(rows)
        self._table, self._rows = table, rows
        self._own = np.arange(0, len(hands), table.rules.seats) + seats
        self._own_hands = hands[self._own]
        self._games = games.astype(GAME_HANDLE)
        self._rounds = rounds = np.empty(len(rows), dtype=ROUNDS)
        rounds["number"] = table.rounds[rows]
        rounds["dealer"] = table.dealers[rows]
        rounds["is_extra_play"] = table.is_extra_play[rows]
        self._places = places_of(table, hands, self._own)
        self._size = 1
        self.columns = Columns(
            games=self._games.tobytes(),
            rounds=rounds.tobytes(),
            totals=table.totals[self._own_hands].tobytes(),
            places=self._places.tobytes(),
        )

    def after_a_card(self, rows: Ints) -> Columns:
        """The views of those rows in which a turn goes on, which was at its start when they were first packed.

        Each is the view before it with one more card, which costs half as much to pack.
        """
        table, kept = self._table, self._rows.searchsorted(rows)
        own, own_hands = self._own[kept], self._own_hands[kept]
        if table.rules.seats >= SEATS_TO_RUN_OUT:  # A reshuffle changes the other places too.
            return Packer(table, rows, own % table.rules.seats, self._games[kept]).columns
        places = self._places.view(np.uint8).reshape(len(self._places), -1)
        places[:, _CARDS + self._size][own] = table.shown[:, self._size][own_hands]
        places[:, _SIZE][own] = self._size = self._size + 1
        return Columns(
            games=self._games[kept].tobytes(),
            rounds=self._rounds.view(np.uint32)[kept].tobytes(),
            totals=table.totals[own_hands].tobytes(),
            places=places.reshape(len(self._rows), -1).take(kept, axis=0).tobytes(),
        )
