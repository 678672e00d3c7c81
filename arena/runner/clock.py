"""The time that a bot is charged for: all that it runs, and the time that it sleeps while the referee waits.

The kernel counts the running. The sleeping is sampled: after about every 20 ms of waiting, the referee looks whether
any of the bot's threads wants a core. So a bot pays nothing for a busy machine, nor for a referee that was stopped.
"""

import random
import threading
from time import perf_counter

from arena.runner.system import this_system
from arena.runner.system.interface import ProcessGroup

_BETWEEN_LOOKS = (0.01, 0.03)
"""Drawn at random, so that a bot cannot wake up for them."""
_LONGEST_STEP = 0.1
_LONGEST_GAP = 1.0
"""More than these between two looks, or two readings, means that the referee itself was stopped or starved."""
LEAST_SHARE = 1 / 20
"""Of any wait, a bot pays at least this much. So the limits bound its cost even if it only seems to want a core."""

_chance = random.Random()


class Clock:
    """The referee's thread times its waits with it. Any thread may call `read_cpu`."""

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
