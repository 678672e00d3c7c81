"""The half of the sandbox that refuses the system calls that Landlock leaves open."""

import ctypes
import errno
import os
import socket
from functools import cache

import pyseccomp
from pyseccomp import EQ, MASKED_EQ, NE, Arg

_REFUSE = pyseccomp.ERRNO(errno.EPERM)
_LOW_32 = 0xFFFFFFFF
_CLONE_THREAD, _CLONE_NEWUSER = 0x10000, 0x10000000
_SOCKET_TYPE = 0xF

_REFUSED_CALLS = {
    "reaching into other processes": "ptrace process_vm_readv process_vm_writev pidfd_open pidfd_getfd "
    "pidfd_send_signal tkill rt_sigqueueinfo rt_tgsigqueueinfo perf_event_open bpf syslog",
    "leaving the process group or the clock": "setsid setpgid unshare setns setpriority ioprio_set",
    "leaving notes for a later match": "chmod fchmod fchmodat chown fchown lchown fchownat utime utimes "
    "futimesat utimensat setxattr lsetxattr fsetxattr removexattr lremovexattr fremovexattr truncate "
    "add_key request_key keyctl shmget shmat shmctl msgget msgsnd msgrcv msgctl semget semop semtimedop "
    "semctl mq_open mq_unlink",
    "memory and disk that the limits do not count": "memfd_create memfd_secret fallocate",
    "ways round this filter": "io_uring_setup userfaultfd bind listen",
}
# A bot that gave itself the lowest priority would wait for a core, off the clock, for ever. These calls
# succeed and do nothing, because ZeroMQ's threads make them as they start, and abort on a refusal.
_IGNORED_CALLS = ("sched_setaffinity", "sched_setscheduler", "sched_setparam", "sched_setattr")
# Newer than some releases of libseccomp; their numbers are the same on every architecture.
_FCHMODAT2, _SETXATTRAT, _REMOVEXATTRAT, _FILE_SETATTR = 452, 463, 466, 469
_REFUSED_REQUESTS = {
    "ioctl": (0x5412, 0x541C, 0x40086602, 0x401C5820, 0x8901, 0x8902),  # Typing, file flags, signal owner.
    "fcntl": (8, 15, 1024),  # F_SETOWN, F_SETOWN_EX and F_SETLEASE can signal or stall other processes.
}
_PR_SET_PDEATHSIG = 1
_PR_GET_SECCOMP = 21

if ctypes.CDLL(None).prctl(_PR_GET_SECCOMP) < 0:
    raise RuntimeError("the kernel has no seccomp")


@cache
def prepare(family: int | None) -> pyseccomp.SyscallFilter:
    """The filter of a command that must still open a socket of `family`, or of a connected Python bot."""
    rules = pyseccomp.SyscallFilter(pyseccomp.ALLOW)
    rules.set_attr(pyseccomp.Attr.CTL_TSYNC, 1)

    def refuse(call: str | int, *conditions: Arg) -> None:
        if isinstance(call, int) or pyseccomp.resolve_syscall(pyseccomp.Arch.NATIVE, call) >= 0:
            rules.add_rule(_REFUSE, call, *conditions)

    for name in " ".join(_REFUSED_CALLS.values()).split():
        refuse(name)
    for number in (_FCHMODAT2, _SETXATTRAT, _REMOVEXATTRAT, _FILE_SETATTR):
        refuse(number)
    for name in _IGNORED_CALLS:
        rules.add_rule(pyseccomp.ERRNO(0), name)
    for name, requests in _REFUSED_REQUESTS.items():
        for request in requests:
            refuse(name, Arg(1, MASKED_EQ, _LOW_32, request))
    refuse("prctl", Arg(0, MASKED_EQ, _LOW_32, _PR_SET_PDEATHSIG))
    refuse("prlimit64", Arg(0, NE, 0))
    # A filter cannot read the flags of clone3. Told that it is missing, the C library uses clone.
    rules.add_rule(pyseccomp.ERRNO(errno.ENOSYS), "clone3")
    for kind in set(range(_SOCKET_TYPE + 1)) - {socket.SOCK_STREAM}:
        for name in ("socketpair", "socket") if family else ("socketpair",):
            refuse(name, Arg(1, MASKED_EQ, _SOCKET_TYPE, kind))
    if family:
        refuse("socket", Arg(0, NE, family))
        refuse("socket", Arg(0, EQ, family), Arg(2, pyseccomp.GT, socket.IPPROTO_TCP))
        refuse("clone", Arg(0, MASKED_EQ, _CLONE_NEWUSER, _CLONE_NEWUSER))
    else:
        for name in ("socket", "connect", "fork", "vfork", "execve", "execveat"):
            refuse(name)
        refuse("clone", Arg(0, MASKED_EQ, _CLONE_THREAD, 0))
    return rules


def restrict(family: int | None) -> None:
    """Confine every thread of this process, and the processes that it starts."""
    rules = prepare(family)
    for name in ("kill", "tgkill"):
        rules.add_rule(_REFUSE, name, Arg(0, NE, os.getpid()))
    rules.load()
