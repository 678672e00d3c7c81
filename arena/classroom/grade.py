"""Grades every bot of a league against the same baselines, on the same cards, and writes a folder of grades."""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain, count
from pathlib import Path

import msgspec
from msgspec import structs

from arena.classroom import gradebook
from arena.classroom.assessment import Assessment, Grade, GradeTerms, assess, with_advice, with_results
from arena.classroom.entrants import Entrants, find_entrants, joined, one_for_each_bot
from arena.classroom.feedback import facts_file, feedback_of, page_names, write_feedback
from arena.classroom.grades import GradeResult, gradebook_csv, read_grades
from arena.classroom.intake import check_reason
from arena.classroom.ledger import Receipt
from arena.classroom.marking import Marker
from arena.classroom.marks import EXAMPLE, read_marks
from arena.classroom.people import Person
from arena.classroom.roster import read_roster
from arena.coach.check import CheckResult, check_bot
from arena.errors import ArenaError, UsageError, cause_of
from arena.language import retell, speaking, tr, trn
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
from arena.runner.snapshot import STORE_FILE
from arena.values import read_whole

GRADEBOOK, FEEDBACK, AGAIN = "grades.csv", "feedback", "again"
MAX_DEALS, MAX_DEALS_FOR_MARKS = 2400, 50_000
_PathLike = str | os.PathLike[str]


