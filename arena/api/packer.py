"""Packs what one seat may see of a table."""

import numpy as np
from numpy.typing import NDArray

from arena.api.packed import GAME_HANDLE, PackedViews
from arena.rules.arrays import Ints
from arena.rules.deck import SEATS_TO_RUN_OUT
from arena.rules.hands import LONGEST_HAND
from arena.rules.round import Round
from arena.rules.status import Ask
from arena.rules.table import Table

PLACES = np.dtype([("bet", "<i8"), ("score", "<i8"), ("status", "u1"), ("size", "u1"), ("cards", f"V{LONGEST_HAND}")])
"""`packed.PLACE`, for numpy."""
ROUNDS = np.dtype([("number", "<u2"), ("dealer", "u1"), ("is_extra_play", "?")])
"""`packed.ROUND`, for numpy."""

_CARDS = PLACES.itemsize - LONGEST_HAND
_SIZE = _CARDS - 1


def pack_views(table: Table, ask: Ask, seat: int, rows: Ints, games: Ints | None = None) -> PackedViews:
    """What all may see of these rows, and the seat's own first card and total. `games` defaults to the rows."""
    hands = table.hands(rows)
    own = slice(seat, None, table.rules.seats)
    rounds = np.empty(len(rows), dtype=ROUNDS)
    rounds["number"] = table.rounds[rows]
    rounds["dealer"] = table.dealers[rows]
    rounds["is_extra_play"] = table.is_extra_play[rows]
    return PackedViews(
        ask=ask,
        seat=seat,
        games=(rows if games is None else games).astype(GAME_HANDLE).tobytes(),
        rounds=rounds.tobytes(),
        totals=table.totals[hands[own]].tobytes(),
        places=places_of(table, hands, own).tobytes(),
    )


def places_of(table: Table, hands: Ints, own: Ints | slice) -> NDArray[np.void]:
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


class TurnPacker:
    """Packs the requests of one seat's turn in some games, which must all be at its start.

    Each request after the first is the one before it with one more card, which costs half as much to pack.
    """

    def __init__(self, table: Table, seat: int, games: Ints) -> None:
        self.packed = pack_views(table, "play", seat, games)
        self._table = table
        self._games = games
        self._size = 1

    def after_a_card(self, games: Ints) -> None:
        """For those of the games in which the turn goes on."""
        table, last = self._table, self.packed
        if table.rules.seats >= SEATS_TO_RUN_OUT:  # A reshuffle changes the other places too.
            self.packed = pack_views(table, "play", last.seat, games)
            return
        rows, own, start = (
            self._games.searchsorted(games),
            games * table.rules.seats + last.seat,
            last.seat * PLACES.itemsize,
        )
        places = np.ndarray((len(last), table.rules.seats * PLACES.itemsize), np.uint8, last.places).take(rows, axis=0)
        places[:, start + _CARDS + self._size] = table.shown[:, self._size][own]
        places[:, start + _SIZE] = self._size = self._size + 1
        self._games = games
        self.packed = PackedViews(
            ask="play",
            seat=last.seat,
            games=np.frombuffer(last.games, GAME_HANDLE)[rows].tobytes(),
            rounds=np.frombuffer(last.rounds, np.uint32)[rows].tobytes(),
            totals=table.totals[own].tobytes(),
            places=places.tobytes(),
        )
