"""Makes a league folder."""

import os
import shutil
from pathlib import Path

from arena.config.lookup import shipped
from arena.service.events import Listener
from arena.service.job import new_job
from arena.text import count

STARTER = '''"""Your bot. Try it with `arena check my_bot.py`, and enter it with `arena submit my_bot.py`."""

import arena


def play(view: arena.View) -> str:
    return "hit" if view.total < 5 else "stand"


def bet(view: arena.View) -> int:
    return view.min_bet
'''


def init(folder: str | os.PathLike[str] = ".", *, progress: Listener | None = None) -> Path:
    """Give `folder` the house bots, a starter bot, configs and a results folder. Files that exist are kept."""
    root = Path(folder)
    with new_job(progress) as job:
        sources = {
            root / part / file.relative_to(shipped(part)): file
            for part in ("bots", "configs")
            for file in shipped(part).rglob("*")
            if file.is_file() and not {"__pycache__", "node_modules"} & set(file.relative_to(shipped(part)).parts)
        }
        new = {target: source for target, source in sources.items() if not target.exists()}
        (root / "results").mkdir(parents=True, exist_ok=True)
        for target, source in new.items():
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source, target)
        if not (starter := root / "my_bot.py").exists():
            starter.write_text(STARTER, encoding="utf-8")
        if kept := len(sources) - len(new):
            job.notice(f"Kept {count(kept, 'file')} that the folder already had.")
    return root
