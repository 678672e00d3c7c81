"""Which bots are really ahead of which: the tests of each pair's gap.

All the tests of a variant together risk a false claim in 1 run of 20.
"""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import combinations

from arena.game.rules.arrays import Floats, Ints
from arena.league.model import Variant
from arena.league.ranking.means import Field, Leads, Pair
from arena.league.ranking.statistics import ALPHA, Estimate, chance_at_any_look, holm

FINALS_SHARE = 0.2
"""Of that risk, where there is a final. Halving it costs a final few deals, and the round robin many."""
NEXT_TO_NOTHING = 0.1
"""A gap rests on a third bot if no more than this share of it is left without that bot's tables."""
DIGITS = 9
"""Means are rounded to this many, so that the last bits of a float never break a tie."""


@dataclass(frozen=True, slots=True)
class Evidence:
    gaps: dict[Pair, Estimate]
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
        leads, plainly_real = self._leads, self._real(self._leads.met)
        gaps = {pair: lead for pair, lead in leads.met.items() if not leads.always_with_a_third(pair)}
        chances, rests_on = {pair: self._chance(lead) for pair, lead in gaps.items()}, {}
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
        return real_gaps(gaps, [self._chance(gap) if chances is None else chances[pair] for pair, gap in gaps.items()])


def real_gaps(gaps: Mapping[Pair, Estimate], chances: Sequence[float]) -> set[Pair]:
    """The winner and the loser of each gap that passes Holm's test. `chances` are in the order of the gaps."""
    passed = zip(gaps.items(), holm(chances), strict=True)
    return {_winner_first(pair, gap) for (pair, gap), is_real in passed if is_real}


def _winner_first(pair: Pair, gap: Estimate) -> Pair:
    return pair if gap.mean > 0 else (pair[1], pair[0])
