"""Adds up the overall places of several runs."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple

from msgspec import Struct

_FIRST = 100


class Finish(NamedTuple):
    """A bot's overall rank in one run, and the range of it."""

    rank: int
    best: int
    worst: int


class SeasonRow(Struct, kw_only=True):
    """As JSON, these fields are public."""

    bot: str
    rank: int
    rank_range: tuple[int, int]
    total: float
    low: float
    high: float
    points: list[float | None]
    """For each run, before its weight. None for one that the bot missed, which counts as 0."""


def season_table(runs: Sequence[Mapping[str, Finish]], weights: Sequence[float]) -> list[SeasonRow]:
    """First place in a run earns 100, and each place lower 100/n less, so that a larger field weighs no more."""

    def points(run: Mapping[str, Finish], place: int) -> Fraction:
        return Fraction(_FIRST * (len(run) + 1 - min(place, len(run))), len(run))

    def totals(bot: str) -> list[Fraction]:
        """By its ranks, its best and its worst. In fractions, so that equal totals are equal."""
        played = [(run, Fraction(str(weight))) for run, weight in zip(runs, weights, strict=True) if bot in run]
        return [Fraction(sum(weight * points(run, run[bot][part]) for run, weight in played)) for part in range(3)]

    sums = {bot: totals(bot) for bot in sorted({bot for run in runs for bot in run})}
    rows = [
        SeasonRow(
            bot=bot,
            rank=1 + sum(other > total for other, _, _ in sums.values()),
            rank_range=(
                1 + sum(other_low > high for _, _, other_low in sums.values()),
                sum(other_high >= low for _, other_high, _ in sums.values()),
            ),
            total=float(total),
            low=float(low),
            high=float(high),
            points=[float(points(run, run[bot].rank)) if bot in run else None for run in runs],
        )
        for bot, (total, high, low) in sums.items()
    ]
    return sorted(rows, key=lambda row: row.rank)
