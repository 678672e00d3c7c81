"""Reads a node as the kind of value that its key needs. A wrong one is refused with its place."""

from collections.abc import Callable, Collection
from typing import Any, Concatenate, ParamSpec, TypeVar

from arena.config.document import Node
from arena.errors import suggest
from arena.text import one_spelling
from arena.values import FALSE, THOUSANDS, TRUE, parse_number

_LONGEST_NAME = 100
_P = ParamSpec("_P")
_T = TypeVar("_T")


def text(node: Node, key: str) -> str:
    if node.is_null and not node.value:
        node.fail(f"{key} has no value.")
    if not isinstance(node.value, str):
        node.fail(f"{key} must be one value, not a list or a mapping.")
    if "\0" in node.value:
        node.fail(f"{key} holds a NUL character.")
    return node.value


def check_name(node: Node, name: str) -> str:
    """Returns it in its one spelling."""
    name = one_spelling(name)
    if not name.strip() or len(name) > _LONGEST_NAME:
        node.fail(f"a name must have 1 to {_LONGEST_NAME} characters, and {name[:40]!r} has {len(name.strip())}.")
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
        node.fail(f"{what} must be a mapping, written as `key: value` with a space after the colon.")
    for key, item in node.value.items():
        if keys is not None and key not in keys:
            item.fail(f"{key!r} is not a key of {what}. {suggest(key, keys)}")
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
