"""Which files of a folder are the bot's, and their contents."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from arena.text import decode_file, shorten

MOST_BYTES = 100 * 2**20
MOST_FILES = 10_000
STORE_FILE = "run.sqlite"
_LONGEST_NAME, _LONGEST_PATH = 255, 800
SKIPPED = {"__pycache__", ".git", ".venv", ".DS_Store", ".mypy_cache", ".pytest_cache", ".ruff_cache"}
SIGNS_OF_AN_ENVIRONMENT = ("pyvenv.cfg", "conda-meta")
MADE_BY_VENV = {"bin", "include", "Include", "lib", "Lib", "lib64", "Scripts", "share", "pyvenv.cfg"}
_DECLARED_ENCODING = re.compile(rb"(?:#[^\n\0]*\n)?[ \t\f]*#[^\n]*coding[:=]")


class BadFiles(Exception):
    """Why a bot's files cannot be entered. It names no path outside them, so it reads the same everywhere."""


class BotFile(NamedTuple):
    name: str
    """Its path in the bot's folder. That of an empty folder ends in a slash."""
    data: bytes = b""
    is_executable: bool = False


def read_files(path: Path, leave_out: Path | None) -> list[BotFile]:
    """Those of a folder, or the one file, in the order of their names."""
    try:
        found = _walk(path, path.resolve(), leave_out) if path.is_dir() else iter([(as_text(path.name), path)])
        paths: dict[str, Path] = {}
        size = files = 0
        for name, source in found:
            paths[name] = source
            if not name.endswith("/"):
                files, size = files + 1, size + source.stat().st_size
            if max(files, len(paths) - files) > MOST_FILES or size > MOST_BYTES:
                raise BadFiles(f"it is too large. A bot may have {MOST_FILES:,} files and {MOST_BYTES >> 20} MB.")
        return [_read(name, paths[name]) for name in sorted(paths)]
    except OSError as error:
        raise BadFiles(f"{as_text(Path(error.filename or path).name)} cannot be read: {error.strerror}.") from error


def as_text(file_name: str) -> str:
    """A file name as real text, whatever the locale made of its bytes."""
    return os.fsencode(file_name).decode(errors="replace")


def _walk(folder: Path, root: Path, leave_out: Path | None, prefix: str = "") -> Iterator[tuple[str, Path]]:
    skipped = SKIPPED | MADE_BY_VENV if (folder / "pyvenv.cfg").exists() else SKIPPED  # After `python -m venv .`
    is_empty = True
    paths = sorted(folder.iterdir())
    if len({as_text(path.name) for path in paths}) < len(paths):
        raise BadFiles(f"two names in {prefix or 'its folder'} are not UTF-8, and would become the same. Rename them.")
    for path in paths:
        name, target = prefix + as_text(path.name), Path(os.path.realpath(path))
        if path.name in skipped or target == leave_out or _is_run_or_environment(path):
            continue
        if not target.is_relative_to(root) or (path.is_symlink() and path.is_dir()):
            raise BadFiles(f"{name} is a link to a folder, or out of the bot's folder. Copy the files in.")
        if len(name.encode()) > _LONGEST_PATH or len(as_text(path.name).encode()) > _LONGEST_NAME:
            raise BadFiles(f"the path {shorten(name, 60)} is too long.")
        if path.is_dir():
            is_empty = False
            yield from _walk(path, root, leave_out, f"{name}/")
        elif path.is_file():
            is_empty = False
            yield name, path
    if is_empty and prefix:
        yield prefix, folder


def _is_run_or_environment(path: Path) -> bool:
    return any((path / sign).exists() for sign in (STORE_FILE, *SIGNS_OF_AN_ENVIRONMENT))


def _read(name: str, path: Path) -> BotFile:
    if name.endswith("/"):
        return BotFile(name)
    data = path.read_bytes()
    is_source = name.lower().endswith(".py")
    return BotFile(name, _clean_source(data) if is_source else data, is_executable=bool(path.stat().st_mode & 0o100))


def _clean_source(data: bytes) -> bytes:
    """Python source as UTF-8 with plain newlines, however an editor saved it."""
    if _DECLARED_ENCODING.match(data):
        return data.replace(b"\r\n", b"\n")
    return decode_file(data).encode()
