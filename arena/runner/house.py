"""The house bots: where they are, and the table that nash needs for the rules in force."""

import io
import zipfile
from pathlib import Path, PurePosixPath

from arena.game.rules.options import Rules
from arena.game.solver.tables import table_name, table_text
from arena.runner.bot import Bot
from arena.runner.snapshot import BotFile, default_name, is_bot, with_files

REPLACED = "_replaced"
HOUSE_BOTS = ("beginner", "bold", "chaser", "closer", "counter", "inferrer", "nash", "random", "threshold", "timid")
"""By name, since in a checkout their folder is also where `submit` and `intake` put other bots."""


def shipped(name: str) -> Path:
    """The `bots` or `configs` that come with arena: inside a wheel's package, or beside a checkout's."""
    package = Path(__file__).parents[1]
    return (package / "_shipped" if (package / "_shipped").is_dir() else package.parent) / name


def house_paths() -> list[Path]:
    """Not one whose place `submit --replace` has given to another bot."""
    folder = shipped("bots")
    paths = [path for path in sorted(folder.iterdir()) if is_bot(path) and default_name(path) in HOUSE_BOTS]
    return [path for path in paths if not (folder / REPLACED / default_name(path)).exists()]


def with_table(bot: Bot, rules: Rules, solved: str = "") -> Bot:
    """The bot as it sits down to play. A copy of nash gets the table for these rules, if it lacks it.

    Solving takes far longer than a bot may, so it is done here, before the bot's process and its clock start.
    The table follows from the rules alone, so it is no part of the bot's fingerprint, and a run does not store it.
    `solved` is the table's text, where another process has worked it out.
    """
    if not lacks_table(bot, rules):
        return bot
    text = (solved or table_text(rules)).encode()
    return with_files(bot, [BotFile(path, text) for path in _missing_paths(bot, rules)])


def lacks_table(bot: Bot, rules: Rules) -> bool:
    """Whether the bot is nash, by any name, or holds a copy of it, and has no table for these rules."""
    return bool(_missing_paths(bot, rules))


def _missing_paths(bot: Bot, rules: Rules) -> list[str]:
    """A copy of nash is known by its table for the usual rules."""
    if bot.file or bot.command or not bot.archive:
        return []
    paths = zipfile.ZipFile(io.BytesIO(bot.archive)).namelist()
    usual = f"/tables/{table_name(Rules())}"
    wanted = [str(PurePosixPath(path).with_name(table_name(rules))) for path in paths if f"/{path}".endswith(usual)]
    # A folder of that name, or a name in other capitals, would stop the files from being unpacked.
    return [new for new in wanted if not any(f"{path}/".lower().startswith(f"{new}/".lower()) for path in paths)]
