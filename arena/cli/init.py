import shlex
from pathlib import Path

import click

import arena
from arena.cli import options
from arena.cli.progress import Display
from arena.text import printable


@click.command("init")
@click.argument("folder", metavar="[DIR]", type=options.PATH, default=".")
@click.option(
    "--language",
    type=click.Choice(["python", "c", "java", "javascript"], case_sensitive=False),
    default="python",
    show_default=True,
    help="The starter bot's language.",
)
def command(folder: Path, language: str) -> None:
    """Make a league folder, with bots and configs.

    It gets the house bots, a starter bot, configs and a results folder. Files that exist are left as they are.
    """
    arena.init(folder, language=language, progress=Display())
    change = "" if folder == Path() else f"  cd {printable(shlex.quote(str(folder)))}\n"
    starter = "my_bot.py" if language == "python" else "my_bot"
    click.echo(f"The league folder is ready. Next:\n{change}  arena run configs/league.yaml\n  arena check {starter}")
