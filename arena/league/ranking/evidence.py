"""Which bots are really ahead of which: the tests of each pair's gap.

All the tests of a variant together risk a false claim in 1 run of 20.
"""

import math
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import combinations

import numpy as np

from arena.game.rules.arrays import Floats, Ints
from arena.league.model import Variant
from arena.league.ranking.means import Field, Leads, Pair
from arena.league.ranking.rating import Fit, Rated
from arena.league.ranking.statistics import ALPHA, Estimate, chance_at_any_look, holm

FINALS_SHARE = 0.2
"""Of that risk, where there is a final. Halving it costs a final few deals, and the round robin many."""
NEXT_TO_NOTHING = 0.1
"""A gap rests on a third bot if no more than this share of it is left without that bot's tables."""
DIGITS = 9
"""Means are rounded to this many, so that the last bits of a float never break a tie."""


@dataclass(frozen=True, slots=True)
class Evidence:
    gaps: Mapping[Pair, Estimate]
    """For each pair that could be compared, in rising order: how far the first is ahead."""
    real: set[Pair]
    """The winner and the loser of each gap that is too large to be chance."""
    rests_on: dict[Pair, int] = field(default_factory=dict)
    """For a winner and a loser: the third bot without whose tables a clear gap is gone."""
    by_means: set[Pair] = field(default_factory=set)
    """Head to head, the pairs that met too seldom, and are compared by their means."""

    def gap(self, one: int, other: int) -> Estimate | None:
        return self.gaps.get((one, other)) if one < other else (gap := self.gaps.get((other, one))) and -gap

    def among(self, bots: Collection[int]) -> "Evidence":
        """Without the gaps and claims that involve any other bot."""
        chosen = set(bots)
        gaps = {pair: gap for pair, gap in self.gaps.items() if chosen.issuperset(pair)}
        rests_on = {pair: third for pair, third in self.rests_on.items() if chosen.issuperset(pair)}
        return Evidence(gaps, {*filter(chosen.issuperset, self.real)}, rests_on, self.by_means & gaps.keys())


class PairTests:
    def __init__(self, variant: Variant, bots: list[int], field: Field, leads: Leads) -> None:
        self._has_final = variant.final is not None
        self._bots = sorted(bots)
        self._field = field
        self._leads = leads

    def of_leads(self) -> Evidence:
        """Each lead as it stands, whoever else sat at the table."""
        return Evidence(self._leads.met, self._real(self._leads.met))

    def of_means(self) -> Evidence:
        gaps = {pair: self._field.gap(*pair) for pair in combinations(self._bots, 2)}
        real, (least, thirds) = self._real(gaps), self._without_one
        # In a sample, one freak table lifts a mean and widens its interval too. It is named if it passes many bots.
        clear = {_winner_first(pair, gap) for pair, gap in gaps.items() if self._field.is_beyond_the_cards(*pair)}
        gone = [pair for pair in real | clear if least[pair] <= NEXT_TO_NOTHING * self._field.gap(*pair).mean]
        passed = Counter((pair[0], thirds[pair]) for pair in gone)
        many = max(2, len(self._bots) / 3)
        rests_on = {pair: int(thirds[pair]) for pair in gone if pair in real or passed[pair[0], thirds[pair]] >= many}
        return Evidence(gaps, real, rests_on)

    def head_to_head(self, *, fills_in: bool) -> Evidence:
        """A lead must hold without any one third bot's tables. With `fills_in`, means stand in for missing leads."""
        leads, rests_on = self._leads, {}
        chances = {pair: self._chance(lead) for pair, lead in leads.met.items()}
        plainly_real = self._real(leads.met, chances)
        gaps = {pair: lead for pair, lead in leads.met.items() if not leads.always_with_a_third(pair)}
        for pair, lead in ((pair, lead) for pair, lead in gaps.items() if chances[pair] <= ALPHA):
            least = NEXT_TO_NOTHING
            for third, rest in leads.without_each_third(pair):
                kept = rest.mean / lead.mean
                chances[pair] = max(chances[pair], self._chance(rest) if kept > 0 else 1.0)
                if kept <= least and _winner_first(pair, lead) in plainly_real:
                    least, rests_on[_winner_first(pair, lead)] = kept, third
        by_means = {pair for pair in combinations(self._bots, 2) if pair not in gaps} if fills_in else set()
        for pair in sorted(by_means):
            gaps[pair] = self._field.gap(*pair)
            chances[pair] = self._chance_by_means(pair, gaps[pair])
        return Evidence(gaps, self._real(gaps, chances), rests_on, by_means)

    @cached_property
    def _without_one(self) -> tuple[Floats, Ints]:
        return self._field.gaps_without_one()

    def _chance_by_means(self, pair: Pair, gap: Estimate) -> float:
        """It too must hold without any one third bot, and the pair's own tables must not speak against it."""
        least = min(abs(gap.mean), float(self._without_one[0][_winner_first(pair, gap)]))
        lead = self._leads.met.get(pair)
        is_denied = lead and lead.mean * gap.mean < 0 and lead.chance_if_zero() < ALPHA
        return 1.0 if least <= 0 or is_denied else self._chance(replace(gap, mean=least))

    def _chance(self, gap: Estimate) -> float:
        if not self._has_final:
            return gap.chance_if_zero()
        if gap.final_deals:
            return chance_at_any_look(gap) / FINALS_SHARE
        return gap.chance_if_zero() / (1 - FINALS_SHARE)

    def _real(self, gaps: dict[Pair, Estimate], chances: dict[Pair, float] | None = None) -> set[Pair]:
        chances = chances or {pair: self._chance(gap) for pair, gap in gaps.items()}
        passed = zip(gaps.items(), holm([chances[pair] for pair in gaps]), strict=True)
        return {_winner_first(pair, gap) for (pair, gap), is_real in passed if is_real}


