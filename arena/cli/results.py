import sys
from pathlib import Path

import click

from arena.cli import options
from arena.errors import UsageError


@click.command("results")
@options.run_folder
@options.output_format("table", "json", "csv", "markdown")
@click.option("--crosstable", is_flag=True, help="In CSV or Markdown: head to head, in place of the standings.")
@click.option("--timing", is_flag=True, help="Add each bot's seconds a move to the JSON.")
def command(folder: Path | None, output: str, crosstable: bool, timing: bool) -> None:
    """Print a run's tables again. Without DIR, the latest."""
    from arena.ranking.league import rank_league

    if crosstable and output not in ("csv", "markdown"):
        raise UsageError(f"--crosstable goes with --format csv or markdown. The {output} format always has it.")
    with options.open_run(folder) as store:
        result = rank_league(store)
    if output == "json":
        from arena.report.summary import summary

        options.echo_json(summary(result, timing))
    elif output == "csv":
        from arena.report import csv_tables

        sys.stdout.buffer.write(csv_tables.crosstable(result) if crosstable else csv_tables.standings(result))
        for note in csv_tables.notes(result):
            options.notice(note)
    elif output == "markdown":
        from arena.report import markdown

        sys.stdout.buffer.write(markdown.render(result, crosstable).encode())
    else:
        from arena.report.terminal import render

        click.echo(render(result, store.folder))
