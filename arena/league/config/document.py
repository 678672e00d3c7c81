"""Reads YAML, or a dict of the same shape, into nodes that know their place, and nodes into values.

Size and depth have limits, and a wrong value is refused with its place.

Scalars stay text. YAML 1.1 would turn `no` into False and `010` into 8; the key decides what they mean here.
"""

import json
import math
import numbers
import os
import re
import reprlib
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Concatenate, NoReturn, ParamSpec, TypeVar

import yaml

from arena.errors import UsageError, cause_of, suggest
from arena.language import tr, tr_later
from arena.text import decode_file, one_spelling, shorten
from arena.values import FALSE, THOUSANDS, TRUE, parse_number

MOST_BYTES = 2**20
MOST_DEPTH = 20
MOST_VALUES = 50_000
_TOO_DEEP = tr_later("nested too deeply: the limit is {most} levels.")
_PASTED = {
    "\t": tr_later("this line has a tab. Use spaces."),
    "\xa0": tr_later(
        "this line has a no-break space, as text from a web page often does. Type a plain space in its place."
    ),
    "```": tr_later("this line has a Markdown fence (```). Remove it."),
}
_Parser = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_LONGEST_NAME = 100
_P = ParamSpec("_P")
_T = TypeVar("_T")
Config = str | os.PathLike[str] | Mapping[str, Any]


@dataclass(frozen=True, slots=True)
class Node:
    value: "str | list[Node] | dict[str, Node]"
    file: str
    place: str
    """Its line in a file, or the keys that lead to it in a dict."""
    is_plain: bool = False
    """A scalar without quotes."""
    values: int = 1
    """How many nodes it holds, with aliases written out."""
    characters: int = 0
    depth: int = 0
    number: int | float | None = None
    """A number that came from Python, and so needs no reading."""
    code: Any = None
    """An object of the caller's that is not data, such as a function."""

    @property
    def is_null(self) -> bool:
        return self.is_plain and str(self.value).lower() in ("", "~", "null")

    def fail(self, message: str) -> NoReturn:
        raise UsageError(f"{', '.join(filter(None, (self.file, self.place)))}: {shorten(message, 1000)}")


def read_document(path: Path) -> Node:
    try:
        with path.open("rb") as file:
            data = file.read(MOST_BYTES + 1)
    except OSError as error:
        raise UsageError(tr("Cannot read {path}: {error}.", path=path, error=cause_of(error))) from error
    if len(data) > MOST_BYTES:
        raise UsageError(tr("{path} is too large: the limit for a config is 1 MB.", path=path))
    try:
        text = decode_file(data)
        return _Builder(str(path), yaml.parse(text, _Parser)).document()
    except yaml.MarkedYAMLError as error:
        line, cause = _explain(error, text)
        raise UsageError(f"{path}, {_line(line)}: {cause}") from error
    except (yaml.YAMLError, ValueError) as error:
        raise UsageError(
            tr("{path} is not a YAML text: {reason}.", path=path, reason=str(error).splitlines()[0])
        ) from error


def python_document(value: object, what: str, *, code_at: str | None = None, place: str = "", depth: int = 0) -> Node:
    """`what` names it in errors. A string stays text, like one in quotes.

    `code_at` is a regular expression for the places that may hold any object, such as a function.
    """

    def part(item: object, at: str) -> Node:
        return python_document(item, what, code_at=code_at, place=at, depth=depth + 1)

    here = Node("", what, place)
    if depth > MOST_DEPTH:
        here.fail(tr(_TOO_DEEP, most=MOST_DEPTH))
    if isinstance(value, Mapping):
        return replace(here, value={str(k): part(v, f"{place}.{k}" if place else str(k)) for k, v in value.items()})
    if isinstance(value, list | tuple):
        return replace(here, value=[part(item, f"{place}[{n}]") for n, item in enumerate(value)])
    if isinstance(value, str | os.PathLike):
        return replace(here, value=os.fsdecode(value))
    if value is None or isinstance(value, bool):
        return replace(here, value=json.dumps(value), is_plain=True)
    if not isinstance(value, numbers.Real) or not (isinstance(value, numbers.Integral) or math.isfinite(value)):
        if code_at and re.fullmatch(code_at, place):
            return replace(here, code=value)
        hint = " Only run, duel, analyze and sweep take a function, and only as a bot." if callable(value) else ""
        here.fail(f"a league cannot hold {reprlib.repr(value)}. Use text, numbers, lists and dicts.{hint}")
    number = int(value) if isinstance(value, numbers.Integral) else float(value)
    return replace(here, value=str(number), is_plain=True, number=number)


