from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from click.core import ParameterSource

from arena.cli import options
from arena.errors import UsageError, suggest
from arena.text import printable

if TYPE_CHECKING:
    from arena.model.match import MatchRecord
    from arena.report.replays import Replay
    from arena.store.database import Store

_FILTERS = ("variant", "bot", "lost", "faults", "min_swing", "limit")
_FOR_ONE_GAME = ("seat", "round_number", "html", "ask")


@click.command("replay")
@click.argument("game_id", required=False)
@click.option("--run", "folder", type=options.PATH, metavar="DIR", help="Default: the latest run.")
@click.option("--seat", metavar="SEAT", help="Show only what this seat saw. Its number, or its bot's name.")
@click.option("--round", "round_number", type=click.IntRange(1), metavar="N", help="Show this round alone.")
@click.option("--html", type=options.PATH, metavar="FILE", help="Write the game as a web page.")
@click.option("--ask", metavar="BOT", help="Put the seat's decisions to this bot, and compare.")
@click.option("--list", "listing", is_flag=True, help="List games, the biggest swing first.")
@click.option("--variant", metavar="NAME", help="List only this variant's games.")
@click.option("--bot", metavar="NAME", help="List only this bot's games.")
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
    with options.open_run(folder) as store:
        if game_id is None:
            from arena.replay.search import Filter
            from arena.report.listing import render_list

            click.echo(render_list(store, Filter(**{name: given[name] for name in _FILTERS})))
        else:
            _show(store, game_id, *(given[name] for name in _FOR_ONE_GAME))


def _refuse(names: tuple[str, ...], goes_with: str) -> None:
    context = click.get_current_context()
    for option in context.command.params:
        if option.name in names and context.get_parameter_source(option.name) is ParameterSource.COMMANDLINE:
            raise UsageError(f"{option.opts[0]} goes with {goes_with}.")


def _show(store: "Store", game_id: str, who: str | None, only: int | None, html: Path | None, ask: str | None) -> None:
    from arena.report.replay_text import render_replay
    from arena.report.replays import replays

    if html and ask:
        raise UsageError("--ask answers in the terminal, so it cannot go with --html.")
    match, game = store.find_game(game_id)
    (replay,) = replays(store.variant(match.variant).rules, [(match, game)])
    seat = None if who is None else _seat(replay, who)
    if only and only > replay.rules.rounds:
        raise UsageError(f"There is no round {only}: the game has {replay.rules.rounds}.")
    if html:
        from arena.report.page.build import write_game

        write_game(store.league.name, replay, seat, only or 1, html)
        click.echo(printable(str(html)))
    elif ask:
        _ask(store, match, game, replay, ask, seat, only)
    else:
        click.echo(render_replay(replay, seat, only))


def _seat(replay: "Replay", who: str) -> int:
    """A bot's name comes first, since it may be a number."""
    seats = {str(seat): seat for seat in range(len(replay.bots))} | {bot: seat for seat, bot in enumerate(replay.bots)}
    if who not in seats:
        raise UsageError(f"This game has no seat {who!r}. {suggest(who, seats)}")
    return seats[who]


def _ask(
    store: "Store", match: "MatchRecord", game: int, replay: "Replay", wanted: str, seat: int | None, only: int | None
) -> None:
    from arena.coach.second_opinion import second_opinions
    from arena.config.choice import find_bot
    from arena.report.opinion_text import render_opinions

    bot = find_bot(wanted)
    if seat is None:
        if bot.name not in replay.bots:
            raise UsageError(f"No bot named {bot.name!r} played this game. Say with --seat whose decisions it gets.")
        seat = replay.bots.index(bot.name)
    options.check_sandbox(store.league.sandbox)
    opinions = second_opinions(store.league, match, game, seat, bot)
    click.echo(render_opinions(replay, seat, bot.name, [o for o in opinions if only in (None, o.view.round)]))
