import sys
from pathlib import Path
from typing import Any

import click

import arena
from arena.cli import options
from arena.errors import UsageError


@click.command("results")
@options.run_folder
@options.output_format("table", "json", "csv", "markdown")
@options.ranking
@options.details
@click.option("--crosstable", is_flag=True, help="In CSV or Markdown: head to head, in place of the standings.")
@click.option("--overall", is_flag=True, help="In CSV: the overall table, in place of the standings.")
@click.option("--timing", is_flag=True, help="Add each bot's seconds a move to the JSON.")
def command(folder: Path | None, output: str, ranking: str | None, timing: bool, **shown: Any) -> None:
    """Print a run's tables again. Without DIR, the latest."""
    if shown["crosstable"] and output == "json":
        raise UsageError("--crosstable goes with --format csv or markdown. The json format always has it.")
    if shown["overall"] and (output != "csv" or shown["crosstable"]):
        raise UsageError("--overall goes with --format csv alone. The other formats always have the overall table.")
    run = arena.open_run(folder)
    if output == "json":
        options.echo_json(run.results(ranking=ranking, timing=timing))
    elif output == "table":
        click.echo(run.text(ranking=ranking, **shown), nl=False)
    else:
        sys.stdout.buffer.write(run.text(output, ranking=ranking, **shown).encode())
        for note in run.notes(ranking=ranking) if output == "csv" else ():
            options.notice(note)
