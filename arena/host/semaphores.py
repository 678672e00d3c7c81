"""Locks for `multiprocessing` that are private to the bot's process.

Its own live in /dev/shm, where they would carry notes between matches. A sandboxed Python bot is one process,
so locks between threads serve as well. `ThreadPool` needs them.
"""

import threading
from typing import Any

from arena.host.imports import after_import

_RECURSIVE = 0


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
