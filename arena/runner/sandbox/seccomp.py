"""The half of the sandbox that refuses the system calls that Landlock leaves open. The referee compiles it."""

import errno
import os
import socket
import sys
from functools import cache

import pyseccomp
from pyseccomp import EQ, GT, MASKED_EQ, NE, Arg

from arena.runner.launch import Filter
from arena.runner.sandbox import kernel

_LOW_32 = 0xFFFFFFFF
_CLONE_THREAD, _CLONE_NEWUSER = 0x10000, 0x10000000
_SOCKET_TYPE = 0xF
_ACCESS_MODE = os.O_WRONLY | os.O_RDWR
_PR_SET_PDEATHSIG = 1
_TRUNCATE_ABI, _SIGNAL_ABI = 3, 6
"""The versions from which Landlock itself covers these."""
_UNKNOWN = -1

_REFUSED_CALLS = {
    "reaching into other processes": "ptrace process_vm_readv process_vm_writev pidfd_open pidfd_getfd "
    "pidfd_send_signal tkill rt_sigqueueinfo rt_tgsigqueueinfo perf_event_open bpf syslog",
    "leaving the process group or the clock": "setsid setpgid unshare setns setpriority ioprio_set",
    "leaving notes for a later match": "utime utimes futimesat setxattr lsetxattr fsetxattr setxattrat "
    "removexattr lremovexattr fremovexattr removexattrat file_setattr add_key request_key keyctl "
    "shmget shmat shmctl msgget msgsnd msgrcv msgctl semget semop semtimedop semctl mq_open mq_unlink",
    "memory and disk that the limits do not count": "memfd_create memfd_secret fallocate",
    "ways round this filter": "io_uring_setup userfaultfd bind listen",
}
_IGNORED_CALLS = {
    # ZeroMQ's threads make these as they start, and abort on a refusal.
    "a bot with the lowest priority waits for a core, off the clock": "sched_setaffinity sched_setscheduler "
    "sched_setparam sched_setattr",
    # Copying a file makes these. Landlock cannot keep them to the bot's folder.
    "modes and owners would carry notes": "chmod fchmod fchmodat fchmodat2 chown fchown lchown fchownat",
}
_REFUSED_REQUESTS = {
    "ioctl": (0x5412, 0x541C, 0x40086602, 0x401C5820, 0x8901, 0x8902),  # Typing, file flags, signal owner.
    "fcntl": (8, 15, 1024),  # F_SETOWN, F_SETOWN_EX and F_SETLEASE can signal or stall other processes.
}
_SAME_NUMBER_EVERYWHERE = {
    **{"pidfd_send_signal": 424, "io_uring_setup": 425, "pidfd_open": 434, "clone3": 435, "openat2": 437},
    **{"pidfd_getfd": 438, "memfd_secret": 447, "fchmodat2": 452, "setxattrat": 463, "removexattrat": 466},
    "file_setattr": 469,
}
"""These are newer than some releases of libseccomp."""
_OLD_CALLS = {"open", "chmod", "chown", "lchown", "utime", "utimes", "futimesat", "fork", "vfork"}
"""Newer architectures, such as Arm's, never had these."""


class _Unresolved(Exception):
    """A rule names a call that libseccomp cannot filter on this architecture."""


def lack() -> str:
    """Why the whole filter cannot be had here, or nothing."""
    if sys.maxsize < 2**32:  # There, many calls have a twin that the rules do not name.
        return "a 64-bit Python"
    try:
        return "" if kernel.has_filters(python_filter(0).call) else "a kernel with seccomp filters"
    except _Unresolved as call:
        return f"a libseccomp that can filter {call} on this architecture"


@cache
def python_filter(landlock_abi: int) -> Filter:
    """For a Python bot that has connected."""
    rules = _for_every_bot(landlock_abi)
    for name in ("socket", "connect", "fork", "vfork", "execve", "execveat"):
        rules.refuse(name)
    rules.refuse("clone", Arg(0, MASKED_EQ, _CLONE_THREAD, 0))
    _signal_only_itself(rules)
    return rules.compiled()


