"""Whose bots a league plays: the little that this layer reads of a class's ledger, and what a run keeps of it."""

from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from arena.errors import ArenaError
from arena.language import tr
from arena.runner.bot import Bot
from arena.runner.snapshot import default_name

LEDGER_FILE = "_intake.json"
"""Where `intake` records what it brought into a folder of bots."""
KEPT_FOLDER = "_assignments"
"""Where it keeps the bots of earlier assignments, in that folder."""
AUTHORS_FILE = "authors.json"
"""In a run's folder: the people behind each bot, so that a season follows them and not the bots' names."""


class _Receipt(Struct):
    bot: str
    code: str | None = None
    person: dict[str, Any] | None = None


class _Ledger(Struct):
    """Every version of the file has these: the current assignment's rows."""

    entrants: list[_Receipt] = []


def handed_in(folder: Path) -> set[str]:
    """The names of the bots that `intake` put in this folder, and of the folder in which it keeps others."""
    rows = _receipts(folder)
    return {row.bot for row in rows if row.code} | ({KEPT_FOLDER} if rows else set())


def remember_authors(run: Path, bots: Iterable[Bot]) -> None:
    places = {Path(bot.place): bot.name for bot in bots if bot.place}
    authors = defaultdict(list)
    for folder in sorted({place.parent for place in places}):
        names = {default_name(place): name for place, name in places.items() if place.parent == folder}
        for row in _receipts(folder):
            if row.person and row.bot in names:
                authors[names[row.bot]].append(row.person)
    if authors:
        (run / AUTHORS_FILE).write_bytes(msgspec.json.encode(authors))


def damaged_ledger(path: Path, error: Exception) -> ArenaError:
    return ArenaError(
        tr(
            "{path} is damaged ({error}). Restore it, or remove it and run `arena intake` again.",
            path=path,
            error=error,
        )
    )


def _receipts(folder: Path) -> list[_Receipt]:
    path = folder / LEDGER_FILE
    try:
        return msgspec.json.decode(path.read_bytes(), type=_Ledger).entrants if path.exists() else []
    except (msgspec.DecodeError, UnicodeError) as error:
        raise damaged_ledger(path, error) from None
