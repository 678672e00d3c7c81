"""A bot's files: which they are, a copy that later edits cannot change, and their hash."""

import codecs
import hashlib
import io
import json
import os
import re
import zipfile
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from msgspec import structs

from arena.errors import UsageError, cause_of
from arena.language import retell, tr, tr_kept, tr_later
from arena.runner.bot import Bot, TransportName
from arena.text import one_spelling, plain_newlines, shorten

MOST_BYTES = 100 * 2**20
MOST_FILES = 10_000
STORE_FILE = "run.sqlite"
_LONGEST_NAME, _LONGEST_PATH = 255, 800
SKIPPED = {"__pycache__", ".git", ".venv", ".DS_Store", ".mypy_cache", ".pytest_cache", ".ruff_cache"}
SIGNS_OF_AN_ENVIRONMENT = ("pyvenv.cfg", "conda-meta")
MADE_BY_VENV = {"bin", "include", "Include", "lib", "Lib", "lib64", "Scripts", "share", "pyvenv.cfg"}
_DECLARED_ENCODING = re.compile(rb"(?:#[^\n\0]*\n)?[ \t\f]*#[^\n]*coding[:=]")
MANIFEST = "bot.yaml"
Parts = tuple[str, ...]
"""A path inside a folder or an archive."""


class BadFiles(Exception):
    """Why a bot's files cannot be entered. It is English and names no path outside them: the same everywhere."""


@dataclass(frozen=True, slots=True)
class BotFile:
    name: str
    """Its path in the bot's folder. That of an empty folder ends in a slash."""
    data: bytes = b""
    is_executable: bool = False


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
        raise UsageError(f"{path}: {retell(bot.refusal)}")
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
        raise UsageError(
            tr("Cannot read {path}: {error}.", path=error.filename or path, error=cause_of(error))
        ) from error
    blank = structs.replace(blank, place=place_of(path))
    try:
        files = _read_files(path, leave_out)
        if command:
            return _sealed(structs.replace(blank, command=tuple(command), transport=transport), files)
        if not path.is_dir():
            return _sealed(structs.replace(blank, file=files[0].name), files)
        if (path / "bot.py").is_file():
            return _sealed(blank, files)
        return _by_manifest(blank, files)
    except BadFiles as error:
        from arena.runner.manifest import refusing

        # Its snapshot holds only the reason, so that a repeat of the run refuses it alike.
        return _sealed(structs.replace(blank, refusal=str(error)), [BotFile(MANIFEST, refusing(str(error)).encode())])


def is_bot(path: Path) -> bool:
    if path.is_dir():
        return any(os.path.isfile(path / name) for name in ("bot.py", MANIFEST))  # noqa: PTH113 - Path may raise
    return path.suffix.lower() == ".py" and path.is_file()


def default_name(path: Path) -> str:
    """The file's stem, or the folder's name."""
    return one_spelling(as_text(Path(os.path.abspath(path)).name if path.is_dir() else path.stem))  # noqa: PTH100


def place_of(path: Path) -> str:
    return as_text(os.path.realpath(path))


def as_text(file_name: str) -> str:
    """A file name as real text, whatever the locale made of its bytes."""
    return os.fsencode(file_name).decode(errors="replace")


def _check_is_bot(path: Path, command: Sequence[str]) -> None:
    if not path.exists():
        raise UsageError(tr("{path} does not exist.", path=path))
    if command and not path.is_dir():
        raise UsageError(tr("{path} is not a folder. A command bot's dir holds its files.", path=path))
    if not command and not is_bot(path):
        raise UsageError(
            tr("{path} is not a bot. A bot is a .py file, or a folder with bot.py or bot.yaml in it.", path=path)
        )


