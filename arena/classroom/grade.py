"""Grades every bot of a league against the same baselines, on the same cards, and writes the gradebook."""

import os
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import partial
from itertools import chain
from pathlib import Path

import msgspec
from msgspec import structs

from arena.classroom.assessment import Assessment, Grade, GradeTerms, assess, with_advice, with_results
from arena.classroom.feedback import page_names, write_feedback
from arena.classroom.grades import GradeResult, gradebook_csv
from arena.classroom.intake import check_reason
from arena.classroom.ledger import Receipt, Trial
from arena.classroom.marking import Marker
from arena.classroom.marks import read_marks
from arena.classroom.roll import class_list
from arena.classroom.roster import read_roster
from arena.coach.check import CheckResult, check_bot
from arena.errors import ArenaError, UsageError
from arena.league.config.bots import BotChoice, find_bot
from arena.league.config.choice import conditions_of
from arena.league.config.document import Config
from arena.league.config.file import LeagueFile, new_seed, with_seed
from arena.league.folder import GAMES, GRADES_FILE, locked
from arena.league.job import Job, Listener, argument, as_they_end, check_hidden, new_job
from arena.league.match import ENGINE, MatchRecord
from arena.league.model import League
from arena.league.ranking.statistics import FIRST_LOOK
from arena.league.store import Store
from arena.league.trust import TrustBots
from arena.league.workers.executors import Workers
from arena.runner import sandbox
from arena.runner.bot import Bot
from arena.runner.snapshot import STORE_FILE, code_hash
from arena.values import read_whole

GRADEBOOK, FEEDBACK = "grades.csv", "feedback"
MAX_DEALS, MAX_DEALS_FOR_MARKS = 2400, 50_000


def grade(
    config: Config,
    *,
    out: str | os.PathLike[str],
    marks: str | Mapping[str, float] | None = None,
    baselines: str | Sequence[BotChoice] | None = None,
    roster: str | os.PathLike[str] | None = None,
    seed: str | int | None = None,
    max_deals: int | None = None,
    match_deals: int | None = None,
    jobs: int | None = None,
    trust_bots: TrustBots = False,
    progress: Listener | None = None,
) -> GradeResult:
    """Play every bot of a league against the same baselines, on the same cards, and write a gradebook and feedback.

    Args:
        config: The path of a league file, or a dict of the same shape. All its bots but the baselines are graded.
        out: The folder for `grades.csv`, `grades.json`, `feedback/` and `games/`. It must hold no gradebook yet.
        marks: The baselines, by name or path, each with the mark that playing as well as it earns: a dict, or a text
            such as `"random=2,threshold=5,nash=10"`.
        baselines: In place of `marks`, for verdicts alone. A list of names, paths or entries, or one text with commas.
        roster: A CSV file of the class, so that those who handed nothing in get a row too.
        seed: The same seed gives the same cards. Feedback shows the cards, so the config's own seed is not used.
        max_deals: The budget for one bot against one baseline in one variant: 2,400, or for marks 50,000.
        match_deals: The most deals in one match, which is all that a bot can learn from. By default, the league's.
        jobs: How many cores play matches. By default all, if memory allows.
        trust_bots: Whether others' bots may run where the full sandbox is lacking, or a function that is asked that.
        progress: Is called with each `Notice` and `Progress`.
    """
    with new_job(progress, trust_bots) as job:
        file = LeagueFile(config)
        league = with_seed(structs.replace(file.league, seed=new_seed()), seed)
        terms = _terms(job, file, league, marks, baselines, max_deals, match_deals)
        if os.path.lexists(Path(out, GRADEBOOK)):
            raise UsageError(f"{out} already holds {GRADEBOOK}, and arena never overwrites. Use another --out.")
        check_hidden(league, file.path, Path(out))
        for text in file.entries.skip_notices():
            job.notice(text)
        names = [baseline.name for baseline in terms.baselines]
        bots = [bot for bot in league.bots if bot.name not in names]
        folders = sorted({path.parent for path in file.entries.paths})
        people = None if roster is None else read_roster(Path(roster))
        listed = class_list(folders, None, people, others=[bot.name for bot in bots], taken=names)
        grades = _blank_grades(bots, names, listed.rows)
        if not grades:
            raise UsageError("There is no one to grade: every bot of the league is a baseline.")
        with job.workers(league, jobs, bots=terms.baselines) as workers:
            _check_baselines(job, terms, workers)
            return grade_bots(job, workers, terms, bots, grades, Path(out), _known_checks(listed.trials, bots, grades))


