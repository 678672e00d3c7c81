"""Lets a closing run play beside the ladders, with no bot carrying cards from the one to the other."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from typing import TypeVar

from arena.league.match import MatchRecord, MatchSpec
from arena.league.model import League
from arena.league.workers.executors import Workers
from arena.league.workers.waves import side_jobs
from arena.runner.bot import Bot
from arena.runner.launcher import launching

_T = TypeVar("_T")


@contextmanager
def beside_ladders(workers: Workers, league: League) -> Iterator[Workers]:
    """The same workers, which tell `side_jobs` whose processes are alive."""
    threads = ThreadPoolExecutor(workers.jobs)
    try:
        yield _Announced(workers, {bot.name for bot in league.bots}, threads)
    finally:
        threads.shutdown(wait=False, cancel_futures=True)


class _Announced(Workers):
    def __init__(self, workers: Workers, everyone: set[str], threads: ThreadPoolExecutor) -> None:
        super().__init__(workers.jobs, workers.processes_at_once)
        self._workers = workers
        self._everyone = everyone
        self._threads = threads

    def room(self) -> int:
        return self._workers.room()

    def submit(self, specs: Sequence[MatchSpec]) -> Future[list[MatchRecord]]:
        side_jobs.hold(names := {bot.name for spec in specs for bot in spec.seating})
        try:
            future = self._workers.submit(specs)
        except BaseException:
            side_jobs.release(names)
            raise
        future.add_done_callback(lambda _: side_jobs.release(names))
        return future

    def call(self, call: Callable[[], _T]) -> Future[_T]:
        """A call grades the bot among its arguments, in waves of its own. If it has none, it may play any."""
        given = [getattr(each, "bot", each) for each in getattr(call, "args", ())]
        names = {each.name for each in given if isinstance(each, Bot)} or self._everyone

        def alone() -> _T:
            with launching(), side_jobs.playing(names, alone=True):
                return self._workers.outcome(self._workers.call(call))

        return self._threads.submit(alone)

    def outcome(self, future: Future[_T]) -> _T:
        return self._workers.outcome(future)
