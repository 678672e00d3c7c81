"""The time that a bot is charged for: running or asleep, but not waiting for a core."""

import os
import time
from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

import psutil

TICK = 0.05
"""How often a silent bot is looked at, in seconds."""


class Usage(NamedTuple):
    """Summed over threads. Where there is no /proc it is all zero, and the clock is a wall clock."""

    running: float = 0.0
    queued: float = 0.0
    is_runnable: bool = False


def group_members(group: int) -> list[int]:
    members = []
    for pid in psutil.pids():
        with suppress(OSError):
            if os.getpgid(pid) == group:
                members.append(pid)
    return members


def usage(pids: Iterable[int], with_state: bool = True) -> Usage:
    running = queued = 0
    is_runnable = False
    for pid in pids:
        with suppress(OSError, ValueError):
            for thread in os.listdir(f"/proc/{pid}/task"):  # noqa: PTH208 - pathlib is slow, and this is called often
                ran, waited, _ = _read(f"/proc/{pid}/task/{thread}/schedstat").split()
                running += int(ran)
                queued += int(waited)
                if with_state:
                    is_runnable |= _read(f"/proc/{pid}/task/{thread}/stat").rpartition(b") ")[2][:1] == b"R"
    return Usage(running / 1e9, queued / 1e9, is_runnable)


def _read(path: str) -> bytes:
    handle = os.open(path, os.O_RDONLY)
    try:
        return os.read(handle, 1024)
    finally:
        os.close(handle)


class MoveClock:
    """Times one silence of a bot's process group."""

    def __init__(self, group: int) -> None:
        self._group = group
        self._charged = 0.0
        self._then, self._before = time.monotonic(), usage(group_members(group))

    def tick(self) -> float:
        """The seconds charged so far."""
        now, used = time.monotonic(), usage(group_members(self._group))
        # A long gap means that the referee itself was stopped or starved, which is not the bot's doing.
        elapsed = min(now - self._then, 3 * TICK)
        # The kernel adds a wait for a core only once it ends, so a runnable bot pays just for what it ran.
        not_queued = 0.0 if used.is_runnable else elapsed - max(0.0, used.queued - self._before.queued)
        self._charged += max(0.0, min(used.running - self._before.running, now - self._then), not_queued)
        self._then, self._before = now, used
        return self._charged


class MatchClock:
    """Adds up the time that one process takes over its answers."""

    def __init__(self, pid: int) -> None:
        self._pid = pid
        self._start = self._usages()
        self.waited = 0.0
        """The wall time that the referee has waited for it. The charge is seldom more."""

    def charged(self) -> float:
        (bot, referee), (bot_before, referee_before) = self._usages(), self._start
        queued = max(0.0, bot.queued - bot_before.queued) + max(0.0, referee.queued - referee_before.queued)
        return max(0.0, self.waited - queued, min(self.waited, bot.running - bot_before.running))

    def _usages(self) -> tuple[Usage, Usage]:
        return usage([self._pid], with_state=False), usage([os.getpid()], with_state=False)
