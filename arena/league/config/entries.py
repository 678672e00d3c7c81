"""The `bots` of a league file: each entry's paths and globs, the snapshots that they give, and what a glob skips."""

import glob
import os
import shlex
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import get_args

from arena.errors import UsageError, suggest
from arena.language import tr, trn
from arena.league.authors import LEDGER_FILE
from arena.league.config.document import Node, check_name, free_value, mapping, read, sequence, text
from arena.league.workers.inline import inline_bot, own_name, with_source
from arena.runner.bot import Bot, TransportName
from arena.runner.house import house_paths
from arena.runner.snapshot import default_name, enter_bot, is_bot
from arena.text import as_on_disk
from arena.values import read_choice

MOST_BOTS = 1000
_KEYS = ("path", "name", "params", "command", "dir", "transport")
_FUNCTION_KEYS = ("function", "name", "params")
_PACKED = (".zip", ".tar", ".gz", ".tgz", ".bz2", ".xz", ".ipynb", ".py.txt")


class Entries:
    """Reading them takes one snapshot of each bot."""

    def __init__(self, nodes: Sequence[Node], file: Path | None) -> None:
        """Paths start from the folder of `file`, or else from the working folder."""
        self.paths: dict[Path, bool] = {}
        """All that the entries name or match, and whether each is entered."""
        self.empty_classes: list[Path] = []
        """The folders of a class in which a glob finds no bot, since `intake` accepted none for this assignment."""
        self._file = file and file.resolve()
        self._base = file.parent if file else Path()
        self.bots = self._read_all(nodes)
        """By name, and in the order of their names, so that the order of the listing decides nothing."""

    def skip_notices(self) -> list[str]:
        """For each thing that a glob matches, and that no entry makes a bot of."""
        entered = [Path(os.path.realpath(path)) for path, is_entered in self.paths.items() if is_entered]
        used = {self._file, *entered, *(folder for path in entered for folder in path.parents)}
        skipped = _skip_texts([path for path in self.paths if Path(os.path.realpath(path)) not in used])
        return [
            *skipped,
            *(
                tr("No bot in {folder} is entered for its latest assignment.", folder=folder)
                for folder in self.empty_classes
            ),
        ]

    def _read_all(self, nodes: Sequence[Node]) -> dict[str, Bot]:
        found: dict[str, tuple[Bot, Node]] = {}
        for node, usual_name in zip(nodes, _function_names(nodes), strict=True):
            for bot in [_function_bot(node, usual_name)] if _function_of(node) else self._read(node):
                if check_name(node, bot.name) in found:
                    other = found[bot.name][1].place
                    node.fail(
                        tr(
                            "two bots are named {name!r}; the other is on {place}. Give one a `name`.",
                            name=bot.name,
                            place=other,
                        )
                    )
                found[bot.name] = bot, node
                if len(found) > MOST_BOTS:
                    node.fail(tr("too many bots: the limit is {most:,}.", most=MOST_BOTS))
        return {name: found[name][0] for name in sorted(found)}

    def _read(self, node: Node) -> list[Bot]:
        entry = {"path": node} if isinstance(node.value, str) else mapping(node, tr("a bot's entry"), _KEYS)
        name, params = _name(node, entry), _params(entry)
        command: list[str] = []
        if entry.keys() & {"path", "command", "dir"} == {"path"}:
            paths = self._bots_at(entry["path"])
            if name and len(paths) > 1:
                node.fail(
                    trn(
                        "{n:,} bot matches this path, and it cannot be named {name!r}.",
                        "{n:,} bots match this path, and they cannot all be named {name!r}.",
                        len(paths),
                        name=name,
                    )
                )
        elif entry.keys() & {"path", "command", "dir"} == {"command", "dir"}:
            command = _command(entry["command"])
            paths = [_literal(text(entry["dir"], "dir"), self._base)]
        else:
            node.fail(tr("a bot's entry needs either `path`, or `command` and `dir` (the folder of its files)."))
        transport: TransportName = "zmq"
        if "transport" in entry:
            if not command:
                node.fail(
                    tr("transport goes with `command`. A bot.yaml bot always uses stdio, and a Python bot ZeroMQ.")
                )
            transport = read(entry["transport"], "transport", read_choice, get_args(TransportName))
        self.paths |= dict.fromkeys(paths, True)
        try:
            return [enter_bot(path, name, params, command, self._file, transport) for path in paths]
        except UsageError as error:
            node.fail(str(error))

    def _bots_at(self, node: Node) -> list[Path]:
        """It is a path, or else a house bot's name, or else a glob."""
        written = text(node, "path")
        path = _literal(written, self._base)
        if os.path.lexists(path):
            if path.is_dir() and not is_bot(path):
                whole = f"{written.rstrip('/')}/*"
                node.fail(
                    tr(
                        "{path} has no bot.py or bot.yaml. For all the bots in it, write {pattern}.",
                        path=written,
                        pattern=whole,
                    )
                )
            return [path]
        if not any(mark in written for mark in "*?["):
            if house_bot := [each for each in house_paths() if default_name(each) == written]:
                return house_bot
            nearby = [other.name for other in path.parent.glob("*") if is_bot(other)]
            hint = suggest(path.name, sorted(nearby)) if nearby else self._where_paths_start()
            node.fail(tr("{path} does not exist. {hint}", path=written, hint=hint))
        found = {match: is_bot(match) for match in _expand(written, self._base)}
        folder = _literal(os.path.dirname(_forward(written)), self._base)  # noqa: PTH120 - it is still text
        if not any(found.values()) and (folder / LEDGER_FILE).is_file():
            self.empty_classes.append(folder)
        elif not any(found.values()):
            skipped = _skip_texts(list(found)[:5])
            node.fail(" ".join([tr("{path} matches no bot.", path=written), self._where_paths_start(), *skipped]))
        self.paths |= found
        return [match for match in found if found[match]]

    def _where_paths_start(self) -> str:
        if self._file:
            return tr("Paths are relative to the config file, in {folder}.", folder=self._base.resolve())
        return tr("Paths are relative to the working folder, {folder}.", folder=self._base.resolve())


