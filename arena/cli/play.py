import io
import sys
from typing import Any

import click

import arena
from arena.cli import options
from arena.cli.progress import Display
from arena.text import printable, shorten


@click.command("play")
@click.argument("bots", metavar="[BOT]...", nargs=-1)
@options.variant_choice
@options.seed
def command(bots: tuple[str, ...], **given: Any) -> None:
    """Take a seat, and play a game against bots.

    Each BOT is a file, a folder with bot.py, or a bot's name. Without any, you play against counter.
    """
    if isinstance(sys.stdin, io.TextIOWrapper):
        sys.stdin.reconfigure(errors="replace")
    arena.play(*bots, ask=_ask, say=click.echo, **given, progress=Display())


def _ask(prompt: str) -> str:
    click.echo(prompt, nl=False)
    try:
        if not (line := sys.stdin.readline() if sys.stdin else ""):
            raise EOFError
    except (KeyboardInterrupt, EOFError):
        click.echo()
        raise
    if not (sys.stdin.isatty() and sys.stdout.isatty()):  # No terminal has echoed it here.
        click.echo(shorten(printable(line.strip()), 40))
    return line
