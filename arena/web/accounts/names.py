"""What may name a person or a team, and when two names are the same."""

import unicodedata

from arena.text import one_spelling
from arena.web.denial import Denial
from arena.web.models import LONGEST_NAME


def name_key(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", one_spelling(name)).casefold().split())


def clean_name(written: str) -> str:
    """It also names a bot, and so keeps to what `arena submit` allows."""
    name = " ".join(one_spelling(written).split())
    if not 0 < len(name) <= LONGEST_NAME or len(name.encode(errors="replace")) > 240:
        raise Denial(f"A name has from 1 to {LONGEST_NAME} characters.")
    if not name.isprintable() or set(name) & set("/\\") or name.startswith(("_", ".")):
        raise Denial(f"{name!r} cannot be a name: leave out slashes and control characters, and a first _ or dot.")
    return name
