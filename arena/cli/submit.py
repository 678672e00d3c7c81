from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

import arena
from arena.cli import options
from arena.cli.check import show_step
from arena.errors import UsageError
from arena.text import printable


@click.command("submit")
@click.argument("bot", type=options.PATH)
@click.option("--name", help="The bot's name in the league. Default: its file's or folder's.")
@click.option("--to", type=options.PATH, default="bots", metavar="DIR", show_default=True)
@click.option("--replace", is_flag=True, help="Replace a bot of the same name. The old one is kept.")
@options.variant_choice
@options.trust_bots
@click.option("--server", metavar="URL", help="Upload to this contest site, with your token in ARENA_TOKEN.")
def command(bot: Path, server: str | None, **given: Any) -> None:
    """Check a bot, then copy it to bots/.

    BOT is a Python file, a notebook, a folder, a .zip or a .tar.gz.
    """
    if server is None:
        click.echo(f"Submitted as {printable(str(arena.submit(bot, **given, progress=show_step)))}")
        return
    from arena.service.upload import upload

    for option in given:
        if click.get_current_context().get_parameter_source(option) != ParameterSource.DEFAULT:
            raise UsageError(
                f"--{option.replace('_', '-')} cannot go with --server: the site names the bot after your account, "
                "and checks it by its own league."
            )
    click.echo(f"Submitted as version {upload(bot, server=server, progress=show_step)}.")
