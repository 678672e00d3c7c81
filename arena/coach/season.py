"""Adds up the overall ratings and places of several runs."""

from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from fractions import Fraction
from statistics import fmean
from typing import NamedTuple

import numpy as np
from msgspec import Struct

from arena.ranking.order import DIGITS
from arena.rules.arrays import Bools

_FIRST = 100


class Finish(NamedTuple):
    """A bot's range of overall ranks in one run, and its overall rating with the interval, if it has one."""

    best: int
    worst: int
    rating: float
    low: float | None
    high: float | None


Finishes = Mapping[str, Finish]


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
    rating: float
    rating_low: float | None
    rating_high: float | None
    ratings: list[float | None]
    """Like `points`."""


class _Totals(NamedTuple):
    """In fractions, so that equal totals are equal."""

    middle: Fraction
    low: Fraction
    high: Fraction


def with_copies_level(run: Finishes, code_of: Mapping[str, Hashable]) -> dict[str, Finish]:
    """Bots with the same code differ only by their cards. Unless the run puts them in order, they share one finish."""
    by_code = defaultdict(list)
    for bot in run:
        by_code[code_of[bot]].append(bot)
    levelled = dict(run)
    for bots in by_code.values():
        bests, worsts, ratings, lows, highs = zip(*(run[bot] for bot in bots), strict=True)
        if max(bests) <= min(worsts):
            interval = (None, None) if None in lows else (min(lows), max(highs))
            levelled |= dict.fromkeys(bots, Finish(min(bests), max(worsts), fmean(ratings), *interval))
    return levelled


def season_table(runs: Sequence[Finishes], weights: Sequence[float], *, by_rating: bool) -> list[SeasonRow]:
    """In the order of the weighted mean of the ratings, or else of the weighted sum of the points."""
    bots = sorted({bot for run in runs for bot in run})
    totals = [_totals(runs, weights, bot) for bot in bots]
    ratings = [_ratings(runs, weights, bot) for bot in bots]
    if by_rating:
        values = [Fraction(round(rating, DIGITS)) for rating, _, _ in ratings]
        is_above = _surely_above(runs, weights, bots)
    else:
        values = [total.middle for total in totals]
        is_above = np.array([[one.low > other.high for other in totals] for one in totals])
    distinct = {value: number for number, value in enumerate(sorted(set(values)))}
    levels = np.array([distinct[value] for value in values])
    is_higher = levels[:, None] > levels
    is_above = is_higher & is_above.reshape(is_higher.shape).astype(bool)
    rows = [
        SeasonRow(
            bot=bot,
            rank=1 + int(is_higher[:, number].sum()),
            rank_range=(1 + int(is_above[:, number].sum()), len(bots) - int(is_above[number].sum())),
            total=float(total.middle),
            low=float(total.low),
            high=float(total.high),
            points=[float(_totals([run], [1], bot).middle) if bot in run else None for run in runs],
            rating=rating,
            rating_low=low,
            rating_high=high,
            ratings=[run[bot].rating if bot in run else None for run in runs],
        )
        for number, (bot, total, (rating, low, high)) in enumerate(zip(bots, totals, ratings, strict=True))
    ]
    return sorted(rows, key=lambda row: row.rank)


def _totals(runs: Sequence[Finishes], weights: Sequence[float], bot: str) -> _Totals:
    """First place earns 100, and each place lower 100/n less, so that a larger field weighs no more.

    A range earns the mean of its places, since within it the run gives no order.
    """

    def points(run: Finishes, place: int) -> Fraction:
        return Fraction(_FIRST * (len(run) + 1 - min(place, len(run))), len(run))

    played = [(run, Fraction(str(weight))) for run, weight in zip(runs, weights, strict=True) if bot in run]
    low = Fraction(sum(weight * points(run, run[bot].worst) for run, weight in played))
    high = Fraction(sum(weight * points(run, run[bot].best) for run, weight in played))
    return _Totals((low + high) / 2, low, high)


def _ratings(runs: Sequence[Finishes], weights: Sequence[float], bot: str) -> tuple[float, float | None, float | None]:
    """The ends are averaged too. Errors are not taken to cancel: runs with one seed may have the very same cards."""
    missed = Finish(0, 0, 0, 0, 0)
    counted = [(run.get(bot, missed), weight) for run, weight in zip(runs, weights, strict=True) if weight]
    finishes, shares = zip(*counted, strict=True)
    _, _, ratings, lows, highs = zip(*finishes, strict=True)
    if None in lows:
        return fmean(ratings, shares), None, None
    return fmean(ratings, shares), fmean(lows, shares), fmean(highs, shares)


def _surely_above(runs: Sequence[Finishes], weights: Sequence[float], bots: Sequence[str]) -> Bools:
    """For each two bots, whether every run has the first surely above, or its least leads add up to more than nothing.

    A lead counts only from a run that has their ranges apart, since an accomplice can lift an interval.
    """
    least_leads, is_always = np.zeros((len(bots), len(bots))), np.ones((len(bots), len(bots)), dtype=bool)
    for run, weight in zip(runs, weights, strict=True):
        if weight and run:
            finishes = [run.get(bot, Finish(len(bots) + 1, len(bots) + 1, 0, 0, 0)) for bot in bots]
            bests, worsts, _, lows, highs = np.array(finishes, dtype=float).T
            is_apart = worsts[:, None] < bests
            leads = np.nan_to_num(lows, nan=0)[:, None] - np.nan_to_num(highs, nan=1)
            least_leads += weight * np.where(is_apart, np.maximum(0, leads), np.minimum(0, leads))
            is_always &= is_apart
    is_above: Bools = is_always | (least_leads > 10**-DIGITS)
    return is_above
