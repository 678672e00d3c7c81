"""The one reader of the values that people give: in a league file, on the command line or in Python.

Each function takes text or a Python value, forgives the usual ways to write it, and raises `ValueError` for the rest.
"""

import numbers
import re
from collections.abc import Collection
from decimal import Decimal
from typing import Any

from arena.errors import suggest
from arena.language import tr

TRUE, FALSE = ("true", "yes", "on"), ("false", "no", "off")
THOUSANDS = re.compile(r"[1-9]\d{0,2}([.,]\d{3})+")
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)(e(?P<power>[-+]?\d{1,3}))?", re.ASCII)
_HALF = re.compile(r"(?:(?<=\d)|^) ?½$|(?:(?<=\d) |^)1/2$")


def parse_number(written: str) -> int | float | None:
    """`5.5`, `5,5`, `5½` or `1e3`. A whole number comes back as an int, unless it has a power of 100 or more."""
    plain = _HALF.sub(".5", written.strip().lower()).replace(",", ".").replace("_", "").replace("−", "-")
    if len(plain) > 100 or not (parts := _NUMBER.fullmatch(plain)):
        return None
    exact = Decimal(plain)
    if exact == exact.to_integral_value() and int(parts["power"] or 0) < 100:
        return int(exact)
    return float(exact) if 0 < abs(float(exact)) < float("inf") else None


def read_number(key: str, value: object) -> int | float:
    """A whole number comes back as an int."""
    if isinstance(value, str) and THOUSANDS.fullmatch(value.strip()) and not key.endswith("_seconds"):
        raise ValueError(
            tr("{key}: {value} could be thousands or a fraction. Write it without a separator.", key=key, value=value)
        )
    if isinstance(value, str):
        number = parse_number(value)
    elif isinstance(value, numbers.Real) and not isinstance(value, bool):
        number = int(value) if isinstance(value, numbers.Integral) else parse_number(repr(float(value)))
    else:
        number = None
    if number is None:
        raise ValueError(tr("{key} must be a number, not {value!r}.", key=key, value=value))
    return number


def read_whole(key: str, value: object, low: int, high: int) -> int:
    number = read_number(key, value)
    if not isinstance(number, int) or not low <= number <= high:
        raise ValueError(
            tr(
                "{key} must be a whole number from {low:,} to {high:,}, not {value}.",
                key=key,
                low=low,
                high=high,
                value=value,
            )
        )
    return number


def read_within(key: str, value: object, low: float, high: float) -> float:
    if not low <= (number := read_number(key, value)) <= high:
        raise ValueError(
            tr("{key} must be from {low:,} to {high:,}, not {value}.", key=key, low=low, high=high, value=value)
        )
    return float(number)


def read_choice(key: str, value: object, choices: Collection[str]) -> Any:
    word = re.sub("[- ]", "_", str(value).strip().lower())
    if word in FALSE:
        word = next((no for no in ("none", "never", "off") if no in choices), word)
    if word in TRUE and "any" in choices:
        word = "any"
    if word not in choices:
        raise ValueError(tr("{key} cannot be {value!r}. {hint}", key=key, value=value, hint=suggest(word, choices)))
    return word


def read_flag(key: str, value: object) -> bool:
    word = str(value).strip().lower()
    if word not in TRUE + FALSE:
        raise ValueError(tr("{key} must be true or false, not {value!r}.", key=key, value=value))
    return word in TRUE
