"""One life of a bot or of its build: its clock, its log, its last words, and the limits on all its processes."""

import os
import random
import re
import signal
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from time import perf_counter
from typing import NamedTuple

from arena.errors import ArenaError
from arena.language import tr_kept, tr_later
from arena.runner.bot import extend_log
from arena.runner.folders import Size, exceeds
from arena.runner.launch import (
    JAVA_BANNER,
    MOST_THREADS,
    MOST_WRITTEN_BYTES,
    MOST_WRITTEN_FILES,
    PACKAGE,
    Launch,
    not_confined,
)
from arena.runner.system import this_system
from arena.runner.system.interface import ProcessGroup
from arena.text import shorten

_BETWEEN_LOOKS = (0.01, 0.03)
"""Drawn at random, so that a bot cannot wake up for them."""
_LONGEST_STEP = 0.1
_LONGEST_GAP = 1.0
"""More than these between two looks, or two readings, means that the referee itself was stopped or starved."""
LEAST_SHARE = 1 / 20
"""Of any wait, a bot pays at least this much. So the limits bound its cost even if it only seems to want a core."""
_chance = random.Random()
_KEPT_BYTES = 2000
_BANNER = re.compile(re.escape(JAVA_BANNER) + rb".*\n")
_HOSTS_FRAME = (str(PACKAGE), '"<string>"', "<frozen importlib")
_JVM_HEADING = "Error occurred during initialization"
_THROWN = re.compile(r"\S*(Error|Exception)\b|thread '.*' panicked|panic:")
_LEAVING = re.compile(r"^SystemExit\b.*", re.MULTILINE)
_OWN_FRAME = re.compile(r'^  File "(?![/<]|\w:)(.+)", line (\d{1,9})', re.MULTILINE)
_REPORTED = re.compile(r"\berror\b|undefined reference|not found|denied|not permitted", re.IGNORECASE)
_REFUSED = re.compile(r"Permission denied|not permitted|EACCES|EPERM|AccessDenied")
_RULES = tr_later("The sandbox keeps a bot to its own folder, and off the network.")
_BETWEEN_ROUNDS = 0.2
_BETWEEN_CHORES = 0.02
_READS_AFTER_STOP = 20
"""A child that got away may hold the log open for ever."""


class Endings(NamedTuple):
    """The sentences for each way in which a process can end."""

    exited: str
    killed: str
    threads: str
    memory: str
    disk: str

    def overfilled(self) -> str:
        return tr_kept(self.disk, mb=MOST_WRITTEN_BYTES >> 20, files=MOST_WRITTEN_FILES)


OF_A_BOT = Endings(
    exited=tr_later("the bot exited with status {status:d}"),
    killed=tr_later("the bot was killed by signal {signal:d} ({name})"),
    threads=tr_later("the bot started more than {most:d} threads and processes"),
    memory=tr_later("the bot used more than memory_mb ({mb:d} MB)"),
    disk=tr_later("the bot filled its scratch folder ({mb:d} MB, {files:,} files)"),
)
OF_A_BUILD = Endings(
    exited=tr_later("the build exited with status {status:d}"),
    killed=tr_later("the build was killed by signal {signal:d} ({name})"),
    threads=tr_later("the build started more than {most:d} threads and processes"),
    memory=tr_later("the build used more than a build's memory ({mb:d} MB)"),
    disk=tr_later("the build filled its scratch folder ({mb:d} MB, {files:,} files)"),
)


class Clock:
    """What a bot pays for. The referee's thread times its waits with it, and any thread may call `read_cpu`.

    The kernel counts the running. The sleeping is sampled: about every 20 ms of waiting, the referee looks whether any
    of the bot's threads wants a core. So a bot pays nothing for a busy machine, nor for a referee that was stopped.
    """

    def __init__(self, group: ProcessGroup) -> None:
        self._group = group
        self._is_fair = this_system().has_fair_clock
        self._lock = threading.Lock()
        self._cpu = self._asleep = self._waited = 0.0
        self._reading, self._read_at = 0.0, perf_counter()
        self._marked_at = 0.0
        self._unseen = 0.0
        """The time waited since the last look."""
        self._due = _chance.uniform(*_BETWEEN_LOOKS)
        self._last_look: tuple[float, float] | None = None
        self.silence = 0.0
        """The charge for the present wait, from its first look on."""

    @property
    def charged(self) -> float:
        if self._is_fair:
            return max(self._cpu + self._asleep, LEAST_SHARE * self._waited)
        return max(self._cpu, self._waited)

    def lap(self) -> float:
        """The charge so far. The clock starts again from nothing."""
        self.read_cpu()
        with self._lock:
            charged, self._cpu, self._asleep, self._waited = self.charged, 0.0, 0.0, 0.0
        self._unseen = 0.0
        return charged

    def read_cpu(self) -> None:
        with self._lock:
            reading, now = max(self._reading, self._group.cpu_seconds()), perf_counter()
            self._cpu += (reading - self._reading) * _LONGEST_GAP / max(_LONGEST_GAP, now - self._read_at)
            self._reading, self._read_at = reading, now

    def start_waiting(self) -> float:
        """The seconds until the next look."""
        self._marked_at, self._last_look, self.silence = perf_counter(), None, 0.0
        if self._due <= self._unseen:  # It fell between two waits, and now the bot has only just been woken.
            self._due = self._unseen + _chance.uniform(0, _BETWEEN_LOOKS[0] / 2)
        return self._due - self._unseen

    def mark(self) -> float:
        """Count the wait up to now. Returns the seconds until the next look, or 0 if it is due."""
        now = perf_counter()
        step, self._marked_at = min(now - self._marked_at, _LONGEST_STEP), now
        self._waited += step
        self._unseen += step
        return max(0.0, self._due - self._unseen)

    def sees_it_asleep(self) -> bool:
        return not self._is_fair or self._group.is_asleep()

    def look(self, is_asleep: bool) -> None:
        """What a look found stands for all the waiting since the last one."""
        self.mark()
        if is_asleep:
            self._asleep += min(self._unseen, _LONGEST_STEP)
        self._unseen, self._due = 0.0, _chance.uniform(*_BETWEEN_LOOKS)
        self.read_cpu()
        used = self._cpu + self._asleep
        if self._last_look:
            waited = self._waited - self._last_look[1]
            self.silence += min(waited, max(used - self._last_look[0], LEAST_SHARE * waited))
        self._last_look = used, self._waited


