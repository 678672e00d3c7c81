"""The order to start one bot."""

from msgspec import Struct

MOST_FILE_BYTES = 32 * 2**20


class Launch(Struct, frozen=True):
    """The fork server sees these, and later bots inherit its memory: so no seed, card, name or params."""

    address: str
    folder: str
    """The snapshot."""
    file: str
    command: tuple[str, ...]
    scratch: str
    memory_mb: int
    sandboxed: bool
    readable: tuple[str, ...]
    parent: int
    """The process that starts the bot, and with which it must die."""
