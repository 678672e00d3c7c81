"""Means and their errors. The independent unit is one deal at one table, averaged over its rotations."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from arena.ranking.student import critical, two_sided
from arena.rules.arrays import Floats

LEAST_DEGREES = 3
"""With fewer degrees of freedom there is no interval."""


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
        return replace(self, mean=-self.mean)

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
