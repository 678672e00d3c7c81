"""Holds what one referee needs to start bots: a temporary folder, their files, and the system's starter."""

import atexit
import itertools
import os
import secrets
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from arena.model.bot import Bot
from arena.model.match import Conditions, Fault
from arena.model.snapshot import unpack_snapshot
from arena.runner import machine
from arena.runner.build import built
from arena.runner.folders import Original
from arena.runner.launch import Preload
from arena.runner.preload import preload_for
from arena.runner.programs import check_can_execute
from arena.runner.system import this_system


class Prepared(NamedTuple):
    """What all the matches of a bot have in common."""

    original: Original
    preload: Preload


class Launcher:
    def __init__(self) -> None:
        self.temp = this_system().temp_folder()
        self._folder = self.temp / f"arena-{secrets.token_hex(6)}"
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


_launchers: dict[tuple[int, int], Launcher] = {}
_launching: set[tuple[int, int]] = set()
_shared_builds: dict[int, Path] = {}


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


@atexit.register
def close_launchers() -> None:
    for owner in [owner for owner in _launchers if owner[0] == os.getpid()]:
        _launchers.pop(owner).close()
