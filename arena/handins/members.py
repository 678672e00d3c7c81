"""The files of a folder or an archive, listed without reading them, and then read within a bot's limits."""

import os
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import IO, NamedTuple

from arena.errors import ArenaError
from arena.model.bot_files import MADE_BY_VENV, MOST_BYTES, MOST_FILES, SIGNS_OF_AN_ENVIRONMENT, SKIPPED, STORE_FILE
from arena.text import shorten

TOO_LARGE = f"It is too large. Unpacked, a bot may have {MOST_FILES:,} files and {MOST_BYTES >> 20} MB."
NOT_A_FILE = "is a link, or not an ordinary file. Put the file itself in its place"
_CLUTTER = SKIPPED | {"__MACOSX", ".ipynb_checkpoints", ".idea", ".vscode", "Thumbs.db", "desktop.ini"}
_DEEPEST = 40

Parts = tuple[str, ...]
"""A path inside a hand-in."""


class Refusal(ArenaError):
    """Why a hand-in gives no bot. It is meant for the entrant, and names no path outside the hand-in."""


@dataclass(frozen=True, slots=True)
class Member:
    parts: Parts
    size: int
    open: Callable[[], IO[bytes]] | None
    """None for an empty folder."""
    is_executable: bool = False
    flaw: str = ""
    """Why no bot may hold it, such as `is a link`."""

    def at(self, parts: Parts) -> "Member":
        return replace(self, parts=parts)


class File(NamedTuple):
    data: bytes | None
    """None for an empty folder."""
    is_executable: bool = False


def shown(parts: Parts) -> str:
    return shorten("/".join(parts), 80)


def composed(name: str) -> str:
    """macOS stores an accent apart from its letter, and a disk may hold names that are not UTF-8."""
    return unicodedata.normalize("NFC", name.encode(errors="replace").decode())


def list_path(path: Path, leave_out: Path | None = None) -> list[Member]:
    """The one file, or all that is in the folder."""
    if path.is_dir():
        return list(_walk(path, (), leave_out))
    return [_on_disk(path, (composed(path.name),), path.resolve())]


def without_clutter(members: Iterable[Member]) -> list[Member]:
    """What editors, systems and package managers leave behind is no part of a bot."""
    members = [member for member in members if not is_clutter(member.parts)]
    signs = (STORE_FILE, *SIGNS_OF_AN_ENVIRONMENT)
    marked = {m.parts[:depth] for m in members for depth, part in enumerate(m.parts[:_DEEPEST]) if part in signs}
    # After `python -m venv .`, the bot lies in the environment's own folder.
    in_use = {m.parts[:-1] for m in members if m.parts[-1].endswith((".py", ".ipynb", "bot.yaml"))} & marked | {()}
    dropped = (marked - in_use) | {(*folder, name) for folder in in_use & marked for name in (*MADE_BY_VENV, *signs)}
    return [
        m for m in members if not any(m.parts[:depth] in dropped for depth in range(min(len(m.parts), _DEEPEST) + 1))
    ]


def is_clutter(parts: Parts) -> bool:
    return ".." not in parts and (not _CLUTTER.isdisjoint(parts) or parts[-1].startswith(("._", "~$")))


class Allowance:
    """What is left of a bot's limits. Archives inside archives draw on the same one."""

    def __init__(self) -> None:
        self._bytes, self._files = MOST_BYTES, MOST_FILES

    def give_back(self, data: bytes) -> None:
        """An archive that has been opened counts by what it holds."""
        self._bytes += len(data)

    def read(self, members: Iterable[Member]) -> dict[Parts, File]:
        members = without_clutter(members)
        for member in members:
            if flaw := member.flaw or _flaw_of_path(member.parts):
                raise Refusal(f"{shown(member.parts)} {flaw}.")
        self._files -= len(members)
        self._bytes -= sum(member.size for member in members)
        if self._files < 0 or self._bytes < 0:
            raise Refusal(TOO_LARGE)
        return {member.parts: File(_contents(member), member.is_executable) for member in members}


def _contents(member: Member) -> bytes | None:
    if member.open is None:
        return None
    try:
        with member.open() as file:
            return file.read(member.size)  # Never more than was declared, whatever the stream holds.
    except Refusal:
        raise
    except Exception as error:  # zipfile, tarfile and their decompressors have a dozen ways to say "damaged".
        why = error.strerror if isinstance(error, OSError) and error.strerror else "the archive is damaged"
        raise Refusal(f"{shown(member.parts)} cannot be read: {why}.") from error


def _flaw_of_path(parts: Parts) -> str:
    if ".." in parts:
        return "leads out of its folder"
    if len(parts) > _DEEPEST or len("/".join(parts).encode()) > 800 or any(len(p.encode()) > 255 for p in parts):
        return "has too long a path"
    if any("\0" in part or (os.name == "nt" and ":" in part) for part in parts):
        return "is no name for a file"
    return ""


def _walk(folder: Path, parts: Parts, leave_out: Path | None) -> Iterator[Member]:
    try:
        paths = sorted(folder.iterdir())
    except OSError as error:
        yield Member(parts or (composed(folder.name),), 0, None, flaw=f"cannot be read: {error.strerror}")
        return
    if parts and not paths:
        yield Member(parts, 0, None)
    for path in paths:
        inside = (*parts, composed(path.name))
        if is_clutter(inside) or Path(os.path.realpath(path)) == leave_out:
            continue
        if os.path.isdir(path) and not path.is_symlink() and len(inside) <= _DEEPEST:  # noqa: PTH112 - Path may raise
            yield from _walk(path, inside, leave_out)
        else:
            yield _on_disk(path, inside, folder.resolve())


def _on_disk(path: Path, parts: Parts, within: Path) -> Member:
    """A link may lead to a file in its own folder or below."""
    is_inside = Path(os.path.realpath(path)).is_relative_to(within)
    if not is_inside or not os.path.isfile(path):  # noqa: PTH113 - Path may raise
        return Member(parts, 0, None, flaw=NOT_A_FILE)
    stat = path.stat()
    return Member(parts, stat.st_size, lambda: path.open("rb"), is_executable=bool(stat.st_mode & 0o100))
