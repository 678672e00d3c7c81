"""A bot's files, copied once so that later edits cannot change a run."""

import hashlib
import io
import json
import os
import zipfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from msgspec import structs

from arena.errors import UsageError
from arena.model.bot import Bot, TransportName
from arena.model.bot_files import STORE_FILE as STORE_FILE
from arena.model.bot_files import BadFiles, BotFile, as_text, read_files
from arena.text import decode_file, one_spelling

MANIFEST = "bot.yaml"


def sha256(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def is_bot(path: Path) -> bool:
    if path.is_dir():
        return any(os.path.isfile(path / name) for name in ("bot.py", MANIFEST))  # noqa: PTH113 - Path may raise
    return path.suffix.lower() == ".py" and path.is_file()


def default_name(path: Path) -> str:
    """The file's stem, or the folder's name."""
    return one_spelling(as_text(Path(os.path.abspath(path)).name if path.is_dir() else path.stem))  # noqa: PTH100


def place_of(path: Path) -> str:
    return as_text(os.path.realpath(path))


def take_snapshot(
    path: Path,
    name: str | None = None,
    params: Mapping[str, Any] | None = None,
    command: Sequence[str] = (),
    leave_out: Path | None = None,
    transport: TransportName = "zmq",
) -> Bot:
    """Read the bot at `path`. `leave_out` is a file that it must not get, such as the config."""
    bot = enter_bot(path, name, params, command, leave_out, transport)
    if bot.refusal:
        raise UsageError(f"{path}: {bot.refusal}")
    return bot


def enter_bot(
    path: Path,
    name: str | None = None,
    params: Mapping[str, Any] | None = None,
    command: Sequence[str] = (),
    leave_out: Path | None = None,
    transport: TransportName = "zmq",
) -> Bot:
    """Like `take_snapshot`, but one entrant's bad files stop no one else: they give a bot with a `refusal`."""
    try:
        _check_is_bot(path, command)
        blank = Bot(name=name or default_name(path), fingerprint="", snapshot="", params=dict(params or {}))
    except OSError as error:
        raise UsageError(f"Cannot read {error.filename or path}: {error.strerror}.") from error
    blank = structs.replace(blank, place=place_of(path))
    try:
        files = read_files(path, leave_out)
        if command:
            return _sealed(structs.replace(blank, command=tuple(command), transport=transport), files)
        if not path.is_dir():
            return _sealed(structs.replace(blank, file=files[0].name), files)
        if (path / "bot.py").is_file():
            return _sealed(blank, files)
        return _by_manifest(blank, files)
    except BadFiles as error:
        from arena.model.manifest import refusing

        # Its snapshot holds only the reason, so that a repeat of the run refuses it alike.
        return _sealed(structs.replace(blank, refusal=str(error)), [BotFile(MANIFEST, refusing(str(error)).encode())])


def with_files(bot: Bot, files: list[BotFile]) -> Bot:
    """The bot with these files added. It keeps its fingerprint, and so its cards."""
    archive = _zip(files, bot.archive)
    return structs.replace(bot, snapshot=sha256(archive), archive=archive)


def unpack_snapshot(archive: bytes, folder: Path) -> None:
    folder.mkdir(parents=True)
    with zipfile.ZipFile(io.BytesIO(archive)) as zipped:
        for entry in zipped.infolist():
            Path(zipped.extract(entry, folder)).chmod(0o755 if entry.external_attr >> 16 & 0o100 else 0o644)


def _check_is_bot(path: Path, command: Sequence[str]) -> None:
    if not path.exists():
        raise UsageError(f"{path} does not exist.")
    if command and not path.is_dir():
        raise UsageError(f"{path} is not a folder. A command bot's dir holds its files.")
    if not command and not is_bot(path):
        raise UsageError(f"{path} is not a bot. A bot is a .py file, or a folder with bot.py or bot.yaml in it.")


def _by_manifest(blank: Bot, files: list[BotFile]) -> Bot:
    from arena.model.manifest import read_manifest  # YAML is slow to import, and few leagues' workers need it.

    text = "".join(decode_file(file.data) for file in files if file.name == MANIFEST)
    command, build = read_manifest(text)
    clean = [BotFile(MANIFEST, text.encode()) if file.name == MANIFEST else file for file in files]
    return _sealed(structs.replace(blank, command=command, build=build, transport="stdio", has_manifest=True), clean)


def _sealed(bot: Bot, files: list[BotFile]) -> Bot:
    """Empty folders, and the usual transport, stay out of the fingerprint: stored runs were keyed without them."""
    contents = [("" if bot.file else file.name, sha256(file.data)) for file in files if not file.name.endswith("/")]
    identity = [bot.name, contents, list(bot.command), bot.params, *[bot.transport] * (bot.transport != "zmq")]
    archive = _zip(files)
    fingerprint = sha256(json.dumps(identity, sort_keys=True).encode())
    return structs.replace(bot, fingerprint=fingerprint, snapshot=sha256(archive), archive=archive)


def _zip(files: list[BotFile], add_to: bytes = b"") -> bytes:
    archive = io.BytesIO(add_to)
    with zipfile.ZipFile(archive, "a") as zipped:
        for file in files:
            entry = zipfile.ZipInfo(file.name)
            entry.create_system = 3  # Unix, so that the archive is the same wherever it is made.
            entry.external_attr = (0o755 if file.is_executable or entry.is_dir() else 0o644) << 16
            zipped.writestr(entry, file.data, zipfile.ZIP_DEFLATED, compresslevel=1)
    return archive.getvalue()