def rating_evidence(rated: Rated, bots: Sequence[int]) -> Evidence:
    """A gap between two ratings is real if it passes Holm's test, also without any one third bot's tables."""
    numbers: Ints = np.array(sorted(bots), dtype=int)
    ones, others = (numbers[places] for places in np.triu_indices(len(bots), 1))
    means = rated.fit.ratings[ones] - rated.fit.ratings[others]
    aheads: Ints = np.where(means > 0, ones, others)
    behinds: Ints = ones + others - aheads
    certainty, _ = rated.fit.certainty(aheads, behinds)
    # Leaving a bot out can only take claims away, so only the pairs that have passed are tested again.
    passed = _passing(certainty)
    tested, whole = (aheads[passed], behinds[passed]), np.abs(means[passed])
    least, thirds = whole, np.zeros(len(passed), dtype=int)
    for third, sure, left in _without_thirds(rated, bots, *tested) if len(passed) else ():
        is_third = (tested[0] != third) & (tested[1] != third)
        certainty[passed] = np.minimum(certainty[passed], np.where(is_third, sure, np.inf))
        is_less = is_third & (left < least)
        least, thirds = np.where(is_less, left, least), np.where(is_less, third, thirds)

    def pairs(some: Ints) -> Iterator[Pair]:
        return zip(aheads[some].tolist(), behinds[some].tolist(), strict=True)

    resting = least <= NEXT_TO_NOTHING * whole
    rests_on = dict(zip(pairs(passed[resting]), thirds[resting].tolist(), strict=True))
    return Evidence(_RatingGaps(rated.fit, bots), set(pairs(_passing(certainty))), rests_on)


def _passing(certainty: Floats) -> Ints:
    """A final's share of the risk is held back even without one, since the errors are approximate."""
    return np.flatnonzero(holm([math.erfc(z) / (1 - FINALS_SHARE) for z in (certainty / math.sqrt(2)).tolist()]))


def _without_thirds(
    rated: Rated, bots: Sequence[int], aheads: Ints, behinds: Ints
) -> Iterator[tuple[int | Ints, Floats, Floats]]:
    """A third, and each pair's `Fit.certainty` without it. All that have a downdate come as one: each pair's worst."""
    downdates = {}
    for third in bots:
        if downdate := rated.downdate(third):
            downdates[third] = downdate
        else:
            yield third, *rated.without(third).certainty(aheads, behinds)
    if not downdates:
        return
    thirds = np.array(list(downdates))
    ratings = np.stack([each.ratings for each in downdates.values()], axis=1)
    as_ahead, as_behind = ratings.copy(), ratings.copy()  # No bot is a third to its own pairs.
    as_ahead[thirds, range(len(thirds))], as_behind[thirds, range(len(thirds))] = np.inf, -np.inf
    worst = np.array([(row - as_behind).argmin(axis=1) for row in as_ahead])[aheads, behinds]
    fit = rated.fit.loosened(np.max([each.growth for each in downdates.values()], axis=0))
    yield thirds[worst], *fit.certainty(aheads, behinds, as_ahead[aheads, worst] - as_behind[behinds, worst])


class _RatingGaps(Mapping[Pair, Estimate]):
    """Each is worked out when it is asked for, since a large field has very many and few are read."""

    def __init__(self, fit: Fit, bots: Sequence[int]) -> None:
        self._fit = fit
        self._bots = dict.fromkeys(sorted(bots))

    def __getitem__(self, pair: Pair) -> Estimate:
        if not (pair[0] < pair[1] and pair[0] in self._bots and pair[1] in self._bots):
            raise KeyError(pair)
        (mean,), (variance,), (degrees,) = self._fit.gaps(np.array(pair[:1]), np.array(pair[1:]))
        return Estimate(float(mean), float(variance), int(degrees))

    def __iter__(self) -> Iterator[Pair]:
        return combinations(self._bots, 2)

    def __len__(self) -> int:
        return math.comb(len(self._bots), 2)


def _winner_first(pair: Pair, gap: Estimate) -> Pair:
    return pair if gap.mean > 0 else (pair[1], pair[0])
