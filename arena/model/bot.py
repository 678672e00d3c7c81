"""A bot as a league knows it: a name, and a copy of its files."""

from typing import Any

from msgspec import Struct


class Bot(Struct, frozen=True):
    name: str
    fingerprint: str
    """A hash of its name, files, command and params: all that decides how it plays."""
    snapshot: str
    """The hash of `archive`."""
    file: str = ""
    """The file of a one-file bot. Empty for a folder."""
    command: tuple[str, ...] = ()
    params: dict[str, Any] = {}
    archive: bytes = b""
    """Its files, zipped. The store keeps them apart and loads them on request."""

    def __repr__(self) -> str:
        return f"Bot({self.name!r})"
