"""Starts each bot afresh, in a job object of its own."""

import msvcrt
import os
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import msgspec

from arena.runner.environment import bot_environment, clean_environment
from arena.runner.launch import Launch, Preload
from arena.runner.process import ProcessFailure
from arena.runner.starting import python_command
from arena.runner.system.interface import ProcessGroup
from arena.runner.system.pipes import pipe
from arena.runner.system.windows import group, janitor, kernel
from arena.runner.system.windows.streams import PipeStream

assert sys.platform == "win32"

_NEEDED = ("SYSTEMROOT", "SYSTEMDRIVE", "WINDIR", "COMSPEC", "PATHEXT", "PROCESSOR_ARCHITECTURE")
"""Without these, sockets do not open and programs are not found."""
_NOT_A_PROGRAM = (191, 193, 216)


class WindowsStarter:
    def __init__(self, folder: Path) -> None:
        self._groups: list[group.WindowsGroup] = []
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
            events = None if launch.command else group.Events(kernel.new_event(), kernel.new_event())
            for event in events or ():
                ours.callback(kernel.close, event)
            job = kernel.Job(memory=launch.memory_mb * 2**20)
            ours.callback(job.close)
            process = _start(job, launch, [*map(msvcrt.get_osfhandle, (stdin, stdout, errors)), *(events or ())])
            ours.pop_all()
        stdio = PipeStream(reading=replies, writing=requests) if launch.uses_stdio else None
        started = group.WindowsGroup(job, process, log=PipeStream(reading=log), stdio=stdio, events=events)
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
            why = "it is no program for this Windows" if error.winerror in _NOT_A_PROGRAM else error.strerror
            raise ProcessFailure("crash", f"cannot run {Path(command[0]).name}: {why}") from None
        raise
