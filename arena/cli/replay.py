from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

import arena
from arena.cli import options
from arena.cli.progress import Display
from arena.errors import UsageError
from arena.text import printable

_FILTERS = ("variant", "bot", "rival", "lost", "faults", "min_swing", "limit")
_FOR_ONE_GAME = ("seat", "round", "html", "ask")


@click.command("replay")
@click.argument("game_id", required=False)
@click.option("--run", "folder", type=options.PATH, metavar="DIR", help="Default: the latest run.")
@click.option("--seat", metavar="SEAT", help="Show only what this seat saw. Its number, or its bot's name.")
@click.option("--round", type=click.IntRange(1), metavar="N", help="Show this round alone.")
@click.option("--html", type=options.PATH, metavar="FILE", help="Write the game as a web page.")
@click.option("--ask", metavar="BOT", help="Put the seat's decisions to this bot, and compare.")
@click.option("--list", "listing", is_flag=True, help="List games, the biggest swing first.")
@click.option("--variant", metavar="NAME", help="List only this variant's games.")
@click.option("--bot", metavar="NAME", help="List only this bot's games.")
@click.option("--rival", metavar="BOT", help="List only games with this bot at the table too.")
@click.option("--lost", is_flag=True, help="List only games in which --bot came last.")
@click.option("--faults", is_flag=True, help="List only games with a fault; with --bot, of its own.")
@click.option("--min-swing", type=click.FloatRange(0), default=0, metavar="N", help="List only swings of N or more.")
@click.option("--limit", type=click.IntRange(1), default=20, metavar="N", help="List at most N games. Default: 20.")
def command(game_id: str | None, folder: Path | None, listing: bool, **given: Any) -> None:
    """Show a stored game card by card, or list games.

    A game's swing is the gap between its best result and its worst.
    """
    if listing == (game_id is not None):
        raise UsageError("Give either a game's id or --list, which shows some ids.")
    _refuse(_FOR_ONE_GAME if listing else _FILTERS, "a game's id, not with --list" if listing else "--list")
    run = arena.open_run(folder)
    if game_id is None:
        from arena.report.listing import render_list

        click.echo(render_list(run.games(**{name: given[name] for name in _FILTERS})))
    else:
        replay = run.replay(game_id, **{name: given[name] for name in _FOR_ONE_GAME}, progress=Display())
        click.echo(printable(str(given["html"])) if given["html"] else replay.text)


def _refuse(names: tuple[str, ...], goes_with: str) -> None:
    context = click.get_current_context()
    for option in context.command.params:
        if option.name in names and context.get_parameter_source(option.name) is ParameterSource.COMMANDLINE:
            raise UsageError(f"{option.opts[0]} goes with {goes_with}.")
