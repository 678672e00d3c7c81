"""What arena's own processes need on Windows. `posix/program.py` has the same names, and says what each is for."""

import _thread
import errno
import functools
import hashlib
import io
import os
import signal
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from arena.runner.system.windows import kernel

assert sys.platform == "win32"

INTERRUPTS = (signal.SIGINT, signal.SIGTERM, signal.SIGBREAK)
ENDINGS = (signal.SIGTERM,)
APART: dict[str, Any] = {"creationflags": subprocess.CREATE_NO_WINDOW}


class _Output(io.FileIO):
    def write(self, data: Any) -> int:
        try:
            return super().write(data)
        except OSError as error:  # This is how Windows says that a pipe's reader has left.
            raise BrokenPipeError if error.errno == errno.EINVAL else error from None


def use_utf8() -> None:
    """A file or a pipe gets the very bytes that it gets on Linux. A console takes Unicode as it is."""
    for name in ("stdout", "stderr"):
        stream = getattr(sys, name)
        if stream and not stream.isatty():
            encoding = stream.encoding if os.environ.get("PYTHONIOENCODING") else "utf-8"
            file = io.BufferedWriter(_Output(stream.fileno(), "w", closefd=False))
            setattr(sys, name, io.TextIOWrapper(file, encoding, newline="\n", line_buffering=name == "stderr"))


def keep_exit_statuses() -> None:
    """Windows always does."""


@functools.cache
def step_back(niceness: int) -> None:
    """Here a process keeps its priority."""


def interrupt_again(seconds: float) -> None:
    def keep_interrupting() -> None:
        while True:
            time.sleep(seconds)
            if callable(signal.getsignal(signal.SIGINT)):
                _thread.interrupt_main()

    _thread.start_new_thread(keep_interrupting, ())


def stop_interrupting() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)


def can_write(file: int) -> bool:
    """Only a console is sure not to block."""
    return os.isatty(file)


def ask_to_end(worker: "subprocess.Popen[bytes]") -> None:
    """Windows has no signal that lets a process clean up, so the worker's orders end instead."""
    assert worker.stdin
    with suppress(OSError):
        worker.stdin.close()


@contextmanager
def try_lock(path: Path) -> Iterator[bool]:
    """A folder cannot be locked, so the lock is a name that the whole machine shares."""
    digest = hashlib.sha256(os.fsencode(os.path.normcase(path.resolve()))).hexdigest()
    handle = kernel.claim_name(f"Global\\sette-arena-{digest}")
    try:
        yield handle is not None
    finally:
        if handle is not None:
            kernel.close(handle)


def quoted(word: str) -> str:
    return word if all(c.isalnum() or c in "\\/:._-" for c in word) else f'"{word}"'
