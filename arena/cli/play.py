import io
import sys
from pathlib import Path

import click

from arena.cli import options


@click.command("play")
@click.argument("bots", metavar="[BOT]...", nargs=-1)
@options.variant_choice
@options.seed
def command(bots: tuple[str, ...], config: Path | None, variant: str | None, seed: str | None) -> None:
    """Take a seat, and play a game against bots.

    Each BOT is a file, a folder with bot.py, or a bot's name. Without any, you play against counter.
    """

    from arena.coach.person import Person, PersonLeft
    from arena.coach.play import play, set_table
    from arena.config.choice import choose, find_bot
    from arena.config.league import with_seed
    from arena.referee.match import setting_of
    from arena.report.seat_text import SeatText

    league = with_seed(choose(config, variant), seed)
    spec, seat = set_table(league, [find_bot(bot, config) for bot in bots], may_grow=config is None)
    options.check_sandbox(league.sandbox)
    if isinstance(sys.stdin, io.TextIOWrapper):
        sys.stdin.reconfigure(errors="replace")
    text = SeatText(spec.variant, [bot.name for bot in spec.seating], seat)
    try:
        record = play(spec, seat, Person(setting_of(spec, seat), text))
    except PersonLeft:
        click.echo("You leave the table.")
        return
    click.echo(text.ending(record))
