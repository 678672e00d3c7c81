"""An interval that stays valid however often it is looked at.

It is Robbins's normal-mixture confidence sequence, with the variance estimated from the deals so far.
"""

import math
from typing import Literal

from arena.model.league import Variant
from arena.ranking.estimate import Estimate, Moments
from arena.ranking.stakes import unseen_event, unseen_gap
from arena.ranking.student import ALPHA
from arena.rules.arrays import Floats

Verdict = Literal["a", "b", "close", "undecided"]

FIRST_LOOK = 200
"""Deals before the estimated variance can be trusted."""
_PRIOR_DEALS = 250
"""Sets where the interval is tightest for its size: at about eight times this many deals."""


def margin_of_error(deals: int, variance: float) -> float:
    """With chance 95%, the true mean is within this of the running mean at every look at once."""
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
