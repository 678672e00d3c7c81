"""`submit`: checks a bot and puts it into the folder of bots, whole or not at all, or sends it to a contest site."""

import os
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import overload

from msgspec import structs

from arena.classroom.files import refusals_retold
from arena.classroom.handin import name_of, read_handin
from arena.coach.check import check_found, failure_of, warning_text
from arena.errors import ArenaError, UsageError
from arena.language import retell, tr
from arena.league.config.choice import VariantChoice
from arena.league.config.document import Config
from arena.league.config.file import LeagueFile
from arena.league.folder import locked
from arena.league.job import Job, Listener, new_job
from arena.league.trust import TrustBots, pass_on
from arena.runner.bot import Bot
from arena.runner.house import REPLACED
from arena.runner.snapshot import place_of, take_snapshot, unpack_snapshot
from arena.text import one_spelling


@overload
def submit(
    bot: str | os.PathLike[str],
    *,
    name: str | None = None,
    to: str | os.PathLike[str] | None = None,
    replace: bool = False,
    config: Config | None = None,
    variant: VariantChoice | None = None,
    trust_bots: TrustBots = False,
    server: None = None,
    progress: Listener | None = None,
) -> Path: ...


@overload
def submit(
    bot: str | os.PathLike[str], *, server: str, assignment: str | None = None, progress: Listener | None = None
) -> int: ...


def submit(
    bot: str | os.PathLike[str],
    *,
    name: str | None = None,
    to: str | os.PathLike[str] | None = None,
    replace: bool = False,
    config: Config | None = None,
    variant: VariantChoice | None = None,
    trust_bots: TrustBots = False,
    server: str | None = None,
    assignment: str | None = None,
    progress: Listener | None = None,
) -> Path | int:
    """Check a bot and enter it. One that fails the check raises `ArenaError`, and nothing changes.

    Args:
        bot: A Python file, a notebook, a folder, a .zip or a .tar.gz.
        name: Its name in the league. By default, its file's or folder's.
        to: The folder of bots. By default, `bots`.
        replace: Whether to replace a bot of the same name. The old one is kept.
        config: A league file, or a dict shaped like one, for its variants and limits.
        variant: The name of a variant, or a dict shaped like one. The check then plays only that one.
        trust_bots: Whether to run the code even without the full sandbox, or a function that answers that question.
        server: The address of a contest site, to upload the bot there with the token in `ARENA_TOKEN`.
            The site names the bot and checks it, so the options above cannot go with this one.
        assignment: With `server`, the name of one of its assignments. By default, the earliest that is still open.
        progress: Is called with each `Notice` and `Progress`.

    Returns:
        Where the bot is now. With `server`, the number of its new version.
    """
    with new_job(progress, trust_bots) as job, refusals_retold():
        if server is None:
            if assignment is not None:
                raise UsageError(tr("--assignment names an assignment of a contest site, so it needs --server."))
            folder = Path("bots" if to is None else to)
            return _enter(job, Path(bot), name, folder, LeagueFile(config), variant, replace=replace)
        from arena.classroom.upload import upload  # httpx is slow to import.

        values = {"name": name, "to": to, "config": config, "variant": variant}
        flags = {"replace": replace, "trust-bots": trust_bots is True}
        given = [key for key, value in values.items() if value is not None] + [key for key in flags if flags[key]]
        if given:
            raise UsageError(
                tr(
                    "--{flag} cannot go with --server: the site names the bot after your account, "
                    "and checks it by its own league.",
                    flag=given[0],
                )
            )
        return upload(job, Path(bot), server, assignment)


def _enter(
    job: Job,
    source: Path,
    name: str | None,
    folder: Path,
    file: LeagueFile,
    variant: VariantChoice | None,
    *,
    replace: bool,
) -> Path:
    name = name_of(source) if name is None else one_spelling(name.removesuffix(".py"))
    check_name(name)
    bot, notes = read_handin(source, name, leave_out=file.path)
    bot = structs.replace(bot, place=place_of(source))
    old = namesakes(name, folder, replace=replace)
    for note in notes:
        job.notice(retell(note))
    check = check_found(job, bot, file, variant)
    if not check.passed:
        raise failure_of(check)
    for warning in check.warnings:
        job.notice(warning_text(warning))
    replaces_another = not all(_holds(path, bot) for path in old)
    folder.mkdir(parents=True, exist_ok=True)
    with locked(folder):
        target = put_in_place(bot, folder, namesakes(name, folder, replace=replace))
    pass_on(bot, target)
    if replaces_another:
        job.notice(tr("The version that it replaces is kept in {folder}.", folder=folder / REPLACED / name))
    return target


def is_file_name(name: str) -> bool:
    """With room for an ending, and not one that a league's glob skips."""
    is_clean = name.isprintable() and name == name.strip() and not set(name) & set("/\\")
    return is_clean and not name.startswith(("_", ".")) and 0 < len(name) <= 100 and len(name.encode()) <= 250


def check_name(name: str) -> None:
    if not is_file_name(name):
        raise UsageError(
            tr(
                "{name!r} cannot name a submitted bot. Use --name with up to 100 characters and no slashes, "
                "and do not start with _ or a dot: a league skips such files.",
                name=name,
            )
        )


def namesakes(name: str, folder: Path, *, replace: bool) -> list[Path]:
    """The file or folder that a bot of this name would replace. Letter case is ignored, as on many disks."""
    taken = (name.casefold(), f"{name}.py".casefold())
    paths = sorted(folder.iterdir()) if folder.exists() else []
    found = [path for path in paths if one_spelling(path.name).casefold() in taken]
    if found and not replace:
        raise ArenaError(
            tr("{path} already exists. Add --replace to replace it, or choose another --name.", path=found[0])
        )
    return found


def put_in_place(bot: Bot, folder: Path, old: Sequence[Path]) -> Path:
    """A version that it replaces moves to a folder of its own under `REPLACED`. The caller holds the folder's lock."""
    target = folder / (f"{bot.name}.py" if bot.file else bot.name)
    if list(old) == [target] and _holds(target, bot):
        return target
    with tempfile.TemporaryDirectory(prefix=".submit-", dir=folder) as staging:
        new = Path(staging, "new")
        unpack_snapshot(bot.archive, new)
        kept = new_version_folder(folder / REPLACED / bot.name) if old else new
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


def _holds(path: Path, bot: Bot) -> bool:
    """Whether that file or folder is this very version."""
    try:
        return take_snapshot(path, bot.name).fingerprint == bot.fingerprint
    except UsageError:
        return False


def new_version_folder(versions: Path) -> Path:
    """Numbered from 1, the oldest first."""
    versions.mkdir(parents=True, exist_ok=True)
    folder = versions / str(1 + max((int(old.name) for old in versions.iterdir() if old.name.isdecimal()), default=0))
    folder.mkdir()
    return folder
