from pathlib import Path

import click

import arena
from arena.cli import options
from arena.cli.progress import Display
from arena.cli.run import show


@click.command("resume")
@options.run_folder
@options.jobs
@options.cluster
@options.details
def command(folder: Path | None, jobs: int | None, cluster: str | None, details: bool) -> None:
    """Finish an interrupted run. Without DIR, the latest."""
    if not cluster:
        options.head_start(jobs)
    with Display() as display:
        run = arena.resume(folder, jobs=jobs, cluster=cluster, progress=display)
    show(run, details)
