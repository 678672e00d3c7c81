"""Which way bots are started, and the fork servers that are started ahead of need."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from arena.runner.system.posix.servers import ForkServer

_MOST_SPARES = 4


def wants_portable() -> bool:
    return sys.platform != "linux" or os.environ.get("ARENA_PORTABLE", "0") not in ("", "0")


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
