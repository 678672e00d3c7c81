"""Starts clean processes, and among them the fork servers."""

import os
import signal
import socket
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any

from arena.errors import ArenaError
from arena.runner import sandbox

_MOST_SPARES = 4
_ENVIRONMENT = {
    "LANG": "C.UTF-8",
    "PYTHONHASHSEED": "0",
    "PYTHONUTF8": "1",
    # Threads and allocation arenas would use up the memory limit, and the bot has one core.
    **dict.fromkeys(("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS", "MALLOC_ARENA_MAX"), "1"),
}


def wants_portable() -> bool:
    return sys.platform != "linux" or os.environ.get("ARENA_PORTABLE", "0") not in ("", "0")


def python_command(module: str, function: str, argument: str) -> list[str]:
    """A command that calls into this package, however it and its libraries were installed."""
    paths = [*sandbox.libraries(), str(sandbox.PACKAGE.parent)]
    code = f"import sys; sys.path += {paths!a}; from arena.runner.{module} import {function}; {function}()"
    return [sys.executable, "-P", "-s", "-c", code, argument]


def start_clean(command: list[str], **options: Any) -> "subprocess.Popen[bytes]":
    """In a session of its own, so that Ctrl-C reaches the scheduler alone and no bot is blamed for it."""
    kept = {name: os.environ[name] for name in ("PATH", "LD_LIBRARY_PATH") if name in os.environ}
    options = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL, **options}
    return subprocess.Popen(command, env=kept | _ENVIRONMENT, cwd="/", start_new_session=True, **options)


class ForkServer:
    """The referee's end of a fork server."""

    def __init__(self) -> None:
        self._control, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        with theirs:
            command = python_command("fork_server", "main", str(theirs.fileno()))
            self._process = start_clean(command, stdin=subprocess.DEVNULL, pass_fds=[theirs.fileno()])
        self.pid = self._process.pid

    def ask(self, order: bytes, streams: Sequence[int]) -> int:
        try:
            socket.send_fds(self._control, [order], streams)
            return int(self._control.recv(32))
        except (OSError, ValueError) as error:
            raise ArenaError("The process that starts the bots has died. Is the machine out of memory?") from error

    def end(self) -> None:
        self._control.close()
        if self._process.returncode is not None:  # Its id may be another process's by now.
            return
        with suppress(ProcessLookupError):
            os.kill(self.pid, signal.SIGKILL)  # `Popen.kill` does nothing in a worker that inherited the server.
        self._process.wait()


spares: list[ForkServer] = []
"""Forked workers inherit these, and take one each."""


@contextmanager
def spare_servers(jobs: int | None) -> Iterator[None]:
    """Start servers on the cores that are idle while this process imports. A short run feels the difference."""
    if sys.platform == "linux" and not wants_portable():
        cores = len(os.sched_getaffinity(0))
        spares.extend(ForkServer() for _ in range(min(jobs or cores, cores, _MOST_SPARES)))
    try:
        yield
    finally:
        while spares:
            spares.pop().end()
