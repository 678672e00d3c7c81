"""Lets a closing run play beside the ladders, with no bot carrying cards from the one to the other."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, CancelledError, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from typing import Any, TypeVar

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
    announced = _Announced(workers, {bot.name for bot in league.bots})
    try:
        yield announced
    finally:
        announced.close()


class _Announced(Workers):
    def __init__(self, workers: Workers, everyone: set[str]) -> None:
        super().__init__(workers.jobs, workers.processes_at_once)
        self._workers = workers
        self._everyone = everyone
        self._threads = ThreadPoolExecutor(workers.jobs)
        self._held: dict[object, set[str]] = {}
        self._closed: Future[None] = Future()

    def close(self) -> None:
        """What is under way may never end once the workers are gone, and must hold no bot for ever."""
        self._closed.set_result(None)
        self._threads.shutdown(wait=False, cancel_futures=True)
        for key in list(self._held):
            self._release(key)

    def room(self) -> int:
        return self._workers.room()

    def submit(self, specs: Sequence[MatchSpec]) -> Future[list[MatchRecord]]:
        self._held[key := object()] = {bot.name for spec in specs for bot in spec.seating}
        side_jobs.hold(self._held[key])
        future = self._workers.submit(specs)
        future.add_done_callback(lambda _: self._release(key))
        return future

    def call(self, call: Callable[[], _T]) -> Future[_T]:
        """A call grades the bot among its arguments, in waves of its own. If it has none, it may play any."""
        given = [getattr(each, "bot", each) for each in getattr(call, "args", ())]
        names = {each.name for each in given if isinstance(each, Bot)} or self._everyone

        def alone() -> _T:
            with launching(), side_jobs.playing(names, alone=True):
                future = self._workers.call(call)
                either: list[Future[Any]] = [future, self._closed]
                wait(either, return_when=FIRST_COMPLETED)
                if not future.done():
                    raise CancelledError
                return self._workers.outcome(future)

        return self._threads.submit(alone)

    def outcome(self, future: Future[_T]) -> _T:
        return self._workers.outcome(future)

    def _release(self, key: object) -> None:
        side_jobs.release(self._held.pop(key, set()))
