"""All that a grade and its feedback need of one bot: its check, its games, its faults and its mistakes."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass, field
from functools import partial
from typing import Literal

import numpy as np
from msgspec import Struct, structs

from arena.classroom.marks import VariantMark, overall_mark
from arena.coach.analyze.analysis import analysis_of
from arena.coach.analyze.result import AnalysisResult
from arena.coach.check import CheckResult, check_bot
from arena.errors import ArenaError
from arena.league.config.choice import conditions_of
from arena.league.match import MatchRecord, MatchSpec, unpack_results
from arena.league.model import League, Variant
from arena.league.ranking.statistics import Comparison
from arena.league.ranking.tally import deal_scores
from arena.league.schedule.dispatch import play_matches
from arena.league.schedule.disqualification import Judge
from arena.league.schedule.matches import block_size, derive
from arena.league.workers.executors import Workers
from arena.league.workers.inline import InlineWorkers
from arena.runner.bot import Bot, Fault

PairVerdict = Literal["beats", "loses", "close", "undecided", "disqualified", "void"]
"""`void` means that the baseline was disqualified."""
_VERDICTS: dict[str, PairVerdict] = {"a": "beats", "b": "loses", "close": "close", "undecided": "undecided"}
_FIRST_BLOCK = 400
"""Enough to decide most pairs. Later blocks are longer, since starting a match costs as much as a thousand deals."""
GradeStatus = Literal["graded", "disqualified", "refused", "missing", "not graded"]
_MOST_FAULTS = 5
_SAMPLES = 20_000
"""Further answers from a bot that randomises: enough to order its costliest mistakes."""


class Pairing(Struct, kw_only=True):
    """As JSON, these fields are public. `lead` is how far the bot is ahead of the baseline in a game."""

    variant: str
    baseline: str
    unit: str
    verdict: PairVerdict
    lead: float | None = None
    low: float | None = None
    high: float | None = None
    deals: int = 0
    reason: str = ""
    """For a disqualification, the bot's or the baseline's."""


class Grade(Struct, kw_only=True):
    """A row of the gradebook. As JSON, these fields are public."""

    name: str = ""
    bot: str
    id: str = ""
    email: str = ""
    group: str = ""
    status: GradeStatus = "graded"
    mark: float | None = None
    """The mean of `variant_marks`. A refused hand-in gets 0, and a missing one none."""
    mark_low: float | None = None
    mark_high: float | None = None
    variant_marks: list[VariantMark] = []
    beaten: int = 0
    """How many pairs of variant and baseline."""
    pairings: list[Pairing] = []
    faults: int = 0
    late: bool = False
    reason: str = ""
    code: str | None = None
    """The hash of the files that played."""
    feedback: str = ""
    """The path of its page."""


@dataclass(frozen=True, slots=True, kw_only=True)
class GradeTerms:
    """All that decides a grade, but the bot."""

    league: League
    """For its seed, variants and limits."""
    baselines: tuple[Bot, ...]
    max_deals: int
    match_deals: int | None = None
    """The most deals in one match, which is all that a bot can learn from."""
    marks: dict[str, float] = field(default_factory=dict)
    """By baseline, the lowest first, as `baselines` then are. Without any, bots get verdicts and no mark."""


@dataclass(frozen=True, slots=True)
class KeptGame:
    """The bot sits in the seat of the match's rotation."""

    kind: Literal["fault", "loss", "win"]
    baseline: str
    match: MatchRecord
    game: int


@dataclass(frozen=True, slots=True)
class KeptFault:
    variant: str
    baseline: str
    fault: Fault
    game: int | None
    """Its place among the kept games. A match that was cut short leaves none."""


@dataclass(slots=True)
class Assessment:
    check: CheckResult | None = None
    pairings: list[Pairing] = field(default_factory=list)
    marks: list[VariantMark] = field(default_factory=list)
    fault_counts: Counter[str] = field(default_factory=Counter)
    faults: list[KeptFault] = field(default_factory=list)
    """The bot's own: the first few that differ, and the first of each kind."""
    games: list[KeptGame] = field(default_factory=list)
    analyses: dict[str, AnalysisResult | str] = field(default_factory=dict)
    """By variant, or why there is none."""


def assess(bot: Bot, terms: GradeTerms, check: CheckResult | None = None, *, processes_at_once: int = 0) -> Assessment:
    """A broken bot is a result, and no error. The bot must not have a baseline's name.

    `check` is one that it has already been through. All is played from this process, with up to
    `processes_at_once` bots side by side.
    """
    conditions, workers = conditions_of(terms.league), InlineWorkers(processes_at_once)
    found = Assessment(check=check or check_bot(bot, terms.league, conditions=conditions, with_its_variants=True))
    for variant in terms.league.variants:
        pairings = _play_variant(bot, variant, terms, workers, found)
        found.pairings += pairings
        if all(pairing.verdict != "disqualified" for pairing in pairings):
            try:
                found.analyses[variant.name] = analysis_of(bot, variant, conditions, _SAMPLES)
            except ArenaError as error:
                found.analyses[variant.name] = str(error)
    return found


