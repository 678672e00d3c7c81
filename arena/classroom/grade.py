"""Grades every bot of a league against the same baselines, on the same cards, and writes the gradebook."""

import codecs
import os
from collections.abc import Collection, Mapping, Sequence
from functools import partial
from itertools import product
from pathlib import Path

import msgspec
from msgspec import Struct, structs

from arena.classroom.assessment import Assessment, Grade, GradeTerms, assess, with_results
from arena.classroom.feedback import page_names, write_feedback
from arena.classroom.intake import check_reason
from arena.classroom.ledger import NAMESAKES, NOTHING, Ledger, Receipt, read_ledger
from arena.classroom.people import Person, new_bot_name, read_roster, with_roster
from arena.coach.check import CheckResult, check_bot
from arena.errors import ArenaError, UsageError
from arena.league.config.bots import BotChoice, find_bot
from arena.league.config.choice import conditions_of
from arena.league.config.document import Config
from arena.league.config.file import LeagueFile, new_seed, with_seed
from arena.league.folder import locked
from arena.league.job import Job, Listener, Result, argument, as_they_end, check_hidden, new_job
from arena.league.trust import TrustBots
from arena.league.workers.executors import Workers
from arena.runner import sandbox
from arena.runner.bot import Bot, SandboxLevel
from arena.runner.snapshot import code_hash
from arena.tables import Rows, TextTable, csv_bytes, grid, paragraph
from arena.values import read_whole

_OF_A_PAIRING = ("verdict", "lead", "low", "high", "deals")
_SIGNS = {"beats": "+", "loses": "-", "close": "=", "undecided": "?", "disqualified": "x", "void": "!"}
_KEY = "+ beats, - loses, = close, ? undecided, x disqualified, ! the baseline failed"
GRADEBOOK, FEEDBACK = "grades.csv", "feedback"
MAX_DEALS = 2400


class GradeResult(Struct, Result, kw_only=True):
    """A graded class. As JSON, these fields are public."""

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
        return _text(self)

    def _tables(self) -> dict[str, TextTable]:
        return {"Grades": _table(self)}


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
    """Play every bot of a league against the same baselines, on the same cards, and write a gradebook and feedback.

    Args:
        config: The path of a league file, or a dict of the same shape. All its bots but the baselines are graded.
        baselines: The bots to beat: a list of names, paths or entries, or one text with commas between them.
        out: The folder for `grades.csv`, `grades.json` and `feedback/`. It must hold no gradebook yet.
        roster: A CSV file of the class, so that those who handed nothing in get a row too.
        seed: The same seed gives the same cards. Feedback shows the cards, so the config's own seed is not used.
        max_deals: The budget for one bot against one baseline in one variant.
        match_deals: The most deals in one match, which is all that a bot can learn from.
        jobs: How many cores play matches. By default all, if memory allows.
        trust_bots: Whether others' bots may run where the full sandbox is lacking, or a function that is asked that.
        progress: Is called with each `Notice` and `Progress`.
    """
    with new_job(progress, trust_bots) as job:
        file = LeagueFile(config)
        league = with_seed(structs.replace(file.league, seed=new_seed()), seed)
        terms = GradeTerms(
            league=structs.replace(league, bots=()),
            baselines=_find_baselines(baselines, file),
            max_deals=argument("max_deals", max_deals, read_whole, 1, 10**9),
            match_deals=None if match_deals is None else argument("match_deals", match_deals, read_whole, 1, 10**9),
        )
        if os.path.lexists(Path(out, GRADEBOOK)):
            raise UsageError(f"{out} already holds {GRADEBOOK}, and arena never overwrites. Use another --out.")
        check_hidden(league, file.path, Path(out))
        for text in file.entries.skip_notices():
            job.notice(text)
        names = [baseline.name for baseline in terms.baselines]
        bots = [bot for bot in league.bots if bot.name not in names]
        ledgers = [read_ledger(folder) for folder in sorted({path.parent for path in file.entries.paths})]
        receipts = [receipt for ledger in ledgers for receipt in ledger.entrants]
        grades = _blank_grades(bots, names, receipts, () if roster is None else read_roster(Path(roster)))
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
    checks: Mapping[str, CheckResult] | None = None,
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
        in_a_worker = partial(assess, processes_at_once=workers.processes_at_once)
        calls = {bot.name: partial(in_a_worker, bot, terms, checks.get(bot.name)) for bot in bots}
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
        (out / GRADEBOOK).write_bytes(_gradebook_csv(result))
    return result


