"""The bots that come with arena."""

from pathlib import Path

from arena.coach.submit import REPLACED
from arena.config.lookup import shipped
from arena.model.snapshot import default_name, is_bot

HOUSE_BOTS = ("beginner", "bold", "chaser", "counter", "inferrer", "nash", "random", "threshold", "timid")
"""By name, since in a checkout their folder is also where `submit` and `intake` put other bots."""


def house_paths() -> list[Path]:
    """Not one whose place `submit --replace` has given to another bot."""
    folder = shipped("bots")
    paths = [path for path in sorted(folder.iterdir()) if is_bot(path) and default_name(path) in HOUSE_BOTS]
    return [path for path in paths if not (folder / REPLACED / default_name(path)).exists()]