def grade(
    config: Config,
    *,
    out: _PathLike,
    marks: str | Mapping[str, float] | None = None,
    baselines: str | Sequence[BotChoice] | None = None,
    roster: _PathLike | None = None,
    sheet: _PathLike | None = None,
    column: str | None = None,
    assignment: str | None = None,
    only: str | None = None,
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
        out: The folder for `grades.csv`, `grades.json`, `feedback/` and `games/`. It must hold no gradebook yet,
            except with `only`, whose files then go to a new folder under `again/`.
        marks: The baselines, by name or path, each with the mark that playing as well as it earns: a dict, or a text
            such as `"random=2,threshold=5,nash=10"`.
        baselines: In place of `marks`, for verdicts alone. A list of names, paths or entries, or one text with commas.
        roster: A CSV file of the class, so that those who handed nothing in get a row too.
        sheet: Moodle's grading worksheet or Canvas's gradebook, to fill in as `upload.csv`, with a `feedback.zip`.
            It serves as a roster too.
        column: The title of the sheet's column for the marks, if it has several assignments.
        assignment: One that `intake` has brought. By default the latest.
        only: One person, group or bot to grade, by name, email or id. If `out` holds grades, their seed,
            assignment, marks and deals are the defaults.
        seed: The same seed gives the same cards. Feedback shows the cards, so the config's own seed is not used.
        max_deals: The budget for one bot against one baseline in one variant: 2,400, or for marks 50,000.
        match_deals: The most deals in one match, which is all that a bot can learn from. By default, the league's.
        jobs: How many cores play matches. By default all, if memory allows.
        trust_bots: Whether others' bots may run where the full sandbox is lacking, or a function that is asked that.
        progress: Is called with each `Notice` and `Progress`.
    """
    with new_job(progress, trust_bots) as job:
        file, folder = LeagueFile(config), Path(out)
        first_time = read_grades(folder) if only is not None and (folder / GRADES_FILE).is_file() else None
        if first_time:
            seed = first_time.seed if seed is None else seed
            assignment = first_time.assignment if assignment is None else assignment
            max_deals = first_time.max_deals if max_deals is None else max_deals
            match_deals = first_time.match_deals if match_deals is None else match_deals
            if marks is None and baselines is None:
                marks, baselines = (first_time.marks, None) if first_time.marks else (None, first_time.baselines)
        else:
            _check_is_free(folder)
        league = with_seed(structs.replace(file.league, seed=new_seed()), seed)
        terms = _terms(job, file, league, marks, baselines, max_deals, match_deals)
        to_fill = _read_sheet(sheet, column, terms)
        names = [baseline.name for baseline in terms.baselines]
        assignment = None if assignment is None else str(assignment)
        entrants = find_entrants(file, assignment, _listed_people(roster, to_fill), names)
        if to_fill:
            gradebook.check_sheet(to_fill, [receipt.reply_to for receipt in entrants.receipts], str(sheet))
        everyone = entrants.receipts
        if only is not None:
            entrants, terms = entrants.only(str(only)), replace(terms, keeps_all_matches=True)
        if first_time:
            folder = _unused(folder / AGAIN, entrants.rows[0])
            _tell_of_other_code(job, entrants.rows[0], first_time)
        check_hidden(league, file.path, folder)
        for text in file.entries.skip_notices():
            job.notice(text)
        with job.workers(structs.replace(league, bots=tuple(entrants.bots)), jobs, bots=terms.baselines) as workers:
            _check_baselines(job, terms, workers)
            found = _assessments(job, workers, terms, entrants.bots, entrants.checks)
            folder.mkdir(parents=True, exist_ok=True)
            with locked(folder):
                _check_is_free(folder)
                result = _graded(found, terms, entrants, folder)
                result.only = None if only is None else str(only)
                if to_fill:
                    _write_upload(job, result, entrants, everyone, to_fill, folder)
                _write_gradebook(result, folder)
        if first_time:
            _add_games(folder, Path(out))
        return result


def grade_bots(
    job: Job,
    workers: Workers,
    terms: GradeTerms,
    bots: Sequence[Bot],
    grades: Sequence[Grade],
    out: Path,
    checks: Mapping[str, CheckResult] | None = None,
) -> GradeResult:
    """For the site, which also gets each page's facts.

    `grades` has a blank row for each person, with or without a bot. `checks` need not be run again.
    """
    entrants = Entrants(rows=list(grades), pages=one_for_each_bot(grades), bots=list(bots), checks=dict(checks or {}))
    found = _assessments(job, workers, terms, bots, entrants.checks)
    out.mkdir(parents=True, exist_ok=True)
    with locked(out):
        result = _graded(found, terms, entrants, out, keeps_facts=True)
        _write_gradebook(result, out)
    return result


# What is asked for


def _check_is_free(out: Path) -> None:
    ours = (GRADEBOOK, GRADES_FILE, gradebook.UPLOAD_SHEET, gradebook.UPLOAD_FEEDBACK, f"{GAMES}/{STORE_FILE}")
    for name in ours:
        if os.path.lexists(out / name):
            raise UsageError(
                tr(
                    "{folder} already holds {file}, and arena never overwrites. Use another --out.",
                    folder=out,
                    file=name,
                )
            )


def _unused(parent: Path, row: Grade) -> Path:
    """A folder that is named as the row's page is."""
    name = next(Path(page).stem for _, page in page_names([row]))
    folders = (parent / (name if number == 1 else f"{name}-{number}") for number in count(1))
    return next(folder for folder in folders if not os.path.lexists(folder))


def _tell_of_other_code(job: Job, row: Grade, first_time: GradeResult) -> None:
    if any(each.bot == row.bot and each.code not in (None, row.code) for each in first_time.grades):
        job.notice(
            tr(
                "The code of {bot} is not what was graded the first time. "
                "If it is another week's, name the right one with --assignment.",
                bot=row.bot,
            )
        )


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
        raise UsageError(tr("--marks names the baselines, so leave out --baselines."))
    if marks is None and baselines is None:
        raise UsageError(
            tr(
                "Name the baselines, each with its mark, such as: {example}. "
                "For verdicts without marks, use --baselines.",
                example=EXAMPLE,
            )
        )
    scale = {} if marks is None else read_marks(marks)
    bots = _find_baselines(list(scale) if baselines is None else baselines, file)
    usual = MAX_DEALS_FOR_MARKS if scale else MAX_DEALS
    most = usual if max_deals is None else argument("max_deals", max_deals, read_whole, 1, 10**9)
    if scale and most < FIRST_LOOK:
        most = FIRST_LOOK
        job.notice(
            trn(
                "A mark needs at least {n:,} deal, so --max-deals is raised to that.",
                "A mark needs at least {n:,} deals, so --max-deals is raised to that.",
                most,
            )
        )
    return GradeTerms(
        league=structs.replace(league, bots=()),
        baselines=bots,
        marks={bot.name: mark for bot, mark in zip(bots, scale.values(), strict=False)},
        max_deals=most,
        match_deals=None if match_deals is None else argument("match_deals", match_deals, read_whole, 1, 10**9),
    )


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
            raise UsageError(
                tr("Two baselines are named {bot!r}. List each once, under a name of its own.", bot=bot.name)
            )
        found[bot.name] = bot
    if not found:
        raise UsageError(tr("Name at least one baseline, such as: --baselines random,threshold"))
    return tuple(found.values())


def _read_sheet(path: _PathLike | None, column: str | None, terms: GradeTerms) -> gradebook.Sheet | None:
    if path is None:
        if column is not None:
            raise UsageError(tr("--column goes with --sheet."))
        return None
    if not terms.marks:
        raise UsageError(tr("--sheet needs marks to fill in. In place of --baselines, give --marks."))
    try:
        with Path(path).open("rb") as file:
            return gradebook.read_sheet(file.read(gradebook.MOST_BYTES + 1), column, str(path))
    except OSError as error:
        raise UsageError(tr("Cannot read the sheet {path}: {error}.", path=path, error=cause_of(error))) from error


def _listed_people(roster: _PathLike | None, sheet: gradebook.Sheet | None) -> list[Person] | None:
    listed = None if roster is None else read_roster(Path(roster))
    return joined(list(sheet.people.values()), listed or ()) if sheet else listed


# The play


def _check_baselines(job: Job, terms: GradeTerms, workers: Workers) -> None:
    try_out = partial(check_bot, league=terms.league, conditions=conditions_of(terms.league), with_its_variants=True)
    calls = {bot.name: partial(try_out, bot) for bot in terms.baselines}
    for name, check in as_they_end(job, tr("Checking the baselines"), workers, calls):
        if not check.passed:
            raise ArenaError(tr("{bot} cannot be a baseline. {reason}", bot=name, reason=retell(check_reason(check))))


def _assessments(
    job: Job, workers: Workers, terms: GradeTerms, bots: Sequence[Bot], checks: Mapping[str, CheckResult]
) -> Iterator[tuple[str, Assessment]]:
    """Baselines that are out of order are refused at once. The bots play only once the first is asked for."""
    if not terms.marks:
        in_a_worker = partial(assess, processes_at_once=workers.processes_at_once)
        calls = {bot.name: partial(in_a_worker, bot, terms, checks.get(bot.name)) for bot in bots}
        return _telling_of_voids(job, terms, as_they_end(job, tr("Grading"), workers, calls))
    marker = Marker(job, workers, terms)
    marker.check_order()

    def with_feedback() -> Iterator[tuple[str, Assessment]]:
        calls = {b.name: partial(with_advice, b, terms, found, checks.get(b.name)) for b, found in marker.mark(bots)}
        yield from as_they_end(job, tr("Writing feedback"), workers, calls)

    return _telling_of_voids(job, terms, with_feedback())


def _telling_of_voids(
    job: Job, terms: GradeTerms, assessments: Iterator[tuple[str, Assessment]]
) -> Iterator[tuple[str, Assessment]]:
    """A baseline's errors go on no entrant's page."""
    met = {baseline.name for baseline in (terms.baselines[-1:] if terms.marks else terms.baselines)}
    for name, found in assessments:
        for void in (each for each in found.pairings if each.verdict == "void" and each.baseline in met):
            job.notice(
                tr(
                    "{baseline} was disqualified against {bot} in {variant}: {reason}",
                    baseline=void.baseline,
                    bot=name,
                    variant=void.variant,
                    reason=retell(void.reason),
                )
            )
        yield name, found


# The folder


def _graded(
    assessments: Iterator[tuple[str, Assessment]],
    terms: GradeTerms,
    entrants: Entrants,
    out: Path,
    *,
    keeps_facts: bool = False,
) -> GradeResult:
    """Writes the pages and the games."""
    (out / FEEDBACK).mkdir(exist_ok=True)
    pages = {row.bot: out / FEEDBACK / page for row, page in page_names(list(entrants.pages.values()))}
    without_a_bot = pages.keys() - {bot.name for bot in entrants.bots}
    blanks = ((name, Assessment(check=entrants.checks.get(name))) for name in without_a_bot)
    results: dict[str, Assessment] = {}
    matches: list[MatchRecord] = []
    for name, found in chain(assessments, blanks):
        feedback = feedback_of(_filled(entrants.pages[name], found, terms, pages[name]), found, terms)
        with speaking(terms.league.page_language):
            write_feedback(pages[name], feedback)
        if keeps_facts:
            facts_file(pages[name]).write_bytes(msgspec.json.encode(feedback))
        results[name] = Assessment(pairings=found.pairings, marks=found.marks, fault_counts=found.fault_counts)
        matches += found.matches
    (out / GAMES).mkdir(exist_ok=True)
    (out / GAMES / STORE_FILE).unlink(missing_ok=True)  # A site's, if it was stopped before its gradebook was written.
    with Store.create(
        out / GAMES, structs.replace(terms.league, bots=(*entrants.bots, *terms.baselines)), ENGINE
    ) as store:
        store.add(matches)
    return GradeResult(
        seed=terms.league.seed,
        variants=[variant.name for variant in terms.variants],
        baselines=[baseline.name for baseline in terms.baselines],
        marks=terms.marks,
        max_deals=terms.max_deals,
        match_deals=terms.match_deals,
        assignment=entrants.assignment,
        grades=[_filled(row, results[row.bot], terms, pages[row.bot]) for row in entrants.rows],
        gradebook=str(out / GRADEBOOK),
        sandbox=sandbox.level(terms.league.sandbox),
    )


def _filled(row: Grade, found: Assessment, terms: GradeTerms, page: Path) -> Grade:
    row = structs.replace(with_results(row, found), feedback=str(page))
    if terms.marks and row.status == "refused" and not found.marks:
        row.mark = row.mark_low = row.mark_high = 0.0
    return row


def _write_upload(
    job: Job, result: GradeResult, entrants: Entrants, everyone: Sequence[Receipt], sheet: gradebook.Sheet, out: Path
) -> None:
    """Those of `everyone` who were not graded still hold their rows, which a namesake could otherwise take."""
    marks = [
        gradebook.Mark(receipt.person, row.mark, Path(row.feedback).read_text(encoding="utf-8"), receipt.reply_to)
        for row, receipt in zip(result.grades, entrants.receipts, strict=True)
    ]
    marks += [gradebook.Mark(receipt.person, None) for receipt in everyone if receipt not in entrants.receipts]
    upload = gradebook.fill_in(sheet, marks, out_of=max(result.marks.values()))
    result.upload, result.feedback_zip = str(out / gradebook.UPLOAD_SHEET), str(out / gradebook.UPLOAD_FEEDBACK)
    result.remarks = upload.remarks
    for place, row in enumerate(result.grades):
        row.excused = upload.excused.get(place, False)
    Path(result.upload).write_bytes(upload.sheet)
    Path(result.feedback_zip).write_bytes(upload.feedback)
    for line in gradebook.upload_lines(sheet, upload):
        job.notice(line)


def _write_gradebook(result: GradeResult, out: Path) -> None:
    (out / GRADES_FILE).write_bytes(msgspec.json.format(msgspec.json.encode(result)) + b"\n")
    (out / GRADEBOOK).write_bytes(gradebook_csv(result))


def _add_games(again: Path, first_time: Path) -> None:
    """So that the class's folder replays them too, if they were played as its own were."""
    if not (first_time / GAMES / STORE_FILE).is_file():
        return
    with Store(again / GAMES) as new, Store(first_time / GAMES) as old:
        is_alike = structs.replace(new.league, bots=old.league.bots) == old.league and new.engine == old.engine
        if is_alike and all(bot in old.league.bots for bot in new.league.bots):
            old.copy(new, [match.key for match in new.all_seats()])
