"""All that a grade and its feedback need of one bot: its check, its games, its faults and its mistakes."""

from collections import Counter
from collections.abc import Generator
from contextlib import closing
from dataclasses import dataclass, field
from typing import Literal

import numpy as np
from msgspec import Struct, structs

from arena.classroom.marks import VariantMark, overall_mark
from arena.classroom.people import Person
from arena.coach.analyze.analysis import analysis_of
from arena.coach.analyze.result import AnalysisResult
from arena.coach.check import CheckResult, check_bot
from arena.coach.review import review_stored
from arena.errors import ArenaError
from arena.game.review import Review
from arena.game.rules.arrays import Floats
from arena.language import ENGLISH, speaking, tr_kept
from arena.league.common_cards import common_specs
from arena.league.config.choice import conditions_of
from arena.league.match import MatchRecord, unpack_results
from arena.league.model import League, Variant
from arena.league.ranking.statistics import Comparison
from arena.league.ranking.tally import deal_scores
from arena.league.schedule.dispatch import play_matches
from arena.league.schedule.disqualification import Judge
from arena.league.schedule.matches import block_size, match_deals
from arena.league.workers.executors import Workers
from arena.league.workers.inline import InlineWorkers
from arena.runner.bot import Bot, Conditions, Fault

PairVerdict = Literal["beats", "loses", "close", "undecided", "disqualified", "void"]
"""`void` means that the baseline was disqualified."""
_VERDICTS: dict[str, PairVerdict] = {"a": "beats", "b": "loses", "close": "close", "undecided": "undecided"}
GradeStatus = Literal["graded", "disqualified", "refused", "missing", "not graded"]
_MOST_FAULTS = 5
_SAMPLES = 20_000
"""Further answers from a bot that randomises: enough to order its costliest mistakes."""


class Pairing(Struct, kw_only=True):
    """As JSON, these fields are public. `lead` is how far the bot is ahead of the baseline in a game.

    For marks, the two do not meet: each plays the top baseline, on the same cards.
    """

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
    person: Person | None = None
    """With every key that is known."""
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
    excused: bool = False
    """By the platform's sheet, or by a site that failed to check their upload. A season leaves this mark out."""
    reason: str = ""
    """In English."""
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
    """The most deals in one match, which is all that a bot can learn from. By default, as in the league."""
    marks: dict[str, float] = field(default_factory=dict)
    """By baseline, the lowest first, as `baselines` then are. Without any, bots get verdicts and no mark."""
    keeps_all_matches: bool = False
    """Otherwise only a pairing's first deals are kept for replay, and the matches of the first faults."""

    @property
    def variants(self) -> tuple[Variant, ...]:
        return self.league.variants

    def match_length(self, variant: Variant) -> int:
        return min(block_size(variant), self.match_deals or match_deals(variant))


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
    matches: list[MatchRecord] = field(default_factory=list)
    """Those to store for `arena replay`. The kept games are among them."""
    reviews: dict[int, Review] = field(default_factory=dict)
    """Of the bot's own seat, by place among the kept games."""
    analyses: dict[str, AnalysisResult | str] = field(default_factory=dict)
    """By variant, or why there is none, in English."""


class Meeting:
    """A bot's games against one baseline in one variant. It can be sent to a worker to play more."""

    def __init__(self, variant: Variant, baseline: str, judge: Judge, conditions: Conditions) -> None:
        """`judge` knows the bot's earlier matches in this variant."""
        self.variant = variant
        self.leads: Floats = np.zeros(0)
        """The bot's, in each deal."""
        self.ended: Pairing | None = None
        """If either was disqualified."""
        self._baseline = baseline
        self._judge = judge
        self._baselines_judge = Judge(variant.name, conditions)

    @property
    def deals(self) -> int:
        return len(self.leads)

    def play(
        self,
        bot: Bot,
        baseline: Bot,
        deals: int,
        terms: GradeTerms,
        workers: Workers,
        found: Assessment,
        *,
        may_stop_early: bool,
    ) -> Generator[Floats, None, None]:
        """Go on until it has `deals`, and give the leads of each new block. Faults and games are noted in `found`.

        Every baseline is met on the same cards, so a bot's meetings must be played one after another.
        """
        variant, length = self.variant, terms.match_length(self.variant)
        column = sorted([bot.name, *[baseline.name] * (variant.rules.seats - 1)]).index(bot.name)
        blocks = (range(first, min(first + length, deals)) for first in range(self.deals, deals, length))
        specs = (spec for block in blocks for spec in common_specs(terms.league, variant, bot, baseline, block))
        block: list[MatchRecord] = []
        with closing(play_matches(specs, workers, may_stop_early=may_stop_early)) as matches:
            for match in matches:
                _keep(found, baseline.name, match, keeps_all=terms.keeps_all_matches)
                if ended := self._judged(match):
                    self.ended = ended
                    return
                block.append(match)
                if len(block) == variant.rules.seats:
                    scores, block = deal_scores(variant, block), []
                    leads = scores[:, column] - np.delete(scores, column, axis=1).mean(axis=1)
                    self.leads = np.concatenate([self.leads, leads])
                    yield leads

    def _judged(self, match: MatchRecord) -> Pairing | None:
        variant, own = self.variant, match.seats[match.rotation]
        ended = Pairing(variant=variant.name, baseline=self._baseline, unit=variant.unit, verdict="disqualified")
        for out in self._judge.add([own]):
            return structs.replace(ended, reason=out.reason)
        for out in self._baselines_judge.add([seat for seat in match.seats if seat is not own]):
            return structs.replace(ended, verdict="void", reason=out.reason)
        return None


