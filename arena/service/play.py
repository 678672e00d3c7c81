"""One game of a person against bots."""

from collections.abc import Callable

from arena.coach.play import play_game, set_table
from arena.config.choice import VariantChoice, choose
from arena.config.league import with_seed
from arena.config.lookup import BotChoice, find_bot
from arena.config.source import Config
from arena.referee.match import setting_of
from arena.report.dialogue import Person, PersonLeft
from arena.report.seat_text import SeatText
from arena.service.events import Listener
from arena.service.job import new_job


def play(
    *bots: BotChoice,
    ask: Callable[[str], str],
    say: Callable[[str], object],
    config: Config | None = None,
    variant: VariantChoice | None = None,
    seed: str | int | None = None,
    progress: Listener | None = None,
) -> None:
    """Take a seat against these bots. In a notebook, pass `ask=input, say=print`."""
    with new_job(progress) as job:
        league = with_seed(choose(config, variant), seed)
        may_grow = config is None and isinstance(variant, str | None)
        spec, seat = set_table(league, [find_bot(bot, config) for bot in bots], may_grow)
        job.check_sandbox(league)
        text = SeatText(spec.variant, [bot.name for bot in spec.seating], seat)
        try:
            say(text.ending(play_game(spec, seat, Person(setting_of(spec, seat), text, ask, say))))
        except PersonLeft:
            say("You leave the table.")
