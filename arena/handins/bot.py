"""From whatever someone hands in to a bot, or to a refusal that says what to change."""

import io
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from arena.errors import UsageError
from arena.handins import archives
from arena.handins.entry import (
    SOURCE_ENDING,
    Entry,
    ambiguous,
    find_entry,
    imports,
    is_manifest,
    listed,
    stem,
)
from arena.handins.members import Allowance, File, Member, Parts, Refusal, composed, list_path, shown
from arena.handins.notebooks import notebook_source
from arena.model.bot import Bot
from arena.model.snapshot import MANIFEST, default_name, enter_bot, is_bot
from arena.text import one_spelling

_MOST_NESTING = 4
_MOST_ARCHIVES = 10


class Handin(NamedTuple):
    bot: Bot
    notes: list[str]
    """What was renamed, passed over or left out on the way."""


def handin_name(file_name: str) -> str:
    """`ana.tar.gz` is ana's."""
    return one_spelling(stem(archives.ENDING.sub("", file_name)))


def name_of(path: Path) -> str:
    return default_name(path) if is_bot(path) or path.is_dir() else handin_name(composed(path.name))


def read_handin(path: Path, name: str | None = None, leave_out: Path | None = None) -> Handin:
    """`leave_out` is a file that the bot must not get, such as the config."""
    if not path.exists():
        raise UsageError(f"{path} does not exist.")
    name = name or name_of(path)
    if is_bot(path):
        return Handin(_snapshot(path, name, leave_out), [])
    return read_members(list_path(path, leave_out), name)


def read_members(members: Sequence[Member], name: str) -> Handin:
    files, sources, entry = _open(members)
    folder, file = entry.parts[:-1], entry.parts[-1]
    own = {parts[len(folder) :]: each for parts, each in files.items() if parts[: len(folder)] == folder}
    notes = [f"Its bot is {shown(entry.parts)}, and not {listed(entry.passed_over)}."] if entry.passed_over else []
    if outside := [parts for parts in files if parts[: len(folder)] != folder]:
        notes.append(f"Left out, since they lie outside {shown(folder)}: {listed(outside)}.")
    proper = MANIFEST if is_manifest(file) else "bot.py"
    if file.lower().endswith(".ipynb"):
        notes.append(f"The code cells of {file} are its bot, without their magics and shell lines.")
    elif file != proper and len(own) > 1:
        notes.append(f"{file} is entered as {proper}.")
    if not any(stem(file) in imports(text) for parts, text in sources.items() if parts != entry.parts):
        del own[file,]
    own[proper,] = File(sources[entry.parts])
    with tempfile.TemporaryDirectory(prefix="arena-handin-") as staging:
        root = Path(staging, "bot")
        _write(own, root)
        return Handin(_snapshot(root / "bot.py" if list(own) == [("bot.py",)] else root, name), notes)


def _open(members: Sequence[Member]) -> tuple[dict[Parts, File], dict[Parts, bytes], Entry]:
    """An archive is opened only while no bot has been found, since a bot's own data may be one."""
    allowance = Allowance()
    files = allowance.read(members)
    for _ in range(_MOST_NESTING + 1):
        sources = _sources(files)
        if entry := find_entry(sources):
            return files, sources, entry
        packed = {parts: file.data for parts, file in files.items() if file.data and archives.is_archive(parts[-1])}
        if not packed:
            return files, sources, _only_source(files, sources)
        if len(packed) > _MOST_ARCHIVES:
            raise ambiguous(list(packed))
        for parts, data in packed.items():
            del files[parts]
            allowance.give_back(data)
            # Alone, an archive is the hand-in itself, and its name adds nothing to the paths in messages.
            place = parts if files or len(packed) > 1 else ()
            inside = archives.list_archive(io.BytesIO(data), shown(parts))
            files |= allowance.read(member.at((*place, *member.parts)) for member in inside)
    raise Refusal(f"It has archives inside archives, more than {_MOST_NESTING} deep. Pack the bot's files once.")


def _sources(files: dict[Parts, File]) -> dict[Parts, bytes]:
    """A damaged notebook matters only if there is nothing else."""
    sources, damage = {}, None
    for parts, (data, _) in files.items():
        if data is not None and (SOURCE_ENDING.search(parts[-1]) or is_manifest(parts[-1])):
            try:
                sources[parts] = notebook_source(data, shown(parts)) if parts[-1].lower().endswith(".ipynb") else data
            except Refusal as refusal:
                damage = refusal
    if damage and not sources:
        raise damage
    return sources


def _only_source(files: dict[Parts, File], sources: dict[Parts, bytes]) -> Entry:
    """It defines no `play` that we can see. The check will say more."""
    if len(sources) > 1:
        raise Refusal(f"None of these files defines play(view): {listed(list(sources))}. Name the bot's file bot.py.")
    if not sources:
        has = f"It has only {listed(list(files))}." if files else "It is empty."
        raise Refusal(f"{has} A bot is a .py file, a notebook, or a folder with bot.py or {MANIFEST}.")
    return Entry(next(iter(sources)), [])


def _write(files: dict[Parts, File], root: Path) -> None:
    for parts, (data, is_executable) in files.items():
        path = root.joinpath(*parts)
        try:
            (path if data is None else path.parent).mkdir(parents=True, exist_ok=True)
            if data is not None:
                path.write_bytes(data)
                path.chmod(0o755 if is_executable else 0o644)
        except (FileExistsError, NotADirectoryError, IsADirectoryError):
            raise Refusal(f"{shown(parts)} has the name of both a file and a folder. Rename one.") from None


def _snapshot(path: Path, name: str, leave_out: Path | None = None) -> Bot:
    bot = enter_bot(path, name, leave_out=leave_out)
    if bot.refusal:
        raise Refusal(f"Its files cannot be entered: {bot.refusal}")
    return bot
