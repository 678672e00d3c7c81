"""`_intake.json`, beside the bots: a class's people and assignments, and who handed in what for each."""

from collections.abc import Iterator
from pathlib import Path
from typing import Literal

import msgspec
from msgspec import Struct, structs

from arena.classroom.people import Kind, Person, doubt_text, merged
from arena.classroom.submit import check_name
from arena.coach.check import CheckResult
from arena.errors import ArenaError, UsageError, suggest
from arena.language import tr, tr_kept
from arena.league.authors import KEPT_FOLDER, LEDGER_FILE, damaged_ledger
from arena.text import file_name, one_spelling

VERSION = 2
Status = Literal["accepted", "refused", "missing"]
Change = Literal["new", "updated", "unchanged"]


class Receipt(Struct, kw_only=True):
    """One person's part in one assignment, or a hand-in that is no one's for sure. As JSON, these fields are public."""

    name: str
    id: str
    """One kind of key for the whole class: the roster's ids, or else the download's."""
    bot: str
    """The name that is kept for this entrant's bot, also while there is none. The members of a group share one."""
    status: Status
    reason: str = ""
    """In English, as the notes are."""
    plays_like: list[str] = []
    late: bool = False
    download_id: str = ""
    on_roster: bool | None = None
    change: Change | None = None
    """Of an accepted bot, since the last intake."""
    code: str | None = None
    """The hash of the bot that is entered. It may be an earlier version, if the latest is refused or missing."""
    notes: list[str] = []
    email: str = ""
    group: str = ""
    person: Person = Person("")
    """With every key that is known."""
    reply_to: str = ""
    """The name under which the platform takes feedback on this hand-in."""


class Trial(Struct, kw_only=True):
    """What running a hand-in showed."""

    fingerprint: str = ""
    settings: str = ""
    """A hash of those that it ran under."""
    check: CheckResult | None = None
    answers: str | None = None


class Known(Struct, omit_defaults=True):
    person: Person
    bot: str = ""
    """The name of the bots that they hand in alone."""


class Unsure(Struct):
    """A `Doubt`, among the class's people."""

    why: str
    among: list[int]


class Seat(Struct, omit_defaults=True):
    """What holds of a person in one assignment only."""

    number: str = ""
    group: str = ""
    late: bool = False
    on_roster: bool | None = None
    unsure: Unsure | None = None
    """Whether they are someone whom the class already had."""
    shown_id: str = ""
    """What version 1 had as their `id`, which was of any kind. It is shown until the next roster."""


class Work(Struct, kw_only=True, omit_defaults=True):
    """The latest hand-in of a person or a group. With neither an `owner` nor a `group`, it is no one's for sure."""

    sender: Person
    """As the download gave them."""
    reply_to: str = ""
    owner: int | None = None
    group: str = ""
    unsure: Unsure | None = None
    bot: str = ""
    status: Status = "accepted"
    reason: str = ""
    change: Change | None = None
    plays_like: list[str] = []
    notes: list[str] = []


class Assignment(Struct, kw_only=True):
    name: str
    id_kind: Kind = "id"
    """Which key its receipts show as their `id`."""
    seats: dict[int, Seat] = {}
    """By the person's place in the ledger."""
    works: list[Work] = []
    codes: dict[str, str] = {}
    """The hash of each bot that is entered."""
    trials: dict[str, Trial] = {}
    """By bot. Those of the house bots have no check."""


class Ledger(Struct, kw_only=True):
    version: int = 1
    entrants: list[Receipt] = []
    """The current assignment's. Version 1 had only these and the `trials`. Since then they follow from the rest."""
    trials: dict[str, Trial] = {}
    people: list[Known] = []
    """No one is ever removed, so a place here means one person for good."""
    groups: dict[str, str] = {}
    """The name of each group's bot."""
    assignments: list[Assignment] = []
    """The last is the current one, whose bots are in the folder itself."""

    def assignment(self, name: str | None) -> Assignment | None:
        """The current one, if no name is given."""
        fitting = [each for each in self.assignments if name is None or _same_name(each.name, name)]
        return fitting[-1] if fitting else None

    def known_assignment(self, name: str) -> Assignment:
        if found := self.assignment(name):
            return found
        hint = suggest(name, [each.name for each in self.assignments])
        raise UsageError(tr("The class has no assignment {name!r}. {hint}", name=name, hint=hint))

    def person(self, place: int, assignment: Assignment) -> Person:
        seat = assignment.seats.get(place, Seat())
        return structs.replace(self.people[place].person, number=seat.number, group=seat.group, late=seat.late)

    def bots_folder(self, folder: Path, assignment: Assignment) -> Path:
        return folder if assignment is self.assignments[-1] else kept_folder(folder, assignment)


def kept_folder(folder: Path, assignment: Assignment) -> Path:
    """Where its bots stay once it is no longer the current one."""
    return folder / KEPT_FOLDER / file_name(assignment.name)


def _same_name(one: str, other: str) -> bool:
    return one_spelling(one).casefold() == one_spelling(other).casefold()


# On disk


class _Versioned(Struct):
    version: int = 1


