"""Turns the `bots` of a league file into snapshots, and finds the bot that a user means."""

import glob
import os
import shlex
import unicodedata
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from types import ModuleType, SimpleNamespace
from typing import Any, get_args

from arena.errors import UsageError, suggest
from arena.league.config.document import (
    Config,
    Node,
    Source,
    check_name,
    file_of,
    free_value,
    mapping,
    python_document,
    read,
    read_source,
    sequence,
    text,
)
from arena.league.workers.inline import InlineBot
from arena.runner.bot import Bot, TransportName
from arena.runner.host.loader import owner_of
from arena.runner.house import shipped
from arena.runner.snapshot import default_name, enter_bot, is_bot, take_snapshot
from arena.text import as_on_disk, one_spelling
from arena.values import read_choice

_PACKED = (".zip", ".tar", ".gz", ".tgz", ".bz2", ".xz", ".ipynb", ".py.txt")
MOST_BOTS = 1000
_KEYS = ("path", "name", "params", "command", "dir", "transport")
BotChoice = str | os.PathLike[str] | Mapping[str, Any]
"""A path, a name, or a dict shaped like an entry of a league file."""
AnyBot = BotChoice | Callable[..., Any] | ModuleType
"""Also a `play` function, or a class or module that has one."""


def skip_texts(paths: Sequence[Path]) -> Iterator[str]:
    others = []
    for path in (Path(os.path.normpath(path)) for path in paths):
        command = f"arena submit {shlex.quote(str(path))} --to {shlex.quote(str(path.parent))}"
        if path.is_dir():
            yield f"Skipped {path}: it has no bot.py or bot.yaml at its top. To enter it: {command} --replace"
        elif path.name.lower().endswith(_PACKED):
            yield f"Skipped {path}: a league opens no archive or notebook. To enter it: {command}, then remove it."
        else:
            others.append(str(path))
    if others:
        yield f"Skipped {', '.join(others)}: a bot is a .py file, or a folder with bot.py or bot.yaml."


def read_bots(bots: Node, source: Source) -> tuple[Bot, ...]:
    """In the order of their names, so that the order of the listing decides nothing."""
    found: dict[str, tuple[Bot, Node]] = {}
    for node in sequence(bots):
        for bot in read_entry(node, source):
            if check_name(node, bot.name) in found:
                other = found[bot.name][1].place
                node.fail(f"two bots are named {bot.name!r}; the other is on {other}. Give one a `name`.")
            found[bot.name] = bot, node
            if len(found) > MOST_BOTS:
                node.fail(f"too many bots: the limit is {MOST_BOTS:,}.")
    return tuple(found[name][0] for name in sorted(found))


def read_entry(node: Node, source: Source) -> list[Bot]:
    entry = _entry(node)
    name = check_name(node, text(entry["name"], "name")) if "name" in entry else None
    given = mapping(entry["params"], "params") if "params" in entry else {}
    params = {key: free_value(item) for key, item in given.items()}
    command: list[str] = []
    if entry.keys() & {"path", "command", "dir"} == {"path"}:
        paths = _matches(entry["path"], source)
        if name and len(paths) > 1:
            node.fail(f"{len(paths)} bots match this path, and they cannot all be named {name!r}.")
    elif entry.keys() & {"path", "command", "dir"} == {"command", "dir"}:
        command = _command(entry["command"])
        paths = [_literal(text(entry["dir"], "dir"), source.base)]
    else:
        node.fail("a bot's entry needs either `path`, or `command` and `dir` (the folder of its files).")
    transport: TransportName = "zmq"
    if "transport" in entry:
        if not command:
            node.fail("transport goes with `command`. A bot.yaml bot always uses stdio, and a Python bot ZeroMQ.")
        transport = read(entry["transport"], "transport", read_choice, get_args(TransportName))
    try:
        return [enter_bot(path, name, params, command, file_of(source.file), transport) for path in paths]
    except UsageError as error:
        node.fail(str(error))


def _entry(node: Node) -> dict[str, Node]:
    return {"path": node} if isinstance(node.value, str) else mapping(node, "a bot's entry", _KEYS)


def _command(node: Node) -> list[str]:
    try:
        words = shlex.split(text(node, "command")) if isinstance(node.value, str) else None
    except ValueError as error:
        node.fail(f"command: {error}.")
    words = words if words is not None else [text(word, "command") for word in sequence(node)]
    if not words or len(" ".join(words)) > 8000:
        node.fail("command must name a program, in at most 8,000 characters: [node, bot.js].")
    return words


def _forward(written: str) -> str:
    return os.path.expanduser(written.replace("\\", "/"))  # noqa: PTH111 - Path raises for an unknown user


def _literal(written: str, base: Path) -> Path:
    return base / written if os.path.lexists(base / written) else as_on_disk(base / _forward(written))


def _matches(node: Node, source: Source) -> list[Path]:
    written, base = text(node, "path"), source.base
    path = _literal(written, base)
    if os.path.lexists(path):
        if path.is_dir() and not is_bot(path):
            node.fail(f"{written} has no bot.py or bot.yaml. For all the bots in it, write {written.rstrip('/')}/*.")
        return [path]
    if not any(mark in written for mark in "*?["):
        nearby = [other.name for other in path.parent.glob("*") if is_bot(other)]
        hint = suggest(path.name, sorted(nearby)) if nearby else source.base_text
        node.fail(f"{written} does not exist. {hint}")
    found = _expand(written, base)
    bots = [match for match in found if is_bot(match)]
    if not bots:
        node.fail(" ".join([f"{written} matches no bot. {source.base_text}", *skip_texts(found[:5])]))
    return bots


def _expand(written: str, base: Path) -> list[Path]:
    patterns = {_forward(written), *(unicodedata.normalize(form, _forward(written)) for form in ("NFC", "NFD"))}
    matches = {match for pattern in patterns for match in glob.glob(pattern, root_dir=base)}  # noqa: PTH207
    # Where a disk takes either form for the same folder, a file is matched under both.
    found = {_identity(base / match): base / match for match in sorted(matches)}.values()
    return [match for match in found if not match.name.startswith(("_", "."))]


def _identity(path: Path) -> tuple[int, str]:
    return path.lstat().st_ino, unicodedata.normalize("NFC", str(path))


def listed_paths(config: Config) -> dict[Path, bool]:
    """All that the `bots` of a valid config name or match, and whether each is entered."""
    source, paths = read_source(config), dict[Path, bool]()
    for node in sequence(mapping(source.root, "a league file")["bots"]):
        entry = _entry(node)
        written = text(entry.get("path") or entry["dir"], "path")
        path = _literal(written, source.base)
        paths |= {path: True} if os.path.lexists(path) else {p: is_bot(p) for p in _expand(written, source.base)}
    return paths


def skip_notices(config: Config) -> list[str]:
    """For each thing that a glob of a valid config matches, and that no entry makes a bot of."""
    paths = listed_paths(config)
    entered = [Path(os.path.realpath(path)) for path, is_entered in paths.items() if is_entered]
    used = {file_of(config), *entered, *(folder for path in entered for folder in path.parents)}
    return list(skip_texts([path for path in paths if Path(os.path.realpath(path)) not in used]))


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
