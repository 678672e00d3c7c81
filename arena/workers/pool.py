"""Worker processes that may be stopped, or may die, at any moment.

`ProcessPoolExecutor` cannot allow that. Python waits for its manager thread before it exits, and that thread waits
for ever for a lock that an interrupt has left held, or for the rest of a dead worker's reply. Here each worker has
a pipe of its own, which closes when it dies, and a thread that nothing waits for.
"""

import signal
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import BrokenExecutor, Future
from contextlib import contextmanager, suppress
from queue import SimpleQueue
from typing import Any

from arena.workers import forking
from arena.workers.worker import HELD_SIGNALS, Call, ForkedWorker, FreshWorker, Worker

_AGAIN_SECONDS = 0.1


class Pool:
    def __init__(self) -> None:
        self._tasks: SimpleQueue[tuple[Future[Any], Call] | None] = SimpleQueue()
        self._workers: list[Worker] = []

    def start(self, preparations: Sequence[Call]) -> None:
        if forking.is_allowed:
            try:
                signal.pthread_sigmask(signal.SIG_BLOCK, HELD_SIGNALS)
                self._workers.extend(ForkedWorker() for _ in preparations)
                self._start_relays(preparations)  # Only now: a fork would copy the locks that a thread holds.
            finally:
                signal.pthread_sigmask(signal.SIG_UNBLOCK, HELD_SIGNALS)
        else:
            self._workers.extend(FreshWorker() for _ in preparations)
            self._start_relays(preparations)

    def submit(self, call: Call) -> Future[Any]:
        future: Future[Any] = Future()
        self._tasks.put((future, call))
        return future

    def stop(self) -> None:
        for worker in self._workers:
            worker.terminate()
            self._tasks.put(None)
        for worker in self._workers:
            while not worker.has_ended(_AGAIN_SECONDS):
                worker.terminate()  # Python misses a signal that arrives just as it starts to wait.

    def _start_relays(self, preparations: Sequence[Call]) -> None:
        for worker, prepare in zip(self._workers, preparations, strict=True):
            threading.Thread(target=self._relay, args=(worker, prepare), daemon=True).start()

    def _relay(self, worker: Worker, prepare: Call) -> None:
        with suppress(EOFError, OSError):  # The first task reports a dead worker.
            worker.call(prepare)
        while task := self._tasks.get():
            future, call = task
            if not future.set_running_or_notify_cancel():
                continue
            try:
                result, error = worker.call(call)
            except (EOFError, OSError):
                result, error = None, BrokenExecutor()
            except Exception as unsendable:
                result, error = None, unsendable
            if error is None:
                future.set_result(result)
            else:
                future.set_exception(error)


@contextmanager
def worker_pool(preparations: Sequence[Call]) -> Iterator[Pool]:
    """A worker for each preparation, which it runs first. When the block ends, so has every worker and every bot."""
    pool = Pool()
    try:
        pool.start(preparations)
        yield pool
    finally:
        pool.stop()
