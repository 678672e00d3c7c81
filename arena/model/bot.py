"""A bot as a league knows it: a name, and a copy of its files."""

from typing import Any, Literal

from msgspec import Struct

TransportName = Literal["zmq", "stdio"]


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
    transport: TransportName = "zmq"
    build: tuple[str, ...] = ()
    has_manifest: bool = False
    """Its command and build come from its own bot.yaml, and not from the league file."""
    refusal: str = ""
    """Why its files could not be taken. Such a bot is disqualified at its first match."""
    place: str = ""
    """The real path that it was read from, to which the user's trust is tied. It is never stored."""

    def __repr__(self) -> str:
        return f"Bot({self.name!r})"
