"""Which way bots are started, and the fork servers that are started ahead of need."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from arena.runner.sandbox.places import PACKAGE, libraries

if TYPE_CHECKING:
    from arena.runner.system.posix.servers import ForkServer

_MOST_SPARES = 4


def wants_portable() -> bool:
    return sys.platform != "linux" or os.environ.get("ARENA_PORTABLE", "0") not in ("", "0")


def python_command(module: str, function: str, argument: str) -> list[str]:
    """A command that calls into this package, however it and its libraries were installed."""
    code = f"{importing_arena(libraries())}; from arena.runner.{module} import {function}; {function}()"
    return [sys.executable, "-P", "-s", "-c", code, argument]


def importing_arena(more_paths: list[str]) -> str:
    """Code that imports this very arena, even if another is installed, and lets nothing beside it hide a library."""
    return (
        f"import sys, importlib.machinery as m, importlib.util as u; sys.path += {more_paths!a}; "
        f"s = m.PathFinder.find_spec('arena', [{str(PACKAGE.parent)!a}]); "
        "s.loader.exec_module(sys.modules.setdefault('arena', u.module_from_spec(s)))"
    )


spares: "list[ForkServer]" = []
"""Forked workers inherit these, and take one each."""


@contextmanager
def spare_servers(jobs: int | None) -> Iterator[None]:
    """Start servers on the cores that are idle while this process imports. A short run feels the difference."""
    if sys.platform == "linux" and not wants_portable():
        from arena.runner.system.posix.servers import ForkServer

        cores = len(os.sched_getaffinity(0))
        spares.extend(ForkServer() for _ in range(min(jobs or cores, cores, _MOST_SPARES)))
    try:
        yield
    finally:
        while spares:
            spares.pop().end()
