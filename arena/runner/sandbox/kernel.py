"""The calls to Linux by which a process gives up its rights."""

import ctypes
import errno
import os
import struct
import sys

from arena.runner.launch import Filter

OWN_PID = 0x7A5E77E5
"""Stands in a compiled filter for the id of the process that loads it."""

_PR_SET_PDEATHSIG, _PR_SET_NO_NEW_PRIVS = 1, 38
_SIGKILL = 9
_SET_MODE_FILTER, _ALL_THREADS = 1, 1
_INSTRUCTION_BYTES = 8
_LANDLOCK_ADD_RULE, _LANDLOCK_RESTRICT_SELF = 445, 446
"""The same on every architecture."""
_PATH_BENEATH, _READ_FILES_AND_FOLDERS = 1, 0b1100
_CAPABILITY_HEADER = struct.pack("=Ii", 0x20080522, 0)
_NO_CAPABILITIES = bytes(24)
_MUST_BE_READABLE = (".", __file__, os.__file__)

if sys.platform == "linux":
    _libc = ctypes.CDLL(None, use_errno=True)
    _syscall, _prctl, _capset = _libc.syscall, _libc.prctl, _libc.capset


class _Program(ctypes.Structure):
    _fields_ = (("length", ctypes.c_ushort), ("instructions", ctypes.c_char_p))


def has_filters(call: int) -> bool:
    """A kernel that has them objects only to the missing program."""
    return bool(_syscall(call, _SET_MODE_FILTER, _ALL_THREADS, None)) and ctypes.get_errno() == errno.EFAULT


def drop_privileges() -> None:
    """It comes before either layer. Without it, a bot of a league run by root could raise its own limits."""
    _checked(_prctl(_PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0), "give up new privileges")
    _checked(_capset(_CAPABILITY_HEADER, _NO_CAPABILITIES), "drop capabilities")


def allow(ruleset: int, path: str, access: int) -> None:
    """Add to Landlock's rules, unless the path cannot be reached."""
    try:
        handle = os.open(path, os.O_PATH)
    except (FileNotFoundError, PermissionError):
        return
    try:
        rule = struct.pack("=Qi", access, handle)
        _checked(_syscall(_LANDLOCK_ADD_RULE, ruleset, _PATH_BENEATH, rule, 0), "add to Landlock's rules")
    finally:
        os.close(handle)


def apply_ruleset(ruleset: int) -> None:
    """Confine this thread, and what it starts, to Landlock's rules and to its own part of /proc. It closes them."""
    allow(ruleset, "/proc/self", _READ_FILES_AND_FOLDERS)
    _checked(_syscall(_LANDLOCK_RESTRICT_SELF, ruleset, 0), "apply Landlock")
    os.close(ruleset)
    for path in _MUST_BE_READABLE:
        try:
            os.close(os.open(path, os.O_RDONLY))
        except PermissionError as error:  # Some disks, such as WSL's /mnt/c, take a rule and then ignore it.
            raise RuntimeError(f"Landlock does not work on the disk that holds {os.path.realpath(path)}") from error


def load_filter(rules: Filter) -> None:
    """Confine every thread of this process, and the processes that it starts."""
    instructions = rules.program.replace(OWN_PID.to_bytes(4, sys.byteorder), os.getpid().to_bytes(4, sys.byteorder))
    program = _Program(len(instructions) // _INSTRUCTION_BYTES, instructions)
    _checked(_syscall(rules.call, _SET_MODE_FILTER, _ALL_THREADS, ctypes.byref(program)), "apply seccomp")


def die_with_parent() -> None:
    _prctl(_PR_SET_PDEATHSIG, _SIGKILL)


def _checked(result: int, aim: str) -> None:
    if result:
        raise RuntimeError(f"cannot {aim}: {os.strerror(ctypes.get_errno())}")
