from pathlib import Path
from typing import Any

import click

import arena
from arena.cli import options
from arena.cli.progress import Display
from arena.cli.run import show


@click.command("resume")
@options.run_folder
@options.jobs
@options.cluster
@options.trust_bots
@options.details
def command(folder: Path | None, details: bool, **given: Any) -> None:
    """Finish an interrupted run. Without DIR, the latest."""
    if not given["cluster"]:
        options.head_start(given["jobs"])
    with Display() as display:
        run = arena.resume(folder, **given, progress=display)
    show(run, details)
