"""Each bot's running total over a round robin, drawn as inline SVG that the page's stylesheet colours.

A chart library would take a fifth of a short run to load, for two axes and some lines.
"""

import math
from typing import NamedTuple

import numpy as np
from markupsafe import Markup
from msgspec import structs

from arena.game.rules.arrays import Floats
from arena.league.match import unpack_adjusted, unpack_results
from arena.league.ranking.standings import VariantResult
from arena.league.report.render import render
from arena.league.store import Store

_POINTS = 60
_LEFT, _RIGHT, _TOP, _BOTTOM = 52, 418, 10, 244
"""The plot's edges, within chart.html's view box."""
_MOST_STEPS = 6
_COLOURS, _DASHES = 7, 5
"""How many page.css has. They share no factor, so the first 35 lines all differ."""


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
            real = unpack_results(match.results, seats)
            adjusted = unpack_adjusted(match.adjusted, seats) if variant.rank_by == "score" else real
            for seat, theirs, skill in zip(match.seats, real.T, adjusted.T, strict=True):
                for running, weights in zip(sums, (None, theirs, theirs - skill), strict=True):
                    running[rows[seat.bot]] += np.bincount(columns, weights, points + 1)
    totals -= games * totals.sum() / max(1, games.sum())
    return History(games.cumsum(axis=1), *(part.cumsum(axis=1) / variant.rules.units for part in (totals, luck)))


def line_class(number: int) -> str:
    return f"line-{number} colour-{number % _COLOURS} dash-{number % _DASHES}"


class Axis(NamedTuple):
    least: float
    most: float
    start: int
    end: int

    def place(self, amount: float) -> float:
        return round(self.start + (self.end - self.start) * (amount - self.least) / (self.most - self.least), 1)

    def ticks(self) -> list[tuple[float, str]]:
        """The places and labels of round amounts."""
        power = 10.0 ** math.floor(math.log10((self.most - self.least) / _MOST_STEPS))
        step = next(power * n for n in (1, 2, 5, 10, 20) if self.most - self.least <= _MOST_STEPS * power * n)
        amounts = (step * n for n in range(math.ceil(self.least / step), math.floor(self.most / step) + 1))
        return [(self.place(amount), _short(amount)) for amount in amounts]


def line_chart(games: Floats, amounts: Floats, label: str) -> Markup:
    """A line for each row. `label` is the chart's text for those who cannot see it."""
    x = Axis(least=0, most=max(float(games.max()), _MOST_STEPS), start=_LEFT, end=_RIGHT)
    y = Axis(least=min(float(amounts.min()), -1), most=max(float(amounts.max()), 1), start=_BOTTOM, end=_TOP)
    lines = {
        line_class(number): " ".join(f"{x.place(at):g} {y.place(amount):g}" for at, amount in zip(*row, strict=True))
        for number, row in enumerate(zip(games.tolist(), amounts.tolist(), strict=True))
    }
    return Markup(render("chart.html", x=x, y=y, lines=lines, label=label))


def _short(amount: float) -> str:
    for size, mark in ((1e12, "T"), (1e9, "G"), (1e6, "M"), (1e3, "k")):
        if abs(amount) >= size:
            return f"{amount / size:.4g}{mark}"
    return f"{amount:z.4g}"
