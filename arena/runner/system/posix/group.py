"""A bot's process group, from outside: what it uses, and how it is ended.

Linux is read directly, since this is asked many times a second.
"""

import os
import re
import select
import signal
import sys
import time
from collections.abc import Callable
from contextlib import suppress

import psutil

from arena.runner.launch import SEALED, Launch
from arena.runner.system.interface import Footprint, Stream
from arena.runner.system.posix.janitor import kill_group

_STATUS = re.compile(rb"^(RssAnon|RssShmem|VmRSS|Threads):\s*(\d+)", re.MULTILINE)
_TICKS_A_SECOND = os.sysconf("SC_CLK_TCK")
_SECONDS_TO_DIE = 2


def has_schedstat() -> bool:
    """A kernel without it, such as gVisor, shows a thread that waits for a core as one that runs."""
    with suppress(PermissionError):
        return bool(_read("/proc/self/schedstat"))
    return False


def group_members(group: int) -> list[int]:
    members = []
    for pid in psutil.pids():
        try:
            if os.getpgid(pid) == group:
                members.append(pid)
        except OSError:
            continue
    return members


def own_cpu_seconds(pid: int) -> float:
    """Of all its threads, ended ones too. Zero once the process is gone."""
    with suppress(OSError, psutil.Error):
        if sys.platform == "linux":
            return time.clock_gettime(~pid << 3 | 2)  # The id that clock_getcpuclockid(3) gives.
        return sum(psutil.Process(pid).cpu_times()[:2])
    return 0.0


def children_cpu_seconds(pid: int) -> float:
    """Of the ended children that it has waited for."""
    return sum(map(int, _stat(f"/proc/{pid}/stat")[13:15])) / _TICKS_A_SECOND


def is_runnable(pid: int) -> bool:
    """Whether any of its threads runs or waits for a core."""
    try:
        threads = os.listdir(f"/proc/{pid}/task")  # noqa: PTH208 - pathlib is slow
    except (FileNotFoundError, ProcessLookupError):
        return False
    return any(_stat(f"/proc/{pid}/task/{thread}/stat")[:1] == [b"R"] for thread in threads)


def has_ended(pid: int) -> bool:
    if sys.platform == "linux":
        return _stat(f"/proc/{pid}/stat")[:1] in ([], [b"Z"])
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def footprint(pid: int) -> Footprint:
    if sys.platform == "linux":
        status = {name: int(value) for name, value in _STATUS.findall(_read(f"/proc/{pid}/status"))}
        kilobytes = status.get(b"RssAnon", status.get(b"VmRSS", 0)) + status.get(b"RssShmem", 0)
        return Footprint(memory=1024 * kilobytes, threads=status.get(b"Threads", 0))
    with suppress(psutil.Error):
        process = psutil.Process(pid)
        return Footprint(memory=process.memory_info().rss, threads=process.num_threads())
    return Footprint(memory=0, threads=0)


def _stat(path: str) -> list[bytes]:
    """The fields after the program's name, which may hold anything."""
    return _read(path).rpartition(b") ")[2].split(maxsplit=15)


def _read(path: str) -> bytes:
    try:
        handle = os.open(path, os.O_RDONLY)
        try:
            return os.read(handle, 4096)
        finally:
            os.close(handle)
    except (FileNotFoundError, ProcessLookupError):
        return b""


class PosixGroup:
    def __init__(
        self,
        pid: int,
        launch: Launch,
        *,
        reap: Callable[[], int],
        log: int,
        report: int,
        stdio: Stream | None,
        preloaded_bytes: int,
    ) -> None:
        self.stdio = stdio
        self._pid = pid
        self._reap = reap
        self._log = log
        self._report = report
        self._preloaded_bytes = preloaded_bytes
        self._is_filtered = launch.confinement.filter is not None
        self._is_alone = self._is_filtered and not launch.command
        self._members = [pid]
        self._cpu_by_pid: dict[int, float] = {}
        self._cpu_of_the_ended = 0.0
        self._poll = select.poll()
        self._poll.register(log, select.POLLIN)

    def read_log(self, seconds: float) -> bytes | None:
        return os.read(self._log, 2**16) if self._poll.poll(1000 * seconds) else None

    def cpu_seconds(self) -> float:
        """Each of the two sums misses something: a child that came and went unseen, or one that no one waited for."""
        if self._is_alone:
            return own_cpu_seconds(self._pid)
        living = {pid: own_cpu_seconds(pid) for pid in self._find_members()}
        self._cpu_of_the_ended += sum(cpu for pid, cpu in self._cpu_by_pid.items() if living.get(pid, 0) < cpu)
        self._cpu_by_pid = living
        return sum(living.values()) + max(self._cpu_of_the_ended, sum(map(children_cpu_seconds, living)))

    def is_asleep(self) -> bool:
        """It looks twice: the work may pass from one thread to another, or to a new process, during one look."""
        return not any(map(is_runnable, self._members)) and not any(map(is_runnable, self._find_members()))

    def footprint(self) -> Footprint:
        parts = [footprint(pid) for pid in self._members]
        memory = sum(part.memory for part in parts) - self._preloaded_bytes
        return Footprint(memory=memory, threads=sum(part.threads for part in parts))

    def has_ended(self) -> bool:
        return has_ended(self._pid)

    def show_stack(self) -> None:
        with suppress(ProcessLookupError):
            os.kill(self._pid, signal.SIGUSR1)

    def kill(self) -> None:
        if not self._is_filtered:  # Nothing has kept its descendants in its group.
            with suppress(psutil.Error):
                for child in psutil.Process(self._pid).children(recursive=True):
                    with suppress(psutil.Error):
                        child.kill()
        kill_group(self._pid)

    def stop(self) -> int:
        self.kill()
        status = self._reap()
        with suppress(OSError):  # There is no one left, as a rule.
            os.killpg(self._pid, 0)
            give_up = time.monotonic() + _SECONDS_TO_DIE
            while not all(map(has_ended, group_members(self._pid))) and time.monotonic() < give_up:
                time.sleep(0.001)  # Until then they could still write to the bot's folder.
        return status

    def setup_failure(self) -> str | None:
        os.set_blocking(self._report, False)
        try:
            said = os.read(self._report, 4096)
        except BlockingIOError:
            return ""
        return None if said.startswith(SEALED) else said.decode(errors="replace")

    def close(self) -> None:
        os.close(self._log)
        os.close(self._report)

    def _find_members(self) -> list[int]:
        if not self._is_alone:
            self._members = group_members(self._pid) or [self._pid]
        return self._members
