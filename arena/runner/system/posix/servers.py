"""The referee's end of a fork server, and the servers that are started ahead of need."""

import os
import signal
import socket
import subprocess
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any

import msgspec
from msgspec import Struct

from arena.errors import ArenaError
from arena.runner.launch import clean_environment, python_command, wants_portable

_MOST_SPARES = 4
_DIED = "The process that starts the bots has died. Is the machine out of memory?"


def start_clean(command: list[str], **options: Any) -> "subprocess.Popen[bytes]":
    """In a session of its own, so that Ctrl-C reaches the scheduler alone and no bot is blamed for it."""
    options = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL, **options}
    return subprocess.Popen(command, env=clean_environment(), cwd="/", start_new_session=True, **options)


class Greeting(Struct, frozen=True):
    """A fork server's first message."""

    modules: frozenset[str] = frozenset()
    """All the top-level modules that it has loaded."""
    preloaded_bytes: int = 0
    """The memory that its libraries take. It is there once, so no bot pays for it."""


class ForkServer:
    def __init__(self, libraries: Sequence[str] = ()) -> None:
        self._control, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        with theirs:
            command = [*python_command("system.posix.child", "serve_forks", str(theirs.fileno())), *libraries]
            self._process = start_clean(command, stdin=subprocess.DEVNULL, pass_fds=[theirs.fileno()])
        self.pid = self._process.pid
        self._greeting: Greeting | None = None
        self._talking = threading.Lock()

    def greeting(self) -> Greeting:
        """Waits until the server is ready. One that could not get ready has no modules."""
        with self._talking:
            if self._greeting is None:
                self._greeting = Greeting()
                with suppress(OSError, msgspec.DecodeError):
                    self._greeting = msgspec.json.decode(self._control.recv(2**16), type=Greeting)
            return self._greeting

    def can_serve(self, own_modules: frozenset[str]) -> bool:
        loaded = self.greeting().modules
        return bool(loaded) and loaded.isdisjoint(own_modules)

    def fork(self, order: bytes, streams: Sequence[int]) -> tuple[int, Callable[[], int]]:
        """The new process, and the function that waits for its exit status."""
        if not self.greeting().modules:
            raise ArenaError(f"{_DIED} Or are arena's libraries found only through PYTHONPATH, which bots do not get?")
        pid = self._ask(order, streams)
        if pid < 0:
            raise OSError(-pid, os.strerror(-pid))
        return pid, lambda: self._ask(b"%d" % pid, [])

    def end(self) -> None:
        self._control.close()
        if self._process.returncode is not None:  # Its id may be another process's by now.
            return
        with suppress(ProcessLookupError):
            os.kill(self.pid, signal.SIGKILL)  # `Popen.kill` does nothing in a worker that inherited the server.
        self._process.wait()

    def _ask(self, order: bytes, streams: Sequence[int]) -> int:
        try:
            with self._talking:
                socket.send_fds(self._control, [order], streams)
                return int(self._control.recv(32))
        except (OSError, ValueError) as error:
            raise ArenaError(_DIED) from error


spares: list[ForkServer] = []
"""Forked workers inherit these, and take one each."""


@contextmanager
def spare_servers(jobs: int | None) -> Iterator[None]:
    """Start servers on the cores that are idle while this process imports. A short run feels the difference."""
    if not wants_portable():
        cores = len(os.sched_getaffinity(0))
        spares.extend(ForkServer() for _ in range(min(jobs or cores, cores, _MOST_SPARES)))
    try:
        yield
    finally:
        while spares:
            spares.pop().end()