def text(node: Node, key: str) -> str:
    if node.is_null and not node.value:
        node.fail(tr("{key} has no value.", key=key))
    if not isinstance(node.value, str):
        node.fail(tr("{key} must be one value, not a list or `key: value` pairs.", key=key))
    if "\0" in node.value:
        node.fail(tr("{key} holds a NUL character.", key=key))
    return node.value


def check_name(node: Node, name: str) -> str:
    """Returns it in its one spelling."""
    name = one_spelling(name)
    if not name.strip() or len(name) > _LONGEST_NAME:
        node.fail(
            tr(
                "a name must have 1 to {most} characters, and {name!r} has {length}.",
                most=_LONGEST_NAME,
                name=name[:40],
                length=len(name.strip()),
            )
        )
    return name


def read(
    node: Node, key: str, reader: Callable[Concatenate[str, object, _P], _T], *args: _P.args, **kwargs: _P.kwargs
) -> _T:
    """`reader` is one of `arena.values`."""
    written = text(node, key)
    try:
        return reader(key, written if node.number is None else node.number, *args, **kwargs)
    except ValueError as error:
        node.fail(str(error))


def sequence(node: Node) -> list[Node]:
    """A single item need not be in a list."""
    return node.value if isinstance(node.value, list) else [] if node.is_null else [node]


def mapping(node: Node, what: str, keys: Collection[str] | None = None) -> dict[str, Node]:
    if node.is_null:
        return {}
    if not isinstance(node.value, dict):
        # Translators: {what} is a key, "a league file", "the variant 'x'" or "a bot's entry".
        node.fail(tr("{what} must be written as `key: value` pairs, with a space after each colon.", what=what))
    for key, item in node.value.items():
        if keys is not None and key not in keys:
            # Translators: {what} is a key, "a league file", "the variant 'x'" or "a bot's entry".
            item.fail(tr("{key!r} is not a key of {what}. {hint}", key=key, what=what, hint=suggest(key, keys)))
    return dict(node.value)


def free_value(node: Node) -> Any:
    """A bot's params, which have no schema. What is in quotes stays text."""
    if isinstance(node.value, list):
        return [free_value(item) for item in node.value]
    if isinstance(node.value, dict):
        return {key: free_value(item) for key, item in node.value.items()}
    if not node.is_plain:
        return node.value
    if node.is_null or node.number is not None:
        return node.number
    if node.value.lower() in TRUE + FALSE:
        return node.value.lower() in TRUE
    value = parse_number(node.value)
    if value is None or THOUSANDS.fullmatch(node.value.replace(".", "!")):
        return node.value
    return float(value) if "." in node.value else value


def _explain(error: yaml.MarkedYAMLError, text: str) -> tuple[int, str]:
    """The line and the cause. The parser may stumble only on the line after the one that is wrong."""
    line = error.problem_mark.line + 1 if error.problem_mark else 1
    if "nesting depth" in str(error.problem):  # It reads ahead, and may reach a limit of its own first.
        return line, tr(_TOO_DEEP, most=MOST_DEPTH)
    lines = dict(enumerate(text.split("\n"), 1))
    for number in (line, line - 1):
        for mark, cause in _PASTED.items():
            if mark in lines.get(number, "").partition("#")[0]:
                return number, tr(cause)
    return line, tr(
        "not valid YAML: {problem}. Check the indentation, colons, brackets and quotes here and just above.",
        problem=error.problem,
    )


