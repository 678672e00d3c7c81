from pathlib import Path
from typing import Any

import click

import arena
from arena.cli import options
from arena.cli.check import show_step
from arena.text import printable


@click.command("submit")
@click.argument("bot", type=options.PATH)
@click.option("--name", help="The bot's name in the league. Default: its file's or folder's.")
@click.option("--to", type=options.PATH, default="bots", metavar="DIR", show_default=True)
@click.option("--replace", is_flag=True, help="Replace a bot of the same name. The old one is kept.")
@options.variant_choice
def command(bot: Path, **given: Any) -> None:
    """Check a bot, then copy it to bots/.

    BOT is a Python file, a notebook, a folder, a .zip or a .tar.gz.
    """
    click.echo(f"Submitted as {printable(str(arena.submit(bot, **given, progress=show_step)))}")
