"""Finds the bot that a user means by a path, a name, a league entry or a function."""

import os
from collections.abc import Callable, Mapping
from pathlib import Path
from types import ModuleType, SimpleNamespace
from typing import Any

from arena.config.bots import read_bots, read_entry
from arena.config.document import python_document
from arena.config.source import Config, Source, file_of, read_source
from arena.errors import UsageError, suggest
from arena.host.loader import owner_of
from arena.model.bot import Bot
from arena.model.snapshot import default_name, is_bot, take_snapshot
from arena.text import as_on_disk, one_spelling
from arena.workers.inline import InlineBot

BotChoice = str | os.PathLike[str] | Mapping[str, Any]
"""A path, a name, or a dict shaped like an entry of a league file."""
AnyBot = BotChoice | Callable[..., Any] | ModuleType
"""Also a `play` function, or a class or module that has one."""


def shipped(name: str) -> Path:
    """The `bots` or `configs` that come with arena: inside a wheel's package, or beside a checkout's."""
    package = Path(__file__).parents[1]
    return (package / "_shipped" if (package / "_shipped").is_dir() else package.parent) / name


def find_bot(wanted: BotChoice, config: Config | None = None) -> Bot:
    """A name is looked for in the config, in `bots/`, and among the house bots."""
    if isinstance(wanted, Mapping):
        return _from_entry(wanted)
    if not isinstance(wanted, str | os.PathLike):
        raise UsageError(f"Here a bot is a path, a name or a dict like a league's entry, and not {wanted!r}.")
    path, name = as_on_disk(Path(wanted)), one_spelling(os.fspath(wanted))
    if is_bot(path):
        return take_snapshot(path, leave_out=file_of(config))
    listed = {} if config is None else _listed(read_source(config))
    if name in listed:
        return listed[name]
    folders = [folder for folder in (shipped("bots"), Path("bots")) if folder.is_dir()]
    files = {default_name(file): file for folder in folders for file in sorted(folder.iterdir()) if is_bot(file)}
    if name in files or path.exists():
        return take_snapshot(files.get(name, path))
    raise UsageError(f"There is no bot at {name}, and none of that name. {suggest(path.stem, [*listed, *files])}")


def find_any_bot(wanted: AnyBot, config: Config | None = None) -> Bot:
    if isinstance(wanted, str | os.PathLike | Mapping):
        return find_bot(wanted, config)
    module: Any = wanted
    if isinstance(wanted, type):
        module = SimpleNamespace(Bot=wanted)
    elif callable(wanted) and not hasattr(wanted, "play"):
        module = SimpleNamespace(play=wanted)
    if not (owner_of(module, "play") or owner_of(module, "play_batch")):
        raise UsageError(f"{wanted!r} is not a bot. Give a path, a name, a play function, or a class with that method.")
    name = getattr(wanted, "__name__", type(wanted).__name__).strip("<>")
    return InlineBot(name, fingerprint=name, snapshot="", module=module)


def _listed(source: Source) -> dict[str, Bot]:
    bots = source.root.value.get("bots") if isinstance(source.root.value, dict) else None
    return {bot.name: bot for bot in read_bots(bots, source)} if bots else {}


def _from_entry(entry: Mapping[str, Any]) -> Bot:
    node = python_document(entry, "The bot")
    first, *others = read_entry(node, Source(node))
    if others:
        node.fail(f"its path matches {len(others) + 1} bots, and one is wanted.")
    return first
