"""One entrant's private page. It is made from that bot's own assessment, so it can hold nothing of another's."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from arena.classroom.assessment import Assessment, Grade, GradeTerms, Pairing
from arena.classroom.submit import is_file_name
from arena.coach.analyze.result import (
    LEAST_COST,
    AnalysisResult,
    analysis_text,
    cost_text,
    fault_summary,
    mistake_sentence,
    scope,
)
from arena.coach.check import NOT_RUNNING, failure_context
from arena.coach.solve import why_unsolved
from arena.game.wording import describe_rules
from arena.league.report.render import render, write_page
from arena.league.report.viewer import ShownGame, viewer
from arena.runner.bot import Fault
from arena.text import file_name, printable_lines

_TEMPLATE = Path(__file__).with_name("feedback.html")
_MOST_HANDS = 1500
"""In all the replays of a page. Past that, a game shows only the round in which it opens."""
_MISTAKES = 5
_VERDICTS = {"beats": "ahead", "loses": "behind", "close": "level", "void": "no result"}
_GAME_TITLES = {"fault": "A fault, against {}", "loss": "A heavy loss to {}", "win": "A big win over {}"}


@dataclass(frozen=True, slots=True)
class _Bar:
    """In percent of a track that has zero at its middle."""

    left: float
    width: float
    mean: float


def page_names(grades: Sequence[Grade]) -> Iterator[tuple[Grade, str]]:
    """The bot's own name, unless a disk could not hold it or tell it from another."""
    uses = Counter(grade.bot.casefold() for grade in grades)
    for grade in grades:
        is_plain = is_file_name(grade.bot) and uses[grade.bot.casefold()] == 1
        yield grade, f"{grade.bot if is_plain else file_name(grade.bot)}.html"


def write_feedback(path: Path, grade: Grade, found: Assessment, terms: GradeTerms) -> None:
    write_page(path, _TEMPLATE, **_values(grade, found, terms))


def feedback_html(grade: Grade, found: Assessment, terms: GradeTerms) -> str:
    return render(_TEMPLATE, **_values(grade, found, terms))


def _values(grade: Grade, found: Assessment, terms: GradeTerms) -> dict[str, Any]:
    return {
        "title": f"Feedback for {grade.name or grade.bot}",
        "league": terms.league.name,
        "max_deals": terms.max_deals,
        "grade": grade,
        "found": found,
        "lines": printable_lines,
        "not_running": NOT_RUNNING,
        "failure_context": failure_context,
        "verdicts": _VERDICTS,
        "other_faults": list(_other_faults(found)),
        "variants": [
            {
                "variant": variant,
                "summary": describe_rules(variant.rules),
                "pairings": list(_with_bars([p for p in found.pairings if p.variant == variant.name])),
                **_advice(found.analyses.get(variant.name, "")),
            }
            for variant in (terms.league.variants if found.pairings else ())
        ],
        "viewer": viewer(list(_games(grade.bot, found, terms))),
    }


def _with_bars(pairings: Sequence[Pairing]) -> Iterator[tuple[Pairing, _Bar | None]]:
    scale = 50 / max([1e-9, *(abs(end) for p in pairings for end in (p.low or 0, p.high or 0))])
    for p in pairings:
        if p.lead is None or p.low is None or p.high is None:
            yield p, None
        else:
            yield p, _Bar(left=50 + scale * p.low, width=scale * (p.high - p.low), mean=50 + scale * p.lead)


def _advice(analysis: AnalysisResult | str) -> dict[str, Any]:
    if isinstance(analysis, str):
        return {"mistakes": None, "analysis": analysis}
    if analysis.unsolved:
        why = why_unsolved(analysis.unsolved, analysis.rules)
        nearest = f"For advice on the usual game, by score, run: arena analyze BOT --variant {analysis.rules['game']}"
        return {"mistakes": None, "analysis": f"No move is judged. {why} The results above hold. {nearest}"}
    costly = [mistake for mistake in analysis.mistakes[:_MISTAKES] if mistake.cost_per_game >= LEAST_COST]
    mistakes = [(mistake_sentence(mistake), cost_text(analysis, mistake)) for mistake in costly]
    return {
        "mistakes": mistakes,
        "scope": list(scope(analysis)),
        "faults": fault_summary(analysis) if analysis.faults else "",
        "analysis": analysis_text(analysis, title="", most_mistakes=0).strip("\n"),
    }


def _other_faults(found: Assessment) -> Iterator[tuple[str, Fault]]:
    """Those that only an analysis met, each with its variant."""
    seen = {kept.fault.message for kept in found.faults}
    for variant, analysis in found.analyses.items():
        for fault in () if isinstance(analysis, str) else analysis.first_faults:
            if fault.message not in seen:
                seen.add(fault.message)
                yield variant, fault


def _games(bot: str, found: Assessment, terms: GradeTerms) -> Iterator[ShownGame]:
    rules = {variant.name: variant.rules for variant in terms.league.variants}
    room = _MOST_HANDS / max(1, len(found.games))
    for kept in found.games:
        its_rules, seat = rules[kept.match.variant], kept.match.rotation
        yield ShownGame(
            title=_GAME_TITLES[kept.kind].format(kept.baseline),
            rules=its_rules,
            match=kept.match,
            game=kept.game,
            seat=seat,
            fault_texts_of={bot},
            fault_of=seat if kept.kind == "fault" else None,
            one_round=its_rules.seats * its_rules.rounds > room,
        )