def _by_manifest(blank: Bot, files: list[BotFile]) -> Bot:
    from arena.runner.manifest import BadManifest, read_manifest  # YAML is slow to import, and few workers need it.

    try:
        manifest = read_manifest(b"".join(file.data for file in files if file.name == MANIFEST))
    except BadManifest as error:
        raise BadFiles(str(error)) from None
    clean = [BotFile(MANIFEST, manifest.text.encode()) if file.name == MANIFEST else file for file in files]
    bot = structs.replace(blank, command=manifest.command, build=manifest.build, transport="stdio", has_manifest=True)
    return _sealed(bot, clean)


def _sealed(bot: Bot, files: list[BotFile]) -> Bot:
    """Empty folders, and the usual transport, stay out of the fingerprint: stored runs were keyed without them."""
    contents = [("" if bot.file else file.name, sha256(file.data)) for file in files if not file.name.endswith("/")]
    identity = [bot.name, contents, list(bot.command), bot.params]
    if bot.transport != "zmq":
        identity.append(bot.transport)
    archive = zip_files(files)
    fingerprint = sha256(json.dumps(identity, sort_keys=True).encode())
    return structs.replace(bot, fingerprint=fingerprint, snapshot=sha256(archive), archive=archive)


# The archive, and its hashes


def zip_files(files: Iterable[BotFile], add_to: bytes = b"") -> bytes:
    """The same files always give the same bytes."""
    archive = io.BytesIO(add_to)
    with zipfile.ZipFile(archive, "a") as zipped:
        for file in files:
            entry = zipfile.ZipInfo(file.name)
            entry.create_system = 3  # Unix, so that the archive is the same wherever it is made.
            entry.external_attr = (0o755 if file.is_executable or entry.is_dir() else 0o644) << 16
            zipped.writestr(entry, file.data, zipfile.ZIP_DEFLATED, compresslevel=1)
    return archive.getvalue()


def with_files(bot: Bot, files: list[BotFile]) -> Bot:
    """The bot with these files added. It keeps its fingerprint, and so its cards."""
    archive = zip_files(files, bot.archive)
    return structs.replace(bot, snapshot=sha256(archive), archive=archive)


def unpack_snapshot(archive: bytes, folder: Path) -> None:
    folder.mkdir(parents=True)
    with zipfile.ZipFile(io.BytesIO(archive)) as zipped:
        for entry in zipped.infolist():
            Path(zipped.extract(entry, folder)).chmod(0o755 if entry.external_attr >> 16 & 0o100 else 0o644)


def code_hash(bot: Bot) -> str:
    """The SHA-256 of a one-file bot. For a folder, that of the lines that `sha256sum` prints for its sorted files."""
    with zipfile.ZipFile(io.BytesIO(bot.archive)) as zipped:
        hashes = {name: sha256(zipped.read(name)) for name in sorted(zipped.namelist()) if not name.endswith("/")}
    return hashes.get(bot.file) or sha256("".join(f"{hashes[name]}  {name}\n" for name in hashes).encode())


def only_file(bot: Bot) -> bytes:
    """That of a one-file bot. A folder has none."""
    with zipfile.ZipFile(io.BytesIO(bot.archive)) as zipped:
        return zipped.read(bot.file) if bot.file in zipped.namelist() else b""


