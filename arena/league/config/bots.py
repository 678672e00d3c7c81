"""Finds the bot that a user means by a path, a name, a dict or a function."""

import os
from collections.abc import Callable, Mapping
from pathlib import Path
from types import ModuleType
from typing import Any

from arena.errors import UsageError, suggest
from arena.language import tr
from arena.league.config.document import python_document
from arena.league.config.entries import Entries
from arena.league.config.file import LeagueFile
from arena.league.workers.inline import inline_bot
from arena.runner.bot import Bot
from arena.runner.house import shipped
from arena.runner.snapshot import default_name, is_bot, take_snapshot
from arena.text import as_on_disk, one_spelling

BotChoice = str | os.PathLike[str] | Mapping[str, Any]
"""A path, a name, or a dict shaped like an entry of a league file."""
AnyBot = BotChoice | Callable[..., Any] | ModuleType
"""Also a `play` function, or a class or module that has one."""


def find_bot(wanted: BotChoice, file: LeagueFile | None = None) -> Bot:
    """A name is looked for in the league file, in `bots/`, and among the house bots."""
    file = file or LeagueFile(None)
    if isinstance(wanted, Mapping):
        return _from_entry(wanted)
    if not isinstance(wanted, str | os.PathLike):
        raise UsageError(f"Here a bot is a path, a name or a dict like a league's entry, and not {wanted!r}.")
    path, name = as_on_disk(Path(wanted)), one_spelling(os.fspath(wanted))
    if is_bot(path):
        return take_snapshot(path, leave_out=file.path)
    listed = file.entries.bots
    if name in listed:
        return listed[name]
    folders = [folder for folder in (shipped("bots"), Path("bots")) if folder.is_dir()]
    at_hand = {default_name(each): each for folder in folders for each in sorted(folder.iterdir()) if is_bot(each)}
    if name in at_hand or path.exists():
        return take_snapshot(at_hand.get(name, path))
    hint = suggest(path.stem, [*listed, *at_hand])
    raise UsageError(tr("There is no bot at {name}, and none of that name. {hint}", name=name, hint=hint))


def find_any_bot(wanted: AnyBot, file: LeagueFile | None = None) -> Bot:
    """Like `find_bot`, for the jobs that can also play the caller's own function or class."""
    return find_bot(wanted, file) if isinstance(wanted, str | os.PathLike | Mapping) else inline_bot(wanted)


def _from_entry(entry: Mapping[str, Any]) -> Bot:
    node = python_document(entry, "The bot")
    first, *others = Entries([node], file=None).bots.values()
    if others:
        node.fail(f"its path matches {len(others) + 1} bots, and one is wanted.")
    return first
