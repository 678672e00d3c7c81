from pathlib import Path

import click

from arena.cli import options
from arena.text import printable


@click.command("report")
@options.run_folder
@click.option("--out", type=options.PATH, metavar="FILE", help="Default: report.html in the run's folder.")
def command(folder: Path | None, out: Path | None) -> None:
    """Write a run's web page, one file to send round.

    Without DIR, of the latest run. It prints the file's path.
    """
    from arena.ranking.league import rank_league
    from arena.report.page.build import write_report

    with options.open_run(folder) as store:
        path = write_report(store, rank_league(store), out)
    click.echo(printable(str(path)))
