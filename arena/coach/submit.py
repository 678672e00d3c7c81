"""Puts a checked snapshot into the folder of bots, whole or not at all."""

import tempfile
from pathlib import Path

from arena.errors import ArenaError, UsageError
from arena.model.bot import Bot
from arena.model.snapshot import unpack_snapshot
from arena.store.folder import locked


def check_name(name: str) -> None:
    is_file_name = name.isprintable() and name == name.strip() and not set(name) & set("/\\")
    if not is_file_name or name.startswith(("_", ".")) or not 0 < len(name) <= 100 or len(name.encode()) > 250:
        raise UsageError(
            f"{name!r} cannot name a submitted bot. Use --name with up to 100 characters and no slashes, "
            "and do not start with _ or a dot, which a league's glob skips."
        )


def namesakes(name: str, folder: Path, replace: bool) -> list[Path]:
    """The file or folder that a bot of this name would replace. Letter case is ignored, as on many disks."""
    taken = (name.casefold(), f"{name}.py".casefold())
    found = [path for path in folder.iterdir() if path.name.casefold() in taken] if folder.exists() else []
    if found and not replace:
        raise ArenaError(f"{found[0]} already exists. Add --replace to replace it, or choose another --name.")
    return found


def install(bot: Bot, folder: Path, replace: bool) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    with locked(folder), tempfile.TemporaryDirectory(prefix=".submit-", dir=folder) as staging:
        old = namesakes(bot.name, folder, replace)
        new = Path(staging, "new")
        unpack_snapshot(bot.archive, new)
        target = folder / (f"{bot.name}.py" if bot.file else bot.name)
        try:
            for number, path in enumerate(old):
                path.rename(Path(staging, f"old-{number}"))
            (new / bot.file).rename(target)
        except BaseException:
            for number, path in enumerate(old):
                if (moved := Path(staging, f"old-{number}")).exists():
                    moved.rename(path)
            raise
    return target
