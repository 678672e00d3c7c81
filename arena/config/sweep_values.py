"""Reads what a sweep varies: one key of a bot's params, and a list or a range of values."""

from collections.abc import Iterable, Mapping
from decimal import Decimal
from itertools import islice
from typing import Any

from arena.config.document import Node, python_document
from arena.config.values import free_value
from arena.errors import UsageError
from arena.values import parse_number

MOST_VALUES = 200
_FORMS = "KEY=VALUES, such as stand_at=4,5,6 or stand_at=2.5:7:0.5"


def read_sweep(wanted: str | Mapping[str, Iterable[Any] | str]) -> tuple[str, list[Any]]:
    """Each value is read as it would be under `params` in a league file."""
    if isinstance(wanted, Mapping) and len(wanted) == 1:
        ((key, given),) = wanted.items()
    elif isinstance(wanted, str) and "=" in wanted.strip()[1:]:
        key, _, given = (part.strip() for part in wanted.partition("="))
    else:
        raise UsageError(f"A sweep takes one {_FORMS}, and not {wanted!r}.")
    if isinstance(given, str):
        written = _range(given) if ":" in given else [part.strip() for part in given.split(",")]
        values = [free_value(Node(text, "", "", is_plain=True)) for text in written if text]
    elif isinstance(given, Iterable):
        values = [free_value(python_document(value, f"A value of {key}")) for value in islice(given, MOST_VALUES + 1)]
    else:
        values = []
    if not 1 <= len(values) <= MOST_VALUES:
        raise UsageError(f"A sweep takes from 1 to {MOST_VALUES} values, as {_FORMS}.")
    return str(key), values


def _range(written: str) -> list[str]:
    """First, last and step, in decimals, so that 0.1:0.3:0.1 ends at 0.3."""
    numbers = [parse_number(part) for part in written.split(":")]
    if len(numbers) > 3 or None in numbers:
        raise UsageError(f"A range is FIRST:LAST:STEP in numbers, such as 2.5:7:0.5, and not {written!r}.")
    first, last, step = (Decimal(str(number)) for number in (*numbers, 1)[:3])
    if not step or (last - first) * step < 0:
        raise UsageError(f"In {written}, steps of {step} do not lead from {first} to {last}.")
    return [f"{first + number * step:f}" for number in range(min(MOST_VALUES, int((last - first) / step)) + 1)]
