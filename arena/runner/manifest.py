"""Reads `bot.yaml`, which says how to build and run a bot in any language. An entrant writes it."""

import shlex
from dataclasses import dataclass
from pathlib import PureWindowsPath

import yaml

from arena.errors import suggest
from arena.language import ENGLISH, speaking, tr_kept, tr_later
from arena.text import decode_file

_KEYS = ("command", "build")
_REFUSED = "refused"
"""The key of the file that stands in for a bot whose own files could not be taken."""
_MOST_CHARACTERS = 8000


class BadManifest(Exception):
    """What is wrong with a `bot.yaml`, and where. It is stored, so it is in English."""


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
    except ValueError:
        raise BadManifest(tr_kept("bot.yaml: its encoding is unknown. Save it as UTF-8.")) from None
    if len(text) > _MOST_CHARACTERS:
        raise BadManifest(tr_kept("bot.yaml has more than {most:,} characters.", most=_MOST_CHARACTERS))
    try:
        root = yaml.compose(text, yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError) as error:
        mark, problem = getattr(error, "problem_mark", None), getattr(error, "problem", None)
        if problem:
            raise _bad(mark, tr_kept("this is not valid YAML ({problem}).", problem=problem)) from None
        raise _bad(mark, tr_kept("this is not valid YAML.")) from None
    fields: dict[str, tuple[str, ...]] = {}
    for key, value in root.value if isinstance(root, yaml.MappingNode) else ():
        name = key.value if isinstance(key, yaml.ScalarNode) else "?"
        if name == _REFUSED and isinstance(value, yaml.ScalarNode):
            raise BadManifest(value.value)
        if name == "transport":
            raise _bad(key.start_mark, tr_kept("remove transport. Such a bot always uses stdio."))
        if name not in _KEYS:
            with speaking(ENGLISH):
                hint = suggest(name, _KEYS)
            raise _bad(key.start_mark, tr_kept("unknown key {key!r}. {hint}", key=name[:40], hint=hint))
        if name in fields:
            raise _bad(key.start_mark, tr_kept("{key} is given twice.", key=name))
        fields[name] = _command(name, value)
    if "command" not in fields:
        raise BadManifest(tr_kept("bot.yaml needs a line that says what to run, such as: command: [node, bot.js]"))
    return Manifest(text, **fields)


def refusing(reason: str) -> str:
    """A bot.yaml that `read_manifest` refuses for this reason."""
    return yaml.safe_dump({_REFUSED: reason})


def _command(name: str, node: yaml.Node) -> tuple[str, ...]:
    def bad(message: str) -> BadManifest:
        return _bad(node.start_mark, tr_kept(message, key=name))

    words: list[str] = []
    if isinstance(node, yaml.ScalarNode):
        try:
            words = shlex.split(node.value)
        except ValueError:
            raise bad(tr_later("{key} has no closing quotation mark, or ends in a backslash.")) from None
    elif isinstance(node, yaml.SequenceNode) and all(isinstance(word, yaml.ScalarNode) for word in node.value):
        words = [word.value for word in node.value]
    if not words or not words[0] or sum(map(len, words)) > _MOST_CHARACTERS:
        raise bad(tr_later("{key} must be a program and its arguments, such as [node, bot.js]."))
    if any(character == "\0" or "\ud800" <= character <= "\udfff" for character in "".join(words)):
        raise bad(tr_later("{key} has a character that no command can hold."))
    program = PureWindowsPath(words[0])  # It knows both kinds of slash.
    if program.anchor or ".." in program.parts:
        raise bad(
            tr_later("{key} must name a program on the PATH, such as node, or in the bot's folder, such as ./bot.")
        )
    if not {"&&", "||", "|"}.isdisjoint(words):
        raise bad(tr_later('{key} is one program, and no shell reads it. For several, write [sh, -c, "a && b"].'))
    return words[0].replace("\\", "/"), *words[1:]


def _bad(mark: "yaml.Mark | None", message: str) -> BadManifest:
    place = tr_kept("bot.yaml, line {line:d}", line=mark.line + 1) if mark else "bot.yaml"
    return BadManifest(f"{place}: {message}")
