"""Feedback on the site. It is stored as facts, and drawn in each reader's language."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import msgspec
from markupsafe import Markup
from msgspec import structs

from arena.classroom.assessment import Grade, GradeTerms, assess, with_results
from arena.classroom.feedback import facts_file, feedback_of, read_feedback, render_feedback
from arena.coach.check import CheckResult
from arena.language import tr
from arena.league.config.file import new_seed
from arena.league.model import League
from arena.league.workers.executors import Workers
from arena.runner.bot import Bot
from arena.runner.house import shipped
from arena.runner.snapshot import code_hash, take_snapshot

_DEALS = 400


def feedback_facts(workers: Workers, league: League, bot: Bot, check: CheckResult, baselines: Sequence[Bot]) -> str:
    """To store. Without baselines, it meets the shipped threshold bot, under a name that no entrant can have."""
    rivals = baselines or [take_snapshot(shipped("bots") / "threshold.py", "house/threshold")]
    bare = structs.replace(league, bots=(), seed=new_seed())
    terms = GradeTerms(league=bare, baselines=tuple(rivals), max_deals=_DEALS)
    found = workers.outcome(workers.call(partial(assess, bot, terms, check)))
    grade = with_results(Grade(bot=bot.name, code=code_hash(bot)), found)
    return msgspec.json.encode(feedback_of(grade, found, terms)).decode()


def is_facts(stored: str) -> bool:
    """Earlier releases stored the finished page, in English."""
    return stored.startswith("{")


def stored_beside(page: Path) -> str:
    """Of a closing run's page: its facts, or else the page itself."""
    return (facts_file(page) if facts_file(page).is_file() else page).read_text("utf-8")


def feedback_page(stored: str, back: str | None = None) -> str:
    """In the current language, if it was stored as facts. `back` is where its link back to the site leads."""
    if is_facts(stored):
        return render_feedback(read_feedback(stored), back)
    if back is None or 'class="back-link"' in stored:
        return stored
    link = Markup('<p><a class="back-link" href="{}">← {}</a></p>').format(back, tr("Back to the site"))
    return stored.replace("<header>", f"<header>{link}", 1)
