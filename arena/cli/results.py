import sys
from pathlib import Path

import click

import arena
from arena.cli import options
from arena.errors import UsageError


@click.command("results")
@options.run_folder
@options.output_format("table", "json", "csv", "markdown")
@click.option("--crosstable", is_flag=True, help="In CSV or Markdown: head to head, in place of the standings.")
@click.option("--timing", is_flag=True, help="Add each bot's seconds a move to the JSON.")
def command(folder: Path | None, output: str, crosstable: bool, timing: bool) -> None:
    """Print a run's tables again. Without DIR, the latest."""
    if crosstable and output not in ("csv", "markdown"):
        raise UsageError(f"--crosstable goes with --format csv or markdown. The {output} format always has it.")
    run = arena.open_run(folder)
    if output == "json":
        options.echo_json(run.results(timing=timing))
    elif output == "table":
        click.echo(run.text(), nl=False)
    else:
        sys.stdout.buffer.write(run.text(output, crosstable=crosstable).encode())
        for note in run.notes() if output == "csv" else ():
            options.notice(note)
