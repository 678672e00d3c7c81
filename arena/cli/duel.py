from typing import Any

import click

import arena
from arena.cli import options
from arena.cli.progress import Display


@click.command("duel")
@click.argument("a")
@click.argument("b")
@options.variant_choice
@options.rule
@click.option("--margin", type=click.FloatRange(min=0), help="A gap in a game that is too small to matter.")
@click.option("--max-deals", type=click.IntRange(1, 10**9), default=50_000, show_default=True, help="The budget.")
@options.seed
@options.jobs
@options.output_format("table", "json")
def command(a: str, b: str, output: str, **given: Any) -> None:
    """Find out whether bot A is better than bot B.

    Each is a path or a bot's name. Without --variant they play the first one: sette-e-mezzo by default.
    """
    options.head_start(given["jobs"])
    from arena.report.duel_text import render_duel

    def show(result: arena.DuelResult, was_interrupted: bool = False) -> None:
        if output == "json":
            options.echo_json(result.to_dict())
        else:
            click.echo(render_duel(result, was_interrupted))

    display = Display(delay=2)
    try:
        with display:
            result = arena.duel(a, b, **given, progress=display)
    except KeyboardInterrupt:
        if display.so_far:
            show(display.so_far, was_interrupted=True)
        raise
    show(result)
