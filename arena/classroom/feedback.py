"""One entrant's private page. It is made from that bot's own assessment, so it can hold nothing of another's.

A `Feedback` holds the facts, which the site stores. feedback.html words them, in the language of the moment.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct, structs

from arena.classroom.assessment import Assessment, Grade, GradeTerms, KeptFault, KeptGame, Pairing
from arena.classroom.marks import VariantMark
from arena.classroom.submit import is_file_name
from arena.coach.analyze.mistake import better_text, did_text, situation_text
from arena.coach.analyze.result import AnalysisResult, worth_showing
from arena.coach.check import CheckResult
from arena.game.review import Review
from arena.game.rules.cards import points_text
from arena.game.rules.options import make_rules
from arena.game.view import total
from arena.game.wording import describe_rules, rule_sentences
from arena.language import tr, tr_later
from arena.league.model import Variant
from arena.league.replay.story import situation_at
from arena.league.report.render import card_sprite, render, write_page
from arena.league.report.viewer import ShownGame, viewer
from arena.runner.bot import Fault
from arena.text import file_name, printable_lines

_TEMPLATE = Path(__file__).with_name("feedback.html")
_MOST_HANDS = 1500
"""In all the replays of a page. Past that, a game shows only the round in which it opens."""
_MISTAKES = 3
_GAME_TITLES = {
    "fault": tr_later("A fault, against {baseline}"),
    "loss": tr_later("A heavy loss to {baseline}"),
    "win": tr_later("A big win over {baseline}"),
    "reviewed": tr_later("Reviewed: a heavy loss to {baseline}"),
}
_MAY_NAME = {"entrant", "bot", "reason", "unjudged", "message", "trace", "first_fault", "warnings", "advice"}
"""The fields of a `Feedback`, at any depth, whose text may hold the name of the entrant or of their bot."""


class Feedback(Struct, kw_only=True):
    """All that a page shows. Sites keep it as JSON, so a field that is added needs a default."""

    league: str
    variants: tuple[Variant, ...]
    top_mark: float | None
    entrant: str
    grade: Grade
    """Without the person's name and keys."""
    check: CheckResult | None
    faults: list[KeptFault]
    games: list[KeptGame]
    reviews: dict[int, Review]
    analyses: list[AnalysisResult]
    """With just the mistakes that are shown."""
    unjudged: dict[str, str]
    """By variant, why it has no analysis."""


@dataclass(frozen=True, slots=True)
class _Bar:
    """In percent of a track that has zero at its middle."""

    left: float
    width: float
    mean: float


@dataclass(frozen=True, slots=True, kw_only=True)
class _Section:
    """What the page says of one variant."""

    variant: Variant
    mark: VariantMark | None
    pairings: list[tuple[Pairing, _Bar | None]]
    analysis: AnalysisResult | None
    why_no_analysis: str


def page_names(grades: Sequence[Grade]) -> Iterator[tuple[Grade, str]]:
    """The bot's own name, unless a disk could not hold it or tell it from another."""
    uses = Counter(grade.bot.casefold() for grade in grades)
    for grade in grades:
        is_plain = is_file_name(grade.bot) and uses[grade.bot.casefold()] == 1
        yield grade, f"{grade.bot if is_plain else file_name(grade.bot)}.html"


def feedback_of(grade: Grade, found: Assessment, terms: GradeTerms) -> Feedback:
    analyses = [each for each in found.analyses.values() if not isinstance(each, str)]
    return Feedback(
        league=terms.league.name,
        variants=terms.variants,
        top_mark=max(terms.marks.values(), default=None),
        entrant=grade.name or grade.bot,
        grade=structs.replace(grade, name="", id="", email="", group="", person=None, feedback=""),
        check=found.check,
        faults=found.faults,
        games=[replace(kept, match=structs.replace(kept.match, adjusted=b"")) for kept in found.games],
        reviews=found.reviews,
        analyses=[structs.replace(each, mistakes=worth_showing(each)[:_MISTAKES]) for each in analyses],
        unjudged={variant: why for variant, why in found.analyses.items() if isinstance(why, str)},
    )


def read_feedback(stored: str | bytes) -> Feedback:
    return msgspec.json.decode(stored, type=Feedback)


