"""Bots on Windows: each starts afresh in a job object of its own, which is watched from outside."""

import msvcrt
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import msgspec
import psutil

from arena.errors import ArenaError
from arena.language import tr_kept
from arena.runner.bot import ProcessFailure
from arena.runner.launch import Launch, Preload, bot_environment, clean_environment, python_command
from arena.runner.system.interface import Footprint, ProcessGroup, Starter, Stream, no_program, pipe
from arena.runner.system.windows import janitor, kernel, program
from arena.runner.system.windows.streams import PipeStream, SocketStream

_SECONDS_TO_DIE = 2
_SECONDS_TO_SET_UP = 120
_NEEDED = ("SYSTEMROOT", "SYSTEMDRIVE", "WINDIR", "COMSPEC", "PATHEXT", "PROCESSOR_ARCHITECTURE")
"""Without these, sockets do not open and programs are not found."""
_ENDINGS = (".exe", ".com", ".bat", ".cmd")
_NOT_A_PROGRAM = (191, 193, 216)

assert sys.platform == "win32"


class Windows:
    has_fair_clock = False

    def temp_folder(self) -> Path:
        return Path(tempfile.gettempdir()).resolve()

    def starter(self, folder: Path) -> Starter:
        return WindowsStarter(folder)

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
            text = tr_kept("Windows cannot run {name}. Name its interpreter first, or build an .exe", name=name)
            raise ProcessFailure("crash", text)
        raise no_program(name, is_in_folder=_first_file([str(folder)], names) is not None)

    def check_can_execute(self, folder: Path) -> None:
        """No disk is mounted noexec."""

    def check_open_files(self) -> None:
        """A process may have thousands."""


def _first_file(folders: list[str], names: list[str]) -> Path | None:
    """`shutil.which` would look in the organiser's working folder first."""
    paths = (Path(folder, name) for folder in folders if folder for name in names)
    return next((path.absolute() for path in paths if os.path.isfile(path)), None)  # noqa: PTH113 - Path may raise


class Events(NamedTuple):
    """What a Python bot's process and its referee tell each other without a word."""

    is_set_up: int
    show_stack: int


class WindowsGroup:
    def __init__(
        self, job: kernel.Job, process: int, *, log: Stream, stdio: Stream | None, events: Events | None
    ) -> None:
        self.stdio = stdio
        self.is_closed = False
        self._job = job
        self._process = process
        self._log = log
        self._events = events
        self._cpu_to_set_up = 0.0

    def wait_until_set_up(self) -> None:
        """Python and the host load on no bot's clock, as where they are forked. A virus scanner can make that slow."""
        if not self._events:
            return
        give_up = time.monotonic() + _SECONDS_TO_SET_UP
        while not (kernel.is_set(self._events.is_set_up, 50) or self.has_ended()):
            if time.monotonic() > give_up:
                raise ArenaError(f"Python did not start within {_SECONDS_TO_SET_UP} s. No bot is to blame.")
        self._cpu_to_set_up = self._job.cpu_seconds()

    def read_log(self, seconds: float) -> bytes | None:
        data = self._log.read(seconds)
        return data and data.replace(b"\r\n", b"\n")

    def cpu_seconds(self) -> float:
        return self._job.cpu_seconds() - self._cpu_to_set_up

    def is_asleep(self) -> bool:
        """Windows does not tell, so all waiting is charged."""
        return True

    def footprint(self) -> Footprint:
        memory = threads = 0
        for pid in self._job.process_ids():
            with suppress(psutil.Error):
                process = psutil.Process(pid)
                used = process.memory_info()
                memory += min(used.rss, used.vms)  # On Windows, vms is what it has committed for itself.
                threads += process.num_threads()
        return Footprint(memory=memory, threads=threads)

    def has_ended(self) -> bool:
        return kernel.is_set(self._process)

    def show_stack(self) -> None:
        if self._events:
            kernel.set_event(self._events.show_stack)

    def kill(self) -> None:
        self._job.kill()

    def stop(self) -> int:
        self.kill()
        status = kernel.exit_status(self._process)
        give_up = time.monotonic() + _SECONDS_TO_DIE
        while self._job.process_ids() and time.monotonic() < give_up:
            time.sleep(0.001)  # Until then they hold the bot's folder open.
        return status

    def setup_failure(self) -> str | None:
        return "" if self._events and not kernel.is_set(self._events.is_set_up) else None

    def close(self) -> None:
        self.is_closed = True
        self._log.close()
        self._job.close()
        for handle in (self._process, *(self._events or ())):
            kernel.close(handle)


