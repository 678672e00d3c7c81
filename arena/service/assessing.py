"""Feedback and grades for the bots of a contest, each time on a new seed."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from msgspec import structs

from arena.coach.check import Check
from arena.coach.grade import Grade, assess, with_results
from arena.coach.pairing import GradeTerms
from arena.config.league import new_seed
from arena.config.lookup import shipped
from arena.model.bot import Bot
from arena.model.code_hash import code_hash
from arena.model.league import League
from arena.model.snapshot import take_snapshot
from arena.report.page.feedback import feedback_html
from arena.service.grade import MAX_DEALS, grade_bots
from arena.service.job import Job
from arena.workers.executors import Workers

_FEEDBACK_DEALS = 400


def feedback_page(workers: Workers, league: League, bot: Bot, check: Check, baselines: Sequence[Bot]) -> str:
    """Without baselines, it meets the shipped threshold bot, under a name that no entrant can have."""
    rivals = baselines or [take_snapshot(shipped("bots") / "threshold.py", "house/threshold")]
    terms = _terms(league, rivals, _FEEDBACK_DEALS)
    found = workers.outcome(workers.call(partial(assess, bot, terms, check)))
    return feedback_html(with_results(Grade(bot=bot.name, code=code_hash(bot)), found), found, terms)


def write_grades(
    job: Job, workers: Workers, league: League, baselines: Sequence[str], rows: Sequence[Grade], out: Path
) -> None:
    """`rows` has one for each entrant. Those of status `graded` have their bots in `league`, as the baselines do."""
    bots = {bot.name: bot for bot in league.bots}
    graded = {row.bot: bots[row.bot] for row in rows if row.status == "graded"}
    rows = [structs.replace(row, code=code_hash(graded[row.bot])) if row.bot in graded else row for row in rows]
    terms = _terms(league, [bots[name] for name in baselines], MAX_DEALS)
    grade_bots(job, workers, terms, list(graded.values()), rows, out)


def _terms(league: League, baselines: Sequence[Bot], max_deals: int) -> GradeTerms:
    bare = structs.replace(league, bots=(), seed=new_seed())
    return GradeTerms(league=bare, baselines=tuple(baselines), max_deals=max_deals)
