from pathlib import Path

import click

import arena
from arena.cli import options
from arena.text import printable


@click.command("report")
@options.run_folder
@click.option("--out", type=options.PATH, metavar="FILE", help="Default: report.html in the run's folder.")
def command(folder: Path | None, out: Path | None) -> None:
    """Write a run's web page, one file to send round.

    Without DIR, of the latest run. It prints the file's path.
    """
    click.echo(printable(str(arena.open_run(folder).report(out))))