@cache
def command_filter(landlock_abi: int, scheme: str) -> Filter:
    """For a program that must still connect to an `ipc` or a `tcp` address; with no scheme, to none."""
    rules = _for_every_bot(landlock_abi)
    if scheme:
        family = socket.AF_UNIX if scheme == "ipc" else socket.AF_INET
        _refuse_types(rules, "socket", but={socket.SOCK_STREAM})
        rules.refuse("socket", Arg(0, NE, family))
        rules.refuse("socket", Arg(0, EQ, family), Arg(2, GT, socket.IPPROTO_TCP))
    else:
        rules.refuse("socket")
        rules.refuse("connect")
    rules.refuse("clone", Arg(0, MASKED_EQ, _CLONE_NEWUSER, _CLONE_NEWUSER))
    if landlock_abi < _SIGNAL_ABI:
        _signal_only_itself(rules)
    return rules.compiled()


class _Rules:
    def __init__(self) -> None:
        self._filter = pyseccomp.SyscallFilter(pyseccomp.ALLOW)

    def refuse(self, call: str, *conditions: Arg, error: int = errno.EPERM) -> None:
        """With an `error` of 0, the call succeeds and does nothing."""
        if (number := _number(call)) is not None:
            self._filter.add_rule(pyseccomp.ERRNO(error), number, *conditions)

    def compiled(self) -> Filter:
        reading, writing = os.pipe()  # A filter is a few kilobytes, and so fits.
        with os.fdopen(reading, "rb") as source:
            with os.fdopen(writing, "wb") as sink:
                self._filter.export_bpf(sink)
            return Filter(program=source.read(), call=_number("seccomp") or 0)


def _number(call: str) -> int | None:
    """None if this architecture is known to have no such call."""
    number: int = _SAME_NUMBER_EVERYWHERE.get(call) or pyseccomp.resolve_syscall(pyseccomp.Arch.NATIVE, call)
    if number == _UNKNOWN or (number < 0 and call not in _OLD_CALLS):
        raise _Unresolved(call)
    return number if number >= 0 else None


def _for_every_bot(landlock_abi: int) -> _Rules:
    rules = _Rules()
    for name in " ".join(_REFUSED_CALLS.values()).split():
        rules.refuse(name)
    for name in " ".join(_IGNORED_CALLS.values()).split():
        rules.refuse(name, error=0)
    for name, requests in _REFUSED_REQUESTS.items():
        for request in requests:
            rules.refuse(name, Arg(1, MASKED_EQ, _LOW_32, request))
    rules.refuse("prctl", Arg(0, MASKED_EQ, _LOW_32, _PR_SET_PDEATHSIG))
    rules.refuse("prlimit64", Arg(0, NE, 0))
    # Setting a file's times does nothing. `Path.touch` asks for "now" by name, and makes the file only if refused.
    rules.refuse("utimensat", Arg(2, NE, 0), error=0)
    rules.refuse("utimensat", Arg(2, EQ, 0), Arg(1, EQ, 0), error=0)
    rules.refuse("utimensat", Arg(2, EQ, 0), Arg(1, NE, 0))
    # A filter cannot read the flags of these two. Told that they are missing, a library uses the older calls.
    for name in ("clone3", "openat2"):
        rules.refuse(name, error=errno.ENOSYS)
    # Landlock checks an open only for what it reads or writes. These would empty a file, or get a handle unchecked.
    for name, flags in (("open", 1), ("openat", 2)):
        rules.refuse(name, Arg(flags, MASKED_EQ, _ACCESS_MODE | os.O_TRUNC, os.O_RDONLY | os.O_TRUNC))
        rules.refuse(name, Arg(flags, MASKED_EQ, _ACCESS_MODE, _ACCESS_MODE))
    if landlock_abi < _TRUNCATE_ABI:
        rules.refuse("truncate")
    # Such a pair leads nowhere but to itself. Java, asyncio and Rust's standard library each need one.
    _refuse_types(rules, "socketpair", but={socket.SOCK_STREAM, socket.SOCK_SEQPACKET})
    rules.refuse("socketpair", Arg(0, NE, socket.AF_UNIX))
    return rules


def _refuse_types(rules: _Rules, call: str, but: set[int]) -> None:
    for kind in set(range(_SOCKET_TYPE + 1)) - but:
        rules.refuse(call, Arg(1, MASKED_EQ, _SOCKET_TYPE, kind))


def _signal_only_itself(rules: _Rules) -> None:
    for name in ("kill", "tgkill"):
        rules.refuse(name, Arg(0, NE, kernel.OWN_PID))
