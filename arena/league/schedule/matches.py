"""Which matches a variant plays, and about what they cost. They follow from the seed, the config and the bots."""

import hashlib
import math
import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations

import msgspec

from arena.game.rules.options import Rules, options_in_a_key
from arena.language import tr
from arena.league.match import MatchSpec, engine_in_a_key
from arena.league.model import Disqualification, League, Plan, Variant
from arena.league.schedule.sampling import balanced_tables, sample_size
from arena.runner.bot import Bot, Conditions
from arena.runner.house import lacks_table

MOST_TABLES = 100_000
MOST_MATCHES = 2_000_000
_GIVEN_A_TABLE: dict[tuple[str, Rules], bool] = {}
# Rough costs with quick bots, on one core.
_SECONDS_A_TURN = 0.0015
_SECONDS_A_HAND = 2e-6
_SECONDS_A_START = 0.008
_BYTES_A_HAND = 8


class Schedule:
    """The schedule of a variant as if the disqualified had never entered."""

    def __init__(
        self,
        league: League,
        variant: Variant,
        conditions: Conditions,
        disqualified: Sequence[Disqualification] = (),
    ) -> None:
        self._league = league
        self._variant = variant
        self._conditions = conditions
        out = {each.bot for each in disqualified}
        bots = sorted((bot for bot in league.bots if bot.name not in out), key=lambda bot: bot.name)
        possible = 0 if league.gauntlet in out else count_tables(league, variant, len(bots))[1]
        self.tables = self._choose_tables(bots) if possible else []
        each = matches_per_table(variant)
        self.plan = Plan(
            variant.name,
            bots=tuple(bot.name for bot in bots),
            table_ids=tuple(table_id(league.seed, variant, table) for table in self.tables),
            possible_tables=possible,
            matches=len(self.tables) * each,
            disqualified=tuple(disqualified),
        )

    def __iter__(self) -> Iterator[MatchSpec]:
        return table_specs(self._league.seed, self._variant, self._conditions, self.tables)

    def _choose_tables(self, bots: list[Bot]) -> list[tuple[Bot, ...]]:
        fixed = [bot for bot in bots if bot.name == self._league.gauntlet]
        others = [bot for bot in bots if bot.name != self._league.gauntlet]
        seats = self._variant.rules.seats - len(fixed)
        tables, possible = count_tables(self._league, self._variant, len(bots))
        if tables == possible:
            return [(*fixed, *table) for table in combinations(others, seats)]
        # Keyed by names alone, so that a changed bot leaves the other bots' tables as they were.
        rng = random.Random(derive(self._league.seed, self._variant.name, [bot.name for bot in bots]))
        sample = balanced_tables(len(others), seats, tables, rng)
        return [(*fixed, *(others[number] for number in table)) for table in sample]


def table_specs(
    seed: str, variant: Variant, conditions: Conditions, tables: Sequence[Sequence[Bot]]
) -> Iterator[MatchSpec]:
    """Block by block, so that an interrupted run has played every table about equally."""
    blocks = math.ceil(variant.deals / block_size(variant))
    for block in range(blocks):
        first, end = block * variant.deals // blocks, (block + 1) * variant.deals // blocks
        for table in tables:
            yield from block_specs(seed, variant, conditions, table, first, end - first)


def block_specs(
    seed: str, variant: Variant, conditions: Conditions, table: Sequence[Bot], first: int, deals: int
) -> Iterator[MatchSpec]:
    """The same deals in every rotation of a freshly drawn seating."""
    table_key = _table_key(seed, variant, table)
    order = sorted(table, key=lambda bot: derive(table_key, "seating", first, bot.fingerprint))
    is_unconfined = conditions.sandbox == "off"
    terms = [engine_in_a_key(), options_in_a_key(variant.rules), variant.rank_by, conditions.limits, is_unconfined]
    if any(is_given_a_table(bot, variant.rules) for bot in table):
        terms.append("solved")
    for rotation in range(len(order)):
        yield MatchSpec(
            key=derive(table_key, "match", first, deals, rotation, terms),
            variant=variant,
            table_id=_table_id(table_key),
            first_deal=first,
            deals=deals,
            rotation=rotation,
            seating=(*order[rotation:], *order[:rotation]),
            deck_key=bytes.fromhex(derive(table_key, "deck", first)),
            rng_keys=tuple(derive(table_key, "rng", first, rotation, seat) for seat in range(len(order))),
            conditions=conditions,
        )


