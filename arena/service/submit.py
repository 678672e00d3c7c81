"""Checks a bot, and copies it into the folder of bots."""

import os
from pathlib import Path

from msgspec import structs

from arena.coach.submit import REPLACED, check_name, holds, install, namesakes
from arena.config.choice import VariantChoice
from arena.config.source import Config, file_of
from arena.errors import ArenaError
from arena.handins.bot import name_of, read_handin
from arena.model.snapshot import place_of
from arena.service.check import check_found
from arena.service.events import Listener
from arena.service.job import new_job
from arena.service.trust import TrustBots, pass_on
from arena.text import one_spelling, printable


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
