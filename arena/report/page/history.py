"""Each bot's running total over the round robin of a variant, at a fixed number of points."""

from typing import NamedTuple

import numpy as np
from msgspec import structs

from arena.model import packing
from arena.ranking.standings import VariantResult
from arena.rules.arrays import Floats
from arena.store.database import Store

_POINTS = 60


class History(NamedTuple):
    """A row for each bot of the standings, from zero. All tables advance together, deal by deal."""

    games: Floats
    totals: Floats
    """Points or chips, less the average of all bots for as many games. For chips that average is zero."""
    luck: Floats
    """Zero where wins rank, since luck is then stored as a share of the win."""


def history(store: Store, result: VariantResult) -> History:
    variant, rows = result.variant, {standing.bot: row for row, standing in enumerate(result.standings)}
    seats, points = variant.rules.seats, min(_POINTS, variant.deals)
    games, totals, luck = sums = np.zeros((3, len(rows), points + 1))
    for block in store.blocks(structs.replace(result.plan, final_deals={})):
        columns = 1 + (block[0].first_deal + np.arange(block[0].deals)) * points // variant.deals
        for match in block:
            if not all(seat.bot in rows for seat in match.seats):  # A running league has played on since.
                continue
            real = packing.unpack_results(match.results, seats)
            adjusted = packing.unpack_adjusted(match.adjusted, seats) if variant.rank_by == "score" else real
            for seat, theirs, skill in zip(match.seats, real.T, adjusted.T, strict=True):
                for running, weights in zip(sums, (None, theirs, theirs - skill), strict=True):
                    running[rows[seat.bot]] += np.bincount(columns, weights, points + 1)
    totals -= games * totals.sum() / max(1, games.sum())
    return History(games.cumsum(axis=1), *(part.cumsum(axis=1) / variant.rules.units for part in (totals, luck)))
