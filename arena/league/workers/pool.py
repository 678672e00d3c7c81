"""Worker processes, forked or started afresh, that may be stopped or may die at any moment.

`ProcessPoolExecutor` cannot allow that. Python waits for its manager thread before it exits, and that thread waits
for ever for a lock that an interrupt has left held, or for the rest of a dead worker's reply. Here each worker has
a pipe of its own, which closes when it dies, and a thread that nothing waits for.
"""

import _thread
import multiprocessing
import os
import pickle
import signal
import subprocess
import sys
import threading
import time
import traceback
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Future
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection, wait
from queue import SimpleQueue
from typing import Any, BinaryIO, Protocol

from arena.league.workers import forking
from arena.runner.launch import importing_arena
from arena.runner.launcher import close_launchers
from arena.runner.system import program

Call = Callable[[], object]
Outcome = tuple[Any, Exception | None]
HELD_SIGNALS = (signal.SIGINT, signal.SIGTERM)
_SECONDS_TO_END = 2
_AGAIN_SECONDS = 0.1


class Worker(Protocol):
    def call(self, call: Call) -> Outcome:
        """Raises `EOFError` or `OSError` if the worker has died."""

    def terminate(self) -> None: ...

    def has_ended(self, seconds: float) -> bool:
        """Wait that long at most."""


class ForkedWorker:
    """Start it with `HELD_SIGNALS` blocked, until it has handlers of its own."""

    def __init__(self) -> None:
        kind = multiprocessing.get_context("fork")
        self._line, theirs = kind.Pipe()
        with theirs:
            self._process = kind.Process(target=_serve_forked, args=(theirs,), daemon=True)
            self._process.start()

    def call(self, call: Call) -> Outcome:
        self._line.send(call)
        outcome: Outcome = self._line.recv()
        return outcome

    def terminate(self) -> None:
        self._process.terminate()

    def has_ended(self, seconds: float) -> bool:
        if ended := bool(wait([self._process.sentinel], seconds)):
            self._process.join()
        return ended


class FreshWorker:
    """It imports none of the caller's program, and Ctrl-C does not reach it."""

    def __init__(self) -> None:
        paths = [os.path.abspath(path) for path in sys.path]  # noqa: PTH100
        # The caller's own folder comes last: it may hold a bot that is called random.py.
        code = f"{importing_arena(paths)}; from {__name__} import serve_fresh; serve_fresh()"
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-X", "utf8", "-c", code],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env={"OPENBLAS_NUM_THREADS": "1", **os.environ},
            **program.APART,
        )

    def call(self, call: Call) -> Outcome:
        orders, replies = self._process.stdin, self._process.stdout
        assert orders and replies
        message = pickle.dumps(call)
        try:
            orders.write(message)
            orders.flush()
            outcome: Outcome = pickle.load(replies)
        except (pickle.UnpicklingError, ValueError) as error:  # Half a reply, or a pipe that we have closed.
            raise EOFError from error
        return outcome

    def terminate(self) -> None:
        program.ask_to_end(self._process)

    def has_ended(self, seconds: float) -> bool:
        try:
            self._process.wait(seconds)
        except subprocess.TimeoutExpired:
            return False
        for pipe in filter(None, (self._process.stdin, self._process.stdout)):
            with suppress(OSError):  # Half an order may be left to flush.
                pipe.close()
        return True


def serve_fresh() -> None:
    _take_signals()
    program.step_back(0)  # As far as its parent has.
    # The pipes move aside. On Windows, no library could even be loaded while a thread waits on standard input.
    orders, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    calls: SimpleQueue[Call] = SimpleQueue()
    threading.Thread(target=_read_calls, args=(orders, calls), daemon=True).start()
    while True:
        replies.write(pickle.dumps(_outcome(calls.get())))
        replies.flush()


def _read_calls(orders: BinaryIO, calls: SimpleQueue[Call]) -> None:
    """The worker ends with its orders, busy or idle. If it is stuck, the janitors clean up after it."""
    try:
        while True:
            calls.put(pickle.load(orders))
    finally:
        _thread.interrupt_main(signal.SIGTERM)
        calls.put(_end_worker)
        time.sleep(_SECONDS_TO_END)
        os._exit(1)


def _serve_forked(line: Connection) -> None:
    _take_signals()
    threading.Thread(target=_end_with_scheduler, daemon=True).start()
    signal.pthread_sigmask(signal.SIG_UNBLOCK, HELD_SIGNALS)
    with suppress(EOFError, OSError):  # The scheduler is gone.
        while True:
            line.send(_outcome(line.recv()))


def _end_with_scheduler() -> None:
    scheduler = multiprocessing.parent_process()
    assert scheduler
    scheduler.join()
    os._exit(1)


def _take_signals() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    for number in program.ENDINGS:
        signal.signal(number, _end_worker)
    program.keep_exit_statuses()


def _outcome(call: Call) -> Outcome:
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
