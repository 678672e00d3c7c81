"""What a new process does to itself before any of a bot's code runs."""

import ctypes
import os
import resource
import signal
import socket
import sys
import traceback
from typing import NoReturn

import msgspec

from arena.host.serve import serve
from arena.runner import sandbox
from arena.runner.launch import MOST_FILE_BYTES, Launch

_PR_SET_PDEATHSIG = 1
_CAPABILITY_VERSION_3 = 0x20080522
_MOST_OPEN_FILES = 64
_ADDRESS_SLACK = 512 * 2**20
"""Address space for shared libraries and mapped files, beyond the memory that a bot may write."""

_libc = ctypes.CDLL(None, use_errno=True)


def become_bot(launch: Launch) -> NoReturn:
    status = 1
    try:
        _run(launch)
    except SystemExit as leaving:
        status = leaving.code % 256 if isinstance(leaving.code, int) else int(leaving.code is not None)
    except BaseException:
        traceback.print_exc(limit=0)
    finally:
        os._exit(status)


def spawned() -> NoReturn:
    """The entry point on the portable path."""
    become_bot(msgspec.json.decode(sys.argv[1], type=Launch))


def _run(launch: Launch) -> None:
    os.chdir(launch.folder if launch.command else launch.scratch)
    os.environ.update(HOME=launch.scratch, TMPDIR=launch.scratch, ARENA_ADDRESS=launch.address)
    sys.argv[:] = [launch.file or "bot.py"]
    sys.dont_write_bytecode = True
    # A forked bot's streams are no longer the files that Python opened them on.
    sys.stdin = os.fdopen(0, closefd=False)
    sys.stdout, sys.stderr = (os.fdopen(fd, "w", 1, errors="backslashreplace", closefd=False) for fd in (1, 2))
    landlock, seccomp = (sandbox.layer(name) if launch.sandboxed else None for name in ("landlock", "seccomp"))
    if landlock:
        landlock.restrict([*launch.readable, launch.folder], launch.scratch, launch.address)
    if landlock or seccomp:
        _drop_capabilities()
    if sys.platform == "linux":
        _libc.prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
        if os.getppid() != launch.parent:  # It died too soon to send that signal, and no janitor knows of us.
            return

    def seal(family: int | None = None) -> None:
        if seccomp:
            seccomp.restrict(family)
        _limit_resources(launch)

    if launch.command:
        seal(socket.AF_UNIX if launch.address.startswith("ipc") else socket.AF_INET)
        os.execv(launch.command[0], launch.command)
    serve(launch.address, launch.folder, launch.file, once_connected=seal)


def _limit_resources(launch: Launch) -> None:
    memory = launch.memory_mb * 2**20
    limits = {
        resource.RLIMIT_CORE: 0,
        resource.RLIMIT_FSIZE: MOST_FILE_BYTES,
        resource.RLIMIT_NOFILE: _MOST_OPEN_FILES,
    }
    if sys.platform == "linux":  # Elsewhere the watchdog alone limits memory.
        limits[resource.RLIMIT_DATA] = memory
        if not launch.command:  # Runtimes such as Node's and Java's reserve far more than they use.
            limits[resource.RLIMIT_AS] = memory + _ADDRESS_SLACK
    for name, wanted in limits.items():
        hard = resource.getrlimit(name)[1]
        limit = wanted if hard == resource.RLIM_INFINITY else min(wanted, hard)
        resource.setrlimit(name, (limit, limit))


def _drop_capabilities() -> None:
    """Without this, a bot of a league run by root could raise its own limits."""
    if _libc.capset((ctypes.c_uint32 * 2)(_CAPABILITY_VERSION_3, 0), (ctypes.c_uint32 * 6)()):
        raise OSError(ctypes.get_errno(), "cannot drop capabilities")
