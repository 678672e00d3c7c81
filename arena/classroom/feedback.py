"""One entrant's private page. It is made from that bot's own assessment, so it can hold nothing of another's.

This module gathers the facts, and feedback.html has all the wording.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from arena.classroom.assessment import Assessment, Grade, GradeTerms, Pairing
from arena.classroom.marks import VariantMark
from arena.classroom.submit import is_file_name
from arena.coach.analyze.mistake import Mistake
from arena.coach.analyze.result import AnalysisResult, worth_showing
from arena.coach.check import NOT_RUNNING
from arena.game.rules.cards import points_text
from arena.game.rules.options import make_rules
from arena.game.view import total
from arena.game.wording import describe_rules, rule_sentences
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
    "fault": "A fault, against {}",
    "loss": "A heavy loss to {}",
    "win": "A big win over {}",
    "reviewed": "Reviewed: a heavy loss to {}",
}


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
    mistakes: list[Mistake]


def page_names(grades: Sequence[Grade]) -> Iterator[tuple[Grade, str]]:
    """The bot's own name, unless a disk could not hold it or tell it from another."""
    uses = Counter(grade.bot.casefold() for grade in grades)
    for grade in grades:
        is_plain = is_file_name(grade.bot) and uses[grade.bot.casefold()] == 1
        yield grade, f"{grade.bot if is_plain else file_name(grade.bot)}.html"


def write_feedback(path: Path, grade: Grade, found: Assessment, terms: GradeTerms) -> None:
    write_page(path, _TEMPLATE, back=None, **_values(grade, found, terms))


def feedback_html(grade: Grade, found: Assessment, terms: GradeTerms, back: str = "../") -> str:
    """For the site. `back` is where its link back leads: by default, to the page above its own address."""
    return render(_TEMPLATE, back=back, **_values(grade, found, terms))


def _values(grade: Grade, found: Assessment, terms: GradeTerms) -> dict[str, Any]:
    rules = {variant.name: variant.rules for variant in terms.variants}
    failed = [step for step in (found.check.steps if found.check else ()) if step.fault]
    failed_steps = [(step, make_rules(**step.rules) if step.rules else None) for step in failed]
    decks = {each.deck for each in (*rules.values(), *(its for _, its in failed_steps)) if each}
    games = list(_games(grade.bot, found, terms))
    reviewed = next((place for place, game in enumerate(games) if game.review), None)
    return {
        "title": f"Feedback for {grade.name or grade.bot}",
        "terms": terms,
        "grade": grade,
        "found": found,
        "rules_of": rules,
        "sections": [_section(variant, found) for variant in terms.variants if found.pairings],
        "failed_steps": failed_steps,
        "other_faults": list(_other_faults(found)),
        "sprite": card_sprite(*sorted(decks)) if found.pairings or failed else "",
        "viewer": viewer(games, first=reviewed or 0, with_sprite=False),
        "has_review": reviewed is not None,
        "not_running": NOT_RUNNING,
        "lines": printable_lines,
        "situation_at": situation_at,
        "describe_rules": describe_rules,
        "rule_sentences": rule_sentences,
        "total_of": lambda cards, its_rules: points_text(total(cards, its_rules)),
    }


def _section(variant: Variant, found: Assessment) -> _Section:
    told = found.analyses.get(variant.name, "")
    analysis = None if isinstance(told, str) else told
    return _Section(
        variant=variant,
        mark=next((mark for mark in found.marks if mark.variant == variant.name), None),
        pairings=list(_with_bars([pairing for pairing in found.pairings if pairing.variant == variant.name])),
        analysis=analysis,
        why_no_analysis=told if isinstance(told, str) else "",
        mistakes=worth_showing(analysis)[:_MISTAKES] if analysis else [],
    )


def _with_bars(pairings: Sequence[Pairing]) -> Iterator[tuple[Pairing, _Bar | None]]:
    scale = 50 / max([1e-9, *(abs(end) for p in pairings for end in (p.low or 0, p.high or 0))])
    for p in pairings:
        if p.lead is None or p.low is None or p.high is None:
            yield p, None
        else:
            yield p, _Bar(left=50 + scale * p.low, width=scale * (p.high - p.low), mean=50 + scale * p.lead)


def _other_faults(found: Assessment) -> Iterator[tuple[str, Fault]]:
    """Those that only an analysis met, each with its variant."""
    seen = {kept.fault.message for kept in found.faults}
    for variant, analysis in found.analyses.items():
        for fault in () if isinstance(analysis, str) else analysis.first_faults:
            if fault.message not in seen:
                seen.add(fault.message)
                yield variant, fault


def _games(bot: str, found: Assessment, terms: GradeTerms) -> Iterator[ShownGame]:
    rules = {variant.name: variant.rules for variant in terms.variants}
    room = _MOST_HANDS / max(1, len(found.games))
    for place, kept in enumerate(found.games):
        its_rules, seat = rules[kept.match.variant], kept.match.rotation
        one_round = its_rules.seats * its_rules.rounds > room
        review = None if one_round else found.reviews.get(place)
        yield ShownGame(
            title=_GAME_TITLES["reviewed" if review else kept.kind].format(kept.baseline),
            rules=its_rules,
            match=kept.match,
            game=kept.game,
            seat=seat,
            fault_texts_of={bot},
            fault_of=seat if kept.kind == "fault" else None,
            one_round=one_round,
            review=review,
        )
