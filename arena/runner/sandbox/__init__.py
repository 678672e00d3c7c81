"""What this machine can do to confine a bot. The referee decides that once, and each bot's process must obey."""

import sys
from functools import cache
from pathlib import Path

from arena.errors import ArenaError, UsageError
from arena.language import tr, tr_list
from arena.runner.bot import SandboxLevel, SandboxMode
from arena.runner.launch import Confinement
from arena.runner.sandbox import places

_NO_LIBRARY = "the libseccomp library"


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
    return _NO_LIBRARY


def level(mode: SandboxMode) -> SandboxLevel:
    """How much of the sandbox a bot gets here."""
    if mode == "off":
        return "none"
    layers = [landlock_abi() > 0, not seccomp_lack()]
    if all(layers):
        return "full"
    return "partial" if any(layers) else "none"


def check(mode: SandboxMode) -> str:
    """What this machine lacks, in words, if `auto` finds less than the whole sandbox. `required` raises then."""
    if mode == "off" or level(mode) == "full":
        return ""
    if mode == "required":
        raise ArenaError(tr("The config says sandbox: required. {reason}", reason=_lack()))
    return _lack()


def _lack() -> str:
    if sys.platform != "linux":
        system = {"win32": "Windows", "darwin": "macOS"}.get(sys.platform, sys.platform)
        return tr("There is no sandbox on {system}: a bot can do all that you can.", system=system)
    lacks, cures = [], []
    if not landlock_abi():
        lacks.append("Landlock")
        cures.append(tr("Landlock needs Linux 5.13 or later, and must be enabled. gVisor, and so Colab, has none."))
    if seccomp_lack():
        lacks.append(f"seccomp ({seccomp_lack()})")
    if seccomp_lack() == _NO_LIBRARY:
        cures.append(tr("Install the package libseccomp2, or on Fedora libseccomp."))
    return " ".join([tr("No full sandbox: this machine lacks {parts}.", parts=tr_list(lacks)), *cures])


def confinement(mode: SandboxMode, *, program: str | None, address: str, snapshot: Path) -> Confinement:
    """For a Python bot `program` is None; for a program that an entrant supplies, empty."""
    if mode == "off":
        return Confinement()
    abi, rules = landlock_abi(), None
    if not seccomp_lack():
        from arena.runner.sandbox import seccomp

        scheme = address.partition(":")[0]
        rules = seccomp.python_filter(abi) if program is None else seccomp.command_filter(abi, scheme)
    readable = places.for_every_bot() if program is None else places.for_a_command(program)
    return Confinement(landlock_abi=abi, readable=(*readable, str(snapshot)), filter=rules)


def check_hidden(*paths: Path) -> None:
    """Refuse to keep a seed, results or an entrant's code where any bot may read."""
    for path in paths:
        real = path.resolve()
        if any(real.is_relative_to(folder) for folder in places.for_a_command("")):
            raise UsageError(
                tr("{path} lies among the system's libraries, which bots may read. Use another folder.", path=path)
            )
