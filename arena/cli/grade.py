from pathlib import Path
from typing import Any

import click

import arena
from arena.cli import options
from arena.cli.intake import roster
from arena.cli.progress import Display

_DEALS = click.IntRange(1, 10**9)


@click.command("grade")
@click.argument("config", type=options.PATH)
@click.option("--baselines", metavar="A,B,C", required=True, help="The bots to beat: names or paths.")
@click.option("--out", type=options.PATH, metavar="DIR", required=True, help="For grades.csv and feedback/.")
@roster
@options.seed
@click.option("--max-deals", type=_DEALS, default=2400, show_default=True, help="For each variant and baseline.")
@click.option("--match-deals", type=_DEALS, help="Shorter matches, for bots that learn over one. Default: up to 2,000.")
@options.jobs
@options.trust_bots
@options.output_format("table", "json")
def command(config: Path, output: str, **given: Any) -> None:
    """Grade every bot against the same baselines, on the same cards.

    It writes a gradebook, and a private page for each entrant. Without --seed the cards are new.
    """
    options.head_start(given["jobs"])
    with Display() as display:
        result = arena.grade(config, **given, progress=display)
    if output == "json":
        options.echo_json(result.to_dict())
    else:
        click.echo(str(result))
