"""Reads `bot.yaml`, which says how to build and run a bot in any language. An entrant writes it."""

import shlex
from dataclasses import dataclass
from pathlib import PureWindowsPath

import yaml

from arena.errors import suggest
from arena.text import decode_file

_KEYS = ("command", "build")
_REFUSED = "refused"
"""The key of the file that stands in for a bot whose own files could not be taken."""
_MOST_CHARACTERS = 8000


class BadManifest(Exception):
    """What is wrong with a `bot.yaml`, and where."""


@dataclass(frozen=True, slots=True)
class Manifest:
    text: str
    """The file, with plain newlines."""
    command: tuple[str, ...] = ()
    build: tuple[str, ...] = ()


def read_manifest(data: bytes) -> Manifest:
    """Every value is text as written, so `-O2`, `1.10` and `no` reach the program unchanged."""
    try:
        text = decode_file(data)
    except ValueError as error:
        raise BadManifest(f"bot.yaml: {error}.") from None
    if len(text) > _MOST_CHARACTERS:
        raise BadManifest(f"bot.yaml has more than {_MOST_CHARACTERS:,} characters.")
    try:
        root = yaml.compose(text, yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError) as error:
        mark, problem = getattr(error, "problem_mark", None), getattr(error, "problem", None)
        raise BadManifest(f"{_place(mark)}: this is not valid YAML{f' ({problem})' if problem else ''}.") from None
    fields: dict[str, tuple[str, ...]] = {}
    for key, value in root.value if isinstance(root, yaml.MappingNode) else ():
        name = key.value if isinstance(key, yaml.ScalarNode) else "?"
        if name == _REFUSED and isinstance(value, yaml.ScalarNode):
            raise BadManifest(value.value)
        if name == "transport":
            raise BadManifest(f"{_place(key.start_mark)}: remove transport. Such a bot always uses stdio.")
        if name not in _KEYS:
            raise BadManifest(f"{_place(key.start_mark)}: unknown key {name[:40]!r}. {suggest(name, _KEYS)}")
        if name in fields:
            raise BadManifest(f"{_place(key.start_mark)}: {name} is given twice.")
        fields[name] = _command(name, value)
    if "command" not in fields:
        raise BadManifest("bot.yaml needs a line that says what to run, such as: command: [node, bot.js]")
    return Manifest(text, **fields)


def refusing(reason: str) -> str:
    """A bot.yaml that `read_manifest` refuses for this reason."""
    return yaml.safe_dump({_REFUSED: reason})


def _command(name: str, node: yaml.Node) -> tuple[str, ...]:
    where = f"{_place(node.start_mark)}: {name}"
    words: list[str] = []
    if isinstance(node, yaml.ScalarNode):
        try:
            words = shlex.split(node.value)
        except ValueError as error:
            raise BadManifest(f"{where}: {error}.") from None
    elif isinstance(node, yaml.SequenceNode) and all(isinstance(word, yaml.ScalarNode) for word in node.value):
        words = [word.value for word in node.value]
    if not words or not words[0] or sum(map(len, words)) > _MOST_CHARACTERS:
        raise BadManifest(f"{where} must be a program and its arguments, such as [node, bot.js].")
    if any(character == "\0" or "\ud800" <= character <= "\udfff" for character in "".join(words)):
        raise BadManifest(f"{where} has a character that no command can hold.")
    program = PureWindowsPath(words[0])  # It knows both kinds of slash.
    if program.anchor or ".." in program.parts:
        raise BadManifest(
            f"{where} must name a program on the PATH, such as node, or in the bot's folder, such as ./bot."
        )
    if not {"&&", "||", "|"}.isdisjoint(words):
        raise BadManifest(f'{where} is one program, and no shell reads it. For several, write [sh, -c, "a && b"].')
    return words[0].replace("\\", "/"), *words[1:]


def _place(mark: "yaml.Mark | None") -> str:
    return f"bot.yaml, line {mark.line + 1}" if mark else "bot.yaml"
