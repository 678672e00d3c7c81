"""Who is ahead of whom in a variant, how sure that is, and how far its final has come."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations, pairwise

from arena.game.rules.game import WIN
from arena.game.rules.options import Rules
from arena.league.model import Plan, Ranking, Variant
from arena.league.ranking.evidence import DIGITS, Evidence, PairTests, rating_evidence
from arena.league.ranking.means import Field, Leads, Pair
from arena.league.ranking.places import (
    Groups,
    Place,
    by_real_wins,
    by_value,
    join_ties,
    places_of,
    reordered,
    resting_gaps,
    upsets,
    wins_and_losses,
)
from arena.league.ranking.rating import Fit, Ratings
from arena.league.ranking.statistics import ALPHA, LEAST_DEGREES, Estimate, critical, largest_gap, unseen_event
from arena.league.ranking.summary import (
    FinalState,
    Lead,
    MoreGames,
    PlayingStyle,
    RankWarning,
    Standing,
    VariantSummary,
)
from arena.league.ranking.tally import Tally, Totals
from arena.runner.bot import Style


class VariantResult(VariantSummary, frozen=True, kw_only=True):
    """The summary, and what it was worked out from."""

    plan: Plan
    totals: dict[str, Totals]
    ratings: Ratings
    """Its bots are numbered in the order of their names."""


def rank_variant(
    tally: Tally, plan: Plan, gauntlet: str | None = None, ranking: Ranking | None = None
) -> VariantResult:
    """`ranking` takes the place of the variant's own."""
    variant, names, tables = tally.variant, tally.names, tally.tables
    ranking = ranking or variant.ranking
    bots = [bot for bot, name in enumerate(names) if tally.totals[name].games]
    unseen = unseen_event(variant)
    field, leads = Field(len(names), tables, plan.possible_tables, unseen), Leads(tables, unseen)
    ratings = Ratings(variant, len(names), tally.round_robin, plan.possible_tables)
    tests = PairTests(variant, bots, field, leads)
    fills_in = ranking == "head_to_head" and not gauntlet
    duels = tests.of_leads() if ranking == "field" else tests.head_to_head(fills_in=fills_in)
    if len(tally.round_robin) < len(plan.table_ids):  # Until a bot has an interval, nothing is claimed of it.
        duels = duels.among([bot for bot in bots if field.of(bot).interval()])

    if gauntlet:  # Its rivals met no one without it, so a mean would compare unlike things.
        by_lead = by_value({bot: _lead_over(leads, bot, names.index(gauntlet)) for bot in bots})
        ranked = _Ranked(_places(variant, by_lead, duels), duels)
    elif ranking == "field":
        means = tests.of_means()
        by_mean = by_value({bot: field.of(bot).mean for bot in bots})
        ranked = _Ranked(_places(variant, by_mean, means), means)
    elif ranking == "head_to_head":
        ranked = _Ranked(_places(variant, by_real_wins(bots, duels), duels), duels)
    else:
        ranked = _by_rating(variant, bots, ratings, duels)
    places, evidence = ranked.places, ranked.evidence
    wins, losses = wins_and_losses(duels.real)

    def can_decide(one: int, other: int) -> bool:
        if gauntlet:
            return gauntlet in (names[one], names[other])
        return ranking != "field" or not field.needs_more_tables(one, other)

    if gauntlet:
        warnings = _warnings(ranking, names, places, duels, {})
    elif ranking == "rating":
        warnings = [*resting_gaps("rating", evidence.rests_on, places, names)]
    else:
        means = evidence if ranking == "field" else tests.of_means()
        warnings = _warnings(ranking, names, places, duels, means.rests_on)
    totals = {names[bot]: tally.totals[names[bot]] for bot in places}
    final = ranked.final or ranked
    final_deals = sum(table.final_deals for table in tables)
    return VariantResult(
        variant=variant,
        ranking=ranking,
        gauntlet=gauntlet,
        complete=plan.complete,
        tables=len(plan.table_ids),
        possible_tables=plan.possible_tables,
        bots_left=len(plan.bots),
        disqualified=plan.disqualified,
        standings=[
            _standing(tally, bot, place, field.of(bot), ratings.fit, wins[bot], losses[bot])
            for bot, place in places.items()
        ],
        leads=_crosstable(leads, duels, places, names),
        pairs_by_means=len(evidence.by_means),
        more_games=None if variant.final else _more_games(tally, evidence, places),
        final=_final_state(variant, names, final.places, final.evidence, final_deals, can_decide),
        warnings=warnings,
        is_adjusted=tally.is_adjusted,
        styles={bot: _playing_style(its.style, variant.rules) for bot, its in totals.items()},
        fault_kinds={bot: dict(sorted(its.fault_counts.items())) for bot, its in totals.items()},
        move_seconds={bot: _ratio(its.seconds, its.decisions) for bot, its in totals.items()},
        plan=plan,
        totals=tally.totals,
        ratings=ratings,
    )


