"""From whatever someone hands in, a notebook included, to a bot, or to a refusal that says what to change."""

import errno
import io
import os
import re
import tempfile
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import NamedTuple

from arena.classroom.files import (
    ENDING,
    Allowance,
    File,
    Member,
    Refusal,
    composed,
    is_archive,
    list_archive,
    list_path,
    listed,
    shown,
)
from arena.classroom.notebooks import is_notebook, read_notebook
from arena.errors import UsageError
from arena.language import tr, tr_kept
from arena.runner.bot import Bot
from arena.runner.snapshot import MANIFEST, Parts, decode_source, default_name, enter_bot, is_bot
from arena.text import one_spelling

SOURCE_ENDING = re.compile(r"(\.py)+(\.txt)?$|\.ipynb$", re.IGNORECASE)
"""Windows hides endings, so people save `bot.py.py` and `bot.py.txt`."""
_COPY = r"([ _-]?\(?\d{1,2}\)?| - copy| copy( \d)?)?"
_BOT_STEM = re.compile(rf"(copy of )?(my[_ -]?)?bot{_COPY}", re.IGNORECASE)
_MANIFEST_NAME = re.compile(rf"bot{_COPY}\.ya?ml(\.txt)?", re.IGNORECASE)
_DEFINES = re.compile(r"^(def +play(_batch)? *\(|class +Bot\b|(play|Bot) *=)", re.MULTILINE)
_TAKES_OVER = re.compile(r"^from +[\w.]+ +import\b.{0,200}(\b(play|play_batch|Bot)\b|[*(])", re.MULTILINE)
_IMPORTS = re.compile(r"^ {0,40}(?:from|import) +\.?(\w+)", re.MULTILINE)
_MOST_NESTING = 4
_MOST_ARCHIVES = 10
_ON_WINDOWS = os.name == "nt"
_NOT_ON_WINDOWS = re.compile(r'[\0-\x1f<>:"|?*]|[. ]$')
_DEVICE = re.compile(r"^(?=(con|conin\$|conout\$|prn|aux|nul|(com|lpt)[\d¹²³]) *(\.|$))", re.IGNORECASE)


class Handin(NamedTuple):
    bot: Bot
    notes: list[str]
    """What was renamed, passed over or left out on the way. In English, like a `Refusal`."""


@dataclass(frozen=True, slots=True)
class Entry:
    """The file that is the bot."""

    parts: Parts
    passed_over: list[Parts]
    """The other files that could have been it."""


@dataclass(slots=True)
class _Found:
    files: dict[Parts, File]
    """With those that its notebooks write."""
    sources: dict[Parts, bytes] = field(default_factory=dict)
    """The Python files, the notebooks' code and the manifests."""
    helpers: set[Parts] = field(default_factory=set)
    """Written by a notebook that has a bot of its own, and so no more than its sparring partners."""
    notes: list[str] = field(default_factory=list)


def read_handin(path: Path, name: str | None = None, leave_out: Path | None = None) -> Handin:
    """`leave_out` is a file that the bot must not get, such as the config."""
    if not path.exists():
        raise UsageError(tr("{path} does not exist.", path=path))
    name = name or name_of(path)
    if is_bot(path):
        return Handin(_snapshot(path, name, leave_out), [])
    return read_members(list_path(path, leave_out), name)


def read_members(members: Sequence[Member], name: str) -> Handin:
    found, entry = _open(members)
    files, sources = found.files, found.sources
    folder, file = entry.parts[:-1], entry.parts[-1]
    own = {parts[len(folder) :]: each for parts, each in files.items() if parts[: len(folder)] == folder}
    notes = []
    if others := listed(entry.passed_over):
        notes.append(tr_kept("Its bot is {file}, and not {others}.", file=shown(entry.parts), others=others))
    notes += found.notes
    if outside := [parts for parts in files if parts[: len(folder)] != folder]:
        notes.append(
            tr_kept("Left out, since they lie outside {folder}: {files}.", folder=shown(folder), files=listed(outside))
        )
    proper = MANIFEST if is_manifest(file) else "bot.py"
    if is_notebook(file):
        notes.append(
            tr_kept("The code cells of {file} are its bot, without the lines that start with % or !.", file=file)
        )
    elif file != proper and len(own) > 1:
        notes.append(tr_kept("{file} is entered as {name}.", file=file, name=proper))
    if not any(_stem(file) in _imports(text) for parts, text in sources.items() if parts != entry.parts):
        del own[file,]
    own.pop((proper,), None)
    with tempfile.TemporaryDirectory(prefix="arena-handin-") as staging:
        root = Path(staging, "bot")
        notes += _write({(proper,): File(sources[entry.parts])} | own, root)
        return Handin(_snapshot(root / "bot.py" if proper == "bot.py" and not own else root, name), notes)


