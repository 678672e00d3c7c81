"""`init`: makes a league folder."""

import os
import shutil
from pathlib import Path

from arena.errors import UsageError, suggest
from arena.league.job import Listener, new_job
from arena.runner.house import shipped
from arena.text import count

STARTER = '''"""Your bot. Try it with `arena check my_bot.py`, and enter it with `arena submit my_bot.py`."""

import arena


def play(view: arena.View) -> str:
    return "hit" if view.total < 5 else "stand"


def bet(view: arena.View) -> int:
    return view.min_bet
'''
LANGUAGES = ("python", "c", "java", "javascript")
_NOT_COPIED = {"__pycache__", "node_modules", "_starters"}


def init(folder: str | os.PathLike[str] = ".", *, language: str = "python", progress: Listener | None = None) -> Path:
    """Give `folder` the house bots, a starter bot, configs and a results folder. Files that exist are kept.

    Args:
        folder: The league folder, which is returned. It is made if need be.
        language: `python` for the starter `my_bot.py`, or `c`, `java` or `javascript` for a folder `my_bot`.
        progress: Is called with each `Notice` and `Progress`.
    """
    if language not in LANGUAGES:
        raise UsageError(f"There is no starter bot in {language!r}. {suggest(str(language), LANGUAGES)}")
    root = Path(folder)
    with new_job(progress) as job:
        sources = {root / part / file: shipped(part) / file for part in ("bots", "configs") for file in _files(part)}
        (root / "results").mkdir(parents=True, exist_ok=True)
        if language == "python":
            if not (root / "my_bot.py").exists():
                (root / "my_bot.py").write_text(STARTER, encoding="utf-8")
        elif (root / "my_bot").exists():  # Two languages' files in one folder would make no bot.
            job.notice("Kept my_bot as it is. For a new starter, rename it first.")
        else:
            starter = shipped("bots") / "_starters" / language
            sources |= {root / "my_bot" / file.name: file for file in starter.iterdir()}
        new = {target: source for target, source in sources.items() if not target.exists()}
        for target, source in new.items():
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source, target)
        if kept := len(sources) - len(new):
            job.notice(f"Kept {count(kept, 'file')} that the folder already had.")
    return root


def _files(part: str) -> list[Path]:
    inside = (file.relative_to(shipped(part)) for file in shipped(part).rglob("*") if file.is_file())
    return [file for file in inside if _NOT_COPIED.isdisjoint(file.parts)]
