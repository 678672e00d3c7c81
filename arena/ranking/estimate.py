"""Means and their errors. The independent unit is one deal at one table, averaged over its rotations."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from arena.ranking.company import sampling_error
from arena.ranking.student import critical, two_sided
from arena.rules.deck import Floats

LEAST_FREEDOM = 3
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


@dataclass(frozen=True, slots=True)
class Estimate:
    mean: float
    variance: float
    freedom: int

    @property
    def error(self) -> float:
        return math.sqrt(max(0.0, self.variance))

    def interval(self) -> tuple[float, float] | None:
        if self.freedom < LEAST_FREEDOM:
            return None
        margin = critical(self.freedom) * self.error
        return self.mean - margin, self.mean + margin

    def chance_if_zero(self) -> float:
        """The chance of a mean this far from zero if the true one is zero."""
        if self.freedom < LEAST_FREEDOM or abs(self.mean) < 1e-9:
            return 1.0
        # With no spread at all, the evidence is that every deal fell on the same side.
        return two_sided(self.mean / self.error, self.freedom) if self.error else 0.5**self.freedom


Table = tuple[Sequence[int], Moments]
"""The numbers of a table's bots in rising order, and their scores deal by deal."""


class Field:
    """Each bot's mean over its tables, stratified by table."""

    def __init__(self, bots: int, tables: Sequence[Table], possible_tables: int) -> None:
        deals, sums, seen = np.zeros(bots), np.zeros(bots), np.zeros(bots, dtype=int)
        for seated, moments in tables:
            deals[seated] += moments.count
            sums[seated] += moments.count * moments.means
            seen[seated] += 1
        self._means = sums / np.maximum(deals, 1)

        self._covariance, self._freedom = np.zeros((bots, bots)), (deals - seen).astype(int)
        weights = [moments.count / deals[seated] for seated, moments in tables]
        for (seated, moments), shares in zip(tables, weights, strict=True):
            self._covariance[np.ix_(seated, seated)] += np.outer(shares, shares) * moments.covariance / moments.count
        if 0 < len(tables) < possible_tables:
            # Two-stage sampling: the tables that were not played add the spread between tables.
            played = len(tables) / possible_tables
            numbers, scores = np.array([t[0] for t in tables]), np.array([t[1].means for t in tables])
            between, shift, self._freedom = sampling_error(numbers, scores, np.array(weights), self._means)
            self._covariance = played * self._covariance + (1 - played) * between + np.outer(shift, shift)

    def of(self, bot: int) -> Estimate:
        return Estimate(float(self._means[bot]), float(self._covariance[bot, bot]), int(self._freedom[bot]))

    def gap(self, one: int, other: int) -> Estimate:
        return Estimate(
            float(self._means[one] - self._means[other]),
            _variance_of_gap(self._covariance, one, other),
            int(min(self._freedom[one], self._freedom[other])),
        )


def leads(tables: Sequence[Table]) -> dict[tuple[int, int], Estimate]:
    """For each pair that met, how far the first was ahead at the tables that they shared."""
    sums: dict[tuple[int, int], Floats] = {}
    for seated, moments in tables:
        covariance, deals = moments.covariance, moments.count
        for one, other in combinations(range(len(seated)), 2):
            gap, variance = (
                moments.means[one] - moments.means[other],
                _variance_of_gap(covariance, one, other),
            )
            pair = sums.setdefault((seated[one], seated[other]), np.zeros(4))
            pair += (deals, deals * gap, deals * variance, deals - 1)
    return {
        pair: Estimate(float(gap / deals), float(variance / deals**2), int(freedom))
        for pair, (deals, gap, variance, freedom) in sums.items()
    }


def _variance_of_gap(covariance: Floats, one: int, other: int) -> float:
    return float(covariance[one, one] + covariance[other, other] - 2 * covariance[one, other])