def name_of(path: Path) -> str:
    return default_name(path) if is_bot(path) or path.is_dir() else handin_name(composed(path.name))


def handin_name(file_name: str) -> str:
    """`ana.tar.gz` is ana's."""
    return one_spelling(_stem(ENDING.sub("", file_name)))


def _open(members: Sequence[Member]) -> tuple[_Found, Entry]:
    """An archive is opened only while no bot has been found, since a bot's own data may be one."""
    allowance = Allowance()
    files = allowance.read(members)
    for _ in range(_MOST_NESTING + 1):
        found = _with_sources(files, allowance)
        if entry := _find_entry(found.sources, found.helpers):
            return found, entry
        packed = {parts: file.data for parts, file in files.items() if file.data and is_archive(parts[-1])}
        if not packed:
            return found, _only_source(found.files, found.sources)
        if len(packed) > _MOST_ARCHIVES:
            raise _ambiguous(list(packed))
        for parts, data in packed.items():
            del files[parts]
            allowance.give_back(data)
            # Alone, an archive is the hand-in itself, and its name adds nothing to the paths in messages.
            place = parts if files or len(packed) > 1 else ()
            inside = list_archive(io.BytesIO(data), shown(parts))
            files |= allowance.read(member.at((*place, *member.parts)) for member in inside)
    raise Refusal(
        tr_kept(
            "It has archives inside archives, more than {most} deep. Pack the bot's files once.", most=_MOST_NESTING
        )
    )


def _with_sources(files: dict[Parts, File], allowance: Allowance) -> _Found:
    """A damaged notebook matters only if there is nothing else."""
    found, damage, writers = _Found(dict(files)), None, dict[Parts, Parts]()
    for parts, (data, _) in files.items():
        if data is None or not is_notebook(parts[-1]):
            continue
        try:
            found.sources[parts], written = read_notebook(data, shown(parts))
        except Refusal as refusal:
            damage = refusal
            continue
        members = [Member(parts[:-1] + path, len(text), partial(io.BytesIO, text)) for path, text in written.items()]
        has_a_bot = _may_be_entry(parts[-1], found.sources[parts])
        for path, file in allowance.read(members).items():
            if path in files:
                found.notes.append(
                    tr_kept(
                        "{file} counts as it was handed in, and not as {notebook} writes it.",
                        file=shown(path),
                        notebook=shown(parts),
                    )
                )
            elif found.files.setdefault(path, file) != file:
                clash = {"notebooks": listed([writers[path], parts]), "file": shown(path)}
                if (*parts[:-1], "bot.py") not in files:
                    raise Refusal(tr_kept("{notebooks} each write {file}. Hand in only one of them.", **clash))
                found.notes.append(
                    tr_kept(
                        "{notebooks} each write {file}. That of {first} counts.", first=shown(writers[path]), **clash
                    )
                )
            else:
                writers[path] = parts
                if has_a_bot and not says_entry(path[-1]):
                    found.helpers.add(path)
    for parts, (data, _) in found.files.items():
        name = parts[-1]
        if data is not None and not is_notebook(name) and (SOURCE_ENDING.search(name) or is_manifest(name)):
            found.sources[parts] = data
    if damage and not found.sources:
        raise damage
    return found


def _only_source(files: dict[Parts, File], sources: dict[Parts, bytes]) -> Entry:
    """It defines no `play` that we can see. The check will say more."""
    if len(sources) > 1:
        raise Refusal(
            tr_kept(
                "None of these files defines play(view): {files}. Name the bot's file bot.py.",
                files=listed(list(sources)),
            )
        )
    if not sources:
        has = tr_kept("It holds only {files}.", files=listed(list(files))) if files else tr_kept("It is empty.")
        raise Refusal(" ".join([has, tr_kept("A bot is a .py file, a notebook, or a folder with bot.py or bot.yaml.")]))
    return Entry(next(iter(sources)), [])


