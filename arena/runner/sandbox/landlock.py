"""The half of the sandbox that says which files, sockets and processes a bot can reach."""

import os
import stat
from collections.abc import Sequence

import py_landlock
from py_landlock import AccessFs, AccessNet
from py_landlock.abi import ABIVersion, get_supported_fs, get_supported_net, get_supported_scope
from py_landlock.landlock_sys import (
    NetPortAttr,
    PathBeneathAttr,
    RulesetAttr,
    add_rule,
    create_ruleset,
    get_abi_version,
    restrict_self,
)
from py_landlock.prctl import set_no_new_privs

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


def restrict(version: int, readable: Sequence[str], folder: str, address: str) -> None:
    """Confine this thread, and the threads and processes that it starts, with all that this ABI can do."""
    if abi() < version:
        raise RuntimeError(f"Landlock has version {abi()} here, and the run counts on {version}")
    known = ABIVersion(version)
    files = int(get_supported_fs(known)) | (_RESOLVE_UNIX if version >= _RESOLVE_UNIX_ABI else 0)
    ruleset = create_ruleset(RulesetAttr(files, get_supported_net(known), get_supported_scope(known)))
    rights = [*((path, _READ) for path in readable), (folder, _ALL), (os.devnull, _ALL)]
    if address.startswith("ipc://"):
        rights.append((address.removeprefix("ipc://"), _RESOLVE_UNIX))
    elif address and get_supported_net(known):
        add_rule(ruleset, NetPortAttr(AccessNet.CONNECT_TCP, int(address.rpartition(":")[2])))
    for path, access in rights:
        try:
            handle = os.open(path, os.O_PATH)
        except (FileNotFoundError, PermissionError):
            continue
        access &= files if stat.S_ISDIR(os.fstat(handle).st_mode) else files & _ON_FILES
        if access:
            add_rule(ruleset, PathBeneathAttr(access, handle))
        os.close(handle)
    set_no_new_privs()
    restrict_self(ruleset, None)
    os.close(ruleset)
    for needed in (folder, __file__, os.__file__, py_landlock.__file__):
        _check_can_read(needed)


def _check_can_read(path: str) -> None:
    """On some disks, such as WSL's /mnt/c, Landlock takes a rule and then refuses what it allows."""
    try:
        os.close(os.open(path, os.O_RDONLY))
    except PermissionError as error:
        raise RuntimeError(f"Landlock does not work on the disk that holds {path}") from error
