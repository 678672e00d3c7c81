"""Grades every bot of a league against the same baselines, on the same cards."""

import os
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path

import msgspec
from msgspec import Struct, structs

from arena.coach.check import Check, check_bot
from arena.coach.grade import Assessment, Grade, assess, with_results
from arena.coach.gradebook import blank_grades
from arena.coach.ledger import Ledger, read_ledger
from arena.coach.pairing import GradeTerms
from arena.config.bots import listed_paths, skip_notices
from arena.config.choice import conditions_of
from arena.config.league import load_league, new_seed, with_seed
from arena.config.lookup import BotChoice, find_bot
from arena.config.source import Config
from arena.errors import ArenaError, UsageError
from arena.handins.roster import read_roster
from arena.model.bot import Bot
from arena.model.league import League
from arena.model.limits import SandboxLevel
from arena.report.figures import TextTable
from arena.report.grade_text import grade_table, gradebook_csv, render_grades
from arena.report.intake_text import check_reason
from arena.report.page.feedback import page_names, write_feedback
from arena.runner import sandbox
from arena.service.events import Listener
from arena.service.job import Job, argument, check_hidden, new_job
from arena.service.parallel import as_they_end
from arena.service.result import Result
from arena.service.trust import TrustBots
from arena.store.folder import locked
from arena.values import read_whole
from arena.workers.executors import Workers

GRADEBOOK, FEEDBACK = "grades.csv", "feedback"
MAX_DEALS = 2400


class GradeResult(Struct, Result, kw_only=True):
    seed: str
    """With the same seed and bots, every game is played again as it was."""
    variants: list[str]
    baselines: list[str]
    max_deals: int
    grades: list[Grade]
    gradebook: str
    """The path of the CSV file."""
    sandbox: SandboxLevel

    def __str__(self) -> str:
        return render_grades(self.grades, self.variants, self.baselines, self.gradebook)

    def _tables(self) -> dict[str, TextTable]:
        return {"Grades": grade_table(self.grades, self.variants, self.baselines)}


def grade(
    config: Config,
    *,
    baselines: str | Sequence[BotChoice],
    out: str | os.PathLike[str],
    roster: str | os.PathLike[str] | None = None,
    seed: str | int | None = None,
    max_deals: int = MAX_DEALS,
    match_deals: int | None = None,
    jobs: int | None = None,
    trust_bots: TrustBots = False,
    progress: Listener | None = None,
) -> GradeResult:
    """Write `grades.csv` and `feedback/` in `out`. Feedback shows the cards, so the config's own seed is not used."""
    with new_job(progress, trust_bots) as job:
        league = with_seed(structs.replace(load_league(config), seed=new_seed()), seed)
        terms = GradeTerms(
            league=structs.replace(league, bots=()),
            baselines=_find_baselines(baselines, league, config),
            max_deals=argument("max_deals", max_deals, read_whole, 1, 10**9),
            match_deals=None if match_deals is None else argument("match_deals", match_deals, read_whole, 1, 10**9),
        )
        if os.path.lexists(Path(out, GRADEBOOK)):
            raise UsageError(f"{out} already holds {GRADEBOOK}, and arena never overwrites. Use another --out.")
        check_hidden(league, config, Path(out))
        for text in skip_notices(config):
            job.notice(text)
        names = [baseline.name for baseline in terms.baselines]
        bots = [bot for bot in league.bots if bot.name not in names]
        ledgers = [read_ledger(folder) for folder in sorted({path.parent for path in listed_paths(config)})]
        receipts = [receipt for ledger in ledgers for receipt in ledger.entrants]
        grades = blank_grades(bots, names, receipts, () if roster is None else read_roster(Path(roster)))
        if not grades:
            raise UsageError("There is no one to grade: every bot of the league is a baseline.")
        with job.workers(league, jobs, bots=terms.baselines) as workers:
            _check_baselines(job, terms, workers)
            return grade_bots(job, workers, terms, bots, grades, Path(out), _known_checks(ledgers, bots, grades))