def rating_figures(fit: Fit, bot: int) -> tuple[float, float | None, float | None]:
    """A bot's rating and the ends of its interval."""
    low, high = map(_rounded, interval) if (interval := fit.interval(bot)) else (None, None)
    return _rounded(fit.rating(bot)), low, high


@dataclass(frozen=True, slots=True)
class _Ranked:
    places: dict[int, Place]
    evidence: Evidence
    final: "_Ranked | None" = None
    """The bots of a final among themselves, where it is not open to all."""


def _places(variant: Variant, groups: Groups, evidence: Evidence) -> dict[int, Place]:
    return places_of(join_ties(groups, _tied_pairs(variant, evidence)), evidence.real)


def _by_rating(variant: Variant, bots: list[int], ratings: Ratings, duels: Evidence) -> _Ranked:
    evidence = rating_evidence(ratings, bots)
    groups = by_value({bot: float(ratings.fit.ratings[bot]) for bot in bots})
    if len(bots) <= variant.rules.seats + 1:  # Without a third bot, too few tables are left for a rating to say more.
        evidence = replace(evidence, real=evidence.real & duels.real)
    places = places_of(groups, evidence.real)
    if variant.final is None:
        return _Ranked(places, evidence)

    # A rating depends on all of a bot's tables. The final plays only its own bots', and decides by those.
    finalists = {bot for bot, place in places.items() if place.best <= variant.final.places}
    among = duels.among(finalists)
    in_final = join_ties(by_real_wins(finalists, among), _tied_pairs(variant, among))
    final = _Ranked(places_of(in_final, among.real), among)
    winners = [bot for bot, place in final.places.items() if place.worst <= variant.final.places]
    real = {pair for pair in evidence.real if not finalists.issuperset(pair)} | among.real
    real |= {(winner, bot) for winner in winners for bot in bots if bot not in finalists}
    return _Ranked(places_of(reordered(groups, in_final), real), evidence, final)


def _margin_of(variant: Variant) -> float:
    return variant.default_margin if variant.final is None or variant.final.margin is None else variant.final.margin


def _tied_pairs(variant: Variant, evidence: Evidence) -> set[Pair]:
    """In rising order. Without a final, no margin is set, and there are none."""
    return {
        pair
        for pair, gap in (evidence.gaps.items() if variant.final else ())
        if largest_gap(variant, gap) <= _margin_of(variant) and not {pair, pair[::-1]} & evidence.real
    }