def grade_bots(
    job: Job,
    workers: Workers,
    terms: GradeTerms,
    bots: Sequence[Bot],
    grades: Sequence[Grade],
    out: Path,
    checks: Mapping[str, CheckResult] | None = None,
) -> GradeResult:
    """`grades` has a blank row for each bot, and for whoever has none. `checks` need not be run again."""
    checks = checks or {}
    (out / FEEDBACK).mkdir(parents=True, exist_ok=True)
    pages = {row.bot: (row, out / FEEDBACK / page) for row, page in page_names(_one_for_each_bot(grades))}
    results: dict[str, Assessment] = {}
    matches: list[MatchRecord] = []
    with locked(out):
        without_a_bot = {name: Assessment(check=checks.get(name)) for name in pages.keys() - {bot.name for bot in bots}}
        for name, found in chain(_assessments(job, workers, terms, bots, checks), without_a_bot.items()):
            row, page = pages[name]
            write_feedback(page, _filled(row, found, terms, page), found, terms)
            results[name] = Assessment(pairings=found.pairings, marks=found.marks, fault_counts=found.fault_counts)
            matches += found.matches
        result = GradeResult(
            seed=terms.league.seed,
            variants=[variant.name for variant in terms.variants],
            baselines=[baseline.name for baseline in terms.baselines],
            marks=terms.marks,
            max_deals=terms.max_deals,
            grades=[_filled(row, results[row.bot], terms, pages[row.bot][1]) for row in grades],
            gradebook=str(out / GRADEBOOK),
            sandbox=sandbox.level(terms.league.sandbox),
        )
        _store_games(out / GAMES, structs.replace(terms.league, bots=(*bots, *terms.baselines)), matches)
        (out / GRADES_FILE).write_bytes(msgspec.json.format(msgspec.json.encode(result)) + b"\n")
        (out / GRADEBOOK).write_bytes(gradebook_csv(result))
    return result


def _assessments(
    job: Job, workers: Workers, terms: GradeTerms, bots: Sequence[Bot], checks: Mapping[str, CheckResult]
) -> Iterator[tuple[str, Assessment]]:
    if terms.marks:
        marker = Marker(job, workers, terms)
        marker.check_order()
        played = marker.mark(bots)
        task, calls = (
            "Writing feedback",
            {b.name: partial(with_advice, b, terms, its, checks.get(b.name)) for b, its in played},
        )
    else:
        in_a_worker = partial(assess, processes_at_once=workers.processes_at_once)
        task, calls = "Grading", {bot.name: partial(in_a_worker, bot, terms, checks.get(bot.name)) for bot in bots}
    for name, found in as_they_end(job, task, workers, calls):
        voids = {pairing.variant: pairing for pairing in found.pairings if pairing.verdict == "void"}
        for void in voids.values() if terms.marks else (each for each in found.pairings if each.verdict == "void"):
            job.notice(f"{void.baseline} was disqualified against {name} in {void.variant}: {void.reason}")
        yield name, found


def _one_for_each_bot(grades: Sequence[Grade]) -> list[Grade]:
    """A group has one page, which says nothing of any one member."""
    members = Counter(grade.bot for grade in grades)
    shared = (
        structs.replace(grade, name=grade.group, id="", email="") if members[grade.bot] > 1 else grade
        for grade in grades
    )
    return list({grade.bot: grade for grade in shared}.values())


def _filled(row: Grade, found: Assessment, terms: GradeTerms, page: Path) -> Grade:
    row = structs.replace(with_results(row, found), feedback=str(page))
    if terms.marks and row.status == "refused" and not found.marks:
        row.mark = row.mark_low = row.mark_high = 0.0
    return row


def _store_games(folder: Path, league: League, matches: Sequence[MatchRecord]) -> None:
    folder.mkdir(exist_ok=True)
    (folder / STORE_FILE).unlink(missing_ok=True)  # Left by a grading that ended before its gradebook was written.
    with Store.create(folder, league, ENGINE) as store:
        store.add(matches)


