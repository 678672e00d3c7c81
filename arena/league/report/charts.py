"""Our charts, as SVG: each bot's running total over a round robin, and some figures with their intervals.

A chart library would take a fifth of a short run to load, for two axes and some lines.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from markupsafe import Markup
from msgspec import structs

from arena.game.rules.arrays import Floats
from arena.language import tr, tr_number
from arena.league.match import unpack_adjusted, unpack_results
from arena.league.ranking.standings import VariantResult
from arena.league.report.render import render
from arena.league.store import Store

_POINTS = 60
_LEFT, _RIGHT, _TOP, _BOTTOM = 52, 418, 10, 244
"""The plot's edges, within chart.html's view box."""
_MOST_STEPS = 6
_MOST_LABELS, _LABEL_ROOM = 40, 75
"""Under an interval chart: how many labels fit when slanted, and how many characters when level."""
_COLOURS, _DASHES = 7, 5
"""How many page.css has. They share no factor, so the first 35 lines all differ."""


@dataclass(frozen=True, slots=True)
class Axis:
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


@dataclass(frozen=True, slots=True)
class LegendEntry:
    bot: str
    classes: str
    total: str


@dataclass(frozen=True, slots=True)
class History:
    """The charts of a variant, which the page's stylesheet colours."""

    legend: list[LegendEntry]
    """From the top line down."""
    totals: Markup
    luck: Markup | None


@dataclass(frozen=True, slots=True)
class Point:
    label: str
    figures: tuple[float, float, float] | None
    """The interval's low end, the figure and the high end. None leaves a gap."""


def history(store: Store, result: VariantResult, most_bots: int) -> History:
    variant, bots = result.variant, [standing.bot for standing in result.standings[:most_bots]]
    games, totals, luck = (rows[:most_bots] for rows in _running_sums(store, result))
    ends = totals[:, -1].tolist()
    if variant.rules.facts.has_bank:
        label = tr("Each bot's chips over the games. The list gives where each line ends.")
    else:
        label = tr("Each bot's points over the games. The list gives where each line ends.")
    return History(
        legend=[
            LegendEntry(bots[row], _line_class(row), tr_number(ends[row], "+z,.0f"))
            for row in sorted(range(len(bots)), key=lambda row: -ends[row])
        ],
        totals=_line_chart(games, totals, label),
        luck=_line_chart(games, luck, tr("Each bot's luck over the games.")) if variant.rank_by == "score" else None,
    )


def interval_chart(
    points: Sequence[Point], span: tuple[float, float], *, title: str, x_title: str, y_title: str
) -> str:
    """A whole SVG file. The points are evenly spaced, and `span` holds all their intervals."""
    is_crowded = len(points) * max(len(point.label) for point in points) > _LABEL_ROOM
    x = Axis(least=-0.5, most=len(points) - 0.5, start=80, end=700)
    y = Axis(least=span[0], most=span[1], start=280 if is_crowded else 335, end=50)
    every = math.ceil(len(points) / _MOST_LABELS)
    return render(
        "intervals.svg",
        x=x,
        y=y,
        labels=[(x.place(number), point.label) for number, point in enumerate(points)][::every],
        marks=[(x.place(number), *map(y.place, point.figures)) for number, point in enumerate(points) if point.figures],
        is_crowded=is_crowded,
        title=title,
        x_title=x_title,
        y_title=y_title,
    )


def _running_sums(store: Store, result: VariantResult) -> tuple[Floats, Floats, Floats]:
    """Games, totals and luck, with a row for each bot of the standings. All tables advance together, deal by deal.

    Totals are less the average of all bots for as many games, which for chips is zero. Where wins rank, luck is
    stored as a share of the win, and is left at zero here.
    """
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
    units = variant.rules.units
    return games.cumsum(axis=1), totals.cumsum(axis=1) / units, luck.cumsum(axis=1) / units


def _line_class(number: int) -> str:
    return f"line-{number} colour-{number % _COLOURS} dash-{number % _DASHES}"


def _line_chart(games: Floats, amounts: Floats, label: str) -> Markup:
    """A line for each row. `label` is the chart's text for those who cannot see it."""
    x = Axis(least=0, most=max(float(games.max()), _MOST_STEPS), start=_LEFT, end=_RIGHT)
    y = Axis(least=min(float(amounts.min()), -1), most=max(float(amounts.max()), 1), start=_BOTTOM, end=_TOP)
    lines = {
        _line_class(number): " ".join(f"{x.place(at):g} {y.place(amount):g}" for at, amount in zip(*row, strict=True))
        for number, row in enumerate(zip(games.tolist(), amounts.tolist(), strict=True))
    }
    return Markup(render("chart.html", x=x, y=y, lines=lines, label=label))


def _short(amount: float) -> str:
    for size, mark in ((1e12, "T"), (1e9, "G"), (1e6, "M"), (1e3, "k")):
        if abs(amount) >= size:
            return tr_number(amount / size, ".4g") + mark
    return tr_number(amount, "z.4g")
