"""What the processes of a group use. Linux is read directly, since this is asked many times a second."""

import os
import re
import sys
import time
from contextlib import suppress

import psutil

from arena.runner.system.interface import Footprint

_STATUS = re.compile(rb"^(RssAnon|RssShmem|VmRSS|Threads):\s*(\d+)", re.MULTILINE)
_TICKS_A_SECOND = os.sysconf("SC_CLK_TCK")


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
