"""Where matches are played: what every kind of worker offers, and those of this machine."""

import os
import sys
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Future, wait
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import TypeVar

import psutil

from arena.errors import ArenaError
from arena.language import tr, tr_later
from arena.league.match import MatchRecord, MatchSpec
from arena.league.model import League
from arena.league.referee import run_matches
from arena.league.workers.pool import Pool, worker_pool
from arena.runner import machine
from arena.runner.launch import wants_portable
from arena.runner.launcher import builds_folder, share_builds
from arena.runner.system.posix.servers import spares

_T = TypeVar("_T")
_MOST_BOTS = 16
"""For one job. More would save little, and crowd each other out of the processor's cache."""
_FILES_FOR_A_BOT = 16
"""The referee keeps four open, and needs some of its own."""
_WORKER_DIED = tr_later("A referee process died. Is the machine out of memory? `arena resume` goes on from here.")


class Workers(ABC):
    """Something that plays matches, and how many it can take at once."""

    def __init__(self, jobs: int, processes_at_once: int = 0) -> None:
        self.jobs = jobs
        self.processes_at_once = processes_at_once
        """How many bots' processes one job can hold side by side. One match is always allowed."""
        self._abandoned: list[Future[list[MatchRecord]]] = []

    @abstractmethod
    def room(self) -> int:
        """How many groups of matches to have submitted at a time."""

    @abstractmethod
    def submit(self, specs: Sequence[MatchSpec]) -> Future[list[MatchRecord]]:
        """Have one job play these side by side, as `run_matches` does. All that are under way must be of one wave."""

    def call(self, call: Callable[[], _T]) -> Future[_T]:
        """Run any picklable call where matches are played. Here that is this process."""
        future: Future[_T] = Future()
        future.set_result(call())
        return future

    def outcome(self, future: Future[_T]) -> _T:
        """Wait for what `submit` or `call` began. A failure of the workers comes out as an `ArenaError`."""
        return future.result()

    def abandon(self, futures: Iterable[Future[list[MatchRecord]]]) -> None:
        """These are no longer wanted. Those that have begun run on, so that no one waits for them without need."""
        self._abandoned += [future for future in futures if not future.cancel()]

    def wait_for_abandoned(self) -> None:
        """Call it before playing more: those matches may have the same cards."""
        while self._abandoned:
            self.outcome(self._abandoned.pop())


class _PoolWorkers(Workers):
    def __init__(self, pool: Pool, jobs: int, processes_at_once: int) -> None:
        super().__init__(jobs, processes_at_once)
        self._pool = pool

    def room(self) -> int:
        """One more than can run, so that a worker need not wait for the scheduler."""
        return self.jobs + 1

    def submit(self, specs: Sequence[MatchSpec]) -> Future[list[MatchRecord]]:
        return self._pool.submit(partial(run_matches, specs))

    def call(self, call: Callable[[], _T]) -> Future[_T]:
        return self._pool.submit(call)

    def outcome(self, future: Future[_T]) -> _T:
        try:
            while not wait([future], 0.5).done:  # On Windows, Ctrl-C cannot break into an endless wait.
                pass
            return future.result()
        except BrokenExecutor as error:
            raise ArenaError(tr(_WORKER_DIED)) from error


def jobs_that_fit(league: League) -> int:
    """How many tables can be played at once if every bot uses all the memory that it may."""
    seats = max(variant.rules.seats for variant in league.variants)
    return _bots_that_fit(league) // seats


@contextmanager
def local_workers(league: League, jobs: int, has_builds: bool = False) -> Iterator[Workers]:
    builds = builds_folder() if has_builds else None
    with worker_pool([partial(_settle, *place, builds) for place in enumerate(_cores_to_pin(jobs))]) as pool:
        yield _PoolWorkers(pool, jobs, processes_for_a_job(league, jobs))


def processes_for_a_job(league: League, jobs: int) -> int:
    """For `Workers.processes_at_once`."""
    if wants_portable():  # Starting a bot then takes far longer than all that matches could share.
        return 0
    return min(_MOST_BOTS, _bots_that_fit(league) // jobs, os.sysconf("SC_OPEN_MAX") // _FILES_FOR_A_BOT)


def _bots_that_fit(league: League) -> int:
    return machine.usable_memory() // (league.limits.memory_mb * 2**20)


def _cores_to_pin(jobs: int) -> list[int | None]:
    """A trip to a bot is several times faster within one core. The kernel has found us a free one to start from."""
    if sys.platform != "linux" or jobs > len(free := os.sched_getaffinity(0)):
        return [None] * jobs
    here = psutil.Process().cpu_num()
    return [*sorted(free, key=lambda core: (core < here, core))[:jobs]]


def _settle(place: int, core: int | None, builds: Path | None) -> None:
    """In a new worker: take a fork server, and move with it to a core."""
    if builds:
        share_builds(builds)
    spares[:] = spares[place : place + 1]
    if core is not None and sys.platform == "linux":
        for pid in (0, *(server.pid for server in spares)):
            with suppress(ProcessLookupError):  # The first match reports a dead server.
                os.sched_setaffinity(pid, {core})
            with suppress(OSError):  # Each then finishes its part of a trip before the next one, which it woke, starts.
                os.sched_setscheduler(pid, os.SCHED_BATCH, os.sched_param(0))
