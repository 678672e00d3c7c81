"""What a referee prepares once for all its matches: a temporary folder, each bot's files, and its libraries."""

import atexit
import itertools
import os
import re
import secrets
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from arena.errors import ArenaError
from arena.runner import machine
from arena.runner.bot import Bot, Conditions, Fault
from arena.runner.build import built, check_can_execute
from arena.runner.folders import Original
from arena.runner.launch import Preload
from arena.runner.snapshot import unpack_snapshot
from arena.runner.system import this_system

_MODULES = {
    "numpy": "numpy numpy.random numpy.linalg",
    "scipy": "scipy scipy.linalg scipy.optimize scipy.sparse scipy.special scipy.stats",
    "pandas": "pandas",
    "sklearn": "sklearn sklearn.cluster sklearn.ensemble sklearn.linear_model sklearn.metrics sklearn.model_selection "
    "sklearn.naive_bayes sklearn.neighbors sklearn.neural_network sklearn.pipeline sklearn.preprocessing "
    "sklearn.svm sklearn.tree",
    "torch": "torch torch.nn torch.nn.functional",
}
"""These run outside the sandbox, so a bot chooses among them and can name no other."""
_BUILT_ON = {
    "scipy": ("numpy",),
    "pandas": ("numpy",),
    "sklearn": ("numpy", "scipy"),
    "torch": ("numpy",),
    "joblib": ("numpy",),
    "gymnasium": ("numpy",),
    "stable_baselines3": ("numpy", "pandas", "torch"),
}
_IMPORT = re.compile(r"(?:^|[;:])[ \t]*(?:from[ \t]+([\w.]+)[ \t]+)?import[ \t]+([\w., \t]*)", re.MULTILINE)
_USES_NUMPY = re.compile(r"\b(?:play_batch|bet_batch|simulate)\b")
_LOADS_PICKLES = {"pickle", "joblib"}
_PICKLE_SUFFIXES = {".pkl", ".pickle", ".joblib", ".sav", ".p"}
_PICKLED = re.compile(rb"(numpy|scipy|pandas|sklearn|torch)\.")
_MOST_READ_BYTES = 2**18
_launchers: dict[tuple[int, int], "Launcher"] = {}
"""By process and thread."""
_launching: set[tuple[int, int]] = set()
_shared_builds: dict[int, Path] = {}


class Prepared(NamedTuple):
    """What all the matches of a bot have in common."""

    original: Original
    preload: Preload


class Launcher:
    def __init__(self) -> None:
        self.temp = this_system().temp_folder()
        self._folder = self.temp / f"arena-{secrets.token_hex(6)}"
        self.while_waiting: set[Callable[[], None]] = set()
        """What the referee does now and then while a bot keeps it waiting."""
        self._numbers = itertools.count()
        self._prepared: dict[tuple[object, ...], Prepared | Fault] = {}
        with machine.blamed(self.temp):
            self.starter = this_system().starter(self._folder)
            try:
                self._folder.mkdir(mode=0o700)
            except OSError:
                self.close()
                raise

    def new_path(self) -> Path:
        return self._folder / str(next(self._numbers))

    def builds_folder(self) -> Path:
        folder = _shared_builds.get(os.getpid(), self._folder / "builds")
        folder.mkdir(exist_ok=True)
        return folder

    def prepare(self, bot: Bot, conditions: Conditions) -> Prepared | Fault:
        """Unpack and build the bot, if that is still to do. The fault says why it cannot play."""
        if bot.refusal:
            return Fault(kind="error", message=bot.refusal, situation="starting")
        key = (bot.snapshot, bot.file, bot.command, bot.build, conditions.sandbox)
        if key not in self._prepared:
            self._prepared[key] = self._prepare(bot, conditions)
        return self._prepared[key]

    def close(self) -> None:
        """End every process and remove the folder. It takes no lock, so a signal handler may call it."""
        self.starter.close()

    def _prepare(self, bot: Bot, conditions: Conditions) -> Prepared | Fault:
        if bot.build:
            check_can_execute(bot, None, self.temp)
            folder = built(bot, self.builds_folder(), self.starter, conditions)
            if isinstance(folder, Fault):
                return folder
        else:
            unpack_snapshot(bot.archive, folder := self.new_path())
        check_can_execute(bot, folder, self.temp)
        return Prepared(Original(folder), Preload() if bot.command else preload_for(folder, bot.file))