def _line(number: int) -> str:
    return tr("line {number}", number=number)


class _Builder:
    def __init__(self, file: str, events: Iterator[yaml.Event]) -> None:
        self._file = file
        self._events = events
        self._anchors: dict[str | None, Node] = {}

    def document(self) -> Node:
        roots = []
        for event in self._events:
            if isinstance(event, yaml.NodeEvent):
                roots.append(self._node(event, 0))
                if len(roots) > 1 and not roots.pop().is_null:
                    self._at(event).fail(tr("a second document starts here, after `---`. A config is one document."))
        return roots[0] if roots else Node("", self._file, _line(1), is_plain=True)

    def _at(self, event: yaml.Event) -> Node:
        return Node("", self._file, _line(event.start_mark.line + 1 if event.start_mark else 1))

    def _node(self, event: yaml.NodeEvent, depth: int) -> Node:
        here = self._at(event)
        if isinstance(event, yaml.AliasEvent):
            node = self._anchors.get(event.anchor) or here.fail(
                tr("there is no anchor {name!r} above. Put text that starts with * in quotes.", name=event.anchor)
            )
        elif (tag := getattr(event, "tag", None)) and not tag.endswith((":str", ":int", ":float", ":bool")):
            here.fail(tr("tags such as {tag} are not allowed.", tag=tag))
        elif isinstance(event, yaml.ScalarEvent):
            is_plain = not (tag or "").endswith(":str") and not event.style
            node = Node(event.value, here.file, here.place, is_plain, characters=len(event.value))
        else:
            node = self._collection(event, here, depth)
        if depth + node.depth > MOST_DEPTH:
            here.fail(tr(_TOO_DEEP, most=MOST_DEPTH))
        self._anchors[event.anchor] = node
        return node

    def _collection(self, start: yaml.NodeEvent, here: Node, depth: int) -> Node:
        if depth >= MOST_DEPTH:
            here.fail(tr(_TOO_DEEP, most=MOST_DEPTH))
        items: list[Node] = []
        values, characters = 1, 0
        while isinstance(event := next(self._events), yaml.NodeEvent):
            items.append(self._node(event, depth + 1))
            values += items[-1].values
            characters += items[-1].characters
            if values > MOST_VALUES or characters > MOST_BYTES:
                here.fail(
                    tr("too large: the limit is {most:,} values and 1 MB, with aliases written out.", most=MOST_VALUES)
                )
        value = items if isinstance(start, yaml.SequenceStartEvent) else _mapping(items)
        height = 1 + max((item.depth for item in items), default=0)
        return Node(value, here.file, here.place, False, values, characters, height)


def _mapping(items: list[Node]) -> dict[str, Node]:
    """Each value takes its key's line, which is where a reader looks."""
    own: dict[str, Node] = {}
    merged: dict[str, Node] = {}
    for key, node, before in zip(items[::2], items[1::2], [None, *items[1::2]], strict=False):
        if not isinstance(key.value, str):
            key.fail(tr("a key must be a word or a number."))
        if key.value.isdecimal() and node.is_null and before and before.is_plain and before.place == key.place:
            key.fail(
                tr(
                    "inside braces a comma ends the value, so {start},{end} is cut in two. "
                    "Write decimals with a point, as in 5.5, and thousands with no separator.",
                    start=before.value,
                    end=key.value,
                )
            )
        if key.value in own:
            key.fail(tr("{key!r} is repeated. It is also on {place}.", key=key.value, place=own[key.value].place))
        if key.value == "<<" and key.is_plain:
            for source in node.value if isinstance(node.value, list) else [node]:
                if not isinstance(source.value, dict):
                    key.fail(tr("<< must merge `key: value` pairs."))
                merged = source.value | merged
        else:
            own[key.value] = replace(node, place=key.place)
    return merged | own
