"""A bot's files, copied once so that later edits cannot change a run."""

import hashlib
import io
import json
import os
import re
import zipfile
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from arena.errors import UsageError
from arena.model.bot import Bot
from arena.text import decode_file

MOST_BYTES = 100 * 2**20
MOST_FILES = 10_000
STORE_FILE = "run.sqlite"
_SKIPPED = {"__pycache__", ".git", ".venv", ".DS_Store", ".mypy_cache", ".pytest_cache", ".ruff_cache"}
_DECLARED_ENCODING = re.compile(rb"(?:#[^\n\0]*\n)?[ \t\f]*#[^\n]*coding[:=]")


def sha256(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def is_bot(path: Path) -> bool:
    return (path / "bot.py").is_file() if path.is_dir() else path.suffix.lower() == ".py" and path.is_file()


def default_name(path: Path) -> str:
    """The file's stem, or the folder's name."""
    return _text(Path(os.path.abspath(path)).name if path.is_dir() else path.stem)  # noqa: PTH100


def take_snapshot(
    path: Path,
    name: str | None = None,
    params: Mapping[str, Any] | None = None,
    command: Sequence[str] = (),
    leave_out: Path | None = None,
) -> Bot:
    """Read the bot at `path`. `leave_out` is a file that it must not get, such as the config."""
    try:
        _check_is_bot(path, command)
        name = name or default_name(path)
        file = "" if path.is_dir() else _text(path.name)
        files = _read(dict(_walk(path, path.resolve(), leave_out)) if path.is_dir() else {file: path}, path)
    except OSError as error:
        raise UsageError(f"Cannot read {error.filename or path}: {error.strerror}.") from error
    contents = [("" if file else inside, sha256(data)) for inside, data, _ in files]
    identity = json.dumps([name, contents, list(command), params or {}], sort_keys=True)
    archive = _zip(files)
    fingerprint, snapshot = (sha256(data) for data in (identity.encode(), archive))
    return Bot(name, fingerprint, snapshot, file, tuple(command), dict(params or {}), archive)


def unpack_snapshot(archive: bytes, folder: Path) -> None:
    folder.mkdir(parents=True)
    with zipfile.ZipFile(io.BytesIO(archive)) as zipped:
        for entry in zipped.infolist():
            Path(zipped.extract(entry, folder)).chmod(0o755 if entry.external_attr >> 16 & 0o100 else 0o644)


def _text(file_name: str) -> str:
    """A file name as real text, whatever the locale made of its bytes."""
    return os.fsencode(file_name).decode(errors="replace")


def _check_is_bot(path: Path, command: Sequence[str]) -> None:
    if not path.exists():
        raise UsageError(f"{path} does not exist.")
    if command and not path.is_dir():
        raise UsageError(f"{path} is not a folder. A command bot's dir holds its files.")
    if not command and not is_bot(path):
        raise UsageError(f"{path} is not a bot. A bot is a .py file, or a folder with bot.py in it.")


def _walk(folder: Path, root: Path, leave_out: Path | None, prefix: str = "") -> Iterator[tuple[str, Path]]:
    for path in sorted(folder.iterdir()):
        target = Path(os.path.realpath(path))
        if path.name in _SKIPPED or target == leave_out or (path / STORE_FILE).exists():
            continue
        if not target.is_relative_to(root) or (path.is_symlink() and path.is_dir()):
            raise UsageError(f"{path} is a link to a folder, or out of the bot's folder. Copy the files in.")
        if path.is_dir():
            yield from _walk(path, root, leave_out, f"{prefix}{_text(path.name)}/")
        elif path.is_file():
            yield prefix + _text(path.name), path


def _read(paths: Mapping[str, Path], bot: Path) -> list[tuple[str, bytes, bool]]:
    """The name, contents and executable bit of each file."""
    stats = {inside: path.stat() for inside, path in paths.items()}
    if len(stats) > MOST_FILES or sum(stat.st_size for stat in stats.values()) > MOST_BYTES:
        raise UsageError(f"{bot} is too large. A bot may have {MOST_FILES:,} files and {MOST_BYTES >> 20} MB.")
    files = []
    for inside in sorted(paths):
        data = paths[inside].read_bytes()
        is_source = inside.lower().endswith(".py")
        files.append((inside, _clean_source(data) if is_source else data, bool(stats[inside].st_mode & 0o100)))
    return files


def _clean_source(data: bytes) -> bytes:
    """Python source as UTF-8 with plain newlines, however an editor saved it."""
    if _DECLARED_ENCODING.match(data):
        return data.replace(b"\r\n", b"\n")
    return decode_file(data).encode()


def _zip(files: list[tuple[str, bytes, bool]]) -> bytes:
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as zipped:
        for inside, data, is_executable in files:
            entry = zipfile.ZipInfo(inside)
            entry.external_attr = (0o755 if is_executable else 0o644) << 16
            zipped.writestr(entry, data, zipfile.ZIP_DEFLATED, compresslevel=1)
    return archive.getvalue()
