"""Users' text: read from a file, spelled one way, and made safe to show or to use as a file name."""

import hashlib
import os
import re
import unicodedata
from collections.abc import Collection
from pathlib import Path

from arena.language import tr

_ENCODINGS = {"utf_8": 0, "utf_16": 0, "cp1252": 1, "utf_16_be": 2, "utf_16_le": 2}
"""Those that editors and spreadsheets save, each with its rank where several fit. The last two have no BOM."""
_UNSEEN = re.compile("[\u00ad\u200b\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069\ufeff]")
"""Marks that only guide the layout, and come along with pasted text. Joiners are not among them: they spell words."""
_SPACES = re.compile("[ \u00a0\u1680\u2000-\u200a\u202f\u205f\u3000]+")


def decode_file(data: bytes) -> str:
    """The text of a user's file, with plain newlines, however it was saved. Raises `ValueError` if it is no text."""
    from charset_normalizer import from_bytes  # Every bot's process imports this module, and none reads such a file.

    # On a few lines, the library's own order takes some UTF-8 for cp1252, and its usual threshold refuses accents.
    matches = from_bytes(data, cp_isolation=list(_ENCODINGS), threshold=2.0, preemptive_behaviour=False)
    if not matches:
        raise ValueError(tr("its encoding is unknown. Save it as UTF-8"))
    return plain_newlines(str(min(matches, key=lambda match: _ENCODINGS[match.encoding])))


def plain_newlines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def one_spelling(name: str) -> str:
    """Names that differ only in how they were typed or saved come out the same: accents composed, spaces plain."""
    return _SPACES.sub(" ", unicodedata.normalize("NFC", _UNSEEN.sub("", name))).strip(" ")


def without_accents(text: str) -> str:
    """`Nunez` for `Núñez`."""
    return "".join(part for part in unicodedata.normalize("NFKD", text) if not unicodedata.combining(part))


def as_listed(name: str, names: Collection[str]) -> str:
    """That name as `names` spells it, if it is there. A stored run may hold it in two ways, so an exact match wins."""
    if name in names:
        return name
    wanted = one_spelling(name)
    return min((each for each in names if one_spelling(each) == wanted), key=lambda each: each != wanted, default=name)


def as_on_disk(path: Path) -> Path:
    """`as_listed` for each part of a path. A file from a Mac often has its accents apart from their letters."""
    if os.path.lexists(path) or not path.name:
        return path
    folder = as_on_disk(path.parent)
    try:
        return folder / as_listed(path.name, sorted(each.name for each in folder.iterdir()))
    except (OSError, ValueError):
        return path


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
