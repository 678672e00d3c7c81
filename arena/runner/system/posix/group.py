"""A bot's process group, from outside."""

import os
import select
import signal
import time
from collections.abc import Callable
from contextlib import suppress

import psutil

from arena.runner.launch import SEALED, Launch
from arena.runner.system.interface import Footprint, Stream
from arena.runner.system.posix import usage
from arena.runner.system.posix.janitor import kill_group

_SECONDS_TO_DIE = 2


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
            return usage.own_cpu_seconds(self._pid)
        living = {pid: usage.own_cpu_seconds(pid) for pid in self._find_members()}
        self._cpu_of_the_ended += sum(cpu for pid, cpu in self._cpu_by_pid.items() if living.get(pid, 0) < cpu)
        self._cpu_by_pid = living
        return sum(living.values()) + max(self._cpu_of_the_ended, sum(map(usage.children_cpu_seconds, living)))

    def is_asleep(self) -> bool:
        """It looks twice: the work may pass from one thread to another, or to a new process, during one look."""
        return not any(map(usage.is_runnable, self._members)) and not any(map(usage.is_runnable, self._find_members()))

    def footprint(self) -> Footprint:
        parts = [usage.footprint(pid) for pid in self._members]
        memory = sum(part.memory for part in parts) - self._preloaded_bytes
        return Footprint(memory=memory, threads=sum(part.threads for part in parts))

    def has_ended(self) -> bool:
        return usage.has_ended(self._pid)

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
            while not all(map(usage.has_ended, usage.group_members(self._pid))) and time.monotonic() < give_up:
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
            self._members = usage.group_members(self._pid) or [self._pid]
        return self._members
