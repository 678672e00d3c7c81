"""Reads a node as the kind of value that its key needs, and forgives the usual ways to write one."""

import re
from collections.abc import Collection
from decimal import Decimal
from typing import Any

from arena.config.document import Node
from arena.errors import suggest

_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d{1,2})?", re.ASCII)
_HALF = re.compile(r"(?:(?<=\d)|^) ?½$|(?:(?<=\d) |^)1/2$")
_THOUSANDS = re.compile(r"[1-9]\d{0,2}([.,]\d{3})+")
_TRUE, _FALSE = ("true", "yes", "on"), ("false", "no", "off")
_LONGEST_NAME = 100


def parse_number(written: str) -> int | float | None:
    """`5.5`, `5,5`, `5½` or `1e3`. A whole number comes back as an int."""
    plain = _HALF.sub(".5", written.strip().lower()).replace(",", ".").replace("_", "").replace("−", "-")
    if len(plain) > 100 or not _NUMBER.fullmatch(plain):
        return None
    exact = Decimal(plain)
    return int(exact) if exact == exact.to_integral_value() else float(exact)


def text(node: Node, key: str) -> str:
    if node.is_null and not node.value:
        node.fail(f"{key} has no value.")
    if not isinstance(node.value, str):
        node.fail(f"{key} must be one value, not a list or a mapping.")
    if "\0" in node.value:
        node.fail(f"{key} holds a NUL character.")
    return node.value


def check_name(node: Node, name: str) -> str:
    if not name.strip() or len(name) > _LONGEST_NAME:
        node.fail(f"a name must have 1 to {_LONGEST_NAME} characters, and {name[:40]!r} has {len(name.strip())}.")
    return name


def number(node: Node, key: str) -> int | float:
    written = text(node, key)
    if _THOUSANDS.fullmatch(written.strip()) and not key.endswith("_seconds"):
        node.fail(f"{key}: {written} could be thousands or a fraction. Write it without a separator.")
    value = parse_number(written)
    if value is None:
        node.fail(f"{key} must be a number, not {written!r}.")
    return value


def number_within(node: Node, key: str, low: float, high: float) -> float:
    if not low <= (value := number(node, key)) <= high:
        node.fail(f"{key} must be from {low:,} to {high:,}, not {node.value}.")
    return float(value)


def whole_within(node: Node, key: str, low: int, high: int) -> int:
    value = number(node, key)
    if not isinstance(value, int) or not low <= value <= high:
        node.fail(f"{key} must be a whole number from {low:,} to the limit of {high:,}, not {node.value}.")
    return value


def choice(node: Node, key: str, choices: Collection[str]) -> Any:
    word = re.sub("[- ]", "_", text(node, key).strip().lower())
    if word in _FALSE:
        word = next((no for no in ("none", "never", "off") if no in choices), word)
    if word in _TRUE and key == "matta":
        word = "any"
    if word not in choices:
        node.fail(f"{key} cannot be {node.value!r}. {suggest(word, choices)}")
    return word


def flag(node: Node, key: str) -> bool:
    word = text(node, key).strip().lower()
    if word not in _TRUE + _FALSE:
        node.fail(f"{key} must be true or false, not {node.value!r}.")
    return word in _TRUE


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
    if node.is_null:
        return None
    if node.value.lower() in _TRUE + _FALSE:
        return node.value.lower() in _TRUE
    value = parse_number(node.value)
    if value is None or _THOUSANDS.fullmatch(node.value.replace(".", "!")):
        return node.value
    return float(value) if "." in node.value else value