def _terms(
    job: Job,
    file: LeagueFile,
    league: League,
    marks: str | Mapping[str, float] | None,
    baselines: str | Sequence[BotChoice] | None,
    max_deals: int | None,
    match_deals: int | None,
) -> GradeTerms:
    if marks is not None and baselines is not None:
        raise UsageError("--marks names the baselines, so leave out --baselines.")
    if marks is None and baselines is None:
        raise UsageError(
            "Name the baselines, each with its mark, such as: --marks random=2,threshold=5,nash=10. "
            "For verdicts without marks, use --baselines."
        )
    scale = {} if marks is None else read_marks(marks)
    bots = _find_baselines(list(scale) if baselines is None else baselines, file)
    usual = MAX_DEALS_FOR_MARKS if scale else MAX_DEALS
    most = usual if max_deals is None else argument("max_deals", max_deals, read_whole, 1, 10**9)
    if scale and most < FIRST_LOOK:
        most = FIRST_LOOK
        job.notice(f"A mark needs at least {most} deals, so --max-deals is raised to that.")
    return GradeTerms(
        league=structs.replace(league, bots=()),
        baselines=bots,
        marks={bot.name: mark for bot, mark in zip(bots, scale.values(), strict=False)},
        max_deals=most,
        match_deals=None if match_deals is None else argument("match_deals", match_deals, read_whole, 1, 10**9),
    )


def _blank_grades(bots: Sequence[Bot], baselines: Collection[str], receipts: Sequence[Receipt]) -> list[Grade]:
    """`bots` are those that will play. The rows are in the order of the bots' names."""
    codes = {bot.name: code_hash(bot) for bot in bots}
    return [_of_receipt(receipt, codes.get(receipt.bot), receipt.bot in baselines) for receipt in receipts]


def _of_receipt(receipt: Receipt, code: str | None, is_baseline: bool) -> Grade:
    """A bot that is not the one that was last accepted has been entered by hand since, and is graded like any."""
    grade = Grade(name=receipt.name, id=receipt.id, bot=receipt.bot, late=receipt.late, code=code)
    if receipt.status != "accepted" and code in (None, receipt.code):
        grade.status, grade.reason = receipt.status, receipt.reason
        if code:
            grade.reason = f"The results are those of an earlier version. {receipt.reason}"
    elif code is None:
        grade.status = "not graded"
        grade.reason = "It is a baseline." if is_baseline else "It was accepted, but the league does not list it."
    return grade


def _find_baselines(wanted: str | Sequence[BotChoice], file: LeagueFile) -> tuple[Bot, ...]:
    listed = file.entries.bots
    if isinstance(wanted, str):
        wanted = [wanted] if wanted in listed else [name.strip() for name in wanted.split(",") if name.strip()]
    elif isinstance(wanted, os.PathLike | Mapping):
        wanted = [wanted]
    found: dict[str, Bot] = {}
    for each in wanted:
        bot = listed[each] if isinstance(each, str) and each in listed else find_bot(each, file)
        if listed.get(bot.name, bot).fingerprint != bot.fingerprint:
            bot = structs.replace(bot, name=f"{bot.name} (baseline)")
        if bot.name in found:
            raise UsageError(f"Two baselines are named {bot.name!r}. List each once, under a name of its own.")
        found[bot.name] = bot
    if not found:
        raise UsageError("Name at least one baseline, such as: --baselines random,threshold")
    return tuple(found.values())


def _check_baselines(job: Job, terms: GradeTerms, workers: Workers) -> None:
    try_out = partial(check_bot, league=terms.league, conditions=conditions_of(terms.league), with_its_variants=True)
    calls = {bot.name: partial(try_out, bot) for bot in terms.baselines}
    for name, check in as_they_end(job, "Checking the baselines", workers, calls):
        if not check.passed:
            raise ArenaError(f"{name} cannot be a baseline. {check_reason(check)}")


def _known_checks(trials: Mapping[str, Trial], bots: Sequence[Bot], grades: Sequence[Grade]) -> dict[str, CheckResult]:
    """The intake's: of the very bot that will play, or of a hand-in that it refused."""
    wanted = {bot.name for bot in bots if bot.name in trials and trials[bot.name].fingerprint == bot.fingerprint}
    wanted |= {grade.bot for grade in grades if grade.status == "refused"}
    return {name: trial.check for name, trial in trials.items() if name in wanted and trial.check}
