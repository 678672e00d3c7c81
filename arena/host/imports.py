"""Adjusts a library for a bot, at the moment that it is imported. Importing it for every bot would be slow."""

import importlib.machinery
import sys
from collections.abc import Callable, Sequence
from types import ModuleType
from typing import Any

Adjustment = Callable[[Any], object]


def after_import(name: str, adjust: Adjustment) -> None:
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
