"""Means and their errors: Student's t, Holm's test, an interval for repeated looks, and rare stakes.

The independent unit is one deal at one table, averaged over its rotations.
Importing scipy for Student's t would take longer than a small league does.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from statistics import NormalDist
from typing import Literal, NamedTuple

import numpy as np

from arena.game.rules.arrays import Floats
from arena.league.model import Variant

ALPHA = 0.05
_MANY = 200
"""With more degrees of freedom, Student's t is approximated."""
LEAST_DEGREES = 3
"""With fewer degrees of freedom there is no interval."""
_UNSEEN = 3
"""An event that none of n deals has shown may still come in 3 of n: the rule of three, at 95%."""
_LEFT_WITHOUT_LUCK = 0.3
"""About this share of a hand's stake is left in its result once luck is taken out."""
Verdict = Literal["a", "b", "close", "undecided"]
FIRST_LOOK = 200
"""Deals before the estimated variance can be trusted."""
_PRIOR_DEALS = 250
"""Sets where the interval is tightest for its size: at about eight times this many deals."""


def two_sided(t: float, degrees: int) -> float:
    """The chance of a value at least this far from zero."""
    t = abs(t)
    if degrees > _MANY:
        z = math.sqrt((degrees - 0.5) * math.log1p(t * t / degrees))
        return 2 * NormalDist().cdf(-z)
    # For whole degrees of freedom the distribution is a finite series in the angle.
    angle = math.atan(t / math.sqrt(degrees))
    is_odd = degrees % 2
    term, series = math.cos(angle) if is_odd else 1.0, 0.0
    shrink = math.cos(angle) ** 2
    for power in range(is_odd, degrees - 1, 2):
        series += term
        term *= shrink * (power + 1) / (power + 2)
    inside = math.sin(angle) * series
    return max(0.0, 1 - (2 / math.pi * (angle + inside) if is_odd else inside))


@cache
def critical(degrees: int, alpha: float = ALPHA) -> float:
    low, high = 0.0, 1e4
    for _ in range(45):
        middle = (low + high) / 2
        low, high = (middle, high) if two_sided(middle, degrees) > alpha else (low, middle)
    return high


def holm(chances: Sequence[float]) -> list[bool]:
    """Which of many differences are real, such that the chance of any false claim is at most `ALPHA`."""
    given = np.array(chances, dtype=float)
    rising = np.sort(given)
    least_failed = rising[rising > ALPHA / np.arange(len(given), 0, -1)].min(initial=np.inf)
    real: list[bool] = (given < least_failed).tolist()
    return real


class Moments:
    """The count, means and co-moments of the rows seen so far, in constant memory."""

    def __init__(self, columns: int) -> None:
        self.count = 0
        self.means: Floats = np.zeros(columns)
        self.products: Floats = np.zeros((columns, columns))

    def add(self, rows: Floats) -> None:
        columns = np.ascontiguousarray(rows.T)
        means = columns.mean(axis=1)
        centred, shift = columns - means[:, None], means - self.means
        share = len(rows) / (self.count + len(rows))
        self.products += np.einsum("ik,jk->ij", centred, centred) + np.outer(shift, shift) * self.count * share
        self.means += shift * share
        self.count += len(rows)

    @property
    def covariance(self) -> Floats:
        return self.products / max(1, self.count - 1)


class TableScores(NamedTuple):
    bots: Sequence[int]
    """Their numbers, in rising order."""
    moments: Moments
    """Of their scores, deal by deal."""
    final_deals: int = 0
    """How many of the deals a final added."""