def sha256(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


# Reading the files


def _read_files(path: Path, leave_out: Path | None) -> list[BotFile]:
    """Those of a folder, or the one file, in the order of their names."""
    try:
        found = _list_folder(path, leave_out) if path.is_dir() else iter([(as_text(path.name), path)])
        paths: dict[str, Path] = {}
        size = files = 0
        for name, source in found:
            paths[name] = source
            if not name.endswith("/"):
                files, size = files + 1, size + source.stat().st_size
            if max(files, len(paths) - files) > MOST_FILES or size > MOST_BYTES:
                raise BadFiles(
                    tr_kept(
                        "it is too large. A bot may have {files:,} files and {mb} MB.",
                        files=MOST_FILES,
                        mb=MOST_BYTES >> 20,
                    )
                )
        return [_read(name, paths[name]) for name in sorted(paths)]
    except OSError as error:
        name = as_text(Path(error.filename or path).name)
        raise BadFiles(tr_kept("{path} cannot be read: {error}.", path=name, error=error.strerror)) from error


def _list_folder(folder: Path, leave_out: Path | None) -> Iterator[tuple[str, Path]]:
    """The name in the snapshot, and the path, of each file and empty folder."""
    root = folder.resolve()

    def keep(parts: Parts, contents: list[Path]) -> list[Path]:
        if len({as_text(path.name) for path in contents}) < len(contents):
            text = tr_later("two names in {folder} are not UTF-8, and would become the same. Rename them.")
            raise BadFiles(tr_kept(text, folder=(_name(parts) or ".") + "/"))
        is_environment = folder.joinpath(*parts, "pyvenv.cfg").exists()  # After `python -m venv .`
        skipped = SKIPPED | MADE_BY_VENV if is_environment else SKIPPED
        return [path for path in contents if path.name not in skipped and counts(path)]

    def counts(path: Path) -> bool:
        """A link that leads out does, so that it is refused."""
        target = Path(os.path.realpath(path))
        if target == leave_out or _is_run_or_environment(path):
            return False
        return path.is_file() or path.is_dir() or not target.is_relative_to(root)

    for leaf in walk(folder, keep, may_enter=_fits):
        name, path = _name(leaf.parts), leaf.path
        if leaf.error:
            raise leaf.error
        if (path.is_symlink() and path.is_dir()) or not Path(os.path.realpath(path)).is_relative_to(root):
            raise BadFiles(
                tr_kept("{path} is a link to a folder, or out of the bot's folder. Copy the files in.", path=name)
            )
        if not _fits(leaf.parts):
            raise BadFiles(tr_kept("the path {path} is too long.", path=shorten(name, 60)))
        yield f"{name}/" if leaf.is_empty_folder else name, path


@dataclass(frozen=True, slots=True)
class Leaf:
    """Where a walk ends: at a file, a link, or a folder with nothing in it to walk."""

    parts: Parts
    path: Path
    is_empty_folder: bool = False
    error: OSError | None = None
    """Why a folder could not be listed."""


def walk(
    folder: Path, keep: Callable[[Parts, list[Path]], list[Path]], may_enter: Callable[[Parts], bool], parts: Parts = ()
) -> Iterator[Leaf]:
    """In the order of the names, and never through a link. `keep` chooses among the contents of each folder."""
    try:
        contents = sorted(folder.iterdir())
    except OSError as error:
        yield Leaf(parts, folder, error=error)
        return
    kept = keep(parts, contents)
    if parts and not kept:
        yield Leaf(parts, folder, is_empty_folder=True)
    for path in kept:
        inside = (*parts, path.name)
        if os.path.isdir(path) and not path.is_symlink() and may_enter(inside):  # noqa: PTH112 - Path may raise
            yield from walk(path, keep, may_enter, inside)
        else:
            yield Leaf(inside, path)


def _is_run_or_environment(path: Path) -> bool:
    return any((path / sign).exists() for sign in (STORE_FILE, *SIGNS_OF_AN_ENVIRONMENT))


def _name(parts: Parts) -> str:
    return as_text("/".join(parts))


def _fits(parts: Parts) -> bool:
    return len(_name(parts).encode()) <= _LONGEST_PATH and len(as_text(parts[-1]).encode()) <= _LONGEST_NAME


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
    return decode_source(data).encode()


def decode_source(data: bytes) -> str:
    """The text of a Python file. Fingerprints, and so cards, follow from it: no library's guess may enter here."""
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        text = data.decode("utf-16", errors="replace")
    elif b"\0" in data[:2]:
        text = data.decode("utf-16-be" if data[0] == 0 else "utf-16-le", errors="replace")
    else:
        try:
            text = data.decode("utf-8-sig")
        except UnicodeDecodeError:
            text = data.decode("cp1252", errors="replace")
    return plain_newlines(text)
