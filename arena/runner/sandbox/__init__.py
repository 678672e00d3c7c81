"""What this machine can do to confine a bot, and what a confined bot may read."""

import importlib
import os
import sys
import sysconfig
from functools import cache
from pathlib import Path
from types import ModuleType

from arena.errors import ArenaError
from arena.model.limits import SandboxMode

PACKAGE = Path(__file__).parents[2]

_SYSTEM = (
    *("/usr/lib", "/usr/lib64", "/usr/local/lib", "/lib", "/lib64", "/etc/ld.so.cache", "/etc/localtime"),
    *("/usr/share/zoneinfo", "/dev/urandom", "/dev/random", "/dev/zero", "/sys/devices/system/cpu"),
)
_FOR_COMMANDS = (
    *("/bin", "/usr/bin", "/usr/local/bin", "/usr/libexec", "/usr/share", "/etc/alternatives"),
    *("/etc/ssl/openssl.cnf", "/proc/self", "/proc/cpuinfo", "/proc/meminfo"),
)


@cache
def layer(name: str) -> ModuleType | None:
    """`landlock` or `seccomp`, if this machine has it. Importing one probes for it."""
    try:
        return importlib.import_module(f"arena.runner.sandbox.{name}") if sys.platform == "linux" else None
    except Exception:  # Each binding has its own errors for a missing library or kernel feature.
        return None


def check(mode: SandboxMode) -> str:
    """A warning if `auto` finds less than the whole sandbox. `required` raises in that case."""
    needs = {"landlock": "Landlock (Linux 5.13 or later)", "seccomp": "seccomp (the libseccomp library)"}
    missing = " and ".join(need for name, need in needs.items() if mode != "off" and not layer(name))
    if missing and mode == "required":
        raise ArenaError(f"The config says sandbox: required, and this machine lacks {missing}.")
    return missing and f"No full sandbox: this machine lacks {missing}. Run only bots that you trust."


def libraries() -> list[str]:
    """The folders of installed packages. Others on `sys.path` may hold configs, results and rivals."""
    return [entry for entry in sys.path if Path(entry).name in ("site-packages", "dist-packages")]


@cache
def readable(program: str = "") -> tuple[str, ...]:
    """The system's libraries and the Python installation; for a command, also its own installation."""
    python = [sysconfig.get_path("stdlib"), f"{sys.base_prefix}/lib", *libraries(), str(PACKAGE)]
    own: list[str] = []
    for path in {Path(program), Path(program).resolve()} if program else ():
        own.append(str(path))
        if path.parent.name == "bin":
            own += [str(path.parents[1] / part) for part in ("lib", "lib64", "libexec", "conf", "pyvenv.cfg")]
    wanted = {*_SYSTEM, *python, *own, *(_FOR_COMMANDS if program else ())}
    return tuple(sorted(filter(os.path.exists, wanted)))


def exposed(path: Path) -> bool:
    """Whether `path` lies where every bot may read."""
    return any(path.resolve().is_relative_to(Path(folder).resolve()) for folder in readable())
