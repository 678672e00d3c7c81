"""All that a grade and its feedback need of one bot: its check, its pairings, its faults and its mistakes."""

from collections import Counter
from dataclasses import dataclass, field
from functools import partial
from typing import Literal, NamedTuple

import numpy as np
from msgspec import Struct, structs

from arena.coach.analyze.analysis import analyze
from arena.coach.analyze.result import Analysis
from arena.coach.check import Check, check_bot
from arena.coach.pairing import GradeTerms, Pairing, play_pairing
from arena.config.choice import conditions_of
from arena.errors import ArenaError
from arena.model import packing
from arena.model.bot import Bot
from arena.model.league import Variant
from arena.model.match import Fault, MatchRecord
from arena.schedule.conduct import Judge

GradeStatus = Literal["graded", "disqualified", "refused", "missing", "not graded"]
_MOST_FAULTS = 5
_SAMPLES = 20_000
"""Further answers from a bot that randomises: enough to order its costliest mistakes."""


class Grade(Struct, kw_only=True):
    """A row of the gradebook. As JSON, these fields are public."""

    name: str = ""
    bot: str
    id: str = ""
    status: GradeStatus = "graded"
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


class KeptGame(NamedTuple):
    """The bot sits in the seat of the match's rotation."""

    kind: Literal["fault", "loss", "win"]
    baseline: str
    match: MatchRecord
    game: int


class KeptFault(NamedTuple):
    variant: str
    baseline: str
    fault: Fault
    game: int | None
    """Its place among the kept games. A match that was cut short leaves none."""


@dataclass(slots=True)
class Assessment:
    check: Check | None = None
    pairings: list[Pairing] = field(default_factory=list)
    fault_counts: Counter[str] = field(default_factory=Counter)
    faults: list[KeptFault] = field(default_factory=list)
    """The bot's own: the first few that differ, and the first of each kind."""
    games: list[KeptGame] = field(default_factory=list)
    analyses: dict[str, Analysis | str] = field(default_factory=dict)
    """By variant, or why there is none."""


def assess(bot: Bot, terms: GradeTerms, check: Check | None = None) -> Assessment:
    """A broken bot is a result, and no error. The bot must not have a baseline's name.

    `check` is one that it has already been through.
    """
    conditions = conditions_of(terms.league)
    found = Assessment(check=check or check_bot(bot, terms.league, True, conditions))
    for variant in terms.league.variants:
        pairings = _play_variant(bot, variant, terms, found)
        found.pairings += pairings
        if all(pairing.verdict != "disqualified" for pairing in pairings):
            try:
                found.analyses[variant.name] = analyze(bot, variant, conditions, _SAMPLES)
            except ArenaError as error:
                found.analyses[variant.name] = str(error)
    return found


def with_results(grade: Grade, found: Assessment) -> Grade:
    out = [pairing for pairing in found.pairings if pairing.verdict == "disqualified"]
    reasons = dict.fromkeys(f"Disqualified from {pairing.variant}: {pairing.reason}" for pairing in out)
    return structs.replace(
        grade,
        status="disqualified" if out and grade.status == "graded" else grade.status,
        beaten=sum(pairing.verdict == "beats" for pairing in found.pairings),
        pairings=found.pairings,
        faults=found.fault_counts.total(),
        reason=" ".join([grade.reason, *reasons]).strip(),
    )


def _play_variant(bot: Bot, variant: Variant, terms: GradeTerms, found: Assessment) -> list[Pairing]:
    """As in a league, a disqualification is from the whole variant."""
    judge, pairings = Judge(variant.name, conditions_of(terms.league)), []
    for baseline in terms.baselines:
        last = play_pairing(bot, baseline, variant, terms, judge, partial(_keep, found, baseline.name))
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
        results = packing.unpack_results(match.results, len(match.seats))
        leads = results[:, 0] - np.max(results[:, 1:], axis=1)
        if leads.min() < 0:
            found.games.append(KeptGame(kind="loss", baseline=baseline, match=match, game=int(leads.argmin())))
        if leads.max() > 0:
            found.games.append(KeptGame(kind="win", baseline=baseline, match=match, game=int(leads.argmax())))
