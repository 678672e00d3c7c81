"""What the runner needs from an operating system."""

import os
import socket
from contextlib import AbstractContextManager, ExitStack
from pathlib import Path, PurePath
from typing import NamedTuple, Protocol

from arena.language import tr_kept
from arena.runner.bot import ProcessFailure
from arena.runner.launch import Launch, Preload


class Stream(Protocol):
    """Bytes to and from a bot. No call waits for longer than it is told to."""

    def write(self, data: bytes | bytearray) -> int:
        """Send what fits at once, and return how much that was. Raises `ConnectionError` if no one can read it."""

    def read(self, seconds: float, has_more_to_write: bool = False) -> bytes | None:
        """What has come; empty at the end; None if nothing came in time, or if there is room to write more."""

    def end_writing(self) -> None:
        """Let the bot read the end of its input."""

    def close(self) -> None: ...


class Footprint(NamedTuple):
    memory: int
    """Bytes that it has written to, or may share only with its own processes. Mapped files do not count."""
    threads: int


class ProcessGroup(Protocol):
    """A process and all that it starts. The referee's thread uses it, and so does the thread that minds it."""

    stdio: Stream | None
    """Its standard input and output, if the launch asked for them. Whoever takes it closes it."""

    def read_log(self, seconds: float) -> bytes | None:
        """What it has printed; empty at the end; None if nothing came in time."""

    def cpu_seconds(self) -> float:
        """Of all its threads and processes so far, ended ones too. One thread calls this at a time."""

    def is_asleep(self) -> bool:
        """None of its threads runs or waits for a core. Asked only where `System.has_fair_clock`."""

    def footprint(self) -> Footprint: ...

    def has_ended(self) -> bool:
        """Whether its first process has."""

    def show_stack(self) -> None:
        """Have a Python bot print where it is, if this system can."""

    def kill(self) -> None:
        """End it all, without waiting."""

    def stop(self) -> int:
        """End it all, and return its first process's exit status; negative for a signal."""

    def setup_failure(self) -> str | None:
        """After `stop`: None if the bot's own code got to run. Otherwise why not, which may be empty."""

    def close(self) -> None:
        """After `stop`, once the log is read."""


class Starter(Protocol):
    """Starts the processes of one launcher. They and its folder go when it is closed, or when this process dies."""

    def start(self, launch: Launch, preload: Preload) -> ProcessGroup: ...

    def close(self) -> None:
        """It takes no lock, so that a signal handler may call it."""


class System(Protocol):
    has_fair_clock: bool
    """It can tell a bot that sleeps from one that waits for a core."""

    def temp_folder(self) -> Path:
        """Where temporary folders go."""

    def starter(self, folder: Path) -> Starter:
        """`folder` is made next, and is the starter's to remove."""

    def stream(self, connection: socket.socket) -> Stream:
        """It takes the socket over."""

    def locked(self, path: Path) -> AbstractContextManager[object]:
        """Wait for a lock on this file, which is made if need be. A holder that dies lets go."""

    def link(self, source: Path, target: Path) -> None:
        """Make a file or folder appear at `target` too: cheaply if possible, or else as a copy."""

    def remove_folder(self, folder: Path) -> None:
        """Whatever a bot has made of it."""

    def find_program(self, name: str, folder: Path) -> Path:
        """The file to run for a command's first word. Raises `ProcessFailure` if there is none."""

    def check_can_execute(self, folder: Path) -> None:
        """Raise `ArenaError` if this disk runs no programs and loads no libraries."""

    def check_open_files(self) -> None:
        """Raise `ArenaError` unless there are enough to spare for one more bot."""


def no_program(name: str, *, is_in_folder: bool) -> ProcessFailure:
    """The failure of a command whose first word was not found."""
    path = PurePath(name)
    if path.anchor:
        text = tr_kept("there is no program {name!r} on this machine", name=name)
    elif path.name != name:
        text = tr_kept("there is no program {name!r} in the bot's folder", name=name)
    else:
        text = tr_kept("there is no program {name!r} on the PATH", name=name)
        if is_in_folder:
            text += ". " + tr_kept("For the one in the bot's folder, write {path}", path="./" + name)
    return ProcessFailure("crash", text)


def pipe(reading: ExitStack, writing: ExitStack) -> tuple[int, int]:
    """Each end is closed with its stack."""
    ends = os.pipe()
    reading.callback(os.close, ends[0])
    writing.callback(os.close, ends[1])
    return ends