def _write(files: dict[Parts, File], root: Path) -> list[str]:
    """Returns notes on the names that this machine cannot hold."""
    notes = []
    for parts, (data, is_executable) in files.items():
        held = tuple(_DEVICE.sub("_", _NOT_ON_WINDOWS.sub("_", part)) for part in parts) if _ON_WINDOWS else parts
        path = root.joinpath(*held)
        try:
            (path if data is None else path.parent).mkdir(parents=True, exist_ok=True)
            if data is not None and path.is_file():
                notes.append(
                    tr_kept("Left out, since this disk cannot tell its name from another's: {file}.", file=shown(parts))
                )
            elif data is not None:
                path.write_bytes(data)
                path.chmod(0o755 if is_executable else 0o644)
                if held != parts:
                    notes.append(
                        tr_kept(
                            "{file} is entered as {name}, since Windows has no such names.",
                            file=shown(parts),
                            name=shown(held),
                        )
                    )
        except (FileExistsError, NotADirectoryError, IsADirectoryError):
            raise Refusal(
                tr_kept("{path} has the name of both a file and a folder. Rename one.", path=shown(parts))
            ) from None
        except (OSError, UnicodeError) as error:
            if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
                raise  # No fault of the hand-in.
            raise Refusal(
                tr_kept("{path} cannot be saved here. Give it a shorter, plainer name.", path=shown(parts))
            ) from error
    return notes


def _snapshot(path: Path, name: str, leave_out: Path | None = None) -> Bot:
    bot = enter_bot(path, name, leave_out=leave_out)
    if bot.refusal:
        raise Refusal(tr_kept("Its files cannot be entered: {reason}", reason=bot.refusal))
    return bot


# Which file is the bot


def _find_entry(sources: Mapping[Parts, bytes], helpers: Collection[Parts]) -> Entry | None:
    """None if no file looks like a bot.

    A file beats another if its name says "bot" or it lies less deep, and it loses on neither count.
    """
    sources = {parts: text for parts, text in sources.items() if "node_modules" not in parts}
    found = [parts for parts, text in sources.items() if parts not in helpers and _may_be_entry(parts[-1], text)]
    used = {
        (*parts[:-1], f"{module}.py") for parts in found for module in _imports(sources[parts]) - {_stem(parts[-1])}
    }
    candidates = [parts for parts in found if _is_named(parts[-1]) or parts not in used] or found
    if not candidates:
        return None
    depth = min(map(len, candidates))
    named = [parts for parts in candidates if _is_named(parts[-1])]
    shallowest = [parts for parts in named or candidates if len(parts) == depth]
    if not shallowest:
        raise _ambiguous([parts for parts in candidates if len(parts) == depth] + named)
    rank = min(_rank(parts[-1]) for parts in shallowest)
    best = [parts for parts in shallowest if _rank(parts[-1]) == rank]
    if len({sources[parts] for parts in best}) > 1 or len({parts[:-1] for parts in best}) > 1:
        raise _ambiguous(best)
    return Entry(best[0], [parts for parts in candidates if parts != best[0]])


def says_entry(name: str) -> bool:
    return bool(SOURCE_ENDING.search(name) and (_is_named(name) or _stem(name).lower() == "main")) or is_manifest(name)


def is_manifest(name: str) -> bool:
    return bool(_MANIFEST_NAME.fullmatch(name))


def _may_be_entry(name: str, source: bytes) -> bool:
    if name == "bot.py" or is_manifest(name):
        return True
    text = decode_source(source)
    if says_entry(name):
        return bool(_DEFINES.search(text) or _TAKES_OVER.search(text))
    return not name.lower().startswith("test_") and bool(_DEFINES.search(text))


def _is_named(name: str) -> bool:
    return is_manifest(name) or bool(_BOT_STEM.fullmatch(_stem(name)))


def _rank(name: str) -> tuple[bool, ...]:
    """Among files in one folder. A notebook beside a Python file is usually its draft."""
    return name != "bot.py", name != MANIFEST, is_notebook(name), _stem(name).lower() != "bot"


def _stem(name: str) -> str:
    return SOURCE_ENDING.sub("", name)


def _imports(source: bytes) -> set[str]:
    return set(_IMPORTS.findall(decode_source(source)))


def _ambiguous(candidates: list[Parts]) -> Refusal:
    return Refusal(
        tr_kept(
            "Its bot could be any of these files: {files}. "
            "Name the right one bot.py and put it in the top folder, or hand in only that one.",
            files=listed(candidates),
        )
    )
