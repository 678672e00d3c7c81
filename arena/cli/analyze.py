from typing import Any

import click

import arena
from arena.cli import options
from arena.cli.progress import Display


@click.command("analyze")
@click.argument("bot")
@click.option("--against", metavar="BOT", help="Judge it against this rival, and show the best reply.")
@options.variant_choice
@options.rule
@options.output_format("table", "json")
@click.option(
    "--mistakes",
    type=click.IntRange(0),
    default=8,
    show_default=True,
    metavar="N",
    help="How many to print. JSON has them all.",
)
@click.option(
    "--samples",
    type=click.IntRange(0, 10**7),
    default=200_000,
    show_default=True,
    metavar="N",
    help="More answers to take, in each role, from a bot that randomises.",
)
def command(bot: str, output: str, mistakes: int, **given: Any) -> None:
    """Show a bot's value and its costliest mistakes."""
    with Display(delay=2) as display:
        result = arena.analyze(bot, **given, progress=display)
    if output == "json":
        options.echo_json(result.to_dict())
    else:
        click.echo(result.text(mistakes))
