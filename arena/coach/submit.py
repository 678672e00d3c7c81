"""Puts a checked snapshot into the folder of bots, whole or not at all."""

import os
import tempfile
from collections.abc import Sequence
from pathlib import Path

from arena.errors import ArenaError, UsageError
from arena.model.bot import Bot
from arena.model.snapshot import take_snapshot, unpack_snapshot
from arena.store.folder import locked
from arena.text import one_spelling

REPLACED = "_replaced"


def is_file_name(name: str) -> bool:
    """With room for an ending, and not one that a league's glob skips."""
    is_clean = name.isprintable() and name == name.strip() and not set(name) & set("/\\")
    return is_clean and not name.startswith(("_", ".")) and 0 < len(name) <= 100 and len(name.encode()) <= 250


def check_name(name: str) -> None:
    if not is_file_name(name):
        raise UsageError(
            f"{name!r} cannot name a submitted bot. Use --name with up to 100 characters and no slashes, "
            "and do not start with _ or a dot, which a league's glob skips."
        )


def namesakes(name: str, folder: Path, replace: bool) -> list[Path]:
    """The file or folder that a bot of this name would replace. Letter case is ignored, as on many disks."""
    taken = (name.casefold(), f"{name}.py".casefold())
    paths = sorted(folder.iterdir()) if folder.exists() else []
    found = [path for path in paths if one_spelling(path.name).casefold() in taken]
    if found and not replace:
        raise ArenaError(f"{found[0]} already exists. Add --replace to replace it, or choose another --name.")
    return found


def install(bot: Bot, folder: Path, replace: bool) -> Path:
    """A version that it replaces moves to a folder of its own under `REPLACED`."""
    folder.mkdir(parents=True, exist_ok=True)
    with locked(folder):
        return put_in_place(bot, folder, namesakes(bot.name, folder, replace))


def put_in_place(bot: Bot, folder: Path, old: Sequence[Path]) -> Path:
    """The caller holds the folder's lock."""
    target = folder / (f"{bot.name}.py" if bot.file else bot.name)
    if list(old) == [target] and holds(target, bot):
        return target
    with tempfile.TemporaryDirectory(prefix=".submit-", dir=folder) as staging:
        new = Path(staging, "new")
        unpack_snapshot(bot.archive, new)
        kept = _new_version_folder(folder / REPLACED / bot.name) if old else new
        try:
            for path in old:
                path.rename(kept / path.name)
            (new / bot.file).rename(target)
        except BaseException:
            for path in old:
                if not os.path.lexists(path):
                    (kept / path.name).rename(path)
            raise
    return target


def holds(path: Path, bot: Bot) -> bool:
    """Whether that file or folder is this very version."""
    try:
        return take_snapshot(path, bot.name).fingerprint == bot.fingerprint
    except UsageError:
        return False


def _new_version_folder(versions: Path) -> Path:
    """Numbered from 1, the oldest first."""
    versions.mkdir(parents=True, exist_ok=True)
    folder = versions / str(1 + max((int(old.name) for old in versions.iterdir() if old.name.isdecimal()), default=0))
    folder.mkdir()
    return folder
