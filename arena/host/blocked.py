"""Names the rule of the sandbox behind an error. The kernel says no more than "not permitted"."""

import errno
import os
import re
import socket
import traceback

NETWORK = "The sandbox lets no bot use the network."
PROCESS = "The sandbox lets no Python bot start a process; threads are allowed."
OUTSIDE = "The sandbox keeps a bot to its own folder."
READ_ONLY = "The sandbox keeps a bot's largest files and subfolders read-only."
SIGNAL = "The sandbox lets a bot signal no other process."
OTHER = "The sandbox does not allow this call."
OPEN_FILES = "The sandbox limits how many files a bot has open at once: close them."
FILE_SIZE = "The sandbox limits the size of a file that a bot writes."

_SIGNS = (
    (re.compile(r"\bsubprocess\b|popen|\bos\.(fork|exec|spawn|posix_spawn)|\bspawnv"), PROCESS),
    (re.compile(r"socket"), NETWORK),
    (re.compile(r"\bkill"), SIGNAL),
)
_LIMITS = {errno.EMFILE: OPEN_FILES, errno.EFBIG: FILE_SIZE}
_LONGEST_CHAIN = 10


def rule_behind(error: BaseException, folder: str) -> str:
    """Nothing, if the sandbox is not the cause. Libraries often wrap the error that it gave."""
    link: BaseException | None = error
    for _ in range(_LONGEST_CHAIN if os.environ.get("ARENA_SANDBOX") else 0):
        if isinstance(link, OSError) and (rule := _rule(link, folder)):
            return rule
        link = link and (link.__cause__ or link.__context__)
    return ""


def _rule(error: OSError, folder: str) -> str:
    if isinstance(error, socket.gaierror):
        return NETWORK
    if error.errno == errno.EACCES and isinstance(error.filename, str):
        is_own = os.path.abspath(error.filename).startswith(folder + os.sep)  # noqa: PTH100 - links must stay
        return READ_ONLY if is_own else OUTSIDE
    if error.errno == errno.EPERM:
        places = [f"{frame.filename} {frame.line}" for frame in traceback.extract_tb(error.__traceback__)[-1:]]
        return next((rule for sign, rule in _SIGNS if any(map(sign.search, places))), OTHER)
    return _LIMITS.get(error.errno or 0, "")
