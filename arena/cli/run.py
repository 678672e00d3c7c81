from pathlib import Path
from typing import Any

import click

import arena
from arena.cli import options
from arena.cli.progress import Display


@click.command("run")
@click.argument("config", type=options.PATH)
@click.option("--out", type=options.PATH, metavar="DIR", help="Default: results/<name>-<timestamp>.")
@options.jobs
@options.seed
@click.option("--gauntlet", metavar="BOT", help="Play only this bot's tables. A name in the league, or a path.")
@click.option("--reuse", type=options.PATH, metavar="DIR", help="Take over this run's seed and matches.")
@options.cluster
@options.debug
@options.trust_bots
@options.details
def command(config: Path, details: bool, **given: Any) -> None:
    """Play a league and print its ranked tables."""
    if not (given["cluster"] or given["debug"]):
        options.head_start(given["jobs"])
    with Display(has_bar=not given["debug"]) as display:
        run = arena.run(config, **given, progress=display)
    show(run, details)


def show(run: "arena.Run", details: bool) -> None:
    from arena.store.folder import REPORT_FILE

    click.echo(run.text(details=details), nl=False)
    options.notice(f"The report is {run.folder / REPORT_FILE}")
