"""The order to start one program: a bot, or its build."""

from msgspec import Struct

MOST_FILE_BYTES = 32 * 2**20
MOST_OPEN_FILES = 64
MOST_THREADS = 128
MOST_WRITTEN_BYTES = 64 * 2**20
MOST_WRITTEN_FILES = 1000
SEALED = b"\0"
"""What a new process reports once it is confined, just before the bot's code runs."""


class Filter(Struct, frozen=True):
    """A seccomp filter, compiled by the referee."""

    program: bytes
    call: int
    """The number of the system call that loads it."""


class Confinement(Struct, frozen=True):
    """The layers of the sandbox that the run counts on. A process that cannot apply one never runs the bot."""

    landlock_abi: int = 0
    readable: tuple[str, ...] = ()
    filter: Filter | None = None

    @property
    def has_a_layer(self) -> bool:
        return bool(self.landlock_abi or self.filter)


class Launch(Struct, frozen=True, kw_only=True):
    """The fork server sees these, and later bots inherit its memory: so no seed, card, name or params."""

    folder: str
    """This match's copy of the bot's files: its working folder, its home and its temporary folder."""
    memory_mb: int
    file: str = ""
    command: tuple[str, ...] = ()
    """With the program's full path. Empty for a Python bot."""
    address: str = ""
    """Where it connects, if it speaks ZeroMQ."""
    uses_stdio: bool = False
    """Its standard input and output carry the messages, and only its standard error goes to the log."""
    shares_terminal: bool = False
    portable: bool = False
    confinement: Confinement = Confinement()
    parent: int = 0
    """The process with which it must die. The system that starts it fills this in."""


class Preload(Struct, frozen=True):
    """Libraries that a Python bot will import. A system that can fork may load them once for all its matches."""

    libraries: tuple[str, ...] = ()
    own_modules: frozenset[str] = frozenset()
    """What the bot's folder defines. A library that has loaded a module of such a name would hide the bot's."""
