"""`_intake.json`, beside the bots: what became of each entrant's latest hand-in."""

from pathlib import Path
from typing import Literal

import msgspec
from msgspec import Struct

from arena.coach.check import Check
from arena.coach.submit import check_name
from arena.errors import ArenaError
from arena.handins.roster import Person

LEDGER_FILE = "_intake.json"


class Receipt(Struct, kw_only=True):
    """As JSON, these fields are public."""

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
    check: Check | None = None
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
