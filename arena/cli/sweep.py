import sys
from typing import Any

import click

import arena
from arena.cli import options
from arena.cli.progress import Display


@click.command("sweep")
@click.argument("bot")
@click.argument("params", metavar="KEY=VALUES")
@click.option("--against", metavar="BOT", required=True, help="The rival, in every other seat.")
@options.variant_choice
@options.rule
@click.option("--deals", type=click.IntRange(1, 10**6), default=2000, show_default=True, help="For each value.")
@click.option("--plot", type=options.PATH, metavar="FILE", help="Also draw the plot in this SVG file.")
@options.seed
@options.jobs
@options.output_format("table", "json", "csv")
def command(bot: str, params: str, output: str, **given: Any) -> None:
    """Try several values of one of a bot's params.

    VALUES is a list, such as 4,5,6, or a range, such as 2.5:7:0.5. All play the same cards.
    """
    options.head_start(given["jobs"])
    with Display(delay=2) as display:
        result = arena.sweep(bot, params, **given, progress=display)
    if output == "json":
        options.echo_json(result.to_dict())
    elif output == "csv":
        sys.stdout.buffer.write(result.csv().encode())
    else:
        click.echo(str(result))
