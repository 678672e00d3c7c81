"""Loads a bot's file, and words what goes wrong for its author."""

import errno
import importlib.machinery
import importlib.util
import os
import re
import socket
import sys
import traceback
from difflib import get_close_matches
from pathlib import Path
from types import ModuleType

from arena.language import tr_kept, tr_later
from arena.text import shorten

NETWORK = tr_later("The sandbox lets no bot use the network.")
PROCESS = tr_later("The sandbox lets no Python bot start a process; threads are allowed.")
OUTSIDE = tr_later("The sandbox keeps a bot to its own folder.")
READ_ONLY = tr_later("The sandbox keeps a bot's largest files and subfolders read-only.")
SIGNAL = tr_later("The sandbox lets a bot signal no other process.")
OTHER = tr_later("The sandbox does not allow this call.")
OPEN_FILES = tr_later("The sandbox limits how many files a bot has open at once: close them.")
FILE_SIZE = tr_later("The sandbox limits the size of a file that a bot writes.")
_SIGNS = (
    (re.compile(r"\bsubprocess\b|popen|\bos\.(fork|exec|spawn|posix_spawn)|\bspawnv"), PROCESS),
    (re.compile(r"socket"), NETWORK),
    (re.compile(r"\bkill"), SIGNAL),
)
_LIMITS = {errno.EMFILE: OPEN_FILES, errno.EFBIG: FILE_SIZE}
_LONGEST_CHAIN = 10
_OURS = (str(Path(__file__).parents[2]) + os.sep, "<frozen importlib")


class NotABot(Exception):
    """The file loads, but does not define what a bot must."""


def load_bot(folder: str, file: str, *, owns_process: bool = False) -> ModuleType:
    """Run `file`, or the `bot.py` of a folder bot if `file` is empty."""
    # A one-file bot keeps off sys.path, and out of its own name, so that it may be called random.py.
    name = "arena_bot" if file else "bot"
    if not file:
        sys.path.insert(0, folder)
    loader = importlib.machinery.SourceFileLoader(name, f"{folder}{os.sep}{file or 'bot.py'}")
    search = None if file else [folder]
    spec = importlib.util.spec_from_file_location(name, loader.path, loader=loader, submodule_search_locations=search)
    assert spec is not None
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    if owns_process:  # A pickle that `python bot.py` saved looks for its classes there.
        sys.modules["__main__"] = module
    exec(compile(loader.get_data(loader.path), loader.path, "exec", dont_inherit=True), vars(module))
    if not (owner_of(module, "play") or owner_of(module, "play_batch")):
        functions = [key for key, value in vars(module).items() if callable(value) and key[0] != "_"]
        lack = tr_kept("{file} defines no play(view), and no class Bot with that method.", file=file or "bot.py")
        nearest = get_close_matches("play", functions, 1)
        raise NotABot(" ".join([lack, *(tr_kept("Should {name} be called play?", name=name) for name in nearest)]))
    return module


def owner_of(module: ModuleType, function: str) -> ModuleType | type | None:
    """The class `Bot` if it has this method, or else the module if it has the function."""
    made = getattr(module, "Bot", None)
    if isinstance(made, type) and callable(getattr(made, function, None)):
        return made
    return module if callable(getattr(module, function, None)) else None


def explain(error: BaseException, folder: str) -> str:
    """The error in one line, with the place in the bot's own files."""
    place: tuple[str, int] | None = None
    for frame, line in traceback.walk_tb(error.__traceback__):
        if frame.f_code.co_filename.startswith(folder):
            place = frame.f_code.co_filename, line
    if isinstance(error, NotABot):
        return str(error)
    if isinstance(error, SyntaxError) and error.filename and error.filename.startswith(folder):
        place, text = (error.filename, error.lineno or 1), f"{type(error).__name__}: {error.msg}"
    elif isinstance(error, MemoryError):
        text = "MemoryError: " + tr_kept("the bot reached its memory limit (memory_mb)")
    else:
        text = traceback.format_exception_only(error)[0].strip()
    if place:
        text = tr_kept("{file}, line {line:d}: {error}", file=place[0], line=place[1], error=text)
    if rule := _rule_behind(error, folder):
        return f"{_for_the_author(text, folder, 250)}. {rule}"
    return _for_the_author(text, folder, 300)


def _rule_behind(error: BaseException, folder: str) -> str:
    """Nothing, if the sandbox is not the cause. Libraries often wrap the error that it gave."""
    if not os.environ.get("ARENA_SANDBOX"):
        return ""
    link: BaseException | None = error
    for _ in range(_LONGEST_CHAIN):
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


def own_trace(error: BaseException, folder: str) -> str:
    """The traceback without the host's frames."""
    trace = traceback.TracebackException.from_exception(error, limit=-20)
    trace.stack[:] = [frame for frame in trace.stack if not frame.filename.startswith(_OURS)]
    return "" if isinstance(error, NotABot) else _for_the_author("".join(trace.format()), folder, 4000)


def _for_the_author(text: str, folder: str, limit: int) -> str:
    return shorten(text.replace(folder + os.sep, ""), limit).encode(errors="backslashreplace").decode()
