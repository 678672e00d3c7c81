"""`intake`: takes in a whole class's hand-ins, and says who is in, who is not and why, and which bots play alike."""

import errno
import os
import shutil
import tempfile
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from msgspec import Struct, structs

from arena.classroom.alike import GAMES, alike, answers_hash, known_bots
from arena.classroom.downloads import Parcel, open_download
from arena.classroom.files import Refusal
from arena.classroom.grades import class_columns, status_text
from arena.classroom.handin import read_members
from arena.classroom.ledger import (
    Assignment,
    Ledger,
    Receipt,
    Trial,
    Work,
    kept_folder,
    read_ledger,
    receipts,
    receipts_by_place,
    write_ledger,
)
from arena.classroom.people import Person
from arena.classroom.roll import call_roll, lacking, start_assignment
from arena.classroom.roster import read_roster
from arena.classroom.submit import namesakes, new_version_folder, put_in_place
from arena.coach.check import CheckResult, check_bot
from arena.coach.init import is_starter
from arena.errors import UsageError
from arena.language import ENGLISH, retell, speaking, tr, tr_kept, tr_later, trc, trn
from arena.league.authors import KEPT_FOLDER
from arena.league.config.choice import choose, conditions_of
from arena.league.config.document import Config
from arena.league.config.file import LeagueFile
from arena.league.folder import locked
from arena.league.job import Job, Listener, Result, as_they_end, check_hidden, new_job
from arena.league.match import ENGINE
from arena.league.model import League
from arena.league.schedule.matches import derive
from arena.league.trust import TrustBots, pass_on, placeless
from arena.runner.bot import Bot
from arena.runner.house import REPLACED
from arena.runner.snapshot import code_hash, default_name, enter_bot, is_bot, only_file
from arena.tables import TextTable, grid, paragraph, section
from arena.text import one_spelling

_LONGEST_NAME = 100
_MOST_NAMED = 8
_UNCHANGED = tr_later("It is the starter, unchanged.")
_OF_A_PATH = (errno.ENAMETOOLONG, errno.ENOENT, errno.EINVAL, errno.EILSEQ)
"""One hand-in's trouble, unlike a full disk. Windows reports a path that is too long as not found."""


def intake(
    download: str | os.PathLike[str],
    *,
    to: str | os.PathLike[str] = "bots",
    roster: str | os.PathLike[str] | None = None,
    assignment: str | None = None,
    carry_over: bool = False,
    config: Config | None = None,
    jobs: int | None = None,
    trust_bots: TrustBots = False,
    progress: Listener | None = None,
) -> "IntakeResult":
    """Check every hand-in of a teaching platform's download, or of a plain folder, and enter those that pass.

    A refused hand-in is no error. Nothing in `to` changes until all are checked.

    Args:
        download: The folder or archive of all the hand-ins.
        to: The folder of bots.
        roster: The class list: a CSV file with names, ids or both.
        assignment: A new name starts an assignment, and a known one adds to it. Without one, a download that has
            everyone whose work is entered starts an assignment, and any other is refused.
        carry_over: Whether someone who is missing or refused keeps their bot of the assignment before.
        config: A league file, or a dict shaped like one, for its variants and limits.
        jobs: How many cores check bots. By default all, if memory allows.
        trust_bots: Whether to run the code even without the full sandbox, or a function that answers that question.
        progress: Is called with each `Notice` and `Progress`.
    """
    folder, source, name = Path(to), Path(download), None if assignment is None else _checked_name(assignment)
    file, roster_file = LeagueFile(config), None if roster is None else Path(roster).resolve()
    people = None if roster is None else read_roster(Path(roster))
    everyone = [*(people or ()), *(known.person for known in read_ledger(folder).people)]
    with new_job(progress, trust_bots) as job, open_download(source, roster_file, everyone, name) as parcels:
        if folder.resolve().is_relative_to(source.resolve()):
            raise UsageError(
                tr("The bots cannot go into the download itself, {path}. Name another folder with --to.", path=source)
            )
        if not parcels and not people:
            raise UsageError(tr("{path} holds no hand-ins.", path=source))
        league, known = choose(file, None), known_bots()
        check_hidden(league, file.path, folder, source)
        folder.mkdir(parents=True, exist_ok=True)
        with locked(folder):
            ledger = read_ledger(folder)
            latest = ledger.assignment(None)
            taken = [*(bot.name for bot in known), *_others_in(folder, parcels, ledger)]
            works = [_work_of(parcel) for parcel in parcels]
            task = _add_to(ledger, name, people, works, taken)
            bots = _read(job, parcels, works)
            tried = (latest.trials if latest else {}) | task.trials
            trials = _try_all(job, bots, known, league, tried, jobs, with_its_variants=file.is_given)
            task.trials = {
                bot: trial for bot, trial in task.trials.items() if bot not in {w.bot for w in works}
            } | trials
            _enter(ledger, task, latest, works, bots, folder, carry_over=carry_over)
            _flag_alike(ledger, task, known)
            write_ledger(ledger, folder)
        place = ledger.bots_folder(folder, task)
        return IntakeResult(entrants=receipts(ledger, task), folder=str(place), assignment=task.name)