def _final_state(
    variant: Variant,
    names: Sequence[str],
    places: Mapping[int, Place],
    evidence: Evidence,
    deals: int,
    can_decide: Callable[[int, int], bool],
) -> FinalState | None:
    if variant.final is None:
        return None
    contenders = [bot for bot, place in places.items() if place.best <= variant.final.places]
    chosen, ties = set(contenders), _tied_pairs(variant, evidence)
    unsettled = [
        pair for pair in combinations(places, 2) if chosen & {*pair} and not {pair, pair[::-1]} & evidence.real
    ]
    undecided = [(one, other) for one, other in unsettled if (min(one, other), max(one, other)) not in ties]
    return FinalState(
        places=variant.final.places,
        margin=_margin_of(variant),
        deals=deals,
        contenders=[names[bot] for bot in contenders],
        ties=[(names[a], names[b]) for a, b in unsettled if (min(a, b), max(a, b)) in ties],
        undecided=[(names[a], names[b]) for a, b in undecided],
        hopeless=[(names[a], names[b]) for a, b in undecided if not can_decide(a, b)],
    )


def _warnings(
    ranking: Ranking, names: list[str], places: dict[int, Place], duels: Evidence, means_rest_on: dict[Pair, int]
) -> list[RankWarning]:
    # Head to head no place rests on a mean, but a reader asks why a higher mean has the lower place.
    resting_means = {
        (one, other): third
        for (one, other), third in means_rest_on.items()
        if ranking == "field"
        or places[one].rank > places[other].rank
        or (min(one, other), max(one, other)) in duels.by_means
    }
    return [
        *resting_gaps("lead", duels.rests_on, places, names),
        *resting_gaps("mean", resting_means, places, names),
        *upsets(duels, places, names),
    ]


def _lead_over(leads: Leads, bot: int, rival: int) -> float:
    return 0.0 if bot == rival else math.copysign(1, rival - bot) * leads.met[min(bot, rival), max(bot, rival)].mean


def _rounded(value: float) -> float:
    return round(value, DIGITS) + 0.0  # The sum turns −0.0 into 0.0.


def _standing(
    tally: Tally, bot: int, place: Place, estimate: Estimate, fit: Fit, beats: int, beaten_by: int
) -> Standing:
    totals, by_wins = tally.totals[tally.names[bot]], tally.variant.rank_by == "wins"
    raw_total, wins = tally.variant.rules.amount(totals.result), totals.wins / WIN
    low = high = None
    if interval := estimate.interval():
        low, high = (_rounded(min(1.0, max(0.0, end)) if by_wins else end) for end in interval)
    luck = ((wins if by_wins else raw_total) - totals.adjusted) / totals.games
    rating, rating_low, rating_high = rating_figures(fit, bot)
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
        rating=rating,
        rating_low=rating_low,
        rating_high=rating_high,
    )


def _playing_style(style: Style, rules: Rules) -> PlayingStyle:
    return PlayingStyle(
        bust_rate=_ratio(style.busts, style.hands),
        exact_rate=_ratio(style.exact, style.hands),
        mean_standing_total=_ratio(style.stood_total / 2, style.hands - style.busts),
        mean_bet=_ratio(style.bet_total, style.bets),
        gain_as_bank=_ratio(rules.amount(style.bank_gain), style.bank_hands),
        gain_as_player=_ratio(rules.amount(style.player_gain), style.hands - style.bank_hands),
    )


def _ratio(part: float, whole: float) -> float | None:
    return part / whole if whole else None


def _crosstable(
    leads: Leads, duels: Evidence, places: dict[int, Place], names: list[str]
) -> dict[str, dict[str, Lead]]:
    rows = {bot: row for row, bot in enumerate(places)}
    both_ways = leads.met | {(other, one): -lead for (one, other), lead in leads.met.items()}
    crosstable: dict[str, dict[str, Lead]] = {names[bot]: {} for bot in places}
    for one, other in sorted(both_ways, key=lambda pair: (rows[pair[0]], rows[pair[1]])):
        lead = both_ways[one, other]
        low, high = map(_rounded, interval) if (interval := lead.interval()) else (None, None)
        is_real = interval is not None and ((one, other) if lead.mean > 0 else (other, one)) in duels.real
        crosstable[names[one]][names[other]] = Lead(_rounded(lead.mean), is_real, low, high)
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
