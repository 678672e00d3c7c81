"""Who is ahead of whom in a variant, and how sure that is."""

import math
from dataclasses import dataclass
from itertools import combinations, pairwise

from arena.model.league import Variant
from arena.model.plan import Plan
from arena.ranking.estimate import LEAST_FREEDOM, Estimate, Field, leads
from arena.ranking.student import ALPHA, critical, holm
from arena.ranking.tally import Tally, Totals
from arena.rules.game import WIN

_DIGITS = 9
"""Means are rounded to this many, so that the last bits of a float never break a tie."""


@dataclass(frozen=True, slots=True)
class Standing:
    """Amounts are points or chips a game; under `rank_by: wins`, `mean`, `low` and `high` are shares of games."""

    bot: str
    rank: int
    rank_range: tuple[int, int]
    mean: float
    low: float | None
    high: float | None
    raw_mean: float
    raw_total: float
    games: int
    wins: float
    faults: int
    luck: float | None
    """`raw_mean` less `mean`. None where luck is not adjusted."""


@dataclass(frozen=True, slots=True)
class Lead:
    mean: float
    is_real: bool


@dataclass(frozen=True, slots=True)
class MoreGames:
    """Of the neighbours that cannot be told apart, the pair that is nearest to it."""

    ahead: str
    behind: str
    games: int
    """About how many more each needs, if their gap is what it seems."""


@dataclass(frozen=True, slots=True)
class VariantResult:
    variant: Variant
    plan: Plan
    standings: list[Standing]
    leads: dict[tuple[str, str], Lead]
    """How far the first bot was ahead of the second, at the tables that they shared. It has both orders."""
    more_games: MoreGames | None
    totals: dict[str, Totals]

    @property
    def is_sampled(self) -> bool:
        return len(self.plan.table_ids) < self.plan.possible_tables


def rank_variant(tally: Tally, plan: Plan) -> VariantResult:
    names, tables = tally.names, tally.tables
    field = Field(len(names), tables, plan.possible_tables)
    means = {bot: round(field.of(bot).mean, _DIGITS) for bot, name in enumerate(names) if tally.totals[name].games}
    order = sorted(means, key=lambda bot: -means[bot])
    gaps = {pair: field.gap(*pair) for pair in combinations(order, 2)}
    real = _real(gaps)

    standings = []
    for bot in order:
        rank = 1 + sum(mean > means[bot] for mean in means.values())
        best = 1 + sum((other, bot) in real for other in order)
        worst = len(order) - sum((bot, other) in real for other in order)
        standings.append(_standing(names[bot], rank, (best, worst), field.of(bot), tally))

    met = leads(tables)
    real_leads = _real(met)
    both_ways = {}
    for (one, other), lead in met.items():
        for pair, sign in (((names[one], names[other]), 1), ((names[other], names[one]), -1)):
            both_ways[pair] = Lead(_rounded(sign * lead.mean), (one, other) in real_leads)

    undecided = [
        MoreGames(names[one], names[other], _more_games(gap, len(gaps), tally.totals[names[one]].games))
        for one, other in pairwise(order)
        if (one, other) not in real and means[one] > means[other]
        if (gap := gaps[one, other]).freedom >= LEAST_FREEDOM
    ]
    nearest = min(undecided, key=lambda more: more.games, default=None)
    return VariantResult(tally.variant, plan, standings, both_ways, nearest, tally.totals)


def _real(gaps: dict[tuple[int, int], Estimate]) -> set[tuple[int, int]]:
    verdicts = holm([gap.chance_if_zero() for gap in gaps.values()])
    return {pair for pair, is_real in zip(gaps, verdicts, strict=True) if is_real}


def _rounded(value: float) -> float:
    return round(value, _DIGITS) + 0.0  # The sum turns −0.0 into 0.0.


def _standing(name: str, rank: int, rank_range: tuple[int, int], estimate: Estimate, tally: Tally) -> Standing:
    totals, by_wins = tally.totals[name], tally.variant.rank_by == "wins"
    raw_total = tally.variant.rules.amount(totals.result)
    low = high = None
    if interval := estimate.interval():
        low, high = (_rounded(min(1.0, max(0.0, end)) if by_wins else end) for end in interval)
    return Standing(
        *(name, rank, rank_range, _rounded(estimate.mean), low, high),
        raw_mean=raw_total / totals.games,
        raw_total=raw_total,
        games=totals.games,
        wins=totals.wins / WIN,
        faults=totals.fault_counts.total(),
        luck=None if by_wins else _rounded(raw_total / totals.games - estimate.mean),
    )


def _more_games(gap: Estimate, pairs: int, games: int) -> int:
    """Errors shrink with the root of the games. The answer is rounded up to two figures."""
    times = (critical(10**6, ALPHA / pairs) * gap.error / gap.mean) ** 2
    more = math.ceil(games * max(times - 1, 0.25))
    step: int = 10 ** max(0, len(str(more)) - 2)
    return -(-more // step) * step
