"""`intake`: takes in a whole class's hand-ins, and says who is in, who is not and why, and which bots play alike."""

import os
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from types import SimpleNamespace

from msgspec import Struct, structs

from arena.classroom.assessment import common_specs
from arena.classroom.downloads import Parcel, open_download
from arena.classroom.files import Refusal
from arena.classroom.handin import read_members
from arena.classroom.ledger import Ledger, Receipt, Trial, call_roll, read_ledger, write_ledger
from arena.classroom.people import read_roster
from arena.classroom.submit import namesakes, put_in_place
from arena.coach.check import NOT_RUNNING, CheckResult, check_bot
from arena.coach.init import STARTER
from arena.errors import UsageError
from arena.game.moves import HIT, STAND
from arena.game.view import View
from arena.league.config.choice import choose, conditions_of
from arena.league.config.document import Config
from arena.league.config.file import LeagueFile
from arena.league.folder import locked
from arena.league.job import Job, Listener, Result, as_they_end, check_hidden, new_job
from arena.league.match import ENGINE
from arena.league.model import League
from arena.league.schedule.matches import derive
from arena.league.trust import TrustBots, pass_on, placeless
from arena.league.workers.inline import InlineBot, play_inline
from arena.runner.bot import Bot
from arena.runner.house import house_paths
from arena.runner.snapshot import code_hash, default_name, enter_bot, is_bot, sha256, take_snapshot
from arena.tables import TextTable, grid, paragraph
from arena.text import count

_GAMES = 150
"""In each variant, to see which bots play alike."""
_ALIKE = (
    f"The bots on one line gave the same answers throughout the same {_GAMES} games of each variant. "
    "That is no proof of copying: simple bots often agree."
)


def intake(
    download: str | os.PathLike[str],
    *,
    to: str | os.PathLike[str] = "bots",
    roster: str | os.PathLike[str] | None = None,
    config: Config | None = None,
    jobs: int | None = None,
    trust_bots: TrustBots = False,
    progress: Listener | None = None,
) -> "IntakeResult":
    """CheckResult every hand-in of a Moodle or Canvas download, or of a plain folder, and enter those that pass.

    A refused hand-in is no error. Nothing in `to` changes until all are checked.

    Args:
        download: The folder or archive of all the hand-ins.
        to: The folder of bots.
        roster: The class list: a CSV file with names, ids or both.
        config: A league file, or a dict shaped like one, for its variants and limits.
        jobs: How many cores check bots. By default all, if memory allows.
        trust_bots: Whether to run the code even without the full sandbox, or a function that answers that question.
        progress: Is called with each `Notice` and `Progress`.
    """
    folder, source = Path(to), Path(download)
    file, roster_file = LeagueFile(config), None if roster is None else Path(roster).resolve()
    with new_job(progress, trust_bots) as job, open_download(source, leave_out=roster_file) as parcels:
        if folder.resolve().is_relative_to(source.resolve()):
            raise UsageError(f"The bots cannot go into the download itself, {source}. Name another folder with --to.")
        people = None if roster is None else read_roster(Path(roster))
        if not parcels and not people:
            raise UsageError(f"{source} holds no hand-ins.")
        league, known = choose(file, None), _known_bots()
        check_hidden(league, file.path, folder, source)
        folder.mkdir(parents=True, exist_ok=True)
        with locked(folder):
            earlier = read_ledger(folder)
            taken = [*(bot.name for bot in known), *_others_in(folder, parcels, earlier)]
            receipts = call_roll(parcels, people, earlier.entrants, taken)
            bots = _read(job, parcels, receipts)
            trials = _try_all(job, bots, known, league, earlier, jobs, with_its_variants=file.is_given)
            alike = _groups_alike({name: trial.answers for name, trial in sorted(trials.items())})
            for receipt in receipts:
                if bot := bots.get(receipt.bot):
                    _settle(receipt, bot, trials[bot.name], folder)
                    receipt.plays_like = alike[bot.name]
            receipts.sort(key=lambda receipt: receipt.bot.casefold())
            write_ledger(Ledger(entrants=receipts, trials=trials), folder)
        return IntakeResult(entrants=receipts, folder=str(folder))


class IntakeResult(Struct, Result):
    """What `intake` did with each entrant's hand-in. As JSON, these fields are public."""

    entrants: list[Receipt]
    folder: str
    """Where the accepted bots are."""

    def __str__(self) -> str:
        return _text(self.entrants, self.folder)

    def _tables(self) -> dict[str, TextTable]:
        return {f"Hand-ins, in {self.folder}": _table(self.entrants)}


def _others_in(folder: Path, parcels: Sequence[Parcel], earlier: Ledger) -> Iterator[str]:
    """The names of files that are no entrant's. One that is a hand-in's very code got there by `submit`, say."""
    entrants = {receipt.bot for receipt in earlier.entrants}
    paths = [path for path in folder.iterdir() if default_name(path) not in entrants]
    codes = set()
    for parcel in parcels if any(map(is_bot, paths)) else ():
        with suppress(Refusal):
            codes.add(code_hash(read_members(parcel.members, "any").bot))
    return (default_name(path) for path in paths if not is_bot(path) or code_hash(enter_bot(path)) not in codes)


def _read(job: Job, parcels: Sequence[Parcel], receipts: Sequence[Receipt]) -> dict[str, Bot]:
    bots = {}
    for done, (parcel, receipt) in enumerate(zip(parcels, receipts, strict=False), 1):
        try:
            bot, notes = read_members(parcel.members, receipt.bot)
            bots[receipt.bot] = placeless(bot)
            receipt.notes += notes
        except Refusal as refusal:
            receipt.status, receipt.reason = "refused", str(refusal)
        job.advance("Reading the hand-ins", done, len(parcels))
    return bots


