"""Lists a zip or tar file, in bounded time and memory. Nothing is extracted: members are read into memory."""

import bz2
import gzip
import io
import lzma
import re
import stat
import tarfile
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from typing import IO, Any

from arena.handins.members import NOT_A_FILE, TOO_LARGE, Member, Parts, Refusal, composed
from arena.model.bot_files import MOST_BYTES

ENDING = re.compile(r"\.(zip|tar|tgz|tbz2|txz|tar(\W{0,2}\d{1,2}\)?)?\.(gz|bz2|xz)|rar|7z)$", re.IGNORECASE)
"""A browser saves a second `bot.tar.gz` as `bot.tar (1).gz`."""
_DECOMPRESSORS: dict[bytes, Any] = {b"\x1f\x8b": gzip.open, b"BZh": bz2.open, b"\xfd7zXZ": lzma.open}
_OTHER_FORMATS = {b"Rar!": "RAR", b"7z\xbc\xaf": "7z"}
_ZIP_INDEX_BYTES, _TAR_INDEX_BYTES = 8 * 2**20, 48 * 2**20
"""Room for some 30,000 names, since a virtual environment that will be left out is listed too."""
_TAR_REACH = 4 * MOST_BYTES
_UTF8_NAME, _ENCRYPTED = 0x800, 0x1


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


def is_archive(name: str) -> bool:
    return bool(ENDING.search(name))


def list_archive(file: IO[bytes], name: str, scale: int = 1) -> list[Member]:
    """The contents say which kind it is, since people rename them. `scale` multiplies the limits."""
    start = file.read(262)
    file.seek(0)
    if other := next((kind for sign, kind in _OTHER_FORMATS.items() if start.startswith(sign)), None):
        raise Refusal(f"{name} is a {other} archive, which arena cannot open. Pack it as a .zip or a .tar.gz.")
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
        raise Refusal(f"{name} is damaged, or is not a zip or tar file. Pack it again.") from error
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
            flaw = "needs a password. Zip it again without one"
        elif info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):  # zipfile cannot bound the others.
            flaw = "is compressed by an unusual method. Zip it again with the standard one, deflate"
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
    return parts, "leads out of its folder" if re.match(r"[/\\]|[A-Za-z]:[/\\]", name) else ""
