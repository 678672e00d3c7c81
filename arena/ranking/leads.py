"""How far one bot was ahead of another, at the tables that they shared."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations

import numpy as np

from arena.ranking.estimate import Estimate, TableScores, variance_of_gap
from arena.rules.arrays import Floats

Pair = tuple[int, int]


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
        self.met = {pair: self._pooled(np.sum(sums, axis=0)) for pair, sums in self._sums.items()}

    def always_with_a_third(self, pair: Pair) -> bool:
        """Whether some third bot sat at all of their tables, though not at all of the variant's."""
        return bool(set.intersection(*map(set, self._seated[pair])) - self._at_every_table - set(pair))

    def without_each_third(self, pair: Pair) -> Iterator[tuple[int, Estimate]]:
        """Each bot that sat at some of their tables, and the lead at the others."""
        sums, seated = np.array(self._sums[pair]), np.array(self._seated[pair])
        for third in sorted(set(seated.ravel().tolist()) - set(pair)):
            if (elsewhere := (seated != third).all(axis=1)).any():
                yield third, self._pooled(sums[elsewhere].sum(axis=0))

    def _pooled(self, sums: Floats) -> Estimate:
        deals, gaps, variances, degrees, final_deals = sums.tolist()
        variances += (2 * self._unseen) ** 2  # What one bot wins, the other may lose.
        return Estimate(gaps / deals, variances / deals**2, int(degrees), int(deals), int(final_deals))
