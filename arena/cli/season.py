import sys
from pathlib import Path

import click

import arena
from arena.cli import options
from arena.cli.progress import Display


@click.command("season")
@click.argument("runs", metavar="RUN...", type=options.PATH, nargs=-1, required=True)
@click.option("--weights", metavar="1,1,2", help="One for each run. Default: all 1.")
@options.output_format("table", "json", "csv", "markdown")
def command(runs: tuple[Path, ...], weights: str | None, output: str) -> None:
    """Add up several runs' overall ratings in one table.

    A bot's rating is the weighted mean of its ratings in the runs, and a missed run earns 0.
    """
    result = arena.season(runs, weights=weights, progress=Display(has_bar=False))
    if output == "json":
        options.echo_json(result.to_dict())
    elif output == "table":
        click.echo(str(result))
    else:
        sys.stdout.buffer.write(result.text(output).encode())
