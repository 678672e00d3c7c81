"""Processes beside the server for what takes seconds, so that no table waits for it: solves, hints and reviews."""

import queue
import threading
from collections.abc import Callable, Hashable
from concurrent.futures import Future
from functools import partial
from http import HTTPStatus
from typing import Any, TypeVar

from arena.coach.table.advice import Advice, advise, review_of
from arena.errors import ArenaError
from arena.game.review import Review
from arena.game.rules.options import Rules
from arena.game.solver.tables import table_name, table_text
from arena.game.view import PackedViews
from arena.language import tr
from arena.league.match import MatchRecord
from arena.league.model import Variant
from arena.league.workers.pool import FreshWorker
from arena.runner.system import program
from arena.web.denial import Denial

_T = TypeVar("_T")
_IDLE_SECONDS = 300
_MOST_WAITING, _MOST_KEPT = 100, 300
_NICENESS = 8


class _Lane:
    """One process, which starts when it is needed and ends when it is idle. It does each task once, in order."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._tasks: queue.SimpleQueue[tuple[Future[Any], Callable[[], object]]] = queue.SimpleQueue()
        self._known: dict[Hashable, Future[Any]] = {}
        self._is_started = False

    def submit(self, key: Hashable, call: Callable[[], _T]) -> Future[_T]:
        """A failure is given to one caller, and the task is then tried afresh."""
        with self._lock:
            if known := self._known.get(key):
                return self._known.pop(key) if known.done() and known.exception() else known
            if self._tasks.qsize() >= _MOST_WAITING:
                raise Denial(
                    tr("The server is busy with hints and reviews. Try again in a minute."),
                    HTTPStatus.SERVICE_UNAVAILABLE,
                )
            if len(self._known) >= _MOST_KEPT:
                del self._known[next(iter(self._known))]
            future = self._known[key] = Future[_T]()
            self._tasks.put((future, call))
            if not self._is_started:
                self._is_started = True
                threading.Thread(target=self._work, daemon=True).start()
            return future

    def knows(self, key: Hashable) -> bool:
        return key in self._known

    def _work(self) -> None:
        worker = None
        while True:
            try:
                future, call = self._tasks.get(timeout=_IDLE_SECONDS if worker else None)
            except queue.Empty:
                worker = _ended(worker)
                continue
            try:
                if worker is None:
                    worker = FreshWorker()
                    worker.call(partial(program.step_back, _NICENESS))
                result, error = worker.call(call)
            except (EOFError, OSError):
                result, error, worker = None, ArenaError("The solver's process has died."), _ended(worker)
            if error:
                future.set_exception(error)
            else:
                future.set_result(result)


def _ended(worker: FreshWorker | None) -> FreshWorker | None:
    while worker and not worker.has_ended(0.1):
        worker.terminate()
    return None


_solves, _hints, _reviews = _Lane(), _Lane(), _Lane()
_solved: set[Hashable] = set()
"""Rules that have had a hint. Their solution is on the disk, so further hints need not queue behind first solves."""


def hint_for(key: Hashable, variant: Variant, asked: PackedViews) -> Future[Advice]:
    rules = table_name(variant.rules) if variant.rank_by == "score" else variant.rules
    is_solved = rules in _solved and not _solves.knows(key)
    future = (_hints if is_solved else _solves).submit(key, partial(advise, variant, asked))
    future.add_done_callback(lambda done: None if done.exception() else _solved.add(rules))
    return future


def review_for(key: Hashable, variant: Variant, record: MatchRecord) -> Future[Review]:
    return _reviews.submit(key, partial(review_of, variant, record))


def nashs_table(rules: Rules) -> Future[str]:
    return _solves.submit(table_name(rules), partial(table_text, rules))