def _name(node: Node, entry: dict[str, Node]) -> str | None:
    return check_name(node, text(entry["name"], "name")) if "name" in entry else None


def _params(entry: dict[str, Node]) -> dict[str, object]:
    given = mapping(entry["params"], "params") if "params" in entry else {}
    return {key: free_value(item) for key, item in given.items()}


def _function_of(node: Node) -> Node | None:
    """The part of an entry that is to be the caller's own function or class, if it has one."""
    if isinstance(node.value, dict):
        return node.value.get("function")
    return None if node.code is None else node


def _function_names(nodes: Sequence[Node]) -> Iterator[str]:
    """The usual name of each entry's function. Lambdas and closures share a name, so namesakes are numbered."""
    names = []
    for node in nodes:
        function, is_named = _function_of(node), isinstance(node.value, dict) and "name" in node.value
        names.append(own_name(function.code) if function and not is_named else "")
    times, seen = Counter(names), Counter[str]()
    for name in names:
        seen[name] += 1
        yield f"{name} #{seen[name]}" if name and times[name] > 1 else name


def _function_bot(node: Node, usual_name: str) -> Bot:
    entry = mapping(node, "a function's entry", _FUNCTION_KEYS) if node.code is None else {"function": node}
    if entry["function"].code is None:
        node.fail(
            tr("`function` takes a function or class itself, so only a dict that is given to arena.run can have it.")
        )
    name, params = _name(node, entry) or check_name(node, usual_name), _params(entry)
    try:
        return with_source(inline_bot(entry["function"].code, name, params), entry["function"].code)
    except UsageError as error:
        node.fail(str(error))


def _command(node: Node) -> list[str]:
    try:
        words = shlex.split(text(node, "command")) if isinstance(node.value, str) else None
    except ValueError:
        node.fail(tr("command has a quotation mark that is not closed, or ends with a backslash."))
    words = words if words is not None else [text(word, "command") for word in sequence(node)]
    if not words or len(" ".join(words)) > 8000:
        node.fail(tr("command must name a program, in at most 8,000 characters: [node, bot.js]."))
    return words


def _forward(written: str) -> str:
    return os.path.expanduser(written.replace("\\", "/"))  # noqa: PTH111 - Path raises for an unknown user


def _literal(written: str, base: Path) -> Path:
    return base / written if os.path.lexists(base / written) else as_on_disk(base / _forward(written))


def _expand(written: str, base: Path) -> list[Path]:
    patterns = {_forward(written), *(unicodedata.normalize(form, _forward(written)) for form in ("NFC", "NFD"))}
    matches = {match for pattern in patterns for match in glob.glob(pattern, root_dir=base)}  # noqa: PTH207
    # Where a disk takes either form for the same folder, a file is matched under both.
    found = {_identity(base / match): base / match for match in sorted(matches)}.values()
    return [match for match in found if not match.name.startswith(("_", "."))]


def _identity(path: Path) -> tuple[int, str]:
    return path.lstat().st_ino, unicodedata.normalize("NFC", str(path))


def _skip_texts(paths: Sequence[Path]) -> Iterator[str]:
    others = []
    for path in (Path(os.path.normpath(path)) for path in paths):
        command = f"arena submit {shlex.quote(str(path))} --to {shlex.quote(str(path.parent))}"
        if path.is_dir():
            yield tr(
                "Skipped {path}: it has no bot.py or bot.yaml at its top. To enter it: {command} --replace",
                path=path,
                command=command,
            )
        elif path.name.lower().endswith(_PACKED):
            yield tr(
                "Skipped {path}: a league opens no archive or notebook. To enter it: {command}, then remove it.",
                path=path,
                command=command,
            )
        else:
            others.append(str(path))
    if others:
        yield tr("Skipped {paths}: a bot is a .py file, or a folder with bot.py or bot.yaml.", paths=", ".join(others))
