"""The files of a folder or an archive, listed in bounded time and memory, and then read within a bot's limits.

Nothing is extracted: members are read into memory.
"""

import bz2
import gzip
import io
import lzma
import os
import re
import stat
import tarfile
import unicodedata
import zipfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import IO, Any, NamedTuple

from arena.errors import ArenaError
from arena.language import retell, tr_kept, tr_later
from arena.runner.snapshot import (
    MADE_BY_VENV,
    MOST_BYTES,
    MOST_FILES,
    SIGNS_OF_AN_ENVIRONMENT,
    SKIPPED,
    STORE_FILE,
    Leaf,
    Parts,
    walk,
)
from arena.text import shorten

TOO_LARGE = tr_kept(
    "It is too large. Unpacked, a bot may have {files:,} files and {mb} MB.", files=MOST_FILES, mb=MOST_BYTES >> 20
)
NOT_A_FILE = tr_later("{path} is a link, or not an ordinary file. Put the file itself in its place.")
_LEADS_OUT = tr_later("{path} leads out of its folder.")
_UNREADABLE = tr_later("{path} cannot be read: {error}.")
_CLUTTER = SKIPPED | {"__MACOSX", ".ipynb_checkpoints", ".idea", ".vscode", "Thumbs.db", "desktop.ini"}
_DEEPEST = 40
_LISTED = 8
ENDING = re.compile(r"\.(zip|tar|tgz|tbz2|txz|tar(\W{0,2}\d{1,2}\)?)?\.(gz|bz2|xz)|rar|7z)$", re.IGNORECASE)
"""A browser saves a second `bot.tar.gz` as `bot.tar (1).gz`."""
_DECOMPRESSORS: dict[bytes, Any] = {b"\x1f\x8b": gzip.open, b"BZh": bz2.open, b"\xfd7zXZ": lzma.open}
_OTHER_FORMATS = {b"Rar!": "RAR", b"7z\xbc\xaf": "7z"}
_ZIP_INDEX_BYTES, _TAR_INDEX_BYTES = 8 * 2**20, 48 * 2**20
"""Room for some 30,000 names, since a virtual environment that will be left out is listed too."""
_TAR_REACH = 4 * MOST_BYTES
_UTF8_NAME, _ENCRYPTED = 0x800, 0x1


class Refusal(ArenaError):
    """Why a hand-in gives no bot. It is meant for the entrant, and names no path outside the hand-in.

    It is often stored, so it is in English. Show it with `retell`.
    """


@contextmanager
def refusals_retold() -> Iterator[None]:
    """Around a job whose refusals go straight to its user."""
    try:
        yield
    except Refusal as refusal:
        refusal.args = (retell(str(refusal)),)
        raise


@dataclass(frozen=True, slots=True)
class Member:
    parts: Parts
    size: int
    open: Callable[[], IO[bytes]] | None
    """None for an empty folder."""
    is_executable: bool = False
    flaw: str = ""
    """Why no bot may hold it, as a sentence with the place `{path}`."""

    def at(self, parts: Parts) -> "Member":
        return replace(self, parts=parts)


class File(NamedTuple):
    data: bytes | None
    """None for an empty folder."""
    is_executable: bool = False


def shown(parts: Parts) -> str:
    return shorten("/".join(parts), 80)


def listed(paths: list[Parts]) -> str:
    more = f" (+{len(paths) - _LISTED})" if len(paths) > _LISTED else ""
    return ", ".join(map(shown, sorted(paths)[:_LISTED])) + more


def composed(name: str) -> str:
    """macOS stores an accent apart from its letter, and a disk may hold names that are not UTF-8."""
    return unicodedata.normalize("NFC", name.encode(errors="replace").decode())


# Folders on a disk


def list_path(path: Path, leave_out: Path | None = None) -> list[Member]:
    """The one file, or all that is in the folder."""

    def keep(parts: Parts, contents: list[Path]) -> list[Path]:
        tidy = (each for each in contents if not is_clutter((*parts, each.name)))
        return [each for each in tidy if Path(os.path.realpath(each)) != leave_out]

    if not path.is_dir():
        return [_on_disk(path, (composed(path.name),), path.resolve())]
    leaves = walk(path, keep, may_enter=lambda parts: len(parts) <= _DEEPEST)
    # A folder that holds only clutter is clutter too.
    return [_member(leaf) for leaf in leaves if not (leaf.is_empty_folder and any(leaf.path.iterdir()))]


def _member(leaf: Leaf) -> Member:
    parts = tuple(map(composed, leaf.parts or (leaf.path.name,)))
    if leaf.error:
        return Member(parts, 0, None, flaw=tr_kept(_UNREADABLE, path="{path}", error=leaf.error.strerror))
    if leaf.is_empty_folder:
        return Member(parts, 0, None)
    return _on_disk(leaf.path, parts, leaf.path.parent.resolve())


def _on_disk(path: Path, parts: Parts, within: Path) -> Member:
    """A link may lead to a file in its own folder or below."""
    is_inside = Path(os.path.realpath(path)).is_relative_to(within)
    if not is_inside or not os.path.isfile(path):  # noqa: PTH113 - Path may raise
        return Member(parts, 0, None, flaw=NOT_A_FILE)
    stat = path.stat()
    return Member(parts, stat.st_size, lambda: path.open("rb"), is_executable=bool(stat.st_mode & 0o100))


