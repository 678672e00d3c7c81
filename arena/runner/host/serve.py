"""A Python bot's side of the conversation with the referee, and the locks that are private to its process.

Its own live in /dev/shm, where they would carry notes between matches. A sandboxed Python bot is one process,
so locks between threads serve as well. `ThreadPool` needs them.
"""

import faulthandler
import os
import signal
import sys
import threading
from collections.abc import Callable
from typing import Any

import msgspec
import zmq.backend

import arena
from arena.game.protocol import VERSION, PackedRequest, Ready, Reply
from arena.game.rules.options import Rules
from arena.game.view import Setting
from arena.runner.host.loader import after_import, explain, load_bot, own_trace, seed_globals
from arena.runner.host.responder import Responder

_RECURSIVE = 0
_PAIR = int(zmq.PAIR)
_read_start = msgspec.json.Decoder(dict[str, Any]).decode
_read_request = msgspec.msgpack.Decoder(PackedRequest).decode
_encode = msgspec.json.Encoder().encode


def keep_semaphores_private() -> None:
    after_import("multiprocessing.synchronize", lambda module: setattr(module._multiprocessing, "SemLock", _SemLock))
    after_import("multiprocessing.heap", lambda module: setattr(module.Arena, "_dir_candidates", []))


class _SemLock:
    """Has the methods of `_multiprocessing.SemLock` that `multiprocessing.synchronize` calls."""

    name = handle = None

    def __init__(self, kind: int, value: int, maxvalue: int, name: str, unlink: bool) -> None:
        self.kind, self.maxvalue = kind, maxvalue
        self._value = value
        self._held = 0
        self._holder = 0
        self._changed = threading.Condition()

    def acquire(self, block: bool = True, timeout: float | None = None) -> bool:
        with self._changed:
            if not (self.kind == _RECURSIVE and self._is_mine()):
                if not self._changed.wait_for(lambda: self._value, timeout if block else 0):
                    return False
                self._value -= 1
                self._holder = threading.get_ident()
            self._held += 1
            return True

    def release(self) -> None:
        with self._changed:
            if self.kind == _RECURSIVE and not self._is_mine():
                raise AssertionError("this thread does not hold the lock")
            if self._value >= self.maxvalue:
                raise ValueError("released more often than acquired")
            self._held -= 1
            if self.kind != _RECURSIVE or not self._held:
                self._value += 1
                self._changed.notify()

    def __enter__(self) -> bool:
        return self.acquire()

    def __exit__(self, *_: Any) -> None:
        self.release()

    def _count(self) -> int:
        return self._held

    def _is_mine(self) -> bool:
        return self._held > 0 and self._holder == threading.get_ident()

    def _get_value(self) -> int:
        return self._value

    def _is_zero(self) -> bool:
        return not self._value


def serve(address: str, folder: str, file: str, once_connected: Callable[[], None]) -> None:
    """Answer requests until the process is killed. `once_connected` runs before any of the bot's code."""
    # pyzmq's compiled classes, without their wrappers: those add about a tenth to a forked bot's start.
    socket = zmq.backend.Socket(zmq.backend.Context(), _PAIR)
    socket.connect(address)
    setting = _setting(_read_start(socket.recv()))
    once_connected()
    log = sys.stderr
    # The log then shows where the bot was at a segfault, or when the referee gave up waiting.
    faulthandler.enable(all_threads=False)
    if sys.platform != "win32":
        faulthandler.register(signal.SIGUSR1, all_threads=False)
    _make_at_home(file)
    seed_globals(setting.rng_key)
    try:
        responder = Responder(load_bot(folder, file, owns_process=True), setting, folder)
    except BaseException as error:
        socket.send(_encode(Ready(VERSION, error=explain(error, folder), trace=own_trace(error, folder))))
        socket.recv()
        return
    socket.send(_encode(Ready(VERSION, responder.asks)))
    try:
        while True:
            request = _read_request(socket.recv())
            for answers in responder.replies(request.packed):
                socket.send(_encode(Reply(request.id, answers)))
    except BaseException as error:
        print(own_trace(error, folder), file=log, flush=True)
        raise


def _setting(start: dict[str, Any]) -> Setting:
    """The referee has checked the rules, and to do so again would slow every start."""
    rules = object.__new__(Rules)
    for name, value in start["rules"].items():
        object.__setattr__(rules, name, value)
    return Setting(rules=rules, rank_by=start["rank_by"], params=start["params"], rng_key=start["rng_key"])


def _make_at_home(file: str) -> None:
    """Leave the interpreter as `python bot.py` would find it."""
    sys.argv[:] = [file or "bot.py"]
    sys.dont_write_bytecode = True
    arena.__all__[:] = arena._FOR_BOTS  # `from arena import *` must bring no `play`, and nothing heavy.
    if "tempfile" in sys.modules:  # A preloaded library may have asked before TMPDIR was the bot's.
        vars(sys.modules["tempfile"])["tempdir"] = None
    if os.environ.get("ARENA_SANDBOX"):
        keep_semaphores_private()