class LastWords:
    """The start and the end of what a process printed, which say why it failed."""

    def __init__(self, folder: str, is_confined: bool) -> None:
        self._folder = folder
        self._is_confined = is_confined
        self._first = self._last = b""

    def add(self, data: bytes) -> bytes:
        """Returns what of it belongs in the log."""
        data = _BANNER.sub(b"", data)
        self._first += data[: _KEPT_BYTES - len(self._first)]
        self._last = (self._last + data[-_KEPT_BYTES:])[-_KEPT_BYTES:]
        return data

    def forget(self) -> None:
        self._first = self._last = b""

    def trace(self) -> str:
        """The end, where a crash shows."""
        return "\n".join(self._lines(self._last))

    def opening(self) -> str:
        """The start, where a compiler's first error is."""
        return "\n".join(self._lines(self._first))

    def error_line(self) -> str:
        """The line that best says why a program ended."""
        for lines in map(self._lines, (self._last, self._first)):  # A long traceback may start with its cause.
            for number, line in reversed(list(enumerate(lines))):
                if _THROWN.match(line):
                    length = 2 if line.startswith(_JVM_HEADING) else 1  # The JVM gives its cause in the next line.
                    return self._explained(": ".join(lines[number : number + length]))
        return self._reported(self._lines(self._last))

    def python_place(self) -> str:
        """Where in its own files a Python bot called `sys.exit`, and with what; or where it was struck down."""
        trace = self.trace()
        if (leaving := _LEAVING.findall(trace)) and (frames := _OWN_FRAME.findall(trace)):
            file, line = frames[-1]
            return tr_kept("{file}, line {line:d}: {error}", file=file, line=int(line), error=shorten(leaving[-1], 220))
        frames = _OWN_FRAME.findall(trace.partition("(most recent call first)")[2])
        return tr_kept("{file}, line {line:d}", file=frames[0][0], line=int(frames[0][1])) if frames else ""

    def first_error(self) -> str:
        """The line that best says why a build failed."""
        return self._reported(self._lines(self._first) + self._lines(self._last))

    def _reported(self, lines: list[str]) -> str:
        """The first that speaks of an error, or else the last."""
        return self._explained(next(filter(_REPORTED.search, lines), lines[-1] if lines else ""))

    def _explained(self, line: str) -> str:
        line = shorten(line.strip(), 220)
        return f"{line}. {_RULES}" if self._is_confined and _REFUSED.search(line) else line

    def _lines(self, data: bytes) -> list[str]:
        lines = data.decode(errors="replace").replace(f"{self._folder}{os.sep}", "").splitlines()
        return [line for line in lines if line and not any(mark in line for mark in _HOSTS_FRAME)]


class Process:
    """A running program, with a thread that reads its log and holds it to its limits."""

    def __init__(
        self,
        group: ProcessGroup,
        launch: Launch,
        quota: Size,
        endings: Endings,
        chore: Callable[[], None] | None = None,
    ) -> None:
        """The minding thread does `chore` many times a second."""
        self.group = group
        self.clock = Clock(group)
        self.log = b""
        self.last_words = LastWords(launch.folder, is_confined=launch.confinement.has_a_layer)
        self.complaint = ""
        """The limit for which it was killed."""
        self._launch = launch
        self._quota = quota
        self._endings = endings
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
        cause = tr_kept(self._endings.exited, status=status)
        if status < 0:
            cause = tr_kept(self._endings.killed, signal=-status, name=signal.strsignal(-status))
        if self._setup_failure is not None:
            raise not_confined(self._setup_failure or self.last_words.error_line() or cause)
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
                if is_stopping:
                    reads_left -= 1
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
            return tr_kept(self._endings.threads, most=MOST_THREADS)
        if memory > self._launch.memory_mb * 2**20:
            return tr_kept(self._endings.memory, mb=self._launch.memory_mb)
        return self._endings.overfilled() if exceeds(self._launch.folder, self._quota) else ""
