"""Who is ahead of whom in a variant, and how sure that is."""

import math
from dataclasses import dataclass
from itertools import pairwise

from arena.model.league import Ranking, Variant
from arena.model.plan import Plan
from arena.ranking import doubts, order
from arena.ranking.doubts import Doubt
from arena.ranking.estimate import LEAST_DEGREES, Estimate
from arena.ranking.evidence import Evidence, PairTests
from arena.ranking.field import Field
from arena.ranking.final import FinalState, final_state, tied_pairs
from arena.ranking.leads import Leads
from arena.ranking.order import DIGITS, Place
from arena.ranking.student import ALPHA, critical
from arena.ranking.tally import Tally, Totals
from arena.rules.game import WIN


@dataclass(frozen=True, slots=True)
class Standing:
    """In points or chips a game. Under `rank_by: wins`, the mean, its interval and luck are shares of games."""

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
    """What the cards added to an average game. None where luck is not adjusted."""
    beats: int
    """How many rivals it really beats."""
    beaten_by: int


@dataclass(frozen=True, slots=True)
class Lead:
    mean: float
    is_real: bool
    low: float | None
    high: float | None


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
    ranking: Ranking
    gauntlet: str | None
    standings: list[Standing]
    leads: dict[tuple[str, str], Lead]
    """How far the first bot was ahead of the second, at the tables that they shared. Both orders, best first."""
    pairs_by_means: int
    """Head to head, how many pairs met too seldom, and were compared by their means."""
    more_games: MoreGames | None
    final: FinalState | None
    doubts: list[Doubt]
    is_adjusted: bool
    totals: dict[str, Totals]

    @property
    def is_sampled(self) -> bool:
        return len(self.plan.table_ids) < self.plan.possible_tables


def rank_variant(
    tally: Tally, plan: Plan, gauntlet: str | None = None, ranking: Ranking | None = None
) -> VariantResult:
    """`ranking` takes the place of the variant's own."""
    variant, names, tables = tally.variant, tally.names, tally.tables
    ranking = ranking or variant.ranking
    bots = [bot for bot, name in enumerate(names) if tally.totals[name].games]
    field, leads = Field(len(names), tables, plan.possible_tables), Leads(tables)
    tests = PairTests(variant, bots, field, leads)
    means = None if gauntlet else tests.of_means()
    duels = tests.of_leads() if ranking == "field" else tests.head_to_head(fills_in=not gauntlet)
    evidence = means if means and ranking == "field" else duels

    if gauntlet:  # Its rivals met no one without it, so a mean would compare unlike things.
        groups = order.by_value({bot: _lead_over(leads, bot, names.index(gauntlet)) for bot in bots})
    elif ranking == "field":
        groups = order.by_value({bot: field.of(bot).mean for bot in bots})
    else:
        groups = order.by_real_wins(bots, evidence)
    places = order.places(order.join_ties(groups, tied_pairs(variant, evidence)), evidence.real)
    wins, losses = order.records(duels.real)

    def can_decide(one: int, other: int) -> bool:
        if gauntlet:
            return gauntlet in (names[one], names[other])
        return ranking == "head_to_head" or not field.needs_more_tables(one, other)

    # Head to head no place rests on a mean, but a reader asks why a higher mean has the lower place.
    resting_means = {
        (one, other): third
        for (one, other), third in (means.rests_on.items() if means else ())
        if ranking == "field"
        or places[one].rank > places[other].rank
        or (min(one, other), max(one, other)) in duels.by_means
    }
    return VariantResult(
        variant=variant,
        plan=plan,
        ranking=ranking,
        gauntlet=gauntlet,
        standings=[_standing(tally, bot, at, field.of(bot), wins[bot], losses[bot]) for bot, at in places.items()],
        leads=_crosstable(leads, duels, places, names),
        pairs_by_means=len(evidence.by_means),
        more_games=None if variant.final else _more_games(tally, evidence, places),
        final=final_state(variant, names, places, evidence, sum(table.final_deals for table in tables), can_decide),
        doubts=[
            *doubts.unsafe_intervals(tally, field, places),
            *doubts.resting_gaps("lead", duels.rests_on, places, names),
            *doubts.resting_gaps("mean", resting_means, places, names),
            *doubts.upsets(duels, places, names),
        ],
        is_adjusted=tally.is_adjusted,
        totals=tally.totals,
    )


def _lead_over(leads: Leads, bot: int, rival: int) -> float:
    return 0.0 if bot == rival else math.copysign(1, rival - bot) * leads.met[min(bot, rival), max(bot, rival)].mean


def _rounded(value: float) -> float:
    return round(value, DIGITS) + 0.0  # The sum turns −0.0 into 0.0.


def _standing(tally: Tally, bot: int, place: Place, estimate: Estimate, beats: int, beaten_by: int) -> Standing:
    totals, by_wins = tally.totals[tally.names[bot]], tally.variant.rank_by == "wins"
    raw_total, wins = tally.variant.rules.amount(totals.result), totals.wins / WIN
    low = high = None
    if interval := estimate.interval():
        low, high = (_rounded(min(1.0, max(0.0, end)) if by_wins else end) for end in interval)
    luck = ((wins if by_wins else raw_total) - totals.adjusted) / totals.games
    return Standing(
        bot=tally.names[bot],
        rank=place.rank,
        rank_range=(place.best, place.worst),
        mean=_rounded(min(1.0, max(0.0, estimate.mean)) if by_wins else estimate.mean),
        low=low,
        high=high,
        raw_mean=raw_total / totals.games,
        raw_total=raw_total,
        games=totals.games,
        wins=wins,
        faults=totals.fault_counts.total(),
        luck=_rounded(luck) if tally.is_adjusted else None,
        beats=beats,
        beaten_by=beaten_by,
    )


def _crosstable(
    leads: Leads, duels: Evidence, places: dict[int, Place], names: list[str]
) -> dict[tuple[str, str], Lead]:
    rows = {bot: row for row, bot in enumerate(places)}
    both_ways = leads.met | {(other, one): -lead for (one, other), lead in leads.met.items()}
    crosstable = {}
    for one, other in sorted(both_ways, key=lambda pair: (rows[pair[0]], rows[pair[1]])):
        lead = both_ways[one, other]
        low, high = map(_rounded, interval) if (interval := lead.interval()) else (None, None)
        is_real = ((one, other) if lead.mean > 0 else (other, one)) in duels.real
        crosstable[names[one], names[other]] = Lead(_rounded(lead.mean), is_real, low, high)
    return crosstable


def _more_games(tally: Tally, evidence: Evidence, places: dict[int, Place]) -> MoreGames | None:
    """Errors shrink with the root of the games. The answer is rounded up to two figures."""
    needs = []
    for one, other in pairwise(places):
        gap = evidence.gap(one, other)
        if gap and _rounded(gap.mean) > 0 and gap.degrees >= LEAST_DEGREES and (one, other) not in evidence.real:
            times = (critical(10**6, ALPHA / len(evidence.gaps)) * gap.error / gap.mean) ** 2
            more = math.ceil(tally.totals[tally.names[one]].games * max(times - 1, 0.25))
            step: int = 10 ** max(0, len(str(more)) - 2)
            needs.append(MoreGames(tally.names[one], tally.names[other], -(-more // step) * step))
    return min(needs, key=lambda more: more.games, default=None)
