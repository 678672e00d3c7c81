"""What this machine can do to confine a bot. The referee decides that once, and each bot's process must obey."""

import sys
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from arena.errors import ArenaError
from arena.model.limits import SandboxMode
from arena.runner.sandbox import places

if TYPE_CHECKING:
    from arena.runner.launch import Confinement


def not_confined(reason: str) -> ArenaError:
    hint = " Bots do not get PYTHONPATH: install arena's libraries with pip." * ("ModuleNotFoundError" in reason)
    return ArenaError(
        f"A bot was not run, as its process could not be set up and confined: {reason}. No bot is to blame.{hint}"
    )


@cache
def landlock_abi() -> int:
    """The version of this kernel's Landlock, or 0 if there is none."""
    if sys.platform != "linux":
        return 0
    try:
        from arena.runner.sandbox import landlock

        return landlock.abi()
    except Exception:  # The binding has its own errors for a missing kernel feature.
        return 0


@cache
def seccomp_lack() -> str:
    """What keeps this machine from applying the whole filter, if anything."""
    try:
        if sys.platform == "linux":
            from arena.runner.sandbox import seccomp

            return seccomp.lack()
    except Exception:  # The binding has its own errors for a missing library.
        pass
    return "the libseccomp library"


def check(mode: SandboxMode) -> str:
    """A warning if `auto` finds less than the whole sandbox. `required` raises in that case."""
    if mode == "off":
        return ""
    if sys.platform == "win32":
        if mode == "required":
            raise ArenaError("The config says sandbox: required, and there is no sandbox on Windows. Use Linux.")
        return "There is no sandbox on Windows: a bot can do all that you can. Run only bots that you trust."
    lacks = ["Landlock (Linux 5.13 or later)"] * (not landlock_abi())
    lacks += [f"seccomp ({seccomp_lack()})"] * bool(seccomp_lack())
    missing = " and ".join(lacks)
    if missing and mode == "required":
        raise ArenaError(f"The config says sandbox: required, and this machine lacks {missing}.")
    return missing and f"No full sandbox: this machine lacks {missing}. Run only bots that you trust."


def confinement(mode: SandboxMode, *, program: str | None, address: str, snapshot: Path) -> "Confinement":
    """For a Python bot `program` is None; for a program that an entrant supplies, empty."""
    from arena.runner.launch import Confinement

    if mode == "off":
        return Confinement()
    abi, rules = landlock_abi(), None
    if not seccomp_lack():
        from arena.runner.sandbox import seccomp

        scheme = address.partition(":")[0]
        rules = seccomp.python_filter(abi) if program is None else seccomp.command_filter(abi, scheme)
    readable = places.for_every_bot() if program is None else places.for_a_command(program)
    return Confinement(landlock_abi=abi, readable=(*readable, str(snapshot)), filter=rules)


def exposed(path: Path) -> bool:
    """Whether `path` lies where any bot may read."""
    return any(path.resolve().is_relative_to(folder) for folder in places.for_a_command(""))
