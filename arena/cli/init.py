import shlex
import shutil
from pathlib import Path

import click

from arena.cli import options
from arena.text import count, printable

_STARTER = '''"""Your bot. Try it with `arena check my_bot.py`, and enter it with `arena submit my_bot.py`."""

import arena


def play(view: arena.View) -> str:
    return "hit" if view.total < 5 else "stand"


def bet(view: arena.View) -> int:
    return view.min_bet
'''


@click.command("init")
@click.argument("folder", metavar="[DIR]", type=options.PATH, default=".")
def command(folder: Path) -> None:
    """Make a league folder, with bots and configs.

    It gets the house bots, a starter bot, configs and a results folder. Files that exist are left as they are.
    """
    from arena.config.choice import shipped

    sources = {
        folder / part / file.relative_to(shipped(part)): file
        for part in ("bots", "configs")
        for file in shipped(part).rglob("*")
        if file.is_file() and not {"__pycache__", "node_modules"} & set(file.relative_to(shipped(part)).parts)
    }
    new = {target: source for target, source in sources.items() if not target.exists()}
    (folder / "results").mkdir(parents=True, exist_ok=True)
    for target, source in new.items():
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source, target)
    if not (starter := folder / "my_bot.py").exists():
        starter.write_text(_STARTER, encoding="utf-8")
    if kept := len(sources) - len(new):
        options.notice(f"Kept {count(kept, 'file')} that the folder already had.")
    change = "" if folder == Path() else f"  cd {printable(shlex.quote(str(folder)))}\n"
    click.echo(f"The league folder is ready. Next:\n{change}  arena run configs/league.yaml\n  arena check my_bot.py")
