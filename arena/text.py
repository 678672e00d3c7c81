"""Users' text: read from a file, and made safe to show or to use as a file name."""

import codecs
import hashlib
import re


def decode_file(data: bytes) -> str:
    """The text of a file, with plain newlines, however an editor saved it."""
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        text = data.decode("utf-16", errors="replace")
    elif b"\0" in data[:2]:
        text = data.decode("utf-16-be" if data[0] == 0 else "utf-16-le", errors="replace")
    else:
        try:
            text = data.decode("utf-8-sig")
        except UnicodeDecodeError:
            text = data.decode("cp1252", errors="replace")
    return text.replace("\r\n", "\n").replace("\r", "\n")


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
    if re.fullmatch(r"con|prn|aux|nul|(com|lpt)\d", plain):  # On Windows these are devices, with any ending.
        plain += "_"
    if plain == name:
        return name
    return f"{plain or 'x'}.{hashlib.sha256(name.encode(errors='replace')).hexdigest()[:8]}"


def count(number: int, noun: str, plural: str = "") -> str:
    """`1 deal`, `2,000 deals`."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"