def with_names_changed(stored: str, change: Callable[[str], str]) -> str:
    """The JSON of a `Feedback`, with `change` applied to each text that may name the entrant, and to no other."""

    def changed(value: object, *, may_name: bool) -> object:
        if isinstance(value, dict):
            return {key: changed(each, may_name=may_name or key in _MAY_NAME) for key, each in value.items()}
        if isinstance(value, list):
            return [changed(each, may_name=may_name) for each in value]
        return change(value) if may_name and isinstance(value, str) else value

    return msgspec.json.encode(changed(msgspec.json.decode(stored), may_name=False)).decode()


def facts_file(page: Path) -> Path:
    """Where a site keeps the `Feedback` of a closing run's page."""
    return page.with_suffix(".json")


def write_feedback(path: Path, feedback: Feedback) -> None:
    write_page(path, _TEMPLATE, back=None, **_values(feedback))


def render_feedback(feedback: Feedback, back: str | None = None) -> str:
    """`back` is where its link back to the site leads."""
    return render(_TEMPLATE, back=back, **_values(feedback))


def _values(feedback: Feedback) -> dict[str, Any]:
    grade, rules = feedback.grade, {variant.name: variant.rules for variant in feedback.variants}
    failed = [step for step in (feedback.check.steps if feedback.check else ()) if step.fault]
    failed_steps = [(step, make_rules(**step.rules) if step.rules else None) for step in failed]
    decks = {each.deck for each in (*rules.values(), *(its for _, its in failed_steps)) if each}
    games = list(_games(feedback))
    reviewed = next((place for place, game in enumerate(games) if game.review), None)
    return {
        "title": tr("Feedback for {entrant}", entrant=feedback.entrant),
        "feedback": feedback,
        "grade": grade,
        "rules_of": rules,
        "sections": [_section(variant, feedback) for variant in feedback.variants if grade.pairings],
        "failed_steps": failed_steps,
        "other_faults": list(_other_faults(feedback)),
        "sprite": card_sprite(*sorted(decks)) if grade.pairings or failed else "",
        "viewer": viewer(games, first=reviewed or 0, with_sprite=False),
        "has_review": reviewed is not None,
        "lines": printable_lines,
        "situation_at": situation_at,
        "situation_text": situation_text,
        "did_text": did_text,
        "better_text": better_text,
        "describe_rules": describe_rules,
        "rule_sentences": rule_sentences,
        "total_of": lambda cards, its_rules: points_text(total(cards, its_rules)),
    }


def _section(variant: Variant, feedback: Feedback) -> _Section:
    name, grade = variant.name, feedback.grade
    return _Section(
        variant=variant,
        mark=next((mark for mark in grade.variant_marks if mark.variant == name), None),
        pairings=list(_with_bars([pairing for pairing in grade.pairings if pairing.variant == name])),
        analysis=next((analysis for analysis in feedback.analyses if analysis.variant == name), None),
        why_no_analysis=feedback.unjudged.get(name, ""),
    )


def _with_bars(pairings: Sequence[Pairing]) -> Iterator[tuple[Pairing, _Bar | None]]:
    scale = 50 / max([1e-9, *(abs(end) for p in pairings for end in (p.low or 0, p.high or 0))])
    for p in pairings:
        if p.lead is None or p.low is None or p.high is None:
            yield p, None
        else:
            yield p, _Bar(left=50 + scale * p.low, width=scale * (p.high - p.low), mean=50 + scale * p.lead)


def _other_faults(feedback: Feedback) -> Iterator[tuple[str, Fault]]:
    """Those that only an analysis met, each with its variant."""
    seen = {kept.fault.message for kept in feedback.faults}
    for analysis in feedback.analyses:
        for fault in analysis.first_faults:
            if fault.message not in seen:
                seen.add(fault.message)
                yield analysis.variant, fault


def _games(feedback: Feedback) -> Iterator[ShownGame]:
    rules = {variant.name: variant.rules for variant in feedback.variants}
    room = _MOST_HANDS / max(1, len(feedback.games))
    for place, kept in enumerate(feedback.games):
        its_rules, seat = rules[kept.match.variant], kept.match.rotation
        one_round = its_rules.seats * its_rules.rounds > room
        review = None if one_round else feedback.reviews.get(place)
        yield ShownGame(
            title=tr(_GAME_TITLES["reviewed" if review else kept.kind], baseline=kept.baseline),
            rules=its_rules,
            match=kept.match,
            game=kept.game,
            seat=seat,
            fault_texts_of={kept.match.seats[seat].bot},
            fault_of=seat if kept.kind == "fault" else None,
            one_round=one_round,
            review=review,
        )
