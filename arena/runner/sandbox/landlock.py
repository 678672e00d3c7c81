"""The half of the sandbox that says which files, sockets and processes a bot can reach."""

import os
import stat
from collections.abc import Iterable

from py_landlock import AccessFs, AccessNet
from py_landlock.abi import get_supported_fs, get_supported_net, get_supported_scope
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
_WRITE = _WRITE_FILE | int(
    AccessFs.MAKE_REG | AccessFs.MAKE_DIR | AccessFs.REMOVE_FILE | AccessFs.REMOVE_DIR | AccessFs.REFER
)
# The right to connect to a socket file. The binding has no name for it, hence its low-level calls here.
_RESOLVE_UNIX = 1 << 16
_RESOLVE_UNIX_ABI = 9
_ON_FILES = int(AccessFs.READ_FILE | AccessFs.EXECUTE) | _WRITE_FILE | _RESOLVE_UNIX

_abi = get_abi_version()
_files = int(get_supported_fs(_abi)) | (_RESOLVE_UNIX if _abi >= _RESOLVE_UNIX_ABI else 0)
_handled = RulesetAttr(_files, get_supported_net(_abi), get_supported_scope(_abi))


def restrict(readable: Iterable[str], scratch: str, address: str) -> None:
    """Confine this thread, and the threads and processes that it starts."""
    ruleset = create_ruleset(_handled)
    rights = [*((path, _READ) for path in readable), (scratch, _READ | _WRITE), (os.devnull, _READ | _WRITE)]
    if address.startswith("ipc://"):
        rights.append((address.removeprefix("ipc://"), _RESOLVE_UNIX))
    elif _handled.handled_access_net:
        add_rule(ruleset, NetPortAttr(AccessNet.CONNECT_TCP, int(address.rpartition(":")[2])))
    for path, access in rights:
        try:
            handle = os.open(path, os.O_PATH)
        except OSError:
            continue
        access &= _files if stat.S_ISDIR(os.fstat(handle).st_mode) else _files & _ON_FILES
        if access:
            add_rule(ruleset, PathBeneathAttr(access, handle))
        os.close(handle)
    set_no_new_privs()
    restrict_self(ruleset, None)
    os.close(ruleset)
