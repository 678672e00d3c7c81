"""Starts and ends the bot processes of one referee, and owns their temporary folder."""

import atexit
import itertools
import os
import secrets
import socket
import subprocess
import sys
import tempfile
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import msgspec
import zmq

from arena.errors import ArenaError
from arena.model.config import Entrant
from arena.model.snapshot import unpack_snapshot
from arena.runner import janitor, sandbox
from arena.runner.launch import Launch

_LONGEST_TEMP_PATH = 60
"""An ipc:// path holds about 100 bytes."""
_ENVIRONMENT = {
    "LANG": "C.UTF-8",
    "PYTHONHASHSEED": "0",
    "PYTHONUTF8": "1",
    # Threads and allocation arenas would use up the memory limit, and the bot has one core.
    **dict.fromkeys(("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS", "MALLOC_ARENA_MAX"), "1"),
}


def wants_portable() -> bool:
    return sys.platform != "linux" or os.environ.get("ARENA_PORTABLE", "0") not in ("", "0")


class Launcher:
    def __init__(self) -> None:
        temp = tempfile.gettempdir()
        is_usable = temp.isascii() and len(temp) <= _LONGEST_TEMP_PATH
        self._folder = Path(temp if is_usable else "/tmp").resolve() / f"arena-{secrets.token_hex(6)}"
        command = [sys.executable, "-I", "-S", janitor.__file__, str(self._folder)]
        self._janitor = _start(command, stdin=subprocess.PIPE, bufsize=0)
        self._folder.mkdir(mode=0o700)
        self._numbers = itertools.count()
        self._snapshots: dict[str, Path] = {}
        self._spawned: dict[int, subprocess.Popen[bytes]] = {}
        self._server: tuple[subprocess.Popen[bytes], socket.socket] | None = None
        self.context = zmq.Context()

    def new_path(self) -> Path:
        return self._folder / str(next(self._numbers))

    def snapshot(self, entrant: Entrant) -> Path:
        if entrant.snapshot not in self._snapshots:
            folder = self.new_path()
            unpack_snapshot(entrant.archive, folder)
            self._snapshots[entrant.snapshot] = folder
        return self._snapshots[entrant.snapshot]

    def start(self, launch: Launch, streams: Sequence[int], portable: bool) -> int:
        """Start a process group with this stdin, stdout and stderr, and return its id."""
        order = msgspec.json.encode(launch)
        if portable:
            command = _python("child", "spawned", order.decode())
            process = _start(command, **dict(zip(("stdin", "stdout", "stderr"), streams, strict=True)))
            pid = process.pid
            self._spawned[pid] = process
        else:
            pid = self._ask_server(order, streams)
        self._tell_janitor(pid)
        return pid

    def stop(self, pid: int) -> int:
        """Kill a process group, and return its leader's exit status; negative for a signal."""
        janitor.kill_group(pid)
        self._tell_janitor(-pid)
        return self._spawned.pop(pid).wait() if pid in self._spawned else self._ask_server(b"%d" % pid, [])

    def close(self) -> None:
        """End every process and remove the folder. It takes no lock, so a signal handler may call it."""
        assert self._janitor.stdin
        self._janitor.stdin.close()
        if self._server:
            self._server[0].kill()
            self._server[0].wait()
        self._janitor.wait()

    def _tell_janitor(self, group: int) -> None:
        assert self._janitor.stdin
        self._janitor.stdin.write(b"%d\n" % group)

    def _ask_server(self, order: bytes, streams: Sequence[int]) -> int:
        if self._server is None:
            ours, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
            with theirs:
                command = _python("fork_server", "main", str(theirs.fileno()))
                self._server = _start(command, stdin=subprocess.DEVNULL, pass_fds=[theirs.fileno()]), ours
        try:
            socket.send_fds(self._server[1], [order], streams)
            return int(self._server[1].recv(32))
        except (OSError, ValueError) as error:
            raise ArenaError("The process that starts the bots has died. Is the machine out of memory?") from error


def _python(module: str, function: str, argument: str) -> list[str]:
    """A command that calls into this package, however it and its libraries were installed."""
    paths = [*sandbox.libraries(), str(sandbox.PACKAGE.parent)]
    code = f"import sys; sys.path += {paths!a}; from arena.runner.{module} import {function}; {function}()"
    return [sys.executable, "-P", "-s", "-c", code, argument]


def _start(command: list[str], **options: Any) -> "subprocess.Popen[bytes]":
    """In a session of its own, so that Ctrl-C reaches the scheduler alone and no bot is blamed for it."""
    kept = {name: os.environ[name] for name in ("PATH", "LD_LIBRARY_PATH") if name in os.environ}
    options = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL, **options}
    return subprocess.Popen(command, env=kept | _ENVIRONMENT, cwd="/", start_new_session=True, **options)


_launchers: dict[tuple[int, int], Launcher] = {}


def current_launcher() -> Launcher:
    """This thread's launcher, which lasts until the process ends."""
    owner = os.getpid(), threading.get_ident()
    if owner not in _launchers:
        _launchers[owner] = Launcher()
    return _launchers[owner]


@atexit.register
def close_launchers() -> None:
    for owner in [owner for owner in _launchers if owner[0] == os.getpid()]:
        _launchers.pop(owner).close()
