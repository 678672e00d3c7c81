"""One game of a person against bots, through the league's own referee."""

from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from itertools import cycle, islice

from msgspec import structs

from arena.api.view import Setting
from arena.config.choice import conditions_of
from arena.config.lookup import shipped
from arena.errors import ArenaError, UsageError
from arena.model.bot import Bot
from arena.model.league import League, Variant
from arena.model.match import Conditions, MatchRecord, MatchSpec
from arena.model.snapshot import take_snapshot
from arena.referee.match import run_match
from arena.referee.seats import Player
from arena.rules.options import OptionError, make_rules
from arena.schedule.matches import block_specs
from arena.text import count
from arena.workers.inline import seated

NAME = "you"
_HOUSE_BOTS = ("counter", "threshold", "bold", "timid")


def set_table(league: League, bots: Sequence[Bot], may_grow: bool) -> tuple[MatchSpec, int]:
    """A match of one game at the league's first variant, and the person's seat. House bots fill empty seats."""
    variant = league.variants[0]
    if len(bots) >= variant.rules.seats:
        variant = _with_seats(variant, len(bots) + 1, may_grow)
    house = islice(cycle(_HOUSE_BOTS), variant.rules.seats - 1 - len(bots))
    person = Bot(NAME, NAME, "")
    table = _told_apart([person, *bots, *(take_snapshot(shipped("bots") / f"{name}.py") for name in house)])
    spec = next(block_specs(league.seed, variant, conditions_of(league), table, 0, 1))
    return spec, spec.seating.index(person)


def play_game(spec: MatchSpec, seat: int, person: Player) -> MatchRecord:
    def seat_either(bot: Bot, number: int, setting: Setting, conditions: Conditions) -> AbstractContextManager[Player]:
        return nullcontext(person) if number == seat else seated(bot, number, setting, conditions)

    record = run_match(spec, seat_either)
    for bot in record.seats:
        if bot.disqualified_for:
            raise ArenaError(f"The game is off. {bot.bot} is disqualified: {bot.disqualified_for}")
    return record


def _with_seats(variant: Variant, seats: int, may_grow: bool) -> Variant:
    if not may_grow:
        room = count(variant.rules.seats - 1, "bot")
        raise UsageError(f"{variant.name} has {variant.rules.seats} seats: yours, and room for {room}.")
    try:
        return structs.replace(variant, rules=make_rules(variant.rules.game, seats=seats))
    except OptionError as error:
        raise UsageError(f"That is too many bots for one table: {error}") from error


def _told_apart(table: Sequence[Bot]) -> tuple[Bot, ...]:
    """The same bot may sit in several seats."""
    named: dict[str, Bot] = {}
    for bot in table:
        name, number = bot.name, 1
        while name in named:
            number += 1
            name = f"{bot.name} #{number}"
        named[name] = structs.replace(bot, name=name)
    return tuple(named.values())
