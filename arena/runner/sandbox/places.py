"""What a confined bot may read, besides its own folder."""

import os
import sys
import sysconfig
from functools import cache
from pathlib import Path

from arena.runner.launch import PACKAGE, libraries

_SYSTEM = (
    *("/usr/lib", "/usr/lib64", "/usr/local/lib", "/lib", "/lib64", "/usr/share", "/etc/ld.so.cache"),
    *("/etc/localtime", "/etc/timezone", "/etc/os-release", "/dev/urandom", "/dev/random", "/dev/zero"),
    # Libraries size themselves by these, and some fail on a file that exists and cannot be read.
    *("/proc/cpuinfo", "/proc/meminfo", "/proc/stat", "/sys/devices/system/cpu"),
    *("/sys/fs/cgroup/cpu.max", "/sys/fs/cgroup/cpu/cpu.cfs_quota_us", "/sys/fs/cgroup/cpu/cpu.cfs_period_us"),
)
_FOR_COMMANDS = (
    *("/bin", "/usr/bin", "/usr/local/bin", "/usr/libexec", "/usr/include", "/usr/local/include"),
    *("/etc/alternatives", "/etc/ssl/openssl.cnf", "/etc/ld.so.conf", "/etc/ld.so.conf.d"),
)
_INSTALLATION = ("lib", "lib64", "libexec", "include", "conf", "pyvenv.cfg")


@cache
def for_every_bot() -> tuple[str, ...]:
    """The system's libraries and the Python installation."""
    import mimetypes

    time_zones = (sysconfig.get_config_var("TZPATH") or "").split(os.pathsep)
    python = [sysconfig.get_path("stdlib"), f"{sys.base_prefix}/lib", *libraries(), str(PACKAGE)]
    return _outermost([*_SYSTEM, *python, *time_zones, *map(str, mimetypes.knownfiles)])


@cache
def for_a_command(program: str) -> tuple[str, ...]:
    """Also the system's programs, this Python, and the installation of `program` unless that is empty."""
    own = [str(path) for path in Path("/etc").glob("java*")]  # Debian and Fedora keep a JVM's settings there.
    for named in map(Path, filter(None, (sys.executable, program))):
        for path in (named, named.resolve()):
            own.append(str(path))
            if path.parent.name == "bin":
                own += [str(path.parents[1] / part) for part in _INSTALLATION]
    return _outermost([*for_every_bot(), *_FOR_COMMANDS, *own])


def _outermost(paths: list[str]) -> tuple[str, ...]:
    """Those that exist and lie in no other, since each costs every bot a rule."""
    real = {os.path.realpath(path) for path in filter(os.path.exists, paths)}
    return tuple(sorted(path for path in real if real.isdisjoint(map(str, Path(path).parents))))