def assess(bot: Bot, terms: GradeTerms, check: CheckResult | None = None, *, processes_at_once: int = 0) -> Assessment:
    """A verdict against each baseline. A broken bot is a result, and no error. It must not have a baseline's name.

    `check` is one that it has already been through. All is played from this process, with up to
    `processes_at_once` bots side by side.
    """
    found, workers = Assessment(), InlineWorkers(processes_at_once)
    for variant in terms.variants:
        found.pairings += _play_variant(bot, variant, terms, workers, found)
    return with_advice(bot, terms, found, check)


def with_advice(bot: Bot, terms: GradeTerms, found: Assessment, check: CheckResult | None) -> Assessment:
    """Add its check, unless that is given; a review of one loss; and its mistakes, where it was not disqualified."""
    conditions = conditions_of(terms.league)
    found.check = check or check_bot(bot, terms.league, conditions=conditions, with_its_variants=True)
    out = {pairing.variant for pairing in found.pairings if pairing.verdict == "disqualified"}
    variants = {variant.name: variant for variant in terms.variants if variant.name not in out}
    losses = (place for place, kept in enumerate(found.games) if kept.kind == "loss" and kept.match.variant in variants)
    if (place := next(losses, None)) is not None:  # Just one, since a review can take a second.
        kept = found.games[place]
        found.reviews[place] = review_stored(variants[kept.match.variant], kept.match, kept.game, kept.match.rotation)
    for variant in variants.values():
        try:
            with speaking(ENGLISH):  # A refusal is stored.
                found.analyses[variant.name] = analysis_of(bot, variant, conditions, _SAMPLES)
        except ArenaError as error:
            found.analyses[variant.name] = str(error)
    return found


def with_results(grade: Grade, found: Assessment) -> Grade:
    """A blank row of the gradebook, filled in."""
    out = [pairing for pairing in found.pairings if pairing.verdict == "disqualified"]
    voids = [each.variant for each in found.marks if each.place == "void"]
    reasons = [
        *(tr_kept("Disqualified from {variant}: {reason}", variant=each.variant, reason=each.reason) for each in out),
        *(tr_kept("It has no mark, since the top baseline failed against it in {variant}.", variant=v) for v in voids),
    ]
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
        reason=" ".join([grade.reason, *dict.fromkeys(reasons)]).strip(),
    )


def play_pairing(
    bot: Bot, baseline: Bot, variant: Variant, terms: GradeTerms, workers: Workers, judge: Judge, found: Assessment
) -> Pairing:
    """Until there is a verdict or the budget ends. `judge` knows the bot's earlier matches in this variant."""
    meeting = Meeting(variant, baseline.name, judge, conditions_of(terms.league))
    comparison = Comparison(variant, variant.default_margin)
    with closing(meeting.play(bot, baseline, terms.max_deals, terms, workers, found, may_stop_early=True)) as blocks:
        for leads in blocks:
            comparison.add(leads)
            if comparison.verdict != "undecided":
                break
    return meeting.ended or pairing_of(variant, baseline.name, comparison)


def pairing_of(variant: Variant, baseline: str, comparison: Comparison) -> Pairing:
    return Pairing(
        variant=variant.name,
        baseline=baseline,
        unit=variant.unit,
        verdict=_VERDICTS[comparison.verdict],
        lead=comparison.lead,
        low=comparison.low,
        high=comparison.high,
        deals=comparison.deals,
    )


def _play_variant(bot: Bot, variant: Variant, terms: GradeTerms, workers: Workers, found: Assessment) -> list[Pairing]:
    """As in a league, a disqualification is from the whole variant."""
    judge, pairings = Judge(variant.name, conditions_of(terms.league)), []
    for baseline in terms.baselines:
        last = play_pairing(bot, baseline, variant, terms, workers, judge, found)
        if last.verdict == "disqualified":
            return [structs.replace(last, baseline=each.name) for each in terms.baselines]
        pairings.append(last)
    return pairings


def _keep(found: Assessment, baseline: str, match: MatchRecord, *, keeps_all: bool) -> None:
    own, games_before = match.seats[match.rotation], len(found.games)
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
    if match.results and (keeps_all or match.first_deal == 0 or len(found.games) > games_before):
        found.matches.append(match)
