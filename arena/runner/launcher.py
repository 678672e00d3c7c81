"""Starts and ends the bot processes of one referee, and owns their temporary folder."""

import atexit
import itertools
import os
import secrets
import subprocess
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

import msgspec
import zmq

from arena.errors import ArenaError
from arena.model.bot import Bot
from arena.model.snapshot import unpack_snapshot
from arena.runner import janitor
from arena.runner.launch import Launch
from arena.runner.starting import ForkServer, python_command, spares, start_clean

_LONGEST_TEMP_PATH = 60
"""An ipc:// path holds about 100 bytes."""


def _temp_folder() -> Path:
    """`tempfile.gettempdir` writes a file to try each folder, and a signal can leave that file behind."""
    for name in filter(None, [*map(os.environ.get, ("TMPDIR", "TEMP", "TMP")), "/tmp", "/var/tmp", "."]):
        folder = os.path.realpath(name)
        if folder.isascii() and len(folder) <= _LONGEST_TEMP_PATH and os.access(f"{folder}/.", os.W_OK | os.X_OK):
            return Path(folder)
    raise ArenaError("There is no folder for temporary files. Set TMPDIR to one with a short path.")


class Launcher:
    def __init__(self) -> None:
        self._folder = _temp_folder() / f"arena-{secrets.token_hex(6)}"
        command = [sys.executable, "-I", "-S", janitor.__file__, str(self._folder)]
        self._janitor = start_clean(command, stdin=subprocess.PIPE, bufsize=0)
        self._folder.mkdir(mode=0o700)
        self._numbers = itertools.count()
        self._snapshots: dict[str, Path] = {}
        self._spawned: dict[int, subprocess.Popen[bytes]] = {}
        self._server: ForkServer | None = None
        self.context = zmq.Context()

    def new_path(self) -> Path:
        return self._folder / str(next(self._numbers))

    def snapshot(self, bot: Bot) -> Path:
        if bot.snapshot not in self._snapshots:
            folder = self.new_path()
            unpack_snapshot(bot.archive, folder)
            self._snapshots[bot.snapshot] = folder
        return self._snapshots[bot.snapshot]

    def parent(self, portable: bool) -> int:
        """The process whose child a bot will be."""
        return os.getpid() if portable else self._running_server().pid

    def start(self, launch: Launch, streams: Sequence[int], portable: bool) -> int:
        """Start a process group with this stdin, stdout and stderr, and return its id."""
        order = msgspec.json.encode(launch)
        if portable:
            command = python_command("child", "spawned", order.decode())
            process = start_clean(command, **dict(zip(("stdin", "stdout", "stderr"), streams, strict=True)))
            pid = process.pid
            self._spawned[pid] = process
        else:
            pid = self._running_server().ask(order, streams)
        self._tell_janitor(pid)
        return pid

    def stop(self, pid: int) -> int:
        """Kill a process group, and return its leader's exit status; negative for a signal."""
        janitor.kill_group(pid)
        self._tell_janitor(-pid)
        return self._spawned.pop(pid).wait() if pid in self._spawned else self._running_server().ask(b"%d" % pid, [])

    def close(self) -> None:
        """End every process and remove the folder. It takes no lock, so a signal handler may call it."""
        assert self._janitor.stdin
        with suppress(OSError, ValueError):
            self._tell_janitor(0)  # A process forked meanwhile holds the pipe open.
        self._janitor.stdin.close()
        if self._server:
            self._server.end()
        self._janitor.wait()

    def _tell_janitor(self, group: int) -> None:
        assert self._janitor.stdin
        self._janitor.stdin.write(b"%d\n" % group)

    def _running_server(self) -> ForkServer:
        self._server = self._server or (spares.pop() if spares else ForkServer())
        return self._server


_launchers: dict[tuple[int, int], Launcher] = {}
_launching: set[tuple[int, int]] = set()


def current_launcher() -> Launcher:
    """This thread's launcher. Outside `launching`, it lasts until the process ends."""
    owner = os.getpid(), threading.get_ident()
    if owner not in _launchers:
        _launchers[owner] = Launcher()
    return _launchers[owner]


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
                launcher.context.destroy(linger=0)


@atexit.register
def close_launchers() -> None:
    for owner in [owner for owner in _launchers if owner[0] == os.getpid()]:
        _launchers.pop(owner).close()
