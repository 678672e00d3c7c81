"""Turns the `bots` of a config into snapshots."""

import glob
import os
import shlex
import unicodedata
from pathlib import Path
from typing import get_args

from arena.config import values
from arena.config.document import Node
from arena.config.skipped import skip_texts
from arena.config.source import Config, Source, file_of, read_source
from arena.errors import UsageError, suggest
from arena.model.bot import Bot, TransportName
from arena.model.snapshot import enter_bot, is_bot
from arena.text import as_on_disk
from arena.values import read_choice

MOST_BOTS = 1000
_KEYS = ("path", "name", "params", "command", "dir", "transport")


def read_bots(bots: Node, source: Source) -> tuple[Bot, ...]:
    """In the order of their names, so that the order of the listing decides nothing."""
    found: dict[str, tuple[Bot, Node]] = {}
    for node in values.sequence(bots):
        for bot in read_entry(node, source):
            if values.check_name(node, bot.name) in found:
                other = found[bot.name][1].place
                node.fail(f"two bots are named {bot.name!r}; the other is on {other}. Give one a `name`.")
            found[bot.name] = bot, node
            if len(found) > MOST_BOTS:
                node.fail(f"too many bots: the limit is {MOST_BOTS:,}.")
    return tuple(found[name][0] for name in sorted(found))


def read_entry(node: Node, source: Source) -> list[Bot]:
    entry = _entry(node)
    name = values.check_name(node, values.text(entry["name"], "name")) if "name" in entry else None
    given = values.mapping(entry["params"], "params") if "params" in entry else {}
    params = {key: values.free_value(item) for key, item in given.items()}
    command: list[str] = []
    if entry.keys() & {"path", "command", "dir"} == {"path"}:
        paths = _matches(entry["path"], source)
        if name and len(paths) > 1:
            node.fail(f"{len(paths)} bots match this path, and they cannot all be named {name!r}.")
    elif entry.keys() & {"path", "command", "dir"} == {"command", "dir"}:
        command = _command(entry["command"])
        paths = [_literal(values.text(entry["dir"], "dir"), source.base)]
    else:
        node.fail("a bot's entry needs either `path`, or `command` and `dir` (the folder of its files).")
    transport: TransportName = "zmq"
    if "transport" in entry:
        if not command:
            node.fail("transport goes with `command`. A bot.yaml bot always uses stdio, and a Python bot ZeroMQ.")
        transport = values.read(entry["transport"], "transport", read_choice, get_args(TransportName))
    try:
        return [enter_bot(path, name, params, command, file_of(source.file), transport) for path in paths]
    except UsageError as error:
        node.fail(str(error))


def _entry(node: Node) -> dict[str, Node]:
    return {"path": node} if isinstance(node.value, str) else values.mapping(node, "a bot's entry", _KEYS)


def _command(node: Node) -> list[str]:
    try:
        words = shlex.split(values.text(node, "command")) if isinstance(node.value, str) else None
    except ValueError as error:
        node.fail(f"command: {error}.")
    words = words if words is not None else [values.text(word, "command") for word in values.sequence(node)]
    if not words or len(" ".join(words)) > 8000:
        node.fail("command must name a program, in at most 8,000 characters: [node, bot.js].")
    return words


def _forward(written: str) -> str:
    return os.path.expanduser(written.replace("\\", "/"))  # noqa: PTH111 - Path raises for an unknown user


def _literal(written: str, base: Path) -> Path:
    return base / written if os.path.lexists(base / written) else as_on_disk(base / _forward(written))


def _matches(node: Node, source: Source) -> list[Path]:
    written, base = values.text(node, "path"), source.base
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
    for node in values.sequence(values.mapping(source.root, "a league file")["bots"]):
        entry = _entry(node)
        written = values.text(entry.get("path") or entry["dir"], "path")
        path = _literal(written, source.base)
        paths |= {path: True} if os.path.lexists(path) else {p: is_bot(p) for p in _expand(written, source.base)}
    return paths


def skip_notices(config: Config) -> list[str]:
    """For each thing that a glob of a valid config matches, and that no entry makes a bot of."""
    paths = listed_paths(config)
    entered = [Path(os.path.realpath(path)) for path, is_entered in paths.items() if is_entered]
    used = {file_of(config), *entered, *(folder for path in entered for folder in path.parents)}
    return list(skip_texts([path for path in paths if Path(os.path.realpath(path)) not in used]))
