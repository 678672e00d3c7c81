"""One worker process, forked or started afresh: the scheduler's end of it, and its own."""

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
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection, wait
from queue import SimpleQueue
from typing import Any, BinaryIO, Protocol

from arena.runner.launcher import close_launchers
from arena.runner.starting import importing_arena
from arena.runner.system import program

Call = Callable[[], object]
Outcome = tuple[Any, Exception | None]
HELD_SIGNALS = (signal.SIGINT, signal.SIGTERM)
_SECONDS_TO_END = 2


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
