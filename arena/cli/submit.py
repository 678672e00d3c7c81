from pathlib import Path

import click

from arena.cli import options
from arena.text import printable


@click.command("submit")
@click.argument("bot", type=options.PATH)
@click.option("--name", help="The bot's name in the league. Default: its file's or folder's.")
@click.option("--to", "folder", type=options.PATH, default="bots", metavar="DIR", show_default=True)
@click.option("--replace", is_flag=True, help="Replace a bot of the same name.")
@options.variant_choice
def command(bot: Path, name: str | None, folder: Path, replace: bool, config: Path | None, variant: str | None) -> None:
    """Check a bot, then copy it to bots/."""
    from arena.cli.check import check
    from arena.coach.submit import check_name, install, namesakes
    from arena.model.snapshot import default_name, take_snapshot

    name = default_name(bot) if name is None else name.removesuffix(".py")
    check_name(name)
    found = take_snapshot(bot, name, leave_out=config and config.resolve())
    namesakes(name, folder, replace)
    check(found, config, variant)
    click.echo(f"Submitted as {printable(str(install(found, folder, replace)))}")