def specs_of_deals(
    seed: str, variant: Variant, conditions: Conditions, table: Sequence[Bot], deals: range
) -> Iterator[MatchSpec]:
    """These deals of a table, in matches as long as the league's."""
    size = match_deals(variant)
    for first in deals[::size]:
        yield from block_specs(seed, variant, conditions, table, first, min(size, deals.stop - first))


def table_id(seed: str, variant: Variant, table: Sequence[Bot]) -> str:
    return _table_id(_table_key(seed, variant, table))


def is_given_a_table(bot: Bot, rules: Rules) -> bool:
    """Whether it is a copy of nash that plays by a table which its fingerprint does not cover."""
    if not bot.archive:
        return False
    if (bot.fingerprint, rules) not in _GIVEN_A_TABLE:  # Every block asks, and a large bot's files take long to list.
        _GIVEN_A_TABLE[bot.fingerprint, rules] = lacks_table(bot, rules)
    return _GIVEN_A_TABLE[bot.fingerprint, rules]


def derive(*parts: object) -> str:
    """A one-way key."""
    return hashlib.sha256(msgspec.json.encode(parts)).hexdigest()


# How much a league plays.


@dataclass(frozen=True, slots=True)
class Size:
    """About what a league costs with quick bots, on one core."""

    matches: int
    rounds: int
    seconds: float
    megabytes: int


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


def count_matches(league: League, variant: Variant) -> int:
    """Of the round robin, if no bot is disqualified."""
    return count_tables(league, variant, len(league.bots))[0] * matches_per_table(variant)


def block_size(variant: Variant) -> int:
    """Large, since a batch costs about the same at any size; bounded, since a match is held in memory."""
    rules = variant.rules
    return max(1, min(4000 // rules.seats, 200_000 // (rules.seats * rules.rounds)))


def count_tables(league: League, variant: Variant, bots: int) -> tuple[int, int]:
    """About how many tables are played, and how many a full round robin has."""
    fixed = league.gauntlet is not None
    others, seats = bots - fixed, variant.rules.seats - fixed
    possible = math.comb(max(0, others), seats)
    if variant.max_tables is None or possible <= variant.max_tables:
        return possible, possible
    return min(possible, sample_size(others, seats, variant.max_tables)), possible


def matches_per_table(variant: Variant) -> int:
    return math.ceil(variant.deals / block_size(variant)) * variant.rules.seats


def match_deals(variant: Variant) -> int:
    """The deals in the longest match of a league. Other matches keep to it, so that a bot can learn no more."""
    return math.ceil(variant.deals / math.ceil(variant.deals / block_size(variant)))


def check_size(league: League, variant: Variant) -> str:
    """Why the variant is too large to play, or nothing if it is not."""
    tables, _ = count_tables(league, variant, len(league.bots))
    if tables > MOST_TABLES:
        return tr(
            "it has {tables:,} tables, and the limit is {most:,}. Set a lower `max_tables`.",
            tables=tables,
            most=MOST_TABLES,
        )
    if (matches := tables * matches_per_table(variant)) > MOST_MATCHES:
        return tr(
            "it has {matches:,} matches, and the limit is {most:,}. Lower `deals` or `max_tables`.",
            matches=matches,
            most=MOST_MATCHES,
        )
    return ""


def match_seconds(variant: Variant) -> float:
    rules = variant.rules
    deals = variant.deals * rules.seats / matches_per_table(variant)
    return rules.seats * (_SECONDS_A_START + rules.rounds * (_SECONDS_A_TURN + deals * _SECONDS_A_HAND))


def _table_key(seed: str, variant: Variant, table: Sequence[Bot]) -> str:
    return derive(seed, variant.name, sorted(bot.fingerprint for bot in table))


def _table_id(table_key: str) -> str:
    """A name for the table that can be shown: its key would give away the cards."""
    return derive(table_key, "id")[:24]
