from pathlib import Path
from typing import Any

import click

import arena
from arena.cli import options
from arena.cli.progress import Display

roster = click.option("--roster", type=options.PATH, metavar="CSV", help="The class list, with names, ids or both.")


@click.command("intake")
@click.argument("download", type=options.PATH)
@click.option("--to", type=options.PATH, default="bots", metavar="DIR", show_default=True)
@roster
@click.option("--config", type=options.PATH, metavar="FILE", help="A league file, for its variants and limits.")
@options.jobs
@options.trust_bots
@options.output_format("table", "json")
def command(download: Path, output: str, **given: Any) -> None:
    """Check a whole class's hand-ins, and copy them to bots/.

    DOWNLOAD is Moodle's or Canvas's, or has one file, folder or archive for each entrant. It may be zipped.
    """
    options.head_start(given["jobs"])
    with Display() as display:
        result = arena.intake(download, **given, progress=display)
    if output == "json":
        options.echo_json(result.to_dict())
    else:
        click.echo(str(result))
