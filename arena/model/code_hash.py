"""A hash of a bot's files that its author can work out again, to settle which code played."""

import io
import zipfile

from arena.model.bot import Bot
from arena.model.snapshot import sha256


def code_hash(bot: Bot) -> str:
    """The SHA-256 of a one-file bot. For a folder, that of the lines that `sha256sum` prints for its sorted files."""
    with zipfile.ZipFile(io.BytesIO(bot.archive)) as zipped:
        hashes = {name: sha256(zipped.read(name)) for name in sorted(zipped.namelist()) if not name.endswith("/")}
    return hashes.get(bot.file) or sha256("".join(f"{hashes[name]}  {name}\n" for name in hashes).encode())
