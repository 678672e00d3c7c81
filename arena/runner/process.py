"""One life of one bot's process, from its start to its death."""

import os
import select
import shutil
import signal
import threading
import time
from contextlib import suppress
from pathlib import Path

import psutil

from arena.model.bot import Bot
from arena.model.match import Conditions, FaultKind, extend_log
from arena.protocol.messages import ProtocolError
from arena.runner import sandbox, watchdog
from arena.runner.clock import TICK, MoveClock
from arena.runner.janitor import kill_group
from arena.runner.launch import Launch
from arena.runner.launcher import Launcher
from arena.runner.transport.zeromq import Channel, Disconnected
from arena.runner.watchdog import Watchdog

_LAST_WORDS_BYTES = 2000


class ProcessFailure(Exception):
    """The process is of no more use."""

    def __init__(self, kind: FaultKind, message: str, trace: str = "") -> None:
        super().__init__(message)
        self.kind: FaultKind = kind
        self.message = message
        self.trace = trace


class BotProcess:
    def __init__(self, launcher: Launcher, bot: Bot, conditions: Conditions, scratch: Path) -> None:
        self._launcher = launcher
        self._folder = launcher.snapshot(bot)
        self._conditions = conditions
        self._is_python = not bot.command
        command = _resolve(bot.command, self._folder)
        self._channel = Channel(launcher.context, None if conditions.portable else launcher.new_path(), TICK)
        launch = Launch(
            *(self._channel.address, str(self._folder), bot.file, command, str(scratch)),
            memory_mb=conditions.limits.memory_mb,
            sandboxed=conditions.sandbox != "off",
            readable=sandbox.readable(command[0] if command else ""),
            parent=launcher.parent(conditions.portable),
        )
        output, theirs = os.pipe()
        with Path(os.devnull).open("rb") as nothing:
            streams = (0, 2, 2) if conditions.debug else (nothing.fileno(), theirs, theirs)
            self.pid = launcher.start(launch, streams, conditions.portable)
        os.close(theirs)
        self.log = b""
        self._last_words = b""
        self._complaint = ""
        self._status: int | None = None
        self._stopping = threading.Event()
        guard = Watchdog(self.pid, scratch, conditions.limits.memory_mb)
        self._minder = threading.Thread(target=self._mind, args=(output, guard), daemon=True)
        self._minder.start()

    def send(self, message: bytes) -> None:
        try:
            self._channel.send(message)
        except Disconnected:
            raise self._crash() from None

    def receive(self, seconds: float, limit_name: str) -> bytes:
        """The next message. The clock starts after one tick, which covers the host's own delay."""
        clock = None
        due = time.monotonic() + TICK
        try:
            while (message := self._channel.receive()) is None:
                if time.monotonic() < due:
                    continue
                due = time.monotonic() + TICK / 2
                if self._has_ended():
                    raise self._crash()
                clock = clock or MoveClock(self.pid)
                if clock.tick() > seconds and not self._conditions.debug:
                    raise self._timeout(f"no answer within {limit_name} ({seconds:g} s)")
        except Disconnected:
            raise self._crash() from None
        except ProtocolError as error:
            raise ProcessFailure("protocol", str(error)) from None
        return message

    def stop(self) -> int:
        if self._status is None:
            self._stopping.set()
            if self._conditions.sandbox == "off" or not sandbox.layer("seccomp"):
                self._kill_descendants()
            self._status = self._launcher.stop(self.pid)
            self._channel.close()
            self._minder.join()
        return self._status

    def _kill_descendants(self) -> None:
        """Nothing has kept them in the bot's process group."""
        with suppress(psutil.Error):
            for child in psutil.Process(self.pid).children(recursive=True):
                with suppress(psutil.Error):
                    child.kill()

    def _has_ended(self) -> bool:
        try:
            return psutil.Process(self.pid).status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    def _crash(self) -> ProcessFailure:
        clock = MoveClock(self.pid)
        while not (ended := self._has_ended()) and clock.tick() < 10 * TICK:  # Sockets close a moment earlier.
            time.sleep(0.002)
        status = self.stop()
        if self._complaint or not ended:
            cause = self._complaint or "closed its socket"
        elif status < 0:
            cause = f"was killed by signal {-status} ({signal.strsignal(-status)})"
        else:
            cause = f"exited with status {status}"
        return ProcessFailure("crash", f"the bot {cause}", self._trace())

    def _timeout(self, message: str) -> ProcessFailure:
        if self._is_python:  # The host prints where the bot is.
            self._last_words = b""
            with suppress(ProcessLookupError):
                os.kill(self.pid, signal.SIGUSR1)
            time.sleep(TICK)
        self.stop()
        return ProcessFailure("timeout", message, self._trace())

    def _trace(self) -> str:
        """The end of the log, without the host's frames."""
        lines = self._last_words.decode(errors="replace").replace(f"{self._folder}{os.sep}", "").splitlines()
        ours = (str(sandbox.PACKAGE), '"<string>"', "<frozen importlib")
        return "\n".join(line for line in lines if line and not any(mark in line for mark in ours))

    def _mind(self, output: int, guard: Watchdog) -> None:
        """Drain the bot's output and watch its limits, also while the referee waits for another bot."""
        poll = select.poll()
        poll.register(output, select.POLLIN)
        reads_after_stop = 20  # A child that got away may hold the pipe open for ever.
        is_open = True
        while reads_after_stop:
            stopping = self._stopping.is_set()
            if is_open and poll.poll(1000 * watchdog.SECONDS):
                data = os.read(output, 2**16)
                is_open = bool(data)
                self.log = extend_log(self.log, data)
                self._last_words = (self._last_words + data[-_LAST_WORDS_BYTES:])[-_LAST_WORDS_BYTES:]
                reads_after_stop -= stopping
            elif stopping or (not is_open and self._stopping.wait(watchdog.SECONDS)):
                break
            if not self._stopping.is_set() and (complaint := guard.complaint()):
                self._complaint = self._complaint or complaint
                kill_group(self.pid)
        os.close(output)


def _resolve(command: tuple[str, ...], folder: Path) -> tuple[str, ...]:
    if not command:
        return ()
    program = shutil.which(folder / command[0] if os.sep in command[0] else command[0])
    if program is None:
        raise ProcessFailure("crash", f"there is no program {command[0]!r} that can be run")
    return (str(Path(program).absolute()), *command[1:])
