import sys
from pathlib import Path

import click

import arena
from arena.cli import options


@click.command("export")
@options.run_folder
@options.output_format("json", "csv")
def command(folder: Path | None, output: str) -> None:
    """Print every round of a run, as JSON lines or CSV.

    JSON has a line for each round, and CSV a row for each seat of each round.
    """
    arena.open_run(folder).write_export(sys.stdout.buffer, output)
