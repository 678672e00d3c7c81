"""Packs what one seat may see of a table."""

import numpy as np

from arena.api.packed import GAME_HANDLE, PackedViews
from arena.rules.deck import Ints
from arena.rules.round import Round
from arena.rules.status import Ask
from arena.rules.table import Table


def pack_views(table: Table, ask: Ask, seat: int, rows: Ints) -> PackedViews:
    own = rows * table.rules.seats + seat
    return PackedViews(
        ask,
        seat,
        table.round,
        table.is_extra_play,
        games=table.games[rows].astype(GAME_HANDLE).tobytes(),
        dealers=table.dealers[rows].astype(np.uint8).tobytes(),
        first_cards=table.first_cards[own].tobytes(),
        totals=table.totals[own].tobytes(),
        places=table.places.take(rows, axis=0).tobytes(),
    )


def pack_showdown(settled: Round, seat: int) -> PackedViews:
    packed = pack_views(settled.table, "round_over", seat, settled.table.rows)
    packed.gains = settled.gains.tolist()
    packed.extra_plays = settled.extra_plays()
    return packed