class IntakeResult(Struct, Result):
    """What `intake` did with each entrant's hand-in. As JSON, these fields are public."""

    entrants: list[Receipt]
    """One for each person in the assignment."""
    folder: str
    """Where its accepted bots are."""
    assignment: str

    def __str__(self) -> str:
        return _text(self)

    def _tables(self) -> dict[str, TextTable]:
        return {tr("Hand-ins, in {folder}", folder=self.folder): _table(self.entrants)}


def _checked_name(assignment: str) -> str:
    name = one_spelling(str(assignment))
    if not (name.isprintable() and 0 < len(name) <= _LONGEST_NAME):
        raise UsageError(
            tr("An assignment's name has 1 to {most} characters on one line, such as week1.", most=_LONGEST_NAME)
        )
    return name


def _work_of(parcel: Parcel) -> Work:
    sender = structs.replace(parcel.person, late=parcel.is_late)
    return Work(sender=sender, reply_to=parcel.reply_to, notes=list(parcel.notes))


def _add_to(
    ledger: Ledger, name: str | None, roster: Sequence[Person] | None, works: Sequence[Work], taken: Sequence[str]
) -> Assignment:
    """The assignment of that name, or a new one."""
    latest, known = ledger.assignment(None), None if name is None else ledger.assignment(name)
    task = known or start_assignment(ledger, name, [work.sender for work in works])
    call_roll(ledger, task, roster, works, taken)
    if name is None and latest and (absent := lacking(ledger, latest, task)):
        raise UsageError(_ambiguous(absent, latest.name, task.name))
    return task


def _others_in(folder: Path, parcels: Sequence[Parcel], ledger: Ledger) -> Iterator[str]:
    """The names of files that are no entrant's. One that is a hand-in's very code got there by `submit`, say."""
    entrants = {receipt.bot for task in ledger.assignments[-1:] for receipt in receipts(ledger, task)}
    paths = [path for path in folder.iterdir() if default_name(path) not in entrants]
    codes = set()
    for parcel in parcels if any(map(is_bot, paths)) else ():
        with suppress(Refusal):
            codes.add(code_hash(read_members(parcel.members, "any").bot))
    return (default_name(path) for path in paths if not is_bot(path) or code_hash(enter_bot(path)) not in codes)


# Checking


def _read(job: Job, parcels: Sequence[Parcel], works: Sequence[Work]) -> dict[str, Bot]:
    bots = {}
    for done, (parcel, work) in enumerate(zip(parcels, works, strict=True), 1):
        try:
            with speaking(ENGLISH):  # The ledger keeps the notes, or the refusal.
                bot, notes = read_members(parcel.members, work.bot)
            bots[work.bot] = placeless(bot)
            work.notes += notes
        except Refusal as refusal:
            work.status, work.reason = "refused", str(refusal)
        job.advance(tr("Reading the hand-ins"), done, len(parcels))
    return bots


def _try_all(
    job: Job,
    bots: dict[str, Bot],
    known: Sequence[Bot],
    league: League,
    earlier: Mapping[str, Trial],
    jobs: int | None,
    *,
    with_its_variants: bool,
) -> dict[str, Trial]:
    """A bot that passed under these settings is not run again. One that failed is: its library may be there now."""
    settings = derive(ENGINE, with_its_variants, league.variants, league.limits, league.sandbox)
    trials, calls = {}, {}
    for bot in (*bots.values(), *(known if bots else ())):
        old = earlier.get(bot.name, Trial())
        if old.answers and (old.fingerprint, old.settings) == (bot.fingerprint, settings):
            trials[bot.name] = old
        else:
            calls[bot.name] = partial(
                _try, bot, league, settings, with_its_variants=with_its_variants, is_checked=bot.name in bots
            )
    if not calls:
        job.check_sandbox(league, [*bots.values()])
        return trials
    with job.workers(league, jobs, bots=[*bots.values()]) as workers:
        return trials | dict(as_they_end(job, tr("Checking the bots"), workers, calls))