def with_results(grade: Grade, found: Assessment) -> Grade:
    """A blank row of the gradebook, filled in."""
    out = [pairing for pairing in found.pairings if pairing.verdict == "disqualified"]
    reasons = dict.fromkeys(f"Disqualified from {pairing.variant}: {pairing.reason}" for pairing in out)
    mark, low, high = overall_mark(found.marks)
    return structs.replace(
        grade,
        mark=mark,
        mark_low=low,
        mark_high=high,
        variant_marks=found.marks,
        status="disqualified" if out and grade.status == "graded" else grade.status,
        beaten=sum(pairing.verdict == "beats" for pairing in found.pairings),
        pairings=found.pairings,
        faults=found.fault_counts.total(),
        reason=" ".join([grade.reason, *reasons]).strip(),
    )


def play_pairing(
    bot: Bot,
    baseline: Bot,
    variant: Variant,
    terms: GradeTerms,
    workers: Workers,
    judge: Judge,
    on_match: Callable[[MatchRecord], object],
) -> Pairing:
    """Until there is a verdict or the budget ends. `judge` knows the bot's earlier matches in this variant.

    Every baseline is met on the same cards, so a bot's pairings must be played one after another.
    """
    result = Pairing(variant=variant.name, baseline=baseline.name, unit=variant.unit, verdict="undecided")
    comparison = Comparison(variant, variant.default_margin)
    baselines_judge = Judge(variant.name, conditions_of(terms.league))
    column = sorted([bot.name, *[baseline.name] * (variant.rules.seats - 1)]).index(bot.name)
    blocks = _blocks(variant, terms)
    specs = (spec for deals in blocks for spec in common_specs(terms.league, variant, bot, baseline, deals))
    block: list[MatchRecord] = []
    with closing(play_matches(specs, workers, may_stop_early=True)) as matches:
        for match in matches:
            on_match(match)
            for out in judge.add([match.seats[match.rotation]]):
                return structs.replace(result, verdict="disqualified", reason=out.reason)
            for out in baselines_judge.add([seat for seat in match.seats if seat.bot != bot.name]):
                return structs.replace(result, verdict="void", reason=out.reason)
            block.append(match)
            if len(block) == variant.rules.seats:
                scores, block = deal_scores(variant, block), []
                comparison.add(scores[:, column] - np.delete(scores, column, axis=1).mean(axis=1))
                if comparison.verdict != "undecided":
                    break
    result.verdict, result.deals = _VERDICTS[comparison.verdict], comparison.deals
    result.lead, result.low, result.high = comparison.lead, comparison.low, comparison.high
    return result


def common_specs(league: League, variant: Variant, bot: Bot, rival: Bot, deals: range) -> Iterator[MatchSpec]:
    """The bot in each seat in turn. Nothing here depends on the bot, so equal play gives equal games."""
    cards, seats = derive(league.seed, variant.name, "common cards"), range(variant.rules.seats)
    for rotation in seats:
        yield MatchSpec(
            key=derive(cards, "match", rival.name, deals.start, rotation),
            variant=variant,
            table_id=derive(cards, "id")[:24],
            first_deal=deals.start,
            deals=len(deals),
            rotation=rotation,
            seating=tuple(bot if seat == rotation else rival for seat in seats),
            deck_key=bytes.fromhex(derive(cards, "deck", deals.start)),
            rng_keys=tuple(derive(cards, "rng", deals.start, rotation, seat) for seat in seats),
            conditions=conditions_of(league),
        )


def _blocks(variant: Variant, terms: GradeTerms) -> Iterator[range]:
    longest = min(block_size(variant), terms.match_deals or terms.max_deals)
    first = min(_FIRST_BLOCK, longest, terms.max_deals)
    yield range(first)
    for start in range(first, terms.max_deals, longest):
        yield range(start, min(start + longest, terms.max_deals))


def _play_variant(bot: Bot, variant: Variant, terms: GradeTerms, workers: Workers, found: Assessment) -> list[Pairing]:
    """As in a league, a disqualification is from the whole variant."""
    judge, pairings = Judge(variant.name, conditions_of(terms.league)), []
    for baseline in terms.baselines:
        last = play_pairing(bot, baseline, variant, terms, workers, judge, partial(_keep, found, baseline.name))
        if last.verdict == "disqualified":
            return [structs.replace(last, baseline=each.name) for each in terms.baselines]
        pairings.append(last)
    return pairings


def _keep(found: Assessment, baseline: str, match: MatchRecord) -> None:
    own = match.seats[match.rotation]
    match.logs = []
    found.fault_counts.update(own.fault_counts)
    for fault in own.first_faults:
        kinds, messages = {kept.fault.kind for kept in found.faults}, {kept.fault.message for kept in found.faults}
        if fault.message not in messages and (len(found.faults) < _MOST_FAULTS or fault.kind not in kinds):
            place = None
            if match.results and fault.game is not None:
                place = len(found.games)
                found.games.append(KeptGame(kind="fault", baseline=baseline, match=match, game=fault.game))
            found.faults.append(KeptFault(variant=match.variant, baseline=baseline, fault=fault, game=place))
    if match.results and match.first_deal == match.rotation == 0:
        results = unpack_results(match.results, len(match.seats))
        leads = results[:, 0] - np.max(results[:, 1:], axis=1)
        if leads.min() < 0:
            found.games.append(KeptGame(kind="loss", baseline=baseline, match=match, game=int(leads.argmin())))
        if leads.max() > 0:
            found.games.append(KeptGame(kind="win", baseline=baseline, match=match, game=int(leads.argmax())))
