"""A bot's job object, from outside."""

import sys
import time
from contextlib import suppress
from typing import NamedTuple

import psutil

from arena.errors import ArenaError
from arena.runner.system.interface import Footprint, Stream
from arena.runner.system.windows import kernel

assert sys.platform == "win32"

_SECONDS_TO_DIE = 2
_SECONDS_TO_SET_UP = 120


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
