"""Each bot's mean against the whole field."""

from collections.abc import Sequence

import numpy as np

from arena.ranking.estimate import Estimate, TableScores, variance_of_gap
from arena.ranking.sampling_error import sampling_error, sum_by_pair
from arena.rules.arrays import Floats, Ints


class Field:
    """A table weighs as much as its deals in the round robin. A final only makes its figures more exact."""

    def __init__(self, bots: int, tables: Sequence[TableScores], possible_tables: int, unseen: float = 0) -> None:
        """`unseen` is the size of an event that may be too rare to have come up: see `stakes.unseen_event`."""
        tables = [table for table in tables if table.moments.count > table.final_deals]
        seats = len(tables[0].bots) if tables else 0
        self._seated: Ints = np.array([table.bots for table in tables], dtype=int).reshape(len(tables), seats)
        self._scores = np.array([table.moments.means for table in tables]).reshape(self._seated.shape)
        self._bots = bots
        deals = np.array([table.moments.count for table in tables])[:, None]
        final_deals = np.array([table.final_deals for table in tables])[:, None]
        self._shares: Floats = (deals - final_deals) / self._by_bot(deals - final_deals)[self._seated]
        self._means = self._by_bot(self._shares * self._scores)
        self._deals, self._final_deals = self._by_bot(deals).astype(int), self._by_bot(final_deals).astype(int)
        self._degrees: Ints = self._by_bot(deals - 1).astype(int)

        covariances = np.array([table.moments.covariance for table in tables]).reshape(len(tables), seats, seats)
        self._from_deals = self._by_pair(
            self._shares[:, :, None] * self._shares[:, None] * covariances / deals[:, None]
        )
        self._from_deals += np.diag((unseen / np.maximum(1, self._deals)) ** 2)

        self._covariance = self._from_deals
        if 0 < len(tables) < possible_tables:
            # Two-stage sampling: the tables that were not played add the spread between tables.
            played = len(tables) / possible_tables
            between, shift, self._degrees = sampling_error(self._seated, self._scores, self._shares, self._means)
            self._covariance = played * self._from_deals + (1 - played) * between + np.outer(shift, shift)

    def of(self, bot: int) -> Estimate:
        return Estimate(float(self._means[bot]), float(self._covariance[bot, bot]), int(self._degrees[bot]))

    def gap(self, one: int, other: int) -> Estimate:
        return Estimate(
            mean=float(self._means[one] - self._means[other]),
            variance=variance_of_gap(self._covariance, one, other),
            degrees=int(min(self._degrees[one], self._degrees[other])),
            deals=int(min(self._deals[one], self._deals[other])),
            final_deals=int(max(self._final_deals[one], self._final_deals[other])),
        )

    def needs_more_tables(self, one: int, other: int) -> bool:
        """Whether the doubt about a gap comes from the tables that a sample left out, which no deals can lift."""
        return variance_of_gap(self._from_deals, one, other) < 0.1 * variance_of_gap(self._covariance, one, other)

    def is_beyond_the_cards(self, one: int, other: int) -> bool:
        """Whether a gap is five times the error that the deals alone give it, with no sample allowed for."""
        variance = variance_of_gap(self._from_deals, one, other)
        return bool(0 < 5**2 * variance < (self._means[one] - self._means[other]) ** 2)

    def gaps_without_one(self) -> tuple[Floats, Ints]:
        """For each two bots, the least that their gap becomes without a third bot's tables, and that third.

        The gap is infinite where no third can be left out.
        """
        shares = self._by_pair(self._shares[:, None].repeat(self._seated.shape[1], axis=1))
        parts = self._by_pair((self._shares * self._scores)[:, None].repeat(self._seated.shape[1], axis=1))
        means = np.full(shares.shape, np.nan)  # A row for each bot that is left out.
        np.divide(self._means - parts, 1 - shares, out=means, where=shares < 1 - 1e-9)
        gaps, thirds = np.empty_like(means), np.empty(means.shape, dtype=int)
        for bot in range(self._bots):
            without = np.nan_to_num(means[:, [bot]] - means, copy=False, nan=np.inf)
            gaps[bot], thirds[bot] = without.min(axis=0), without.argmin(axis=0)
        return gaps, thirds

    def _by_bot(self, values: Floats | Ints) -> Floats:
        """Adds up a value for each table, or for each of its seats."""
        weights = np.broadcast_to(values, self._seated.shape).ravel()
        return np.bincount(self._seated.ravel(), weights, self._bots).astype(float)

    def _by_pair(self, values: Floats) -> Floats:
        return sum_by_pair(self._seated, values, self._bots)