def _try_all(
    job: Job,
    bots: dict[str, Bot],
    known: Sequence[Bot],
    league: League,
    earlier: Ledger,
    jobs: int | None,
    *,
    with_its_variants: bool,
) -> dict[str, Trial]:
    """A bot that passed under these settings is not run again. One that failed is: its library may be there now."""
    settings = derive(ENGINE, with_its_variants, league.variants, league.limits, league.sandbox)
    trials, calls = {}, {}
    for bot in (*bots.values(), *(known if bots else ())):
        old = earlier.trials.get(bot.name, Trial())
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
        return trials | dict(as_they_end(job, "Checking the bots", workers, calls))


def _try(bot: Bot, league: League, settings: str, *, with_its_variants: bool, is_checked: bool) -> Trial:
    check = None
    if is_checked:
        check = check_bot(bot, league, conditions=conditions_of(league), with_its_variants=with_its_variants)
    answers = _answers_hash(bot, league) if check is None or check.passed else None
    return Trial(fingerprint=bot.fingerprint, settings=settings, check=check, answers=answers)


def _settle(receipt: Receipt, bot: Bot, trial: Trial, folder: Path) -> None:
    assert trial.check
    if not trial.check.passed:
        receipt.status, receipt.reason = "refused", check_reason(trial.check)
        return
    code, old = code_hash(bot), namesakes(bot.name, folder, replace=True)
    receipt.change = "new" if receipt.code is None else "unchanged" if code == receipt.code else "updated"
    receipt.status, receipt.reason, receipt.code = "accepted", "", code
    receipt.notes += trial.check.warnings
    if receipt.change != "unchanged" or not old:  # What the teacher has mended by hand stays, until a new hand-in.
        pass_on(bot, put_in_place(bot, folder, old))


# Which bots play alike: by their answers in the same games, and never by their text


def _known_bots() -> list[Bot]:
    """The house bots, and the starter."""
    with tempfile.TemporaryDirectory() as scratch:
        (starter := Path(scratch, "starter.py")).write_text(STARTER, encoding="utf-8")
        return [take_snapshot(path) for path in (*house_paths(), starter)]


def _answers_hash(bot: Bot, league: League) -> str | None:
    """Equal for bots that give the same answer every time. None for one that cannot finish the games."""
    # An erratic rival shows the bot many kinds of hands, bets and scores.
    rival = InlineBot("", fingerprint="", snapshot="", module=SimpleNamespace(play=_erratic_move, bet=_erratic_bet))
    league, transcripts = structs.replace(league, seed="likeness"), []
    for variant in league.variants:
        match = play_inline(next(common_specs(league, variant, bot, rival, range(_GAMES))))
        if not match.transcript:
            return None
        transcripts.append(match.transcript)
    return sha256(b"".join(transcripts))


def _groups_alike(hashes: Mapping[str, str | None]) -> dict[str, list[str]]:
    """For each name, the others that have its hash."""
    groups = defaultdict(list)
    for name, answers in hashes.items():
        groups[answers].append(name)
    return {name: [other for other in groups[answers] if answers and other != name] for name, answers in hashes.items()}


def _erratic_move(view: View) -> str:
    return HIT if view.total < view.rng.uniform(2, 7.5) else STAND


def _erratic_bet(view: View) -> int:
    return view.rng.choice([view.min_bet, view.rng.randint(view.min_bet, view.max_bet), view.max_bet])


# The wording


def check_reason(check: CheckResult) -> str:
    step = next(step for step in check.steps if step.fault)
    assert step.fault
    where = NOT_RUNNING.get(step.fault.situation, step.title)
    return f"It fails the check in {where}: {step.fault.message}"


def _text(receipts: Sequence[Receipt], folder: str) -> str:
    parts = [grid(["bot", "id", "status"], [[r.bot, r.id, _status(r)] for r in receipts], names=0)]
    sections = {
        "Refused": [f"{r.bot}: {r.reason}" for r in receipts if r.status == "refused"],
        "Notes": [f"{r.bot}: {' '.join(notes)}" for r in receipts if (notes := list(_notes(r)))],
        "Play alike": sorted({", ".join(sorted([r.bot, *r.plays_like])) for r in receipts if r.plays_like}),
    }
    for title, lines in sections.items():
        if lines:
            parts.append("\n".join([f"== {title} ==", *(paragraph(line, "  ") for line in lines)]))
    if sections["Play alike"]:
        parts.append(paragraph(_ALIKE))
    numbers = Counter(receipt.status for receipt in receipts)
    totals = f"{numbers['accepted']} accepted, {numbers['refused']} refused, {numbers['missing']} missing"
    return "\n\n".join([*parts, paragraph(f"{count(len(receipts), 'entrant')}: {totals}. The bots are in {folder}.")])


def _table(receipts: Sequence[Receipt]) -> TextTable:
    rows = [[r.name, r.id, r.bot, _status(r), r.reason, ", ".join(r.plays_like)] for r in receipts]
    return TextTable(["name", "id", "bot", "status", "reason", "plays like"], rows)


def _status(receipt: Receipt) -> str:
    return ", ".join(filter(None, [receipt.status, receipt.change, "late" if receipt.late else ""]))


def _notes(receipt: Receipt) -> Iterator[str]:
    if receipt.on_roster is False:
        yield "Not on the roster."
    if receipt.code and receipt.status != "accepted":
        yield "Its earlier version stays entered."
    yield from receipt.notes
