"""About how much time and disk a league takes. It weighs the progress, and warns of a long league."""

from typing import NamedTuple

from arena.model.league import League, Variant
from arena.schedule.matches import count_tables, matches_per_table

# Rough costs with quick bots, on one core.
_SECONDS_A_TURN = 0.0015
_SECONDS_A_HAND = 2e-6
_SECONDS_A_START = 0.008
_BYTES_A_HAND = 8


def match_seconds(variant: Variant) -> float:
    rules = variant.rules
    deals = variant.deals * rules.seats / matches_per_table(variant)
    return rules.seats * (_SECONDS_A_START + rules.rounds * (_SECONDS_A_TURN + deals * _SECONDS_A_HAND))


class Size(NamedTuple):
    matches: int
    rounds: int
    seconds: float
    megabytes: int


def count_matches(league: League, variant: Variant) -> int:
    """Of the round robin, if no bot is disqualified."""
    return count_tables(league, variant, len(league.bots))[0] * matches_per_table(variant)


def league_size(league: League) -> Size:
    matches = rounds = hands = 0
    seconds = 0.0
    for variant in league.variants:
        tables, _ = count_tables(league, variant, len(league.bots))
        played = tables * variant.deals * variant.rules.seats * variant.rules.rounds
        matches += count_matches(league, variant)
        rounds += played
        hands += played * variant.rules.seats
        seconds += count_matches(league, variant) * match_seconds(variant)
    return Size(matches, rounds, seconds, hands * _BYTES_A_HAND >> 20)
