"""Users' text, made safe to show or to use as a file name."""

import hashlib
import re


def printable(text: str) -> str:
    """One line, in which escape codes, newlines and the like are spelled out."""
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)


def printable_lines(text: str) -> str:
    """Like `printable`, but line breaks stay."""
    return "\n".join(printable(line) for line in text.split("\n"))


def shorten(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 3] + "..."


def file_name(name: str) -> str:
    """A harmless file name. Different names get different ones, even where a disk ignores letter case."""
    plain = re.sub(r"[^a-z0-9_-]+", "_", name.lower()).strip("_-")[:48]
    if plain == name:
        return name
    return f"{plain or 'x'}.{hashlib.sha256(name.encode(errors='replace')).hexdigest()[:8]}"


def count(number: int, noun: str, plural: str = "") -> str:
    """`1 deal`, `2,000 deals`."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"
