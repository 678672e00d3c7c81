"""`_intake.json`, beside the bots: everyone in a class, and what became of each entrant's latest hand-in."""

from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Literal

import msgspec
from msgspec import Struct, structs

from arena.classroom.downloads import Parcel
from arena.classroom.people import Person, match_people, new_bot_name, with_roster
from arena.classroom.submit import check_name
from arena.coach.check import CheckResult
from arena.errors import ArenaError
from arena.league.trust import LEDGER_FILE

NOTHING = "Nothing was handed in."
NAMESAKES = "Several on the roster have this name, and no id says who is who. CheckResult whose bot is whose."


class Receipt(Struct, kw_only=True):
    """What became of one entrant's hand-in. As JSON, these fields are public."""

    name: str
    id: str
    bot: str
    """The name that is kept for this entrant's bot, also while there is none."""
    status: Literal["accepted", "refused", "missing"]
    reason: str = ""
    plays_like: list[str] = []
    late: bool = False
    download_id: str = ""
    on_roster: bool | None = None
    change: Literal["new", "updated", "unchanged"] | None = None
    """Of an accepted bot, since the last intake."""
    code: str | None = None
    """The hash of the last version that was accepted. That one stays entered if a later is refused or missing."""
    notes: list[str] = []

    @property
    def person(self) -> Person:
        return Person(name=self.name, id=self.id, aliases=(self.download_id,) if self.download_id else ())


class Trial(Struct, kw_only=True):
    """What running a hand-in showed."""

    fingerprint: str = ""
    settings: str = ""
    """A hash of those that it ran under."""
    check: CheckResult | None = None
    answers: str | None = None


class Ledger(Struct, kw_only=True):
    entrants: list[Receipt] = []
    trials: dict[str, Trial] = {}
    """By bot. Those of the house bots have no check."""


def read_ledger(folder: Path) -> Ledger:
    path = folder / LEDGER_FILE
    try:
        ledger = msgspec.json.decode(path.read_bytes(), type=Ledger) if path.exists() else Ledger()
        for receipt in ledger.entrants:
            check_name(receipt.bot)
    except (msgspec.DecodeError, UnicodeError, ArenaError) as error:
        raise ArenaError(f"{path} is damaged ({error}). Remove it, and run `arena intake` again.") from None
    return ledger


def write_ledger(ledger: Ledger, folder: Path) -> None:
    draft = folder / f".{LEDGER_FILE}.new"
    draft.write_bytes(msgspec.json.format(msgspec.json.encode(ledger)) + b"\n")
    draft.replace(folder / LEDGER_FILE)


def call_roll(
    parcels: Sequence[Parcel], roster: Sequence[Person] | None, earlier: Sequence[Receipt], taken: Collection[str]
) -> list[Receipt]:
    """A receipt for each parcel, and then for the others. All are `missing` so far. No new bot gets a `taken` name."""
    people = [parcel.person for parcel in parcels]
    roll = with_roster(people, roster or ())
    receipts = []
    for parcel, listed in zip(parcels, roll.listed, strict=True):
        name, id = (listed or parcel.person).name or parcel.person.name, (listed and listed.id) or parcel.person.id
        receipt = _receipt(Person(name, id), None if roster is None else listed is not None)
        receipts.append(structs.replace(receipt, late=parcel.is_late, download_id=parcel.person.id))
    receipts += [_receipt(person, on_roster=True) for person in roll.absent]

    matching = match_people([receipt.person for receipt in receipts], [receipt.person for receipt in earlier])
    names = {name.casefold() for name in (*taken, *(receipt.bot for receipt in earlier))}
    for place, (receipt, person) in enumerate(zip(receipts, [*people, *roll.absent], strict=True)):
        if receipt.name in roll.unsure:
            receipt.notes = [NAMESAKES]
        if place in matching.pairs:
            before = earlier[matching.pairs[place]]
            receipt.bot, receipt.code = before.bot, before.code
            if roster is None and before.on_roster:  # What the roster said still holds.
                receipt.name, receipt.id, receipt.on_roster = before.name, before.id or receipt.id, True
        else:
            receipt.bot = new_bot_name(receipt.person if person.id else person, names)
            names.add(receipt.bot.casefold())
    for before in (earlier[place] for place in sorted({*range(len(earlier))} - {*matching.pairs.values()})):
        if roster is None or before.code:  # Whoever has left the roster, and has no bot, has left the class.
            receipt = _receipt(before.person, before.on_roster if roster is None else False)
            receipts.append(structs.replace(receipt, bot=before.bot, code=before.code, download_id=before.download_id))
    return receipts


def _receipt(person: Person, on_roster: bool | None) -> Receipt:
    return Receipt(name=person.name, id=person.id, bot="", status="missing", reason=NOTHING, on_roster=on_roster)
