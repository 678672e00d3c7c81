"""All that differs between operating systems.

`interface` says what each must provide for bots. `program` has what arena's own processes need.
"""

import sys
from functools import cache
from typing import TYPE_CHECKING

if sys.platform == "win32":
    from arena.runner.system.windows import program
else:
    from arena.runner.system.posix import program

if TYPE_CHECKING:
    from arena.runner.system.interface import System

__all__ = ["program", "this_system"]


@cache
def this_system() -> "System":
    if sys.platform == "win32":
        from arena.runner.system.windows.system import Windows

        return Windows()
    from arena.runner.system.posix.system import Posix

    return Posix()
