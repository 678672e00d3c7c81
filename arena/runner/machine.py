"""What this machine can give a league, and how to tell its failures from a bot's."""

import errno
import math
import os
import shutil
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

from arena.errors import ArenaError, cause_of
from arena.language import tr, tr_later, trn
from arena.runner.bot import Fault
from arena.runner.launch import MOST_WRITTEN_BYTES
from arena.runner.system import this_system

_PROC = Path("/proc/self")
_PROBE_BYTES = 2**18
_NO_ROOM = (errno.ENOSPC, getattr(errno, "EDQUOT", errno.ENOSPC))
_REMEDIES = {
    **dict.fromkeys(_NO_ROOM, tr_later("Make room there, or set TMPDIR to another folder.")),
    **dict.fromkeys((errno.EMFILE, errno.ENFILE), tr_later("Allow more open files with `ulimit -n`, or lower --jobs.")),
    **dict.fromkeys((errno.EAGAIN, errno.ENOMEM), tr_later("The machine is out of memory or processes. Lower --jobs.")),
}


def usable_cores() -> int:
    """How many cores this process may keep busy. A container's CPU quota counts."""
    return min(_visible_cores(), math.ceil(_cpu_quota() or 2**20))


def usable_memory() -> int:
    """In bytes: what is available, within the limits of this process's container and of those around it."""
    files = ("memory.max", "memory.limit_in_bytes")
    limits = [number for folder in _control_groups("memory") for file in files for number in _numbers(folder / file)]
    return min([psutil.virtual_memory().available, *limits])


def notices() -> list[str]:
    """What an organiser should know about this machine before a run."""
    found = []
    if not this_system().has_fair_clock:
        text = tr(
            "Bots are timed by the wall clock, since this system does not tell when one waits for a core. "
            "Keep the machine free of other work, or an honest bot may time out."
        )
        found.append(" ".join([text, tr("This Linux has no schedstat.")]) if sys.platform == "linux" else text)
    if usable_cores() < _visible_cores():
        found.append(
            trn(
                "A CPU quota allows {n:,} core of this machine's {all}.",
                "A CPU quota allows {n:,} cores of this machine's {all}.",
                usable_cores(),
                all=_visible_cores(),
            )
        )
    return found


@contextmanager
def blamed(folder: Path) -> Iterator[None]:
    """An error of the operating system in the referee's own work is the machine's, and stops the run."""
    try:
        yield
    except OSError as error:
        raise failure(error, folder) from error


def failure(error: OSError, folder: Path) -> ArenaError:
    cause, remedy = cause_of(error), _REMEDIES.get(error.errno or 0, "")
    text = tr("Cannot run bots in {folder}: {cause}. No bot is to blame.", folder=folder, cause=cause)
    return ArenaError(" ".join([text, tr(remedy)]) if remedy else text)


def check_disk(folder: Path, faults: Iterable[Fault]) -> None:
    """Raise `OSError` if a full disk may have caused these faults of a bot that kept within its quota."""
    is_named = any(os.strerror(errno.ENOSPC) in fault.message + fault.trace for fault in faults)
    if is_named and shutil.disk_usage(folder.parent).free < MOST_WRITTEN_BYTES:
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
    probe = folder.with_suffix(".probe")
    try:
        probe.write_bytes(bytes(_PROBE_BYTES))
    finally:
        probe.unlink(missing_ok=True)


def _visible_cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def _cpu_quota() -> float | None:
    shares = []
    for folder in _control_groups("cpu"):
        old_style = _numbers(folder / "cpu.cfs_quota_us") + _numbers(folder / "cpu.cfs_period_us")
        shares += [pair[0] / pair[1] for pair in (_numbers(folder / "cpu.max"), old_style) if len(pair) == 2]
    return min(shares, default=None)


def _numbers(file: Path) -> list[int]:
    """No limit is written as "max" or -1, and gives no number."""
    with suppress(OSError):
        return [int(word) for word in file.read_text().split() if word.isdigit()]
    return []


def _control_groups(controller: str) -> list[Path]:
    """The folder of this process's cgroup and those above it, in either version of cgroups."""
    try:
        groups = [line.split(":", 2) for line in (_PROC / "cgroup").read_text(errors="replace").splitlines()]
        mounts = [line.split() for line in (_PROC / "mountinfo").read_text(errors="replace").splitlines()]
    except OSError:
        return []
    found = []
    for _, controllers, group in groups:
        for _, _, _, root, place, *_, kind, _, options in mounts:
            is_old = kind == "cgroup" and all(controller in names.split(",") for names in (controllers, options))
            if is_old or (kind == "cgroup2" and not controllers):
                inside = Path(group).relative_to(root) if Path(group).is_relative_to(root) else Path()
                found += [Path(place, part) for part in (inside, *inside.parents)]
    return found