def _blank_grades(
    bots: Sequence[Bot], baselines: Collection[str], receipts: Sequence[Receipt], roster: Sequence[Person]
) -> list[Grade]:
    """`bots` are those that will play. The rows are in the order of the bots' names."""
    codes = {bot.name: code_hash(bot) for bot in bots}
    by_bot = {receipt.bot: receipt for receipt in receipts}
    grades = [_of_receipt(receipt, codes.get(name), name in baselines) for name, receipt in by_bot.items()]
    grades += [Grade(bot=name, code=code) for name, code in codes.items() if name not in by_bot]
    roll = with_roster([by_bot[g.bot].person if g.bot in by_bot else Person(g.bot) for g in grades], roster)
    for grade, listed in zip(grades, roll.listed, strict=True):
        if listed:
            grade.name, grade.id = listed.name or grade.name, listed.id or grade.id
    taken = {name.casefold() for name in (*baselines, *(grade.bot for grade in grades))}
    for person in roll.absent:
        name = new_bot_name(person, taken)
        taken.add(name.casefold())
        grades.append(Grade(name=person.name, id=person.id, bot=name, status="missing", reason=NOTHING))
    for grade in grades:
        if grade.name in roll.unsure:
            grade.reason = f"{grade.reason} {NAMESAKES}".strip()
    return sorted(grades, key=lambda grade: (grade.bot.casefold(), grade.bot))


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


def _known_checks(ledgers: Sequence[Ledger], bots: Sequence[Bot], grades: Sequence[Grade]) -> dict[str, CheckResult]:
    """The intake's: of the very bot that will play, or of a hand-in that it refused."""
    trials = {name: trial for ledger in ledgers for name, trial in ledger.trials.items()}
    wanted = {bot.name for bot in bots if bot.name in trials and trials[bot.name].fingerprint == bot.fingerprint}
    wanted |= {grade.bot for grade in grades if grade.status == "refused"}
    return {name: trial.check for name, trial in trials.items() if name in wanted and trial.check}


def _gradebook_csv(result: GradeResult) -> bytes:
    """After `name`, `bot`, `id` and `late`, equal play gives equal cells. Excel needs the BOM to read UTF-8."""
    pairs = [" ".join(words) for words in product(result.variants, result.baselines, _OF_A_PAIRING)]
    header = ("name", "bot", "id", "late", "status", "beaten", *pairs, "faults", "reason")
    rows = [
        (g.name, g.bot, g.id, "late" if g.late else "", g.status, g.beaten, *_cells(g, len(pairs)), g.faults, g.reason)
        for g in result.grades
    ]
    # The header holds users' names too, so it is written as a row.
    _, *pieces = csv_bytes(Rows((), [header, *rows]))
    return codecs.BOM_UTF8 + b"".join(pieces)


def _table(result: GradeResult) -> TextTable:
    pairs = [" ".join(words) for words in product(result.variants, result.baselines)]
    grades, blank = result.grades, [""] * len(pairs)
    rows = [[g.bot, g.id, g.status, str(g.beaten), *([str(p.verdict) for p in g.pairings] or blank)] for g in grades]
    return TextTable(["bot", "id", "status", "beaten", *pairs], rows)


def _text(result: GradeResult) -> str:
    grades, variants, baselines = result.grades, result.variants, result.baselines

    def signs(grade: Grade) -> str:
        return " ".join("".join(_SIGNS[p.verdict] for p in grade.pairings if p.variant == name) for name in variants)

    rows = [[grade.bot, grade.status, str(grade.beaten), signs(grade).strip()] for grade in grades]
    key = f"Verdicts are against {', '.join(baselines)}, in {' and then in '.join(variants)}: {_KEY}."
    reasons = [paragraph(f"{grade.bot}: {grade.reason}", "  ") for grade in grades if grade.reason]
    ending = f"The gradebook is {result.gradebook}. Each entrant's own page is in {Path(grades[0].feedback).parent}."
    parts = [grid(["bot", "status", "beaten", "verdicts"], rows, names=0), paragraph(key), "\n".join(reasons)]
    return "\n\n".join(filter(None, [*parts, paragraph(ending)]))


def _cells(grade: Grade, width: int) -> list[str | float]:
    cells: list[str | float] = []
    for each in grade.pairings:
        figures = ("" if value is None else round(value, 4) + 0.0 for value in (each.lead, each.low, each.high))
        cells += [each.verdict, *figures, each.deals]
    return cells or [""] * width