# Zip and tar archives


def is_archive(name: str) -> bool:
    return bool(ENDING.search(name))


def list_archive(file: IO[bytes], name: str, scale: int = 1) -> list[Member]:
    """The contents say which kind it is, since people rename them. `scale` multiplies the limits."""
    start = file.read(262)
    file.seek(0)
    if other := next((kind for sign, kind in _OTHER_FORMATS.items() if start.startswith(sign)), None):
        raise Refusal(
            tr_kept(
                "{file} is a {kind} archive, which arena cannot open. Pack it as a .zip or a .tar.gz.",
                file=name,
                kind=other,
            )
        )
    try:
        decompress = next((opener for sign, opener in _DECOMPRESSORS.items() if start.startswith(sign)), None)
        if decompress or start.endswith(b"ustar"):
            metered = _Metered(decompress(file) if decompress else file, scale * _TAR_INDEX_BYTES, scale * _TAR_REACH)
            members = list(_tar_members(metered))
        else:
            metered = _Metered(file, scale * _ZIP_INDEX_BYTES, float("inf"))
            members = list(_zip_members(metered))
    except Refusal:
        raise
    except Exception as error:  # zipfile, tarfile and their decompressors have a dozen ways to say "damaged".
        raise Refusal(tr_kept("{file} is damaged, or is not a zip or tar file. Pack it again.", file=name)) from error
    metered.left = float("inf")
    filled = {member.parts[:-1] for member in members}
    return [member for member in members if member.open or member.flaw or member.parts not in filled]


def _zip_members(file: Any) -> Iterator[Member]:
    archive = zipfile.ZipFile(file)
    for info in archive.infolist():
        name, mode = info.filename, info.external_attr >> 16
        if not info.flag_bits & _UTF8_NAME:
            with suppress(UnicodeError):  # macOS and Linux write UTF-8 without saying so.
                name = name.encode("cp437").decode()
        parts, flaw = _path(name)
        if stat.S_ISLNK(mode):
            flaw = NOT_A_FILE
        elif info.flag_bits & _ENCRYPTED:
            flaw = tr_later("{path} needs a password. Zip it again without one.")
        elif info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):  # zipfile cannot bound the others.
            flaw = tr_later("{path} is compressed by an unusual method. Zip it again with the standard one, deflate.")
        opener = None if name.endswith(("/", "\\")) else partial(archive.open, info)
        if parts:
            yield Member(parts, info.file_size, opener, is_executable=bool(mode & 0o100), flaw=flaw)


def _tar_members(file: Any) -> Iterator[Member]:
    archive: Any = tarfile.TarFile(fileobj=file, encoding="utf-8")
    for info in archive:
        if len(archive.pax_headers) > 100 or info.size < 0:  # Each member would get a copy of those headers.
            raise tarfile.ReadError
        parts, flaw = _path(info.name)
        if not (info.isfile() or info.isdir()):
            flaw = NOT_A_FILE
        opener = partial(archive.extractfile, info) if info.isfile() else None
        if parts:
            yield Member(parts, info.size, opener, is_executable=bool(info.mode & 0o100), flaw=flaw)


def _path(name: str) -> tuple[Parts, str]:
    """Its parts, and its flaw if it has one. Some Windows tools write backslashes."""
    parts = tuple(part for part in re.split(r"[/\\]", composed(name[:2000])) if part not in ("", "."))
    return parts, _LEADS_OUT if re.match(r"[/\\]|[A-Za-z]:[/\\]", name) else ""


class _Metered:
    """Both libraries read an index of whatever size a header declares, and tarfile skips by decompressing."""

    def __init__(self, file: IO[bytes], index_bytes: int, reach: float) -> None:
        self._file, self._reach = file, reach
        self.left: float = index_bytes

    def read(self, size: int = -1) -> bytes:
        if size > self.left:
            raise Refusal(TOO_LARGE)
        data = self._file.read(size)
        self.left -= len(data)
        return data

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        if offset > self._reach:
            raise Refusal(TOO_LARGE)
        return self._file.seek(offset, whence)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._file, name)


# Reading within a bot's limits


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
                raise Refusal(tr_kept(flaw, path=shown(member.parts)))
        self._files -= len(members)
        self._bytes -= sum(member.size for member in members)
        if self._files < 0 or self._bytes < 0:
            raise Refusal(TOO_LARGE)
        return {member.parts: File(read_member(member), member.is_executable) for member in members}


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


def _flaw_of_path(parts: Parts) -> str:
    if ".." in parts:
        return _LEADS_OUT
    if len(parts) > _DEEPEST or len("/".join(parts).encode()) > 800 or any(len(p.encode()) > 255 for p in parts):
        return tr_later("{path} has too long a path.")
    if any("\0" in part for part in parts):
        return tr_later("{path} is no name for a file.")
    return ""


def read_member(member: Member, most: int = MOST_BYTES) -> bytes | None:
    if member.open is None:
        return None
    try:
        with member.open() as file:
            return file.read(min(member.size, most))  # Never more than was declared, whatever the stream holds.
    except Refusal:
        raise
    except Exception as error:  # zipfile, tarfile and their decompressors have a dozen ways to say "damaged".
        why = error.strerror if isinstance(error, OSError) and error.strerror else tr_kept("the archive is damaged")
        raise Refusal(tr_kept(_UNREADABLE, path=shown(member.parts), error=why)) from error
