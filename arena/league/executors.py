"""Where matches are played: in worker processes on this machine, or in this process for debugging."""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Iterator
from concurrent.futures import BrokenExecutor, Executor, Future, ProcessPoolExecutor
from contextlib import contextmanager, suppress
from multiprocessing.queues import SimpleQueue
from pathlib import Path

import psutil

from arena.errors import ArenaError
from arena.model.config import League
from arena.model.match import MatchRecord, MatchSpec
from arena.referee.match import run_match
from arena.runner.launcher import close_launchers
from arena.runner.starting import spares

_ENDING_SIGNALS = (signal.SIGINT, signal.SIGTERM)
_WORKER_DIED = "A referee process died. Is the machine out of memory? `arena resume` goes on from here."


class Workers:
    """An executor, and how many matches it can take at once."""

    def __init__(self, executor: Executor, jobs: int) -> None:
        self._executor = executor
        self.jobs = jobs

    def room(self) -> int:
        """One more than can run, so that a worker need not wait for the scheduler."""
        return self.jobs + 1

    def submit(self, spec: MatchSpec) -> Future[MatchRecord]:
        try:
            return self._executor.submit(run_match, spec)
        except BrokenExecutor as error:
            raise ArenaError(_WORKER_DIED) from error

    def result(self, future: Future[MatchRecord]) -> MatchRecord:
        try:
            return future.result()
        except BrokenExecutor as error:
            raise ArenaError(_WORKER_DIED) from error

    def play_all(self, specs: list[MatchSpec]) -> list[MatchRecord]:
        return [self.result(future) for future in [self.submit(spec) for spec in specs]]


class InlineWorkers(Workers):
    """One match at a time in this process, which keeps the terminal for a bot's debugger."""

    def __init__(self) -> None:
        super().__init__(Executor(), 1)

    def room(self) -> int:
        return 1

    def submit(self, spec: MatchSpec) -> Future[MatchRecord]:
        future: Future[MatchRecord] = Future()
        future.set_result(run_match(spec))
        return future


def cores() -> list[int]:
    return sorted(os.sched_getaffinity(0)) if sys.platform == "linux" else list(range(os.cpu_count() or 1))


def jobs_that_fit(league: League) -> int:
    """How many tables can be played at once if every bot uses all the memory that it may."""
    available = psutil.virtual_memory().available
    with suppress(OSError, ValueError):  # A container's limit, if there is one.
        available = min(available, int(Path("/sys/fs/cgroup/memory.max").read_text()))
    seats = max(variant.rules.seats for variant in league.variants)
    return int(available // (seats * league.limits.memory_mb * 2**20))


@contextmanager
def local_workers(jobs: int) -> Iterator[Workers]:
    """When the block ends, so has every worker and every bot."""
    context = multiprocessing.get_context("fork") if sys.platform == "linux" else multiprocessing.get_context("spawn")
    places: SimpleQueue[tuple[int, int | None]] = context.SimpleQueue()
    for place in enumerate(_cores_to_pin(jobs)):
        places.put(place)
    others = set(multiprocessing.active_children())
    pool = ProcessPoolExecutor(jobs, context, _start_worker, (places,))
    try:
        # The first task forks the workers. A signal must wait until they have their own handlers.
        signal.pthread_sigmask(signal.SIG_BLOCK, _ENDING_SIGNALS)
        try:
            pool.submit(int)
        finally:
            signal.pthread_sigmask(signal.SIG_UNBLOCK, _ENDING_SIGNALS)
        yield Workers(pool, jobs)
    finally:
        workers = set(multiprocessing.active_children()) - others
        for worker in workers:
            worker.terminate()
        for worker in workers:
            worker.join()
        pool.shutdown(wait=False, cancel_futures=True)


def _cores_to_pin(jobs: int) -> list[int | None]:
    """A trip to a bot is several times faster within one core. The kernel has found us a free one to start from."""
    free = cores()
    if sys.platform != "linux" or jobs > len(free):
        return [None] * jobs
    here = psutil.Process().cpu_num()
    return [*sorted(free, key=lambda core: (core < here, core))[:jobs]]


def _start_worker(places: "SimpleQueue[tuple[int, int | None]]") -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    for number in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, _end_worker)
    threading.Thread(target=_end_with_scheduler, daemon=True).start()
    signal.pthread_sigmask(signal.SIG_UNBLOCK, _ENDING_SIGNALS)
    place, core = places.get()
    spares[:] = spares[place : place + 1]
    if core is not None and sys.platform == "linux":
        for pid in (0, *(server.pid for server in spares)):
            os.sched_setaffinity(pid, {core})


def _end_worker(*_: object) -> None:
    try:
        close_launchers()
    finally:
        os._exit(0)


def _end_with_scheduler() -> None:
    """If the scheduler is killed, the janitors clean up after us."""
    scheduler = multiprocessing.parent_process()
    assert scheduler
    scheduler.join()
    os._exit(1)
