"""Worker processes that may be stopped, or may die, at any moment.

`ProcessPoolExecutor` cannot allow that. Python waits for its manager thread before it exits, and that thread waits
for ever for a lock that an interrupt has left held, or for the rest of a dead worker's reply. Here each worker has
a pipe of its own, which closes when it dies, and a thread that nothing waits for.
"""

import multiprocessing
import os
import signal
import sys
import threading
import traceback
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Executor, Future
from contextlib import contextmanager, suppress
from functools import partial
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess
from queue import SimpleQueue
from typing import Any, ParamSpec, TypeVar

from arena.runner.launcher import close_launchers

_P = ParamSpec("_P")
_T = TypeVar("_T")
_Call = Callable[[], object]
_HELD_SIGNALS = (signal.SIGINT, signal.SIGTERM)
_AGAIN_SECONDS = 0.1


class _Pool(Executor):
    def __init__(self) -> None:
        self._tasks: SimpleQueue[tuple[Future[Any], _Call] | None] = SimpleQueue()
        self._workers: list[BaseProcess] = []

    def start(self, preparations: Iterable[_Call]) -> None:
        lines = [self._start_worker(prepare) for prepare in preparations]
        for line in lines:  # Only now: a fork would copy the locks that a thread holds.
            threading.Thread(target=self._relay, args=(line,), daemon=True).start()

    def submit(self, fn: Callable[_P, _T], /, *args: _P.args, **kwargs: _P.kwargs) -> Future[_T]:
        future: Future[_T] = Future()
        self._tasks.put((future, partial(fn, *args, **kwargs)))
        return future

    def stop(self) -> None:
        for worker in self._workers:
            worker.terminate()
            self._tasks.put(None)
        for worker in self._workers:
            while not wait([worker.sentinel], _AGAIN_SECONDS):
                worker.terminate()  # Python misses a signal that arrives just as it starts to wait.
            worker.join()

    def _start_worker(self, prepare: _Call) -> Connection:
        kind = multiprocessing.get_context("fork") if sys.platform == "linux" else multiprocessing.get_context("spawn")
        ours, theirs = kind.Pipe()
        with theirs:
            worker = kind.Process(target=_serve, args=(theirs, prepare), daemon=True)
            worker.start()
        self._workers.append(worker)
        return ours

    def _relay(self, line: Connection) -> None:
        while task := self._tasks.get():
            future, call = task
            if not future.set_running_or_notify_cancel():
                continue
            try:
                line.send(call)
                result, error = line.recv()
            except (EOFError, OSError):
                result, error = None, BrokenExecutor()
            except Exception as unsendable:
                result, error = None, unsendable
            if error is None:
                future.set_result(result)
            else:
                future.set_exception(error)


@contextmanager
def worker_pool(preparations: Iterable[_Call]) -> Iterator[Executor]:
    """A worker for each preparation, which it runs first. When the block ends, so has every worker and every bot."""
    pool = _Pool()
    try:
        try:
            signal.pthread_sigmask(signal.SIG_BLOCK, _HELD_SIGNALS)  # Until each worker has handlers of its own.
            pool.start(preparations)
        finally:
            signal.pthread_sigmask(signal.SIG_UNBLOCK, _HELD_SIGNALS)
        yield pool
    finally:
        pool.stop()


def _serve(line: Connection, prepare: _Call) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    for number in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, _end_worker)
    threading.Thread(target=_end_with_scheduler, daemon=True).start()
    signal.pthread_sigmask(signal.SIG_UNBLOCK, _HELD_SIGNALS)
    prepare()
    with suppress(EOFError, OSError):  # The scheduler is gone.
        while True:
            line.send(_outcome(line.recv()))


def _outcome(call: _Call) -> tuple[object, Exception | None]:
    try:
        return call(), None
    except Exception as error:
        error.add_note(f"In the worker:\n{traceback.format_exc()}")
        return None, error


def _end_worker(*_: object) -> None:
    try:
        signal.signal(signal.SIGTERM, lambda *_: None)
        close_launchers()
    finally:
        os._exit(0)


def _end_with_scheduler() -> None:
    """If the scheduler is killed, the janitors clean up after us."""
    scheduler = multiprocessing.parent_process()
    assert scheduler
    scheduler.join()
    os._exit(1)
