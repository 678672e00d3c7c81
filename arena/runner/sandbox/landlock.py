"""The half of the sandbox that says which files, sockets and processes a bot can reach. The referee draws it up."""

import os
import stat
from collections.abc import Sequence
from contextlib import ExitStack
from functools import cache

from py_landlock import AccessFs, AccessNet, LandlockError
from py_landlock.abi import ABIVersion, get_supported_fs, get_supported_net, get_supported_scope
from py_landlock.landlock_sys import (
    NetPortAttr,
    PathBeneathAttr,
    RulesetAttr,
    RulesetFd,
    add_rule,
    create_ruleset,
    get_abi_version,
)

from arena.runner.launch import not_confined

_READ = int(AccessFs.READ_FILE | AccessFs.READ_DIR | AccessFs.EXECUTE)
_WRITE_FILE = int(AccessFs.WRITE_FILE | AccessFs.TRUNCATE)
_MAKE = int(AccessFs.MAKE_REG | AccessFs.MAKE_DIR | AccessFs.MAKE_SYM | AccessFs.MAKE_FIFO)
_ALL = _READ | _WRITE_FILE | _MAKE | int(AccessFs.REMOVE_FILE | AccessFs.REMOVE_DIR | AccessFs.REFER)
# The right to connect to a socket file. The binding has no name for it, hence its low-level calls here.
_RESOLVE_UNIX = 1 << 16
_RESOLVE_UNIX_ABI = 9
_ON_FILES = int(AccessFs.READ_FILE | AccessFs.EXECUTE) | _WRITE_FILE | _RESOLVE_UNIX


def abi() -> int:
    return get_abi_version()


def ruleset(version: int, readable: Sequence[str], folder: str, address: str) -> int:
    """An open file that holds the rules for one process, with all that this ABI can do. The caller closes it."""
    handled = _handled(version)
    rights = [*((path, _READ) for path in readable), (folder, _ALL), (os.devnull, _ALL)]
    if address.startswith("ipc://"):
        rights.append((address.removeprefix("ipc://"), _RESOLVE_UNIX))
    try:
        with ExitStack() as unless_done:
            rules = create_ruleset(handled)
            unless_done.callback(os.close, rules)
            if address.startswith("tcp://") and handled.handled_access_net:
                add_rule(rules, NetPortAttr(AccessNet.CONNECT_TCP, int(address.rpartition(":")[2])))
            for path, access in rights:
                _allow(rules, path, access & handled.handled_access_fs)
            unless_done.pop_all()
    except LandlockError as error:
        raise not_confined(f"Landlock refuses its rules: {error}") from error
    return rules


@cache
def _handled(version: int) -> RulesetAttr:
    known = ABIVersion(version)
    files = int(get_supported_fs(known)) | (_RESOLVE_UNIX if version >= _RESOLVE_UNIX_ABI else 0)
    return RulesetAttr(files, get_supported_net(known), get_supported_scope(known))


def _allow(rules: RulesetFd, path: str, access: int) -> None:
    try:
        handle = os.open(path, os.O_PATH)
    except (FileNotFoundError, PermissionError):
        return
    try:
        if access := access if stat.S_ISDIR(os.fstat(handle).st_mode) else access & _ON_FILES:
            add_rule(rules, PathBeneathAttr(access, handle))
    finally:
        os.close(handle)
