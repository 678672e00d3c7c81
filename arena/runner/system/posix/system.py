"""Files, programs and limits on Linux and macOS."""

import fcntl
import os
import resource
import shutil
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from arena.errors import ArenaError
from arena.runner.launch import MOST_OPEN_FILES
from arena.runner.system.interface import Starter, Stream, no_program
from arena.runner.system.posix import janitor
from arena.runner.system.posix.group import has_schedstat
from arena.runner.system.posix.starter import FileStream, PosixStarter

_LONGEST_TEMP_PATH = 60
"""An ipc:// path holds about 100 bytes."""
_SPARE_FILES = 24


class Posix:
    def __init__(self) -> None:
        self.has_fair_clock = has_schedstat()

    def temp_folder(self) -> Path:
        """`tempfile.gettempdir` writes a file to try each folder, and a signal can leave that file behind."""
        for name in filter(None, [*map(os.environ.get, ("TMPDIR", "TEMP", "TMP")), "/tmp", "/var/tmp", "."]):
            folder = os.path.realpath(name)
            if folder.isascii() and len(folder) <= _LONGEST_TEMP_PATH and os.access(f"{folder}/.", os.W_OK | os.X_OK):
                return Path(folder)
        raise ArenaError("There is no folder for temporary files. Set TMPDIR to one with a short path.")

    def starter(self, folder: Path) -> Starter:
        self.check_open_files()
        return PosixStarter(folder)

    def stream(self, connection: socket.socket) -> Stream:
        with connection:
            return FileStream(reading=os.dup(connection.fileno()), writing=os.dup(connection.fileno()))

    @contextmanager
    def locked(self, path: Path) -> Iterator[None]:
        with path.open("a") as file:
            fcntl.flock(file, fcntl.LOCK_EX)
            try:
                yield
            finally:
                fcntl.flock(file, fcntl.LOCK_UN)  # A process forked meanwhile holds the file open.

    def link(self, source: Path, target: Path) -> None:
        target.symlink_to(source)

    def remove_folder(self, folder: Path) -> None:
        janitor.remove_folder(str(folder))

    def find_program(self, name: str, folder: Path) -> Path:
        found = str(folder / name) if "/" in name else shutil.which(name)
        if not found or not os.path.isfile(found):  # noqa: PTH113 - Path raises for a name that is too long
            raise no_program(name, is_in_folder=os.path.isfile(folder / name))  # noqa: PTH113
        return Path(found).absolute()

    def check_can_execute(self, folder: Path) -> None:
        if os.statvfs(folder).f_flag & getattr(os, "ST_NOEXEC", 0):
            raise ArenaError(
                f"{folder} is mounted noexec, so a bot's own programs and libraries cannot run there. "
                "No bot is to blame. Set TMPDIR to another folder."
            )

    def check_open_files(self) -> None:
        limit, most = resource.getrlimit(resource.RLIMIT_NOFILE)
        if limit == resource.RLIM_INFINITY:
            return
        needed = max(len(os.listdir("/dev/fd")) + _SPARE_FILES, MOST_OPEN_FILES if 0 <= most < MOST_OPEN_FILES else 0)  # noqa: PTH208
        if limit < needed:
            raise ArenaError(
                f"Too few open files are allowed: {limit}, where {needed} are needed. "
                "No bot is to blame. Raise the limit with `ulimit -n 1024`."
            )