def grade_bots(
    job: Job,
    workers: Workers,
    terms: GradeTerms,
    bots: Sequence[Bot],
    grades: Sequence[Grade],
    out: Path,
    checks: Mapping[str, Check] | None = None,
) -> GradeResult:
    """`grades` has a blank row for each bot, and for whoever has none. `checks` need not be run again."""
    checks = checks or {}
    (out / FEEDBACK).mkdir(parents=True, exist_ok=True)
    rows = {row.bot: structs.replace(row, feedback=str(out / FEEDBACK / page)) for row, page in page_names(grades)}

    def finish(name: str, found: Assessment) -> None:
        rows[name] = with_results(rows[name], found)
        write_feedback(Path(rows[name].feedback), rows[name], found, terms)
        for void in (pairing for pairing in found.pairings if pairing.verdict == "void"):
            job.notice(f"{void.baseline} was disqualified against {name} in {void.variant}: {void.reason}")

    with locked(out):
        for name in rows.keys() - {bot.name for bot in bots}:
            finish(name, Assessment(check=checks.get(name)))
        calls = {bot.name: partial(assess, bot, terms, checks.get(bot.name)) for bot in bots}
        for name, found in as_they_end(job, "Grading", workers, calls):
            finish(name, found)
        result = GradeResult(
            seed=terms.league.seed,
            variants=[variant.name for variant in terms.league.variants],
            baselines=[baseline.name for baseline in terms.baselines],
            max_deals=terms.max_deals,
            grades=list(rows.values()),
            gradebook=str(out / GRADEBOOK),
            sandbox=sandbox.level(terms.league.sandbox),
        )
        (out / "grades.json").write_bytes(msgspec.json.format(msgspec.json.encode(result)) + b"\n")
        (out / GRADEBOOK).write_bytes(gradebook_csv(result.grades, result.variants, result.baselines))
    return result


def _find_baselines(wanted: str | Sequence[BotChoice], league: League, config: Config) -> tuple[Bot, ...]:
    listed = {bot.name: bot for bot in league.bots}
    if isinstance(wanted, str):
        wanted = [wanted] if wanted in listed else [name.strip() for name in wanted.split(",") if name.strip()]
    elif isinstance(wanted, os.PathLike | Mapping):
        wanted = [wanted]
    found: dict[str, Bot] = {}
    for each in wanted:
        bot = listed[each] if isinstance(each, str) and each in listed else find_bot(each, config)
        if listed.get(bot.name, bot).fingerprint != bot.fingerprint:
            bot = structs.replace(bot, name=f"{bot.name} (baseline)")
        if bot.name in found:
            raise UsageError(f"Two baselines are named {bot.name!r}. List each once, under a name of its own.")
        found[bot.name] = bot
    if not found:
        raise UsageError("Name at least one baseline, such as: --baselines random,threshold")
    return tuple(found.values())


def _check_baselines(job: Job, terms: GradeTerms, workers: Workers) -> None:
    league = terms.league
    calls = {bot.name: partial(check_bot, bot, league, True, conditions_of(league)) for bot in terms.baselines}
    for name, check in as_they_end(job, "Checking the baselines", workers, calls):
        if not check.passed:
            raise ArenaError(f"{name} cannot be a baseline. {check_reason(check)}")


def _known_checks(ledgers: Sequence[Ledger], bots: Sequence[Bot], grades: Sequence[Grade]) -> dict[str, Check]:
    """The intake's: of the very bot that will play, or of a hand-in that it refused."""
    trials = {name: trial for ledger in ledgers for name, trial in ledger.trials.items()}
    wanted = {bot.name for bot in bots if bot.name in trials and trials[bot.name].fingerprint == bot.fingerprint}
    wanted |= {grade.bot for grade in grades if grade.status == "refused"}
    return {name: trial.check for name, trial in trials.items() if name in wanted and trial.check}
