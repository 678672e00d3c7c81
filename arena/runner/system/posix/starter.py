"""Starts bots, by a fork server or afresh, under the eye of a janitor, and opens the streams to them."""

import os
import select
import subprocess
import sys
import threading
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path

import msgspec
from msgspec import structs

from arena.errors import ArenaError
from arena.runner.launch import Launch, Preload, python_command
from arena.runner.system.interface import ProcessGroup, pipe
from arena.runner.system.posix import janitor
from arena.runner.system.posix.group import PosixGroup
from arena.runner.system.posix.servers import ForkServer, spares, start_clean


class FileStream:
    def __init__(self, reading: int, writing: int) -> None:
        self._reading = reading
        self._writing: int | None = writing
        self._readable, self._either = select.poll(), select.poll()
        for poll in (self._readable, self._either):
            poll.register(reading, select.POLLIN)
        self._either.register(writing, select.POLLOUT)
        os.set_blocking(reading, False)
        os.set_blocking(writing, False)

    def write(self, data: bytes | bytearray) -> int:
        if self._writing is None:
            raise BrokenPipeError
        try:
            return os.write(self._writing, data)
        except BlockingIOError:
            return 0

    def read(self, seconds: float, has_more_to_write: bool = False) -> bytes | None:
        if not (self._either if has_more_to_write else self._readable).poll(1000 * seconds):
            return None
        try:
            return os.read(self._reading, 2**16)
        except BlockingIOError:
            return None
        except ConnectionError:
            return b""

    def end_writing(self) -> None:
        if self._writing is not None:
            self._either.unregister(self._writing)
            os.close(self._writing)
            self._writing = None

    def close(self) -> None:
        self.end_writing()
        os.close(self._reading)


class PosixStarter:
    def __init__(self, folder: Path) -> None:
        command = [sys.executable, "-I", "-S", janitor.__file__, str(folder)]
        self._janitor = start_clean(command, stdin=subprocess.PIPE, bufsize=0)
        self._servers: dict[tuple[str, ...], ForkServer] = {}
        self._adding = threading.Lock()

    def start(self, launch: Launch, preload: Preload) -> ProcessGroup:
        server = None if launch.portable else self._server_for(preload)
        confinement = structs.replace(launch.confinement, readable=())
        parent = server.pid if server else os.getpid()
        order = msgspec.json.encode(structs.replace(launch, confinement=confinement, parent=parent))
        with ExitStack() as theirs, ExitStack() as ours:
            log, errors = pipe(reading=ours, writing=theirs)
            report, reporting = pipe(reading=ours, writing=theirs)
            if launch.shares_terminal:
                errors = 2
            stdio = None
            if launch.uses_stdio:
                stdin, requests = pipe(reading=theirs, writing=ours)
                replies, stdout = pipe(reading=ours, writing=theirs)
                stdio = FileStream(reading=replies, writing=requests)
            elif launch.shares_terminal:
                stdin, stdout = 0, errors
            else:
                stdin, stdout = theirs.enter_context(Path(os.devnull).open("rb")).fileno(), errors
            files = (stdin, stdout, errors, reporting, *_ruleset(launch, theirs))
            pid, wait = (server.fork if server else _spawn)(order, files)
            self._tell_janitor(pid)
            ours.pop_all()
        return PosixGroup(
            pid,
            launch,
            reap=partial(self._reap, pid, wait),
            log=log,
            report=report,
            stdio=stdio,
            preloaded_bytes=server.greeting().preloaded_bytes if server else 0,
        )

    def close(self) -> None:
        assert self._janitor.stdin
        with suppress(ArenaError, ValueError):
            self._tell_janitor(0)  # A process forked meanwhile holds the pipe open.
        self._janitor.stdin.close()
        for server in list(self._servers.values()):
            server.end()
        self._janitor.wait()

    def _reap(self, pid: int, wait: Callable[[], int]) -> int:
        self._tell_janitor(-pid)
        return wait()

    def _tell_janitor(self, group: int) -> None:
        assert self._janitor.stdin
        try:
            self._janitor.stdin.write(b"%d\n" % group)
        except BrokenPipeError as error:
            raise ArenaError("The process that cleans up has died. Is the machine out of memory?") from error

    def _server_for(self, preload: Preload) -> ForkServer:
        libraries = preload.libraries
        with self._adding:
            if libraries not in self._servers:
                self._servers[libraries] = spares.pop() if spares and not libraries else ForkServer(libraries)
        server = self._servers[libraries]
        if libraries and not server.can_serve(preload.own_modules):
            return self._server_for(Preload())
        return server


def _ruleset(launch: Launch, closing: ExitStack) -> list[int]:
    """Landlock's rules, if the run has that layer."""
    if not (version := launch.confinement.landlock_abi):
        return []
    from arena.runner.sandbox import landlock

    rules = landlock.ruleset(version, launch.confinement.readable, launch.folder, launch.address)
    closing.callback(os.close, rules)
    return [rules]


def _spawn(order: bytes, files: Sequence[int]) -> tuple[int, Callable[[], int]]:
    stdin, stdout, stderr, *others = files
    command = [*python_command("system.posix.child", "spawned", order.decode()), *map(str, others)]
    process = start_clean(command, stdin=stdin, stdout=stdout, stderr=stderr, pass_fds=others)
    return process.pid, process.wait
