"""Brings a roster to the site's accounts. The classroom's roll call says who is who."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import msgspec
from django.db import transaction
from msgspec import structs

from arena.classroom import ledger, people
from arena.classroom.people import Person
from arena.classroom.roll import call_roll
from arena.classroom.roster import parse_roster
from arena.language import retell, tr
from arena.text import decode_file
from arena.web.accounts.people import MOST_ACCOUNTS, create_account, name_key
from arena.web.contest.deletion import was_deleted
from arena.web.contest.teams import rename_person, unused_name
from arena.web.denial import Denial
from arena.web.models import Account


@dataclass(slots=True)
class Roll:
    """The site's people as a class's ledger with one assignment. An account's place in it is that in `accounts`."""

    accounts: list[Account]
    record: ledger.Ledger
    task: ledger.Assignment

    def doubt(self, row: Person, unsure: ledger.Unsure) -> str:
        among = [self.record.person(place, self.task) for place in unsure.among]
        return retell(people.doubt_text(unsure.why, row, among))


def site_roll() -> Roll:
    accounts = list(Account.objects.exclude(entrant=None))
    task = ledger.Assignment(name="", seats={place: ledger.Seat(on_roster=True) for place in range(len(accounts))})
    known = [ledger.Known(account.person) for account in accounts]
    return Roll(accounts, ledger.Ledger(version=ledger.VERSION, people=known, assignments=[task]), task)


def roster_in(data: bytes) -> list[Person]:
    if data.startswith((b"PK\3\4", b"\xd0\xcf\x11\xe0")):
        raise Denial(tr("That is not a CSV file. In a spreadsheet, save it as CSV."))
    try:
        rows = parse_roster(decode_file(data))
    except ValueError as error:
        raise Denial(tr("That file cannot be a roster: {error}", error=error)) from None
    if len(rows) > MOST_ACCOUNTS:
        raise Denial(
            tr("That roster has {people:,} people, and a site takes {most}.", people=len(rows), most=MOST_ACCOUNTS)
        )
    return rows


@dataclass(slots=True)
class Change:
    name: str
    """The account's, before."""
    fields: dict[str, tuple[str, str]]
    """By kind of key, the old and the new."""
    login: str = ""
    """The name that they log in with from now on, if it is another."""


@dataclass(slots=True)
class RosterImport:
    new: list[tuple[str, Person]] = field(default_factory=list)
    """Each with their account's name."""
    changed: list[Change] = field(default_factory=list)
    conflicts: list[str] = field(default_factory=list)
    """Why, for each row that is left out."""
    deleted: list[Person] = field(default_factory=list)
    same: int = 0
    absent: list[str] = field(default_factory=list)
    """Accounts that the roster lacks. They stay."""


@transaction.atomic
def import_roster(rows: Sequence[Person], *, is_preview: bool, with_deleted: bool = False) -> RosterImport:
    """A preview does the very same, and takes it back. So it leaves out renaming, which writes files."""
    roll, outcome = site_roll(), RosterImport()
    places = call_roll(roll.record, roll.task, rows, [], ())
    disputed = set()
    for row, place in zip(rows, places, strict=True):
        try:
            if place < len(roll.accounts):
                _update(roll.accounts[place], row.lasting(), outcome, is_preview=is_preview)
            elif unsure := roll.task.seats[place].unsure:
                outcome.conflicts.append(roll.doubt(row, unsure))
                disputed.update(unsure.among)
            elif was_deleted(row) and not with_deleted:
                outcome.deleted.append(row)
            else:
                account = create_account(_account_name(row))
                _list_as(account, row.lasting())
                outcome.new.append((account.name, row))
        except Denial as denial:
            outcome.conflicts.append(f"{row.label}: {denial}")
    listed = {*places, *disputed}
    outcome.absent = [account.name for place, account in enumerate(roll.accounts) if place not in listed]
    transaction.set_rollback(is_preview)
    return outcome


def _update(account: Account, row: Person, outcome: RosterImport, *, is_preview: bool) -> None:
    known = account.person
    if _is_reordered(known.name, row.name):
        row = structs.replace(row, name=known.name)
    kinds = people.changes(known, row)
    if not kinds:
        outcome.same += 1
        return
    change = Change(account.name, {kind: (getattr(known, kind), getattr(row, kind)) for kind in kinds})
    # Whoever has another name here than on the roster keeps it.
    if "name" in kinds and account.listed_as and account.key.startswith(name_key(known.name)):
        change.login = _account_name(row)
        if not is_preview:
            rename_person(account, change.login)
    _list_as(account, people.merged(known, structs.replace(row, **_unchanged(known, kinds))))
    outcome.changed.append(change)


def _unchanged(known: Person, kinds: Sequence[str]) -> dict[str, str]:
    """`004417` stays so, though a spreadsheet has made it `4417`."""
    return {kind: getattr(known, kind) for kind in people.LASTING if kind not in kinds}


def _is_reordered(known: str, written: str) -> bool:
    """As `Ruiz, Ana` is `Ana Ruiz`."""
    one, other = people.words(known), people.words(written)
    return one != other and sorted(one) == sorted(other)


def _account_name(row: Person) -> str:
    return unused_name(row.name or row.label, mark=row.id)


def _list_as(account: Account, person: Person) -> None:
    account.listed_as = msgspec.to_builtins(person)
    account.save(update_fields=["listed_as"])
