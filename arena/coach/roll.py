"""Accounts for everyone in a class: those in the download, those on the roster, and those of the last intake."""

from collections.abc import Collection, Sequence

from msgspec import structs

from arena.coach.ledger import Receipt
from arena.handins.downloads import Parcel
from arena.handins.people import match_people, new_bot_name, with_roster
from arena.handins.roster import Person

NOTHING = "Nothing was handed in."
NAMESAKES = "Several on the roster have this name, and no id says who is who. Check whose bot is whose."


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
        receipt.notes = [NAMESAKES] * (receipt.name in roll.unsure)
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