def current_launcher() -> Launcher:
    """This thread's launcher. Outside `launching`, it lasts until the process ends."""
    owner = os.getpid(), threading.get_ident()
    if owner not in _launchers:
        _launchers[owner] = Launcher()
    return _launchers[owner]


def builds_folder() -> Path:
    """Where this thread's bots are built. It lasts as long as the thread's launcher."""
    launcher = current_launcher()
    with machine.blamed(launcher.temp):
        return launcher.builds_folder()


def share_builds(folder: Path) -> None:
    """In a worker: use the scheduler's `builds_folder`, so that a bot is built once for all the workers."""
    _shared_builds[os.getpid()] = folder


@contextmanager
def launching() -> Iterator[None]:
    """When a thread's outermost such block ends, its janitor, fork server and temporary folder are gone."""
    owner = os.getpid(), threading.get_ident()
    is_outermost = owner not in _launching
    _launching.add(owner)
    try:
        yield
    finally:
        if is_outermost:
            _launching.remove(owner)
            if launcher := _launchers.pop(owner, None):
                launcher.close()


class SharedLauncher:
    """One launcher for many threads that each play a single game. It lasts while any of them has it."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._launcher: Launcher | None = None

    @contextmanager
    def borrowed(self) -> Iterator[None]:
        owner = os.getpid(), threading.get_ident()
        with self._lock:
            launcher = _launchers[owner] = self._launcher = self._launcher or Launcher()
        has_failed = False
        try:
            yield
        except ArenaError:  # Its janitor or its fork server may have died, so newcomers get another.
            has_failed = True
            raise
        finally:
            with self._lock:
                _launchers.pop(owner, None)
                is_last = launcher not in list(_launchers.values())
                if (is_last or has_failed) and self._launcher is launcher:
                    self._launcher = None
            if is_last:
                launcher.close()


@atexit.register
def close_launchers() -> None:
    for owner in list(_launchers):
        if owner[0] == os.getpid() and (launcher := _launchers.pop(owner, None)):
            launcher.close()


def preload_for(folder: Path, file: str) -> Preload:
    """The heavy libraries that a bot will import. `file` is that of a one-file bot, whose folder hides none."""
    own = frozenset() if file else frozenset(_modules_in(folder))
    names = _imported(folder, file or "bot.py", own) - own
    if names & _LOADS_PICKLES:
        pickles = (path for path in folder.rglob("*") if path.suffix in _PICKLE_SUFFIXES)
        names |= {name.decode() for path in pickles for name in _PICKLED.findall(_head(path))}
    names |= {base for name in names for base in _BUILT_ON.get(name, ())}
    wanted = [name for name in _MODULES if name in names and _is_installed(name)]
    if not own.isdisjoint(wanted):
        return Preload()
    return Preload(libraries=tuple(" ".join(_MODULES[name] for name in wanted).split()), own_modules=own)


@cache
def _is_installed(name: str) -> bool:
    return find_spec(name) is not None


def _modules_in(folder: Path) -> list[str]:
    """A subfolder without __init__.py yields to any installed module of its name, and so shadows none."""
    packages = [path.parent.name for path in folder.glob("*/__init__.py")]
    files = [path.name for path in folder.iterdir() if path.suffix in (".py", ".pyc", ".so")]
    return packages + [name.partition(".")[0] for name in files]


def _imported(folder: Path, entry: str, own: frozenset[str]) -> set[str]:
    """The top-level names imported by the entry file and the files that it leads to, so not by a training script."""
    found: set[str] = set()
    by_name: dict[str, list[Path]] = {}
    for path in folder.rglob("*.py") if own else ():
        by_name.setdefault(path.parent.name if path.stem == "__init__" else path.stem, []).append(path)
    unread = [folder / entry]
    while unread:
        text = _head(unread.pop()).decode(errors="replace")
        if _USES_NUMPY.search(text):
            found.add("numpy")
        for source, listed in _IMPORT.findall(text):
            items = [item.split()[0] for item in listed.split(",") if item.strip()]
            found |= {name.partition(".")[0] for name in ([source] if source else items)}
            for part in ".".join([source, *items]).split("."):
                unread += by_name.pop(part, [])
    return found


def _head(path: Path) -> bytes:
    if not path.is_file():
        return b""
    with path.open("rb") as file:
        return file.read(_MOST_READ_BYTES)
