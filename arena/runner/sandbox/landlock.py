"""The half of the sandbox that says which files, sockets and processes a bot can reach. The referee draws it up."""

import os
from contextlib import ExitStack
from functools import cache, lru_cache
from pathlib import Path

from py_landlock import AccessFs, AccessNet, LandlockError
from py_landlock.abi import ABIVersion, get_supported_fs, get_supported_net, get_supported_scope
from py_landlock.landlock_sys import (
    NetPortAttr,
    RulesetAttr,
    add_rule,
    create_ruleset,
    get_abi_version,
)

from arena.runner.launch import not_confined
from arena.runner.sandbox import kernel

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


def ruleset(version: int, readable: tuple[str, ...], folder: str, address: str) -> int:
    """An open file that holds the rules for one process, with all that this ABI can do. The caller closes it."""
    handled = _handled(version)
    rights = [*_rights_to_read(readable), (folder, _ALL), (os.devnull, _ALL & _ON_FILES)]
    if address.startswith("ipc://"):
        rights.append((address.removeprefix("ipc://"), _RESOLVE_UNIX))
    try:
        with ExitStack() as unless_done:
            rules = create_ruleset(handled)
            unless_done.callback(os.close, rules)
            if address.startswith("tcp://") and handled.handled_access_net:
                add_rule(rules, NetPortAttr(AccessNet.CONNECT_TCP, int(address.rpartition(":")[2])))
            for path, access in rights:
                if known := access & handled.handled_access_fs:
                    kernel.allow(rules, path, known)
            unless_done.pop_all()
    except (LandlockError, RuntimeError) as error:
        raise not_confined(f"Landlock refuses its rules: {error}") from error
    return rules


@cache
def _handled(version: int) -> RulesetAttr:
    known = ABIVersion(version)
    files = int(get_supported_fs(known)) | (_RESOLVE_UNIX if version >= _RESOLVE_UNIX_ABI else 0)
    return RulesetAttr(files, get_supported_net(known), get_supported_scope(known))


@lru_cache(256)
def _rights_to_read(paths: tuple[str, ...]) -> list[tuple[str, int]]:
    """Landlock refuses a rule that gives a file the rights of a folder."""
    return [(path, _READ if Path(path).is_dir() else _READ & _ON_FILES) for path in paths]
