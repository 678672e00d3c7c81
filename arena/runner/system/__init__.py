"""All that differs between operating systems. `interface` says what each must provide."""

from functools import cache

from arena.runner.system.interface import System


@cache
def this_system() -> System:
    from arena.runner.system.posix.system import Posix

    return Posix()