class WindowsStarter:
    def __init__(self, folder: Path) -> None:
        self._groups: list[WindowsGroup] = []
        self._janitor = subprocess.Popen(
            [sys.executable, "-I", "-S", janitor.__file__, str(folder)],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            cwd=folder.parent,  # Windows lets no one delete a folder in which a process stands.
            creationflags=subprocess.CREATE_NO_WINDOW,
        )

    def start(self, launch: Launch, preload: Preload) -> ProcessGroup:
        with ExitStack() as theirs, ExitStack() as ours:
            log, errors = pipe(reading=ours, writing=theirs)
            stdin = theirs.enter_context(Path(os.devnull).open("rb")).fileno()
            if launch.shares_terminal:
                stdin, errors = os.dup(0), os.dup(2)
                for copy in (stdin, errors):
                    theirs.callback(os.close, copy)
            stdout = errors
            if launch.uses_stdio:
                stdin, requests = pipe(reading=theirs, writing=ours)
                replies, stdout = pipe(reading=ours, writing=theirs)
            events = None if launch.command else Events(kernel.new_event(), kernel.new_event())
            for event in events or ():
                ours.callback(kernel.close, event)
            job = kernel.Job(memory=launch.memory_mb * 2**20)
            ours.callback(job.close)
            process = _start(job, launch, [*map(msvcrt.get_osfhandle, (stdin, stdout, errors)), *(events or ())])
            ours.pop_all()
        stdio = PipeStream(reading=replies, writing=requests) if launch.uses_stdio else None
        started = WindowsGroup(job, process, log=PipeStream(reading=log), stdio=stdio, events=events)
        self._groups = [*(each for each in self._groups if not each.is_closed), started]
        try:
            started.wait_until_set_up()
        except BaseException:
            started.close()
            raise
        return started

    def close(self) -> None:
        for each in self._groups:
            if not each.is_closed:
                each.kill()
        assert self._janitor.stdin
        self._janitor.stdin.close()
        self._janitor.wait()


def _start(job: kernel.Job, launch: Launch, handles: list[int]) -> int:
    """After the three standard streams, `handles` has a Python bot's events."""
    for handle in handles:
        os.set_handle_inheritable(handle, True)
    order = msgspec.json.encode([launch, *handles[3:]]).decode()
    command = launch.command or python_command("system.windows.child", "spawned", order)
    environment = (
        {name: os.environ[name] for name in _NEEDED if name in os.environ}
        | clean_environment()
        | bot_environment(launch)
        | dict.fromkeys(("TEMP", "TMP", "USERPROFILE"), launch.folder)
        | {"USERNAME": "bot"}
    )
    # Either flag keeps Ctrl-C away. The second also keeps a window from opening, but costs one more process.
    apart = subprocess.CREATE_NEW_PROCESS_GROUP if kernel.has_console() else subprocess.CREATE_NO_WINDOW
    try:
        return job.start(command, launch.folder, environment, handles, 0 if launch.shares_terminal else apart)
    except OSError as error:
        if launch.command and (error.winerror in _NOT_A_PROGRAM or isinstance(error, PermissionError)):
            why = tr_kept("it is no program for this Windows") if error.winerror in _NOT_A_PROGRAM else error.strerror
            text = tr_kept("cannot run the program {name}: {reason}", name=Path(command[0]).name, reason=why)
            raise ProcessFailure("crash", text) from None
        raise
