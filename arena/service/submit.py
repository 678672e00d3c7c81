"""Checks a bot, and copies it into the folder of bots."""

import os
from pathlib import Path

from arena.coach.submit import check_name, install, namesakes
from arena.config.choice import VariantChoice
from arena.config.source import Config, file_of
from arena.errors import ArenaError
from arena.model.snapshot import default_name, take_snapshot
from arena.service.check import check_found
from arena.service.events import Listener
from arena.service.job import new_job
from arena.text import printable


def submit(
    bot: str | os.PathLike[str],
    *,
    name: str | None = None,
    to: str | os.PathLike[str] = "bots",
    replace: bool = False,
    config: Config | None = None,
    variant: VariantChoice | None = None,
    progress: Listener | None = None,
) -> Path:
    """Returns where the bot is now. One that fails the check raises `ArenaError`, and nothing changes."""
    with new_job(progress) as job:
        name = default_name(Path(bot)) if name is None else name.removesuffix(".py")
        check_name(name)
        found = take_snapshot(Path(bot), name, leave_out=file_of(config))
        namesakes(name, Path(to), replace)
        check = check_found(job, found, config, variant)
        if not check.passed:
            error = ArenaError(f"{printable(name)} fails the check.")
            error.add_note(str(check))
            raise error
        for warning in check.warnings:
            job.notice(f"Warning: {warning}")
        return install(found, Path(to), replace)
