"""What arena's own processes need on Linux and macOS: the command, and the workers. Every command imports it."""

import fcntl
import os
import select
import shlex
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import subprocess

INTERRUPTS = (signal.SIGINT, signal.SIGTERM, signal.SIGALRM)
"""The signals that stop the command."""
ENDINGS = (signal.SIGTERM, signal.SIGHUP)
"""Those that stop a worker."""
APART: dict[str, Any] = {"start_new_session": True}
"""Options of `Popen` for a process that Ctrl-C does not reach."""


def use_utf8() -> None:
    """File names must mean the same here, in the config and in the bots' processes."""
    if sys.getfilesystemencoding() != "utf-8":
        os.environ.setdefault("PYTHONIOENCODING", sys.stdout.encoding)
        os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]])


def keep_exit_statuses() -> None:
    """If our parent ignored this signal, no child's exit status could be read."""
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)


def step_back(niceness: int) -> None:
    """Give way to other processes. For a process that is `APART`, since Linux may share the cores among sessions first.

    A session then has a niceness of its own, and that of its processes counts only among themselves.
    """
    if (total := os.nice(niceness)) > 0:
        with suppress(OSError):
            Path("/proc/self/autogroup").write_text(str(total))


def interrupt_again(seconds: float) -> None:
    """Have one of `INTERRUPTS` arrive after that time, at least once. A signal handler may call it."""
    signal.setitimer(signal.ITIMER_REAL, seconds)


def stop_interrupting() -> None:
    signal.setitimer(signal.ITIMER_REAL, 0)


def can_write(file: int) -> bool:
    """Without waiting."""
    return bool(select.select([], [file], [], 0)[1])


def ask_to_end(worker: "subprocess.Popen[bytes]") -> None:
    worker.terminate()


@contextmanager
def try_lock(path: Path) -> Iterator[bool]:
    """Whether the block has the lock on this folder. The system takes it back if the process dies."""
    handle = os.open(path, os.O_RDONLY)
    try:
        try:
            fcntl.flock(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            has_it = False
        else:
            has_it = True
        yield has_it
    finally:
        os.close(handle)


def quoted(word: str) -> str:
    """As a user would type it into a shell."""
    return shlex.quote(word)
