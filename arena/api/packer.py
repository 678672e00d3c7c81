"""Packs what one seat may see of a table."""

import numpy as np
from numpy.typing import NDArray

from arena.api.packed import GAME_HANDLE, ROUND_NUMBER, PackedViews
from arena.rules.arrays import Ints
from arena.rules.hands import LONGEST_HAND
from arena.rules.round import Round
from arena.rules.status import Ask
from arena.rules.table import Table

PLACES = np.dtype([("bet", "<i8"), ("score", "<i8"), ("status", "u1"), ("size", "u1"), ("cards", f"V{LONGEST_HAND}")])
"""`packed.PLACE`, for numpy."""


def pack_views(table: Table, ask: Ask, seat: int, rows: Ints, games: Ints | None = None) -> PackedViews:
    """What all may see of these rows, and the seat's own first card and total. `games` defaults to the rows."""
    hands = table.hands(rows)
    own = hands[seat :: table.rules.seats]
    return PackedViews(
        ask=ask,
        seat=seat,
        games=(rows if games is None else games).astype(GAME_HANDLE).tobytes(),
        rounds=table.rounds[rows].astype(ROUND_NUMBER).tobytes(),
        is_extra_play=table.is_extra_play[rows].tobytes(),
        dealers=table.dealers[rows].astype(np.uint8).tobytes(),
        first_cards=table.first_cards[own].tobytes(),
        totals=table.totals[own].tobytes(),
        places=places_of(table, hands).tobytes(),
    )


def places_of(table: Table, hands: Ints) -> NDArray[np.void]:
    """What all may see of these hands."""
    places = np.empty(len(hands), dtype=PLACES)
    places["bet"] = table.bets[hands]
    places["score"] = table.scores[hands]
    places["status"] = table.status[hands]
    places["size"] = table.sizes[hands]
    places["cards"] = table.shown_hands.take(hands)
    return places


def pack_showdown(settled: Round, seat: int) -> PackedViews:
    packed = pack_views(settled.table, "round_over", seat, np.arange(len(settled.games)), settled.games)
    packed.gains = settled.gains.tolist()
    packed.extra_plays = settled.extra_plays_by_row()
    return packed
