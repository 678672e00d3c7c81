"""The order to start one program, a bot or its build, with its limits, its command line and its environment."""

import os
import sys
from pathlib import Path

from msgspec import Struct

from arena.errors import ArenaError

PACKAGE = Path(__file__).parents[1]
MOST_FILE_BYTES = 32 * 2**20
MOST_OPEN_FILES = 64
MOST_THREADS = 128
MOST_WRITTEN_BYTES = 64 * 2**20
MOST_WRITTEN_FILES = 1000
SEALED = b"\0"
"""What a new process reports once it is confined, just before the bot's code runs."""
_FIXED = {
    "LANG": "C.UTF-8",
    "USER": "bot",
    "PYTHONHASHSEED": "0",
    "PYTHONUTF8": "1",
    "JOBLIB_MULTIPROCESSING": "0",  # scikit-learn's n_jobs then runs in the bot's own process.
    # Threads and allocation arenas would use up the memory limit, and the bot has one core.
    **dict.fromkeys(("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS", "MALLOC_ARENA_MAX"), "1"),
}
JAVA_BANNER = b"Picked up JAVA_TOOL_OPTIONS: "
"""How the line starts with which every JVM answers the options below."""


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


def wants_portable() -> bool:
    """Whether bots are spawned and use loopback TCP, in place of the fork server and ipc."""
    return sys.platform != "linux" or os.environ.get("ARENA_PORTABLE", "0") not in ("", "0")


def not_confined(reason: str) -> ArenaError:
    """The error for a process that ended before the bot's code could run."""
    message = f"A bot was not run, as its process could not be set up and confined: {reason}. No bot is to blame."
    if "ModuleNotFoundError" in reason:
        message += " Bots do not get PYTHONPATH: install arena's libraries with pip."
    return ArenaError(message)


def libraries() -> list[str]:
    """The folders of installed packages. Others on `sys.path` may hold configs, results and rivals."""
    return [entry for entry in sys.path if Path(entry).name in ("site-packages", "dist-packages")]


def python_command(module: str, function: str, argument: str) -> list[str]:
    """A command that calls into this package, however it and its libraries were installed."""
    code = f"{importing_arena(libraries())}; from arena.runner.{module} import {function}; {function}()"
    return [sys.executable, "-P", "-s", "-c", code, argument]


def importing_arena(more_paths: list[str]) -> str:
    """Code that imports this very arena, even if another is installed, and lets nothing beside it hide a library."""
    return (
        f"import sys, importlib.machinery as m, importlib.util as u; sys.path += {more_paths!a}; "
        f"s = m.PathFinder.find_spec('arena', [{str(PACKAGE.parent)!a}]); "
        "s.loader.exec_module(sys.modules.setdefault('arena', u.module_from_spec(s)))"
    )


def clean_environment() -> dict[str, str]:
    """For every process that arena starts."""
    return {name: os.environ[name] for name in ("PATH", "LD_LIBRARY_PATH") if name in os.environ} | _FIXED


def bot_environment(launch: Launch) -> dict[str, str]:
    """What one bot or build gets besides."""
    own = {"HOME": launch.folder, "TMPDIR": launch.folder}
    if launch.address:
        own["ARENA_ADDRESS"] = launch.address
    if launch.confinement.has_a_layer:
        own["ARENA_SANDBOX"] = "1"
    if launch.command:
        own["JAVA_TOOL_OPTIONS"] = _java_options(launch)
    return own


def _java_options(launch: Launch) -> str:
    """Left alone, a JVM sizes its heap and its threads by the host, and prints its errors on standard output."""
    return (
        f"-XX:+IgnoreUnrecognizedVMOptions -XX:MaxRAM={launch.memory_mb}m -XX:MaxRAMPercentage=60 "
        "-XX:ActiveProcessorCount=1 -XX:-UsePerfData -XX:+DisplayVMOutputToStderr -XX:+SuppressFatalErrorMessage "
        f'-Xlog:disable -Xlog:all=warning:stderr "-Djava.io.tmpdir={launch.folder}" "-Duser.home={launch.folder}"'
    )
