"""Checks a bot, and puts it into the folder of bots, whole or not at all."""

import os
import tempfile
from collections.abc import Sequence
from pathlib import Path

from msgspec import structs

from arena.classroom.handin import name_of, read_handin
from arena.coach.check import check_found
from arena.errors import ArenaError, UsageError
from arena.league.config.choice import VariantChoice
from arena.league.config.document import Config, file_of
from arena.league.folder import locked
from arena.league.job import Listener, new_job
from arena.league.trust import TrustBots, pass_on
from arena.runner.bot import Bot
from arena.runner.house import REPLACED
from arena.runner.snapshot import place_of, take_snapshot, unpack_snapshot
from arena.text import one_spelling, printable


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


def submit(
    bot: str | os.PathLike[str],
    *,
    name: str | None = None,
    to: str | os.PathLike[str] = "bots",
    replace: bool = False,
    config: Config | None = None,
    variant: VariantChoice | None = None,
    trust_bots: TrustBots = False,
    progress: Listener | None = None,
) -> Path:
    """Enter a Python file, a notebook, a folder or an archive, and return where the bot is now.

    One that fails the check raises `ArenaError`, and nothing changes.
    """
    with new_job(progress, trust_bots) as job:
        name = name_of(Path(bot)) if name is None else one_spelling(name.removesuffix(".py"))
        check_name(name)
        found, notes = read_handin(Path(bot), name, leave_out=file_of(config))
        found = structs.replace(found, place=place_of(Path(bot)))
        old = namesakes(name, Path(to), replace)
        for note in notes:
            job.notice(note)
        check = check_found(job, found, config, variant)
        if not check.passed:
            error = ArenaError(f"{printable(name)} fails the check.")
            error.add_note(str(check))
            raise error
        for warning in check.warnings:
            job.notice(f"Warning: {warning}")
        is_new = not all(holds(path, found) for path in old)
        target = install(found, Path(to), replace)
        pass_on(found, target)
        if is_new:
            job.notice(f"The version that it replaces is kept in {Path(to, REPLACED, name)}.")
        return target
