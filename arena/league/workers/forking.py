"""Lets a program that is all ours fork its workers, which is quicker than starting them afresh.

A caller's program may have threads, locks and a `__main__` of its own, so the Python API never forks.
"""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from arena.runner.system.posix.servers import spare_servers

is_allowed = False


@contextmanager
def head_start(jobs: int | None) -> Iterator[None]:
    """Enter it before the heavy imports: the first fork servers start meanwhile.

    A league of two bots takes 0.79 s so. With no spare servers it takes 0.92 s, and with no forking either 1.13 s.
    """
    global is_allowed
    is_allowed = sys.platform == "linux"
    try:
        with spare_servers(jobs):
            yield
    finally:
        is_allowed = False
