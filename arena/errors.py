"""Failures that a user can act on. The command line prints them without a traceback."""

import difflib
from collections.abc import Iterable

from arena.language import tr, tr_later

_USUAL_CAUSES = (
    tr_later("No such file or directory"),
    tr_later("Permission denied"),
    tr_later("Is a directory"),
    tr_later("Not a directory"),
    tr_later("File exists"),
    tr_later("File name too long"),
    tr_later("No space left on device"),
    tr_later("Read-only file system"),
    tr_later("Address already in use"),
)
"""In the system's words, which Python always asks for in English."""


class ArenaError(Exception):
    """The command failed: exit status 1."""

    exit_status = 1


class UsageError(ArenaError):
    """The config or the command line is wrong: exit status 2."""

    exit_status = 2


def cause_of(error: OSError) -> str:
    """Why the system refused, with no full stop."""
    cause = error.strerror or str(error)
    return tr(cause) if cause in _USUAL_CAUSES else cause


def refused(error: OSError) -> ArenaError:
    return ArenaError(f"{cause_of(error)}: {error.filename}." if error.filename else f"{cause_of(error)}.")


def suggest(word: str, valid: Iterable[str]) -> str:
    """A sentence that offers the nearest valid spelling, or else all of them."""
    choices = list(dict.fromkeys(valid))
    nearest = difflib.get_close_matches(word.lower(), choices, n=1)
    if nearest:
        return tr("Did you mean {nearest!r}?", nearest=nearest[0])
    return tr("Choose from: {choices}.", choices=", ".join(choices))
