"""Makes the interpreter and its libraries ready for one bot: seeded, and with nothing shared with another match."""

import importlib.machinery
import os
import random
import sys
import threading
from collections.abc import Callable, Sequence
from types import ModuleType
from typing import Any

import arena

Adjustment = Callable[[Any], object]
_RECURSIVE = 0


def make_at_home(file: str, rng_key: str) -> None:
    """Leave the interpreter as `python bot.py` would find it, but reproducible."""
    sys.argv[:] = [file or "bot.py"]
    sys.dont_write_bytecode = True
    arena.__all__[:] = arena._FOR_BOTS  # `from arena import *` must bring no `play`, and nothing heavy.
    if "tempfile" in sys.modules:  # A preloaded library may have asked before TMPDIR was the bot's.
        vars(sys.modules["tempfile"])["tempdir"] = None
    if os.environ.get("ARENA_SANDBOX"):
        _keep_semaphores_private()
    _seed_generators(rng_key)


def _seed_generators(key: str) -> None:
    """Make the global generators of `random`, numpy and torch reproducible."""
    random.seed(key)
    seed = random.getrandbits(32)
    _after_import("numpy.random", lambda module: module.seed(seed))
    _after_import("torch.random", lambda module: module.default_generator.manual_seed(seed))


def _keep_semaphores_private() -> None:
    """Those of `multiprocessing` live in /dev/shm, where they would carry notes between matches.

    A sandboxed Python bot is one process, so locks between threads serve as well. `ThreadPool` needs them.
    """
    _after_import("multiprocessing.synchronize", lambda module: setattr(module._multiprocessing, "SemLock", _SemLock))
    _after_import("multiprocessing.heap", lambda module: setattr(module.Arena, "_dir_candidates", []))


def _after_import(name: str, adjust: Adjustment) -> None:
    """If the module is loaded already, that is now."""
    if name in sys.modules:
        adjust(sys.modules[name])
        return
    if _finder not in sys.meta_path:
        sys.meta_path.insert(0, _finder)
    _finder.waiting[name] = adjust


class _Finder:
    def __init__(self) -> None:
        self.waiting: dict[str, Adjustment] = {}

    def find_spec(
        self, fullname: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> importlib.machinery.ModuleSpec | None:
        if fullname not in self.waiting:
            return None
        spec = importlib.machinery.PathFinder.find_spec(fullname, path)
        if spec is not None and spec.loader is not None:
            run, adjust = spec.loader.exec_module, self.waiting[fullname]

            def run_and_adjust(module: ModuleType) -> None:
                run(module)
                adjust(module)

            spec.loader.exec_module = run_and_adjust  # type: ignore[method-assign]
        return spec


_finder = _Finder()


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
