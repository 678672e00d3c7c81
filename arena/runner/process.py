"""One life of a bot or of its build, and the thread that minds it: its log, and the limits on all its processes."""

import signal
import threading
import time
from collections.abc import Callable
from contextlib import suppress

from arena.errors import ArenaError
from arena.model.match import FaultKind, extend_log
from arena.runner.clock import Clock
from arena.runner.folders import Size, exceeds
from arena.runner.last_words import LastWords
from arena.runner.launch import MOST_THREADS, MOST_WRITTEN_BYTES, MOST_WRITTEN_FILES, Launch
from arena.runner.sandbox import not_confined
from arena.runner.system.interface import ProcessGroup

_BETWEEN_ROUNDS = 0.2
_BETWEEN_CHORES = 0.02
_READS_AFTER_STOP = 20
"""A child that got away may hold the log open for ever."""


class ProcessFailure(Exception):
    """The process is of no more use."""

    def __init__(self, kind: FaultKind, message: str, trace: str = "") -> None:
        super().__init__(message)
        self.kind: FaultKind = kind
        self.message = message
        self.trace = trace


class Process:
    def __init__(
        self,
        group: ProcessGroup,
        launch: Launch,
        quota: Size,
        memory_limit: str,
        chore: Callable[[], None] | None = None,
    ) -> None:
        """`memory_limit` names that limit for the author. The minding thread does `chore` many times a second."""
        self.group = group
        self.clock = Clock(group)
        self.log = b""
        self.last_words = LastWords(launch.folder, is_confined=launch.confinement.has_a_layer)
        self.complaint = ""
        """The limit for which it was killed."""
        self._launch = launch
        self._quota = quota
        self._memory_limit = memory_limit
        self._chore = chore
        self._status: int | None = None
        self._setup_failure: str | None = None
        self._stopping = threading.Event()
        self._minder = threading.Thread(target=self._mind, daemon=True)
        try:
            self._minder.start()
        except RuntimeError as error:
            group.stop()
            group.close()
            raise ArenaError("This machine allows no more threads. No bot is to blame. See `ulimit -u`.") from error

    def stop(self) -> int:
        """End it, and return its exit status."""
        if self._status is None:
            self._stopping.set()
            self._status = 1
            try:
                self.clock.read_cpu()
                self._status = self.group.stop()
                self._setup_failure = self.group.setup_failure()
            finally:
                self._minder.join()
                self.group.close()
        return self._status

    def cause_of_death(self) -> str:
        """For a process that has ended by itself. If that was before the bot's code ran, the machine has failed."""
        status = self.stop()
        if self.complaint:
            return self.complaint
        cause = f"exited with status {status}"
        if status < 0:
            cause = f"was killed by signal {-status} ({signal.strsignal(-status)})"
        if self._setup_failure is not None:
            raise not_confined(self._setup_failure or self.last_words.error_line() or f"it {cause}")
        return cause

    def _mind(self) -> None:
        """It goes on while the referee waits for another bot."""
        pause = _BETWEEN_CHORES if self._chore else _BETWEEN_ROUNDS
        due, reads_left, is_open = time.monotonic() + _BETWEEN_ROUNDS, _READS_AFTER_STOP, True
        while reads_left:
            is_stopping = self._stopping.is_set()
            data = self.group.read_log(pause) if is_open else b""
            if data:
                self.log = extend_log(self.log, self.last_words.add(data))
                reads_left -= is_stopping
            elif is_stopping or (data is not None and self._stopping.wait(pause)):
                break
            is_open = data != b""
            if self._chore and not self._stopping.is_set():
                self._chore()
            if time.monotonic() > due and not self._stopping.is_set():
                with suppress(OSError):  # The machine is short of something, which the referee will find.
                    self._enforce_limits()
                due = time.monotonic() + _BETWEEN_ROUNDS

    def _enforce_limits(self) -> None:
        self.clock.read_cpu()
        if complaint := self._passed_limit():
            self.complaint = self.complaint or complaint
            self.group.kill()

    def _passed_limit(self) -> str:
        memory, threads = self.group.footprint()
        if threads > MOST_THREADS:
            return f"started more than {MOST_THREADS} threads and processes"
        if memory > self._launch.memory_mb * 2**20:
            return f"used more than {self._memory_limit} ({self._launch.memory_mb} MB)"
        return OVERFILLED if exceeds(self._launch.folder, self._quota) else ""


OVERFILLED = f"filled its scratch folder ({MOST_WRITTEN_BYTES >> 20} MB, {MOST_WRITTEN_FILES:,} files)"
