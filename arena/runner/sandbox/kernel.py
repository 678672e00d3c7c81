"""The calls to Linux by which a process gives up its rights."""

import ctypes
import errno
import os
import signal
import sys

from arena.runner.launch import Filter

OWN_PID = 0x7A5E77E5
"""Stands in a compiled filter for the id of the process that loads it."""

_PR_SET_PDEATHSIG, _PR_SET_NO_NEW_PRIVS = 1, 38
_CAPABILITY_VERSION_3 = 0x20080522
_SET_MODE_FILTER, _ALL_THREADS = 1, 1
_INSTRUCTION_BYTES = 8

_libc = ctypes.CDLL(None, use_errno=True)
_NoCapabilities, _CapabilityHeader = ctypes.c_uint32 * 6, ctypes.c_uint32 * 2


class _Program(ctypes.Structure):
    _fields_ = (("length", ctypes.c_ushort), ("instructions", ctypes.c_char_p))


def has_filters(call: int) -> bool:
    """A kernel that has them objects only to the missing program."""
    return bool(_libc.syscall(call, _SET_MODE_FILTER, _ALL_THREADS, None)) and ctypes.get_errno() == errno.EFAULT


def load_filter(rules: Filter) -> None:
    """Confine every thread of this process, and the processes that it starts."""
    placeholder, pid = (number.to_bytes(4, sys.byteorder) for number in (OWN_PID, os.getpid()))
    program = _Program(len(rules.program) // _INSTRUCTION_BYTES, rules.program.replace(placeholder, pid))
    _checked(_libc.prctl(_PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0), "give up new privileges")
    _checked(_libc.syscall(rules.call, _SET_MODE_FILTER, _ALL_THREADS, ctypes.byref(program)), "apply seccomp")


def drop_capabilities() -> None:
    """Without this, a bot of a league run by root could raise its own limits."""
    _checked(_libc.capset(_CapabilityHeader(_CAPABILITY_VERSION_3, 0), _NoCapabilities()), "drop capabilities")


def die_with_parent() -> None:
    _libc.prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)


def _checked(result: int, aim: str) -> None:
    if result:
        raise RuntimeError(f"cannot {aim}: {os.strerror(ctypes.get_errno())}")
