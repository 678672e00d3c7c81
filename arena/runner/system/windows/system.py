"""Files, programs and limits on Windows."""

import os
import shutil
import socket
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from arena.runner.system.interface import CannotRun, Starter, Stream
from arena.runner.system.windows import janitor, program, starter
from arena.runner.system.windows.streams import SocketStream

assert sys.platform == "win32"

_ENDINGS = (".exe", ".com", ".bat", ".cmd")


class Windows:
    has_fair_clock = False

    def temp_folder(self) -> Path:
        return Path(tempfile.gettempdir()).resolve()

    def starter(self, folder: Path) -> Starter:
        return starter.WindowsStarter(folder)

    def stream(self, connection: socket.socket) -> Stream:
        return SocketStream(connection)

    @contextmanager
    def locked(self, path: Path) -> Iterator[None]:
        while True:
            with program.try_lock(path) as has_it:
                if has_it:
                    yield
                    return
            time.sleep(0.05)

    def link(self, source: Path, target: Path) -> None:
        """A symbolic link takes a privilege that few accounts have."""
        (shutil.copytree if source.is_dir() else shutil.copy)(source, target)

    def remove_folder(self, folder: Path) -> None:
        janitor.remove_folder(folder)

    def find_program(self, name: str, folder: Path) -> Path:
        """A command written for Linux works too: `./bot` finds bot.exe, and `python3` is the Python that runs arena."""
        if name == "python3":  # The one on the PATH only opens the Microsoft Store, as a rule.
            return Path(sys.executable)
        is_path = "/" in name or "\\" in name
        names = [name] if name.lower().endswith(_ENDINGS) else [name + ending for ending in _ENDINGS]
        if found := _first_file([str(folder)] if is_path else os.get_exec_path(), names):
            return found
        if is_path and _first_file([str(folder)], [name]):
            raise CannotRun(f"Windows cannot run {name}. Name its interpreter first, or build an .exe")
        where = "on the PATH" if not is_path else "on this machine" if Path(name).anchor else "in the bot's folder"
        hint = f". For the one in the bot's folder, write ./{name}" * bool(_first_file([str(folder)], names))
        raise CannotRun(f"there is no program {name!r} {where}{hint}")

    def check_can_execute(self, folder: Path) -> None:
        """No disk is mounted noexec."""

    def check_open_files(self) -> None:
        """A process may have thousands."""


def _first_file(folders: list[str], names: list[str]) -> Path | None:
    """`shutil.which` would look in the organiser's working folder first."""
    paths = (Path(folder, name) for folder in folders if folder for name in names)
    return next((path.absolute() for path in paths if os.path.isfile(path)), None)  # noqa: PTH113 - Path may raise
