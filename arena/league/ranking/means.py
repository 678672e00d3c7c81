"""Each bot's mean against the whole field, and its lead over each rival at the tables that they shared.

Tables differ mostly in who else sits there: a wild bettor enriches everyone. A balanced sample gives each bot
nearly the same rivals, so most of that spread cancels, and counting it all would make intervals far too wide.
So each bot's effect on its table-mates is fitted by least squares. The error is then the spread that those
effects leave unexplained, plus what the sample's unevenness makes of them.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations

import numpy as np

from arena.game.rules.arrays import Bools, Floats, Ints
from arena.league.ranking.statistics import Estimate, TableScores, variance_of_gap

_LEAST_TABLES = 5
"""With fewer for any bot, nothing is fitted and all the spread counts."""
Pair = tuple[int, int]


class Field:
    """A table weighs as much as its deals in the round robin. A final only makes its figures more exact."""

    def __init__(self, bots: int, tables: Sequence[TableScores], possible_tables: int, unseen: float = 0) -> None:
        """`unseen` is the size of an event that may be too rare to have come up: see `statistics.unseen_event`."""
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
            between, shift, self._degrees = _sampling_error(self._seated, self._scores, self._shares, self._means)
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
        """Whether the error of a gap comes from the tables that a sample left out, which no deals can lift."""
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
        return sum_by_bot(self._seated, values, self._bots)

    def _by_pair(self, values: Floats) -> Floats:
        return sum_by_pair(self._seated, values, self._bots)


class Leads:
    """Pairs are in rising order, and a lead is the first bot's."""

    def __init__(self, tables: Sequence[TableScores], unseen: float) -> None:
        self._unseen = unseen
        self._sums: dict[Pair, list[tuple[float, ...]]] = defaultdict(list)
        self._seated: dict[Pair, list[Sequence[int]]] = defaultdict(list)
        for bots, moments, final_deals in tables:
            means, covariance, deals = moments.means.tolist(), moments.covariance, moments.count
            for one, other in combinations(range(len(bots)), 2):
                gap, variance = means[one] - means[other], variance_of_gap(covariance, one, other)
                self._sums[bots[one], bots[other]].append(
                    (deals, deals * gap, deals * variance, deals - 1, final_deals)
                )
                self._seated[bots[one], bots[other]].append(bots)
        self._at_every_table = set.intersection(*(set(table.bots) for table in tables)) if tables else set()
        self.met = {pair: self._pooled([*map(sum, zip(*sums, strict=True))]) for pair, sums in self._sums.items()}

    def always_with_a_third(self, pair: Pair) -> bool:
        """Whether some third bot sat at all of their tables, though not at all of the variant's."""
        return bool(set.intersection(*map(set, self._seated[pair])) - self._at_every_table - set(pair))

    def without_each_third(self, pair: Pair) -> Iterator[tuple[int, Estimate]]:
        """Each bot that sat at some of their tables, and the lead at the others."""
        if len(self._seated[pair]) == 1:
            return
        sums, seated = np.array(self._sums[pair]), np.array(self._seated[pair])
        for third in sorted(set(seated.ravel().tolist()) - set(pair)):
            if (elsewhere := (seated != third).all(axis=1)).any():
                yield third, self._pooled(sums[elsewhere].sum(axis=0).tolist())

    def _pooled(self, sums: Sequence[float]) -> Estimate:
        deals, gaps, variances, degrees, final_deals = sums
        variances += (2 * self._unseen) ** 2  # What one bot wins, the other may lose.
        return Estimate(gaps / deals, variances / deals**2, int(degrees), int(deals), int(final_deals))


def sum_by_bot(seated: Ints, values: Floats | Ints, bots: int) -> Floats:
    """Adds up a value for each table, or for each of its seats, by the bots that sit there."""
    weights = np.broadcast_to(values, seated.shape).ravel()
    return np.bincount(seated.ravel(), weights, bots).astype(float)


def sum_by_pair(seated: Ints, values: Floats, bots: int) -> Floats:
    """Adds up a value for each two seats of each table, by the two bots that sit there."""
    cells = seated[:, :, None] * bots + seated[:, None, :]
    totals = np.bincount(cells.ravel(), np.broadcast_to(values, cells.shape).ravel(), bots * bots)
    return totals.astype(float, copy=False).reshape(bots, bots)


def _sampling_error(seated: Ints, scores: Floats, weights: Floats, means: Floats) -> tuple[Floats, Floats, Ints]:
    """The covariance of the means from the spread between tables, their shift, and their degrees of freedom.

    The first three arguments have a row for each table and a column for each of its bots: the bot's number,
    its mean there, and that table's share in its overall mean.
    """
    bots = len(means)
    seen = np.bincount(seated.ravel(), minlength=bots)
    residuals, shift, degrees = scores - means[seated], np.zeros(bots), seen - 1
    if seen.min() >= _LEAST_TABLES:
        effects = _effects(seated, residuals, seen)
        table_effects = effects[seated].sum(axis=1, keepdims=True)
        met = np.bincount(seated.ravel(), (weights * table_effects).ravel(), bots)
        residuals = residuals - (table_effects - met[seated])
        shift = met - _usual_table_effects(effects, seen == len(seated), seated.shape[1])
        degrees = seen - 2
    spreads = weights * residuals * np.sqrt(seen / np.maximum(1, degrees))[seated]
    return _sum_of_products(seated, spreads, bots), shift, degrees


def _sum_of_products(seated: Ints, values: Floats, bots: int) -> Floats:
    return sum_by_pair(seated, values[:, :, None] * values[:, None, :], bots)


def _effects(seated: Ints, residuals: Floats, seen: Ints) -> Floats:
    """Solves the normal equations, in which each bot's own level is already taken out."""
    bots, seats = len(seen), seated.shape[1]
    shared_tables = _sum_of_products(seated, np.ones(seated.shape), bots)
    left = seats * shared_tables - shared_tables @ (shared_tables / seen[:, None])
    right = np.bincount(seated.ravel(), residuals.sum(axis=1).repeat(seats), bots)
    effects: Floats = np.linalg.lstsq(left, right, rcond=1e-9)[0]
    return effects


def _usual_table_effects(effects: Floats, is_always_seated: Bools, seats: int) -> Floats:
    """The sum of the effects at each bot's average table of the whole round robin, or of the whole gauntlet."""
    fixed, free = effects[is_always_seated], effects[~is_always_seated]
    others = seats - len(fixed)
    if len(free) < 2:
        return np.full(len(effects), effects.sum())
    as_one_of_them = effects + (free.sum() - effects) * (others - 1) / (len(free) - 1)
    usual: Floats = fixed.sum() + np.where(is_always_seated, free.mean() * others, as_one_of_them)
    return usual
