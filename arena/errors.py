"""Failures that a user can act on. The command line prints them without a traceback."""

import difflib
from collections.abc import Iterable

from arena.language import tr


class ArenaError(Exception):
    """The command failed: exit status 1."""

    exit_status = 1


class UsageError(ArenaError):
    """The config or the command line is wrong: exit status 2."""

    exit_status = 2


def suggest(word: str, valid: Iterable[str]) -> str:
    """A sentence that offers the nearest valid spelling, or else all of them."""
    choices = list(dict.fromkeys(valid))
    nearest = difflib.get_close_matches(word.lower(), choices, n=1)
    if nearest:
        return tr("Did you mean {nearest!r}?", nearest=nearest[0])
    return tr("Choose from: {choices}.", choices=", ".join(choices))
