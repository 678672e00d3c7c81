"""Loads a bot's file, and words what goes wrong in it for its author."""

import importlib.machinery
import importlib.util
import os
import random
import sys
import traceback
from difflib import get_close_matches
from pathlib import Path
from types import ModuleType

from arena.host.blocked import rule_behind
from arena.host.imports import after_import
from arena.text import shorten

_OURS = (str(Path(__file__).parents[1]) + os.sep, "<frozen importlib")


class NotABot(Exception):
    """The file loads, but does not define what a bot must."""


def load_bot(folder: str, file: str, owns_process: bool = False) -> ModuleType:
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
        rename = "".join(f" Should {near} be called play?" for near in get_close_matches("play", functions, 1))
        raise NotABot(f"{file or 'bot.py'} defines no play(view), and no class Bot with that method.{rename}")
    return module


def owner_of(module: ModuleType, function: str) -> ModuleType | type | None:
    """The class `Bot` if it has this method, or else the module if it has the function."""
    made = getattr(module, "Bot", None)
    if isinstance(made, type) and callable(getattr(made, function, None)):
        return made
    return module if callable(getattr(module, function, None)) else None


def explain(error: BaseException, folder: str) -> str:
    """The error in one line, with the place in the bot's own files."""
    place = ""
    for frame, line in traceback.walk_tb(error.__traceback__):
        if frame.f_code.co_filename.startswith(folder):
            place = f"{frame.f_code.co_filename}, line {line}: "
    if isinstance(error, NotABot):
        return str(error)
    if isinstance(error, SyntaxError) and error.filename and error.filename.startswith(folder):
        place, text = f"{error.filename}, line {error.lineno}: ", f"{type(error).__name__}: {error.msg}"
    elif isinstance(error, MemoryError):
        text = "MemoryError: the bot reached its memory limit (memory_mb)"
    else:
        text = traceback.format_exception_only(error)[0].strip()
    if rule := rule_behind(error, folder):
        return f"{_for_the_author(place + text, folder, 250)}. {rule}"
    return _for_the_author(place + text, folder, 300)


def own_trace(error: BaseException, folder: str) -> str:
    """The traceback without the host's frames."""
    trace = traceback.TracebackException.from_exception(error, limit=-20)
    trace.stack[:] = [frame for frame in trace.stack if not frame.filename.startswith(_OURS)]
    return "" if isinstance(error, NotABot) else _for_the_author("".join(trace.format()), folder, 4000)


def _for_the_author(text: str, folder: str, limit: int) -> str:
    return shorten(text.replace(folder + os.sep, ""), limit).encode(errors="backslashreplace").decode()


def seed_globals(key: str) -> None:
    """Make the global generators of `random`, numpy and torch reproducible."""
    random.seed(key)
    seed = random.getrandbits(32)
    after_import("numpy.random", lambda module: module.seed(seed))
    after_import("torch.random", lambda module: module.default_generator.manual_seed(seed))
