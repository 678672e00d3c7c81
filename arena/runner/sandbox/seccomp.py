"""The half of the sandbox that refuses the system calls that Landlock leaves open. The referee compiles it."""

import errno
import os
import platform
import socket
import sys
from contextlib import suppress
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
_BINARY_TREE = 2

_REFUSED_CALLS = {
    "reaching into other processes": "ptrace process_vm_readv process_vm_writev pidfd_open pidfd_getfd "
    "pidfd_send_signal tkill rt_sigqueueinfo rt_tgsigqueueinfo perf_event_open bpf syslog",
    "leaving the process group or the clock": "setsid setpgid unshare setns setpriority ioprio_set",
    "leaving notes for a later match": "utime utimes futimesat setxattr lsetxattr fsetxattr setxattrat "
    "removexattr lremovexattr fremovexattr removexattrat file_setattr add_key request_key keyctl "
    "shmget shmat shmctl msgget msgsnd msgrcv msgctl semget semop semtimedop semctl mq_open mq_unlink",
    "watching what other bots do with the files that all can read": "inotify_init inotify_init1 fanotify_init",
    "memory and disk that the limits do not count": "memfd_create memfd_secret fallocate",
    "ways round this filter": "io_uring_setup userfaultfd bind listen",
}
_IGNORED_CALLS = {
    # ZeroMQ's threads make these as they start, and abort on a refusal.
    "a bot with the lowest priority waits for a core, off the clock": "sched_setaffinity sched_setscheduler "
    "sched_setparam sched_setattr",
    # Copying a file makes these. Landlock cannot keep them to the bot's folder.
    "modes and owners would carry notes": "chmod fchmod fchmodat fchmodat2 chown fchown lchown fchownat",
    # A filter cannot tell a bot's own files from those that all can read.
    "another bot would see the lock": "flock",
    "another bot would see which pages are cached": "fadvise64 readahead",
}
_MISSING_CALLS = {
    # Told that a call is missing, a library uses an older one or does without.
    "a filter cannot read their flags": "clone3 openat2 futex_waitv futex_wake futex_wait futex_requeue",
    "they show or change which pages are cached": "mincore cachestat preadv2 io_setup process_madvise",
}
_REFUSED_REQUESTS = {
    "ioctl": (0x5412, 0x541C, 0x8901, 0x8902),  # Typing, and the owner of signals.
    # F_SETOWN, F_SETOWN_EX, F_SETLEASE and F_SETDELEG can signal or stall other processes.
    # F_NOTIFY watches a folder, and F_SET_RW_HINT leaves a note on a file.
    "fcntl": (8, 15, 1024, 1040, 1026, 1036),
}
_LOCK_REQUESTS = (6, 7, 37, 38)
"""F_SETLK and F_OFD_SETLK, with and without waiting. F_GETLK stays, and finds every file free, as SQLite needs."""
_CACHE_ADVICE = (3, 20, 21)
"""MADV_WILLNEED, MADV_COLD and MADV_PAGEOUT."""
_FILE_SYSTEM_IOCTLS = (0x66, 0x76, 0x58, 0x94, 0xF5)
"""The families that set a file's flags, version and the like: the common two, and those of XFS, Btrfs and F2FS."""
_FUTEX_WAIT, _FUTEX_WAIT_BITSET = 0, 9
_FUTEX_WAKES = (1, 3, 4, 5, 10, 12)
"""The operations that wake, move or count waiters."""
_FUTEX_OPERATION = 0xFF
"""With the bit that makes it private to a process."""
_SAME_NUMBER_EVERYWHERE = {
    **{"pidfd_send_signal": 424, "io_uring_setup": 425, "pidfd_open": 434, "clone3": 435, "openat2": 437},
    **{"pidfd_getfd": 438, "memfd_secret": 447, "fchmodat2": 452, "setxattrat": 463, "removexattrat": 466},
    **{"process_madvise": 440, "futex_waitv": 449, "cachestat": 451, "futex_wake": 454, "futex_wait": 455},
    **{"futex_requeue": 456, "file_setattr": 469},
}
"""These are newer than some releases of libseccomp."""
_OLD_CALLS = {"open", "chmod", "chown", "lchown", "utime", "utimes", "futimesat", "fork", "vfork", "inotify_init"}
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
        # The kernel tries every call on each filter that it loads, which is quicker in a binary tree.
        with suppress(OSError):  # libseccomp has it from release 2.5.
            self._filter.set_attr(pyseccomp.Attr.CTL_OPTIMIZE, _BINARY_TREE)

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
    for name in " ".join(_MISSING_CALLS.values()).split():
        rules.refuse(name, error=errno.ENOSYS)
    for name, requests in _REFUSED_REQUESTS.items():
        for request in requests:
            rules.refuse(name, Arg(1, MASKED_EQ, _LOW_32, request))
    for request in _LOCK_REQUESTS:
        rules.refuse("fcntl", Arg(1, MASKED_EQ, _LOW_32, request), error=0)
    for advice in _CACHE_ADVICE:
        rules.refuse("madvise", Arg(2, MASKED_EQ, _LOW_32, advice), error=0)
    for family in _FILE_SYSTEM_IOCTLS:
        rules.refuse("ioctl", Arg(1, MASKED_EQ, 0xFF00, family << 8), error=errno.ENOTTY)
    _keep_futexes_private(rules)
    rules.refuse("prctl", Arg(0, MASKED_EQ, _LOW_32, _PR_SET_PDEATHSIG))
    rules.refuse("prlimit64", Arg(0, NE, 0))
    # Setting a file's times does nothing. `Path.touch` asks for "now" by name, and makes the file only if refused.
    rules.refuse("utimensat", Arg(2, NE, 0), error=0)
    rules.refuse("utimensat", Arg(2, EQ, 0), Arg(1, EQ, 0), error=0)
    rules.refuse("utimensat", Arg(2, EQ, 0), Arg(1, NE, 0))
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


def _keep_futexes_private(rules: _Rules) -> None:
    """A shared futex can lie in any file that is mapped, so no call may wake one. Threads use private ones.

    A wait for a shared lock returns at once, as a futex may, and its caller looks again. The wait with which glibc
    joins a thread must stay: it can last a whole match, it expects the thread's id, and the kernel ends it.
    """
    for operation in _FUTEX_WAKES:
        rules.refuse("futex", Arg(1, MASKED_EQ, _FUTEX_OPERATION, operation), error=0)
    is_endless, expects_zero = Arg(3, EQ, 0), Arg(2, MASKED_EQ, _LOW_32, 0)
    rules.refuse("futex", Arg(1, MASKED_EQ, _FUTEX_OPERATION, _FUTEX_WAIT_BITSET), expects_zero, is_endless, error=0)
    library, version = platform.libc_ver()
    if library != "glibc" or tuple(map(int, version.split(".")[:2])) >= (2, 34):  # Older ones join by the plain wait.
        rules.refuse("futex", Arg(1, MASKED_EQ, _FUTEX_OPERATION, _FUTEX_WAIT), is_endless, error=0)


def _refuse_types(rules: _Rules, call: str, but: set[int]) -> None:
    for kind in set(range(_SOCKET_TYPE + 1)) - but:
        rules.refuse(call, Arg(1, MASKED_EQ, _SOCKET_TYPE, kind))


def _signal_only_itself(rules: _Rules) -> None:
    for name in ("kill", "tgkill"):
        rules.refuse(name, Arg(0, NE, kernel.OWN_PID))
