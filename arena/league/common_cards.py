"""Matches on common cards: every bot meets the same deals, seats and `view.rng`, so equal play gives equal games."""

from collections.abc import Iterator

from arena.game.rules.options import options_in_a_key
from arena.league.config.choice import conditions_of
from arena.league.match import MatchSpec, engine_in_a_key
from arena.league.model import League, Variant
from arena.league.schedule.matches import derive
from arena.runner.bot import Bot


def common_specs(league: League, variant: Variant, bot: Bot, rival: Bot, deals: range) -> Iterator[MatchSpec]:
    """The bot in each seat in turn, and the rival in all the others. Only the matches' names depend on the bots."""
    cards, seats = derive(league.seed, variant.name, "common cards"), range(variant.rules.seats)
    terms = [engine_in_a_key(), options_in_a_key(variant.rules), variant.rank_by, league.limits]
    table = derive(cards, bot.fingerprint, rival.fingerprint, rival.name, terms)
    for rotation in seats:
        yield MatchSpec(
            key=derive(table, "match", deals.start, len(deals), rotation),
            variant=variant,
            table_id=derive(table, "id")[:24],
            first_deal=deals.start,
            deals=len(deals),
            rotation=rotation,
            seating=tuple(bot if seat == rotation else rival for seat in seats),
            deck_key=bytes.fromhex(derive(cards, "deck", deals.start)),
            rng_keys=tuple(derive(cards, "rng", deals.start, rotation, seat) for seat in seats),
            conditions=conditions_of(league),
        )