@dataclass(frozen=True, slots=True)
class Estimate:
    mean: float
    variance: float
    degrees: int
    """Of freedom."""
    deals: int = 0
    final_deals: int = 0

    def __neg__(self) -> "Estimate":
        return Estimate(-self.mean, self.variance, self.degrees, self.deals, self.final_deals)

    @property
    def error(self) -> float:
        return math.sqrt(max(0.0, self.variance))

    def interval(self) -> tuple[float, float] | None:
        if self.degrees < LEAST_DEGREES:
            return None
        margin = critical(self.degrees) * self.error
        return self.mean - margin, self.mean + margin

    def chance_if_zero(self) -> float:
        """The chance of a mean this far from zero if the true one is zero."""
        if self.degrees < LEAST_DEGREES or abs(self.mean) < 1e-9:
            return 1.0
        # With no spread at all, the evidence is that every deal fell on the same side.
        return two_sided(self.mean / self.error, self.degrees) if self.error else 0.5**self.degrees


def variance_of_gap(covariance: Floats, one: int, other: int) -> float:
    return float(covariance[one, one] + covariance[other, other] - 2 * covariance[one, other])


def unseen_gap(variant: Variant, deals: int) -> float:
    """How far events too rare to have come up yet could move a lead."""
    return _UNSEEN * variant.largest_swing / deals


def unseen_event(variant: Variant) -> float:
    """What one hand at the highest stakes does to a deal's score. Every estimate allows for one that has not come up.

    The deals played say nothing of a bet that a bot makes once in 500. Under usual stakes this widens an interval
    little, and where the rules allow far larger bets it widens it a lot.
    """
    return _LEFT_WITHOUT_LUCK * variant.largest_stake / variant.rules.seats


def margin_of_error(deals: int, variance: float) -> float:
    """With chance 95%, the true mean is within this of the running mean at every look at once.

    It is Robbins's normal-mixture confidence sequence, with the variance estimated from the deals so far.
    """
    widened = deals + _PRIOR_DEALS
    return math.sqrt(max(0.0, variance) * widened * math.log(widened / _PRIOR_DEALS / ALPHA**2)) / deals


def chance_at_any_look(gap: Estimate) -> float:
    """The chance that a true gap of zero ever looks this large. It is below 5% where the interval leaves out zero."""
    if gap.deals < FIRST_LOOK or abs(gap.mean) < 1e-9:
        return 1.0
    widened = gap.deals + _PRIOR_DEALS
    evidence = (gap.mean / gap.error) ** 2 * gap.deals / widened / 2 if gap.error else math.inf
    return min(1.0, math.sqrt(widened / _PRIOR_DEALS) * math.exp(-evidence))


def largest_gap(variant: Variant, gap: Estimate) -> float:
    """How far from zero the true gap may be, with events too rare to have come up yet."""
    if gap.deals < FIRST_LOOK:
        return math.inf
    return abs(gap.mean) + margin_of_error(gap.deals, gap.variance * gap.deals) + unseen_gap(variant, gap.deals)


class Comparison:
    """Whether A is ahead of B, behind, or within `margin`. Add deals until the verdict is not `undecided`."""

    def __init__(self, variant: Variant, margin: float) -> None:
        self._variant = variant
        self._margin = margin
        self._gaps = Moments(1)
        self.verdict: Verdict = "undecided"
        self.low: float | None = None
        self.high: float | None = None

    @property
    def deals(self) -> int:
        return self._gaps.count

    @property
    def lead(self) -> float:
        return float(self._gaps.means[0])

    def add(self, gaps: Floats) -> None:
        """`gaps` is A's lead in each new deal."""
        self._gaps.add(gaps[:, None])
        if self.deals < FIRST_LOOK:
            return
        variance = float(self._gaps.covariance[0, 0]) + (2 * unseen_event(self._variant)) ** 2 / self.deals
        error = margin_of_error(self.deals, variance)
        if abs(self.lead) > error + 1e-9:
            self.verdict = "a" if self.lead > 0 else "b"
        else:
            error += unseen_gap(self._variant, self.deals)
            self.verdict = "close" if abs(self.lead) + error <= self._margin else "undecided"
        self.low, self.high = self.lead - error, self.lead + error