def _try(bot: Bot, league: League, settings: str, *, with_its_variants: bool, is_checked: bool) -> Trial:
    check = None
    if is_checked:
        check = check_bot(bot, league, conditions=conditions_of(league), with_its_variants=with_its_variants)
    answers = answers_hash(bot, league) if check is None or check.passed else None
    return Trial(fingerprint=bot.fingerprint, settings=settings, check=check, answers=answers)


def _flag_alike(ledger: Ledger, task: Assignment, known: Sequence[Bot]) -> None:
    """Among all the assignment's hand-ins, whichever download they came in."""
    works = [work for work in task.works if work.status == "accepted"]
    codes = {work.bot: task.codes.get(work.bot) for work in works if _UNCHANGED not in work.notes}
    names = [*codes, *(bot.name for bot in known)]
    groups = {row.bot: row.group for row in receipts(ledger, task)}
    by_answers = alike({name: task.trials.get(name, Trial()).answers for name in names}, groups)
    by_code = alike(codes, groups)
    for work in works:
        work.plays_like = sorted({*by_answers.get(work.bot, ()), *by_code.get(work.bot, ())})


# The bots' files


def _enter(
    ledger: Ledger,
    task: Assignment,
    latest: Assignment | None,
    works: Sequence[Work],
    bots: Mapping[str, Bot],
    folder: Path,
    *,
    carry_over: bool,
) -> None:
    """Leave just the assignment's bots in its folder. `latest` was the current assignment until now."""
    is_new, place = ledger.assignments[-1] is not latest, ledger.bots_folder(folder, task)
    before = dict(latest.codes if is_new and latest else task.codes)
    kept = _keep(ledger, latest, folder) if is_new else []
    place.mkdir(parents=True, exist_ok=True)
    for work in works:
        if bot := bots.get(work.bot):
            _settle(task, work, bot, before.get(bot.name), place)
    if carry_over and (number := ledger.assignments.index(task)):
        _carry(ledger, ledger.assignments[number - 1], task, folder)
    for path in kept:
        if default_name(path) not in task.codes:
            shutil.rmtree(path) if path.is_dir() and not path.is_symlink() else path.unlink()
    for name in task.codes.keys() - {row.bot for row in receipts(ledger, task)}:  # It now has its owner's name.
        del task.codes[name]
        for path in namesakes(name, place, replace=True):
            path.rename(new_version_folder(place / REPLACED / name) / path.name)


def _keep(ledger: Ledger, ended: Assignment | None, folder: Path) -> list[Path]:
    """Copy the bots of an assignment that ends, as they were graded, also if the teacher mended or entered one."""
    if ended is None:
        if (folder / KEPT_FOLDER).exists():  # They are of a ledger that was removed.
            (folder / KEPT_FOLDER).rename(new_version_folder(folder / REPLACED / KEPT_FOLDER) / KEPT_FOLDER)
        return []
    names, target = {row.bot for row in receipts(ledger, ended)}, kept_folder(folder, ended)
    paths = [path for path in folder.iterdir() if is_bot(path) and default_name(path) in names]
    if not target.exists():  # If it does, an intake was cut short after this step, and may have replaced some.
        with tempfile.TemporaryDirectory(prefix=".intake-", dir=folder) as staging:
            (copies := Path(staging, "bots")).mkdir()
            for path in paths:
                _copy(path, copies)
            target.parent.mkdir(exist_ok=True)
            copies.rename(target)
    return paths


def _copy(path: Path, folder: Path) -> None:
    if path.is_dir():
        shutil.copytree(path, folder / path.name, symlinks=True)
    else:
        shutil.copy2(path, folder)


def _settle(task: Assignment, work: Work, bot: Bot, before: str | None, folder: Path) -> None:
    """`before` is the hash of the version that was last accepted."""
    check = task.trials[bot.name].check
    assert check
    if not check.passed:
        work.status, work.reason = "refused", check_reason(check)
        return
    code, old = code_hash(bot), namesakes(bot.name, folder, replace=True)
    if code != before or not old:  # What the teacher has mended by hand stays, until a new hand-in.
        try:
            pass_on(bot, put_in_place(bot, folder, old))
        except OSError as error:
            if error.errno not in _OF_A_PATH:
                raise
            work.status = "refused"
            work.reason = tr_kept(
                "This disk does not take the name of one of its files: {error}.", error=error.strerror
            )
            return
    work.change = "new" if before is None else "unchanged" if code == before else "updated"
    work.notes += [*check.warnings, *([_UNCHANGED] if is_starter(only_file(bot)) else [])]
    task.codes[bot.name] = code


