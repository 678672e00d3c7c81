from pathlib import Path
from typing import Any

import click

import arena
from arena.cli import options
from arena.cli.progress import Display
from arena.text import printable


@click.command("solve")
@options.variant_choice
@options.rule
@options.output_format("table", "json")
@click.option("--tables", type=options.PATH, metavar="DIR", help="Only write the nash bot's tables there.")
def command(output: str, tables: Path | None, **given: Any) -> None:
    """Show best play for a variant, and the bank's edge."""
    from arena.service.solve import write_tables

    if tables is not None:
        click.echo("\n".join(printable(str(path)) for path in write_tables(tables, **given)))
    elif output == "json":
        options.echo_json(arena.solve(**given, progress=Display()).to_dict())
    else:
        click.echo(str(arena.solve(**given, progress=Display())))
