from pathlib import Path

import click

from arena.cli import options


@click.command("results")
@options.run_folder
@options.output_format("table", "json")
@click.option("--timing", is_flag=True, help="Add each bot's seconds a move to the JSON.")
def command(folder: Path | None, output: str, timing: bool) -> None:
    """Print a run's tables again. Without DIR, the latest."""
    from arena.ranking.league import rank_league

    with options.open_run(folder) as store:
        result = rank_league(store)
    if output == "json":
        from arena.report.summary import summary

        options.echo_json(summary(result, timing))
    else:
        from arena.report.terminal import render

        click.echo(render(result, store.folder))