def _carry(ledger: Ledger, earlier: Assignment, task: Assignment, folder: Path) -> None:
    """A group's bot is carried over only if it has no new member, whose work it would not be."""
    authors = {(person, row.bot) for person, row in receipts_by_place(ledger, earlier) if row.code}
    rows = [(person, row.bot) for person, row in receipts_by_place(ledger, task) if not row.code]
    place = ledger.bots_folder(folder, task)
    for bot in {bot for _, bot in rows} - {bot for person, bot in rows if (person, bot) not in authors}:
        task.codes[bot] = earlier.codes[bot]
        if not namesakes(bot, place, replace=True):
            for path in namesakes(bot, kept_folder(folder, earlier), replace=True):
                _copy(path, place)


# The wording


def check_reason(check: CheckResult) -> str:
    """In English."""
    step = next(step for step in check.steps if step.fault)
    assert step.fault
    return tr_kept("It fails the check in {step}: {message}", step=step.place, message=step.fault.message)


def _ambiguous(absent: Sequence[str], latest: str, following: str) -> str:
    return tr(
        "Some who have a bot entered have no hand-in in this download: {names}. Nothing was changed.\n"
        'If it is late work for the same assignment, add --assignment "{latest}".\n'
        'If it is for a new assignment, give that a name, such as --assignment "{following}".',
        names=", ".join(absent[:_MOST_NAMED]) + (", …" if absent[_MOST_NAMED:] else ""),
        latest=latest,
        following=following,
    )


def _text(result: IntakeResult) -> str:
    rows = result.entrants
    first = 0 if any(row.group for row in rows) else 1
    cells = [[r.name, r.bot, r.id, _status(r)][first:] for r in rows]
    parts = [grid(class_columns("name", "bot", "id", "status")[first:], cells, names=0)]
    sections = {
        trc("hand-ins", "Refused"): [f"{r.bot}: {retell(r.reason)}" for r in rows if r.status == "refused"],
        trc("hand-ins", "Notes"): [f"{r.bot}: {' '.join(notes)}" for r in rows if (notes := list(_notes(r)))],
        trc("hand-ins", "Play alike"): sorted(
            {", ".join(sorted([r.bot, *r.plays_like])) for r in rows if r.plays_like}
        ),
    }
    for title, lines in sections.items():
        if lines:
            parts.append(section(title, *(paragraph(line, "  ") for line in dict.fromkeys(lines))))
    return "\n\n".join([*parts, *map(paragraph, _advice(rows)), "\n".join(map(paragraph, _ending(result)))])


def _advice(rows: Sequence[Receipt]) -> Iterator[str]:
    if any(row.on_roster is False and row.status != "missing" for row in rows):
        yield tr(
            "To credit a hand-in that is not on the roster, run this again with a roster that has its id or its group: "
            "this assignment's grading worksheet in Moodle, or the gradebook or the list of groups in Canvas."
        )
    if any(row.plays_like for row in rows):
        yield tr(
            "The bots on one line have the same files, or gave the same answers throughout the same {games} games of "
            "each variant. That is no proof of copying: simple bots often agree.",
            games=GAMES,
        )


def _ending(result: IntakeResult) -> Iterator[str]:
    numbers = Counter(receipt.status for receipt in result.entrants)
    yield trn(
        "{n:,} entrant: {accepted} accepted, {refused} refused, {missing} missing. The bots are in {folder}.",
        "{n:,} entrants: {accepted} accepted, {refused} refused, {missing} missing. The bots are in {folder}.",
        len(result.entrants),
        accepted=numbers["accepted"],
        refused=numbers["refused"],
        missing=numbers["missing"],
        folder=result.folder,
    )
    yield tr('To add late work to this assignment, use --assignment "{assignment}".', assignment=result.assignment)


def _table(entrants: Sequence[Receipt]) -> TextTable:
    rows = [[r.name, r.id, r.bot, _status(r), retell(r.reason), ", ".join(r.plays_like)] for r in entrants]
    return TextTable(class_columns("name", "id", "bot", "status", "reason", "plays like"), rows)


def _status(receipt: Receipt) -> str:
    change = {
        None: "",
        "new": trc("a hand-in", "new"),
        "updated": trc("a hand-in", "updated"),
        "unchanged": trc("a hand-in", "unchanged"),
    }[receipt.change]
    return ", ".join(
        filter(None, [status_text(receipt.status), change, trc("a hand-in", "late") if receipt.late else ""])
    )


def _notes(receipt: Receipt) -> Iterator[str]:
    if receipt.on_roster is False:
        yield tr("Not on the roster.")
    if receipt.code and receipt.status != "accepted":
        yield tr("Its earlier version stays entered.")
    yield from map(retell, receipt.notes)