def read_ledger(folder: Path) -> Ledger:
    path = folder / LEDGER_FILE
    data = path.read_bytes() if path.exists() else b"{}"
    try:
        is_newer = msgspec.json.decode(data, type=_Versioned).version > VERSION
        ledger = Ledger() if is_newer else msgspec.json.decode(data, type=Ledger)
        if ledger.version == 1:
            ledger = _from_version_1(ledger)
        for assignment in ledger.assignments:
            for name in {*assignment.codes, *(receipt.bot for receipt in receipts(ledger, assignment))}:
                check_name(name)
    except (msgspec.DecodeError, UnicodeError, ArenaError, LookupError) as error:
        raise damaged_ledger(path, error) from None
    if is_newer:
        raise ArenaError(tr("{path} was written by a newer arena. Upgrade to open it.", path=path))
    return ledger


def write_ledger(ledger: Ledger, folder: Path) -> None:
    ledger.entrants = receipts(ledger, ledger.assignments[-1])
    draft = folder / f".{LEDGER_FILE}.new"
    draft.write_bytes(msgspec.json.format(msgspec.json.encode(ledger)) + b"\n")
    draft.replace(folder / LEDGER_FILE)


def _from_version_1(old: Ledger) -> Ledger:
    """It knew one assignment, and not what kind of key an id is."""
    ledger = Ledger(version=VERSION)
    if not old.entrants:
        return ledger
    assignment = Assignment(name="1", trials=old.trials, codes={row.bot: row.code for row in old.entrants if row.code})
    ledger.assignments.append(assignment)
    listed = [row.id == row.download_id for row in old.entrants if row.on_roster and row.download_id]
    has_platforms_ids = bool(listed) and all(listed)
    for place, row in enumerate(old.entrants):
        # A download's id is Canvas's, which lasts, or Moodle's, which no later list has under `user_id`.
        is_platforms = row.id == row.download_id or has_platforms_ids
        kind = "email" if "@" in row.id else "user_id" if is_platforms else "id"
        ledger.people.append(Known(structs.replace(Person(row.name), **{kind: row.id}), row.bot))
        assignment.seats[place] = Seat(number=row.download_id, on_roster=row.on_roster, shown_id=row.id)
        if row.status != "missing" or row.notes or row.download_id:
            sender = Person(row.name, number=row.download_id, late=row.late)
            outcome = {key: getattr(row, key) for key in ("bot", "status", "reason", "change", "plays_like", "notes")}
            assignment.works.append(Work(sender=sender, owner=place, **outcome))
    assignment.id_kind = "user_id" if has_platforms_ids else "id"
    return ledger


# A row for each person


def receipts(ledger: Ledger, assignment: Assignment) -> list[Receipt]:
    """Everyone in the assignment, and every hand-in that is no one's, in the order of their bots' names."""
    return sorted((row for _, row in receipts_by_place(ledger, assignment)), key=lambda row: row.bot.casefold())


def receipts_by_place(ledger: Ledger, assignment: Assignment) -> Iterator[tuple[int | None, Receipt]]:
    """Each with the person's place in the ledger."""
    own = {work.owner: work for work in assignment.works if work.owner is not None}
    of_groups = {work.group: work for work in assignment.works if work.group}
    doubts: dict[int, list[str]] = {}
    for each in assignment.works:
        for place in each.unsure.among if each.unsure else ():
            doubts.setdefault(place, []).append(tr_kept("The hand-in {bot} may be theirs.", bot=each.bot))
    credited = set()
    for place, seat in assignment.seats.items():
        work = own.get(place) or of_groups.get(seat.group)
        shared = ledger.groups.get(seat.group) if of_groups else None
        bot = work.bot if work else shared or ledger.people[place].bot
        if work or seat.on_roster is not False or (not shared and bot in assignment.codes):
            person = ledger.person(place, assignment)
            row = _receipt(ledger, assignment, person, bot, work)
            row.on_roster, row.id = seat.on_roster, seat.shown_id or row.id
            row.notes += _doubt_notes(ledger, assignment, person, seat.unsure) + ([] if work else doubts.get(place, []))
            if place in own and seat.group in of_groups:
                row.notes.append(
                    tr_kept("Their own hand-in counts, and not that of their group, {group}.", group=seat.group)
                )
            credited.add(bot)
            yield place, row
    has_roster = any(seat.on_roster for seat in assignment.seats.values())
    for work in assignment.works:
        if work.bot not in credited:
            row = _receipt(ledger, assignment, merged(work.sender, Person("", group=work.group)), work.bot, work)
            row.on_roster = False if has_roster else None
            yield None, row


def _receipt(ledger: Ledger, assignment: Assignment, person: Person, bot: str, work: Work | None) -> Receipt:
    row = Receipt(
        name=person.name,
        id=getattr(person, assignment.id_kind),
        email=person.email,
        group=person.group,
        person=person,
        bot=bot,
        status="missing",
        reason=tr_kept("Nothing was handed in."),
        code=assignment.codes.get(bot),
    )
    if work:
        row.status, row.reason, row.change, row.plays_like = work.status, work.reason, work.change, work.plays_like
        row.late, row.reply_to = work.sender.late or person.late, work.reply_to
        row.download_id = work.sender.number or work.sender.user_id
        row.notes = work.notes + _doubt_notes(ledger, assignment, work.sender, work.unsure)
    return row


def _doubt_notes(ledger: Ledger, assignment: Assignment, person: Person, unsure: Unsure | None) -> list[str]:
    if not unsure:
        return []
    return [doubt_text(unsure.why, person, [ledger.person(place, assignment) for place in unsure.among])]
