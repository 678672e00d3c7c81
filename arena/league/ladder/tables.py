"""A ladder's tables: who meets whom, which matches are still to play, and the standings so far.

All its matches stay in one store. What each table adds up to is kept in memory, so a change costs only its own tables.
"""

import hashlib
import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import combinations, groupby

from msgspec import structs

from arena.league.config.choice import conditions_of
from arena.league.match import ENGINE, MatchRecord, MatchSpec
from arena.league.model import Disqualification, League, Plan, Variant
from arena.league.ranking.overall import LeagueResult, league_result
from arena.league.ranking.standings import VariantResult, rank_variant
from arena.league.ranking.tally import Tally, Totals
from arena.league.schedule.disqualification import Disqualifier, Ruling, to_reinstate
from arena.league.schedule.matches import check_size, count_tables, derive, matches_per_table, table_specs
from arena.league.store import Store, weakest_sandbox
from arena.league.workers.waves import waves
from arena.runner.bot import LEAST_DECISIONS, Bot, Limits, SandboxLevel, SeatRecord
from arena.runner.snapshot import code_hash

MOST_WHO_ALL_MEET = 40
MOST_TABLES_EACH = 32
"""In each variant, once there are more bots than all meet."""
_QUICK_SECONDS = 0.00025
"""A move. A slower bot costs a match more than the referee and all the processes do."""


def is_on_ladder(league: League, variant: Variant) -> bool:
    """Not if `max_tables` cuts it to a sample, which would be drawn again whenever a bot joined."""
    tables, possible = count_tables(league, variant, len(league.bots))
    largest = structs.replace(league, bots=league.bots[:MOST_WHO_ALL_MEET])
    return 0 < tables == possible and not check_size(largest, variant)


def ladder_league(league: League) -> League:
    variants = [structs.replace(variant, final=None) for variant in league.variants if is_on_ladder(league, variant)]
    if len(league.bots) > MOST_WHO_ALL_MEET:
        variants = [structs.replace(variant, max_tables=None) for variant in variants]
    return structs.replace(league, variants=tuple(variants))


def ladder_tables(seed: str, variant: Variant, names: Iterable[str]) -> list[tuple[str, ...]]:
    """A round robin, or in a large field, the neighbours in each of some rings.

    A bot's place in a ring follows from the seed and its name alone. So a new version meets the same rivals, and a
    bot that joins or leaves changes only the tables beside it.
    """
    names, seats = sorted(names), variant.rules.seats
    if len(names) <= MOST_WHO_ALL_MEET:
        return list(combinations(names, seats))
    rings = MOST_TABLES_EACH // seats
    places = {name: hashlib.shake_128(derive(seed, variant.name, name).encode()).digest(8 * rings) for name in names}
    tables: set[tuple[str, ...]] = set()
    for start in range(0, 8 * rings, 8):
        ring = [name for _, name in sorted((place[start : start + 8], name) for name, place in places.items())]
        ring += ring[: seats - 1]
        tables.update(tuple(sorted(ring[first : first + seats])) for first in range(len(names)))
    return sorted(tables)


@dataclass(slots=True, eq=False)
class Table:
    variant: Variant
    names: tuple[str, ...]
    id: str
    keys: list[str]
    """Of all its matches."""
    played: set[str] = field(default_factory=set)
    tally: Tally | None = None
    """Of its whole blocks, if it has any. It is replaced, and never changed."""
    troubled: set[str] = field(default_factory=set)
    """The bots that did anything here that counts towards a disqualification."""
    sandboxes: set[SandboxLevel | None] = field(default_factory=set)


@dataclass(slots=True)
class Pace:
    """How long one version of a bot takes."""

    matches: int = 0
    seconds: float = 0
    decisions: int = 0
    is_slow_to_start: bool = False

    @property
    def is_slow(self) -> bool:
        return self.is_slow_to_start or self.seconds > _QUICK_SECONDS * self.decisions

    def add(self, seat: SeatRecord) -> None:
        self.matches += 1
        self.seconds += seat.seconds
        self.decisions += max(seat.decisions, LEAST_DECISIONS)


class Ladder:
    """`follow` comes first. Every call must be given the same run's store."""

    def __init__(self) -> None:
        self.league = League("", "", (), ())
        self.bots: dict[str, Bot] = {}
        self.paces: dict[str, Pace] = {}
        self._tables: dict[str, dict[tuple[str, ...], Table]] = {}
        self._unfinished: dict[Table, None] = {}
        self._with_games: set[str] = set()
        self._code_hashes: dict[str, str] = {}
        self._out: dict[str, list[Disqualification]] = {}
        self._unwanted: dict[str, set[str]] = {}
        """By variant, the keys of the matches that a plain run would spare a failing bot."""
        self._to_judge: set[str] = set()
        self._totals: dict[tuple[str, str], tuple[list[Tally], Totals]] = {}

    def follow(self, store: Store, league: League) -> None:
        """From now on it is this league's ladder."""
        before, bots = self.league, {bot.name: bot for bot in league.bots}
        same = _same_bots(before, league)
        self.league, self.bots = league, bots
        self.paces = {name: self.paces[name] if name in same else Pace() for name in bots}
        self._code_hashes = {name: self._code_hashes[name] if name in same else code_hash(bots[name]) for name in bots}
        self._totals = {key: value for key, value in self._totals.items() if key[1] in same}
        known, self._tables = self._tables, {}
        for variant in league.variants:
            kept = known[variant.name] if variant in before.variants else {}
            self._tables[variant.name] = {
                names: (same.issuperset(names) and kept.get(names)) or self._opened(store, variant, names)
                for names in ladder_tables(league.seed, variant, bots)
            }
        self._unfinished = {table: None for table in self._all() if len(table.played) < len(table.keys)}
        self._with_games = {name for table in self._all() if table.tally for name in table.names}
        self._out, self._to_judge = {}, set(self._tables)
        self._judge(store)

    def newcomers(self, store: Store) -> set[str]:
        """The bots that are not as they were at the last `save`. Under other rules, that is all."""
        is_alike = store.engine == ENGINE and all(each in store.league.variants for each in self.league.variants)
        return self.bots.keys() - (_same_bots(store.league, self.league) if is_alike else set())

    def specs(self, table: Table) -> list[MatchSpec]:
        return self._specs(table.variant, table.names)

    def lacking(self) -> dict[Table, list[str]]:
        """The keys of the matches that are still to play."""
        found = {
            table: [key for key in table.keys if key not in table.played and key not in unwanted]
            for table in self._unfinished
            for unwanted in [self._unwanted[table.variant.name]]
        }
        return {table: keys for table, keys in found.items() if keys}

    def table_of(self, variant: str, names: Iterable[str], key: str) -> Table | None:
        """None for a match that is superseded."""
        table = self._tables.get(variant, {}).get(tuple(sorted(names)))
        return table if table and key in table.keys else None

    def keep(self, store: Store, matches: Iterable[MatchRecord]) -> None:
        found = [(self.table_of(each.variant, (seat.bot for seat in each.seats), each.key), each) for each in matches]
        new = [(table, match) for table, match in found if table and match.key not in table.played]
        store.add([match for _, match in new])
        for table in dict.fromkeys(table for table, _ in new):
            self._read(store, table)
            self._with_games.update(table.names if table.tally else ())
            if len(table.played) == len(table.keys):
                del self._unfinished[table]
        self._to_judge |= {match.variant for _, match in new}
        # Judging can only spare matches after one is cut short, or ask for them again once the rest are played.
        if any(not match.results for _, match in new) or not self.lacking():
            self._judge(store)

    def is_placed(self, name: str) -> bool:
        """Whether the standings have the bot, if only as one that is out."""
        return name in self._with_games or any(out.bot == name for outs in self._out.values() for out in outs)

    def rank(self, store: Store) -> LeagueResult:
        self._judge(store)
        busy = {table.variant.name for table in self.lacking()}
        results = [self._ranked(variant, is_complete=variant.name not in busy) for variant in self.league.variants]
        sandbox = weakest_sandbox({level for table in self._all() for level in table.sandboxes})
        return league_result(self.league, results, dict(self._code_hashes), sandbox)

    def save(self, store: Store, result: LeagueResult) -> None:
        """Make the store this league's, with these standings. What is superseded goes only now: pages may show it."""
        keys = {key for table in self._all() for key in table.keys}
        store.replace(self.league, [each.plan for each in result.variants], keys)

    def _all(self) -> Iterator[Table]:
        return (table for tables in self._tables.values() for table in tables.values())

    def _specs(self, variant: Variant, names: Sequence[str]) -> list[MatchSpec]:
        bots = [self.bots[name] for name in names]
        return list(table_specs(self.league.seed, variant, conditions_of(self.league), [bots]))

    def _opened(self, store: Store, variant: Variant, names: tuple[str, ...]) -> Table:
        specs = self._specs(variant, names)
        table = Table(variant, names, specs[0].table_id, [spec.key for spec in specs])
        self._read(store, table)
        return table

    def _read(self, store: Store, table: Table) -> None:
        """A match that is stored under other names, as after a deletion, is played again."""
        matches = store.matches(table.keys)
        if any(sorted(seat.bot for seat in match.seats) != list(table.names) for match in matches):
            store.drop(table.keys)
            return
        tally = Tally(table.variant, table.names)
        for _, rotations in groupby(matches, key=lambda match: match.first_deal):
            if len(block := [match for match in rotations if match.results]) == len(table.names):
                tally.add(block)
        table.tally = tally if tally.tables else None
        for match in (match for match in matches if match.key not in table.played):
            table.played.add(match.key)
            table.sandboxes.add(match.seats[0].sandbox)
            table.troubled.update(seat.bot for seat in match.seats if _is_trouble(seat, self.league.limits))
            for seat in match.seats:
                self.paces[seat.bot].add(seat)

    def _judge(self, store: Store) -> None:
        """A round robin is heard whole and in a plain run's order, which decides the fault that a reason names."""
        for variant in (variant for variant in self.league.variants if variant.name in self._to_judge):
            tables = list(self._tables[variant.name].values())
            troubled = {name for table in tables for name in table.troubled}
            if not troubled or len(self.bots) > MOST_WHO_ALL_MEET:
                tables = [table for table in tables if not troubled.isdisjoint(table.names)]
            seated = [[self.bots[name] for name in table.names] for table in tables]
            specs = list(table_specs(self.league.seed, variant, conditions_of(self.league), seated))
            seats = {key: store.seats(key) for table in tables for key in table.played}
            self._out[variant.name], heard = _rulings(specs, seats)
            self._unwanted[variant.name] = {spec.key for spec in specs} - heard
        self._to_judge.clear()

    def _ranked(self, variant: Variant, *, is_complete: bool) -> VariantResult:
        disqualified = self._out[variant.name]
        out = {each.bot for each in disqualified}
        tables = [table for table in self._tables[variant.name].values() if out.isdisjoint(table.names)]
        tally, parts = Tally(variant, list(self.bots.keys() - out)), defaultdict(list)
        for part in (table.tally for table in tables if table.tally):
            tally.add_tables_of(part)
            for name in part.names:
                parts[name].append(part)
        for name, its in parts.items():
            if self._totals.get((variant.name, name), ([],))[0] != its:
                self._totals[variant.name, name] = its, Totals.sum(part.totals[name] for part in its)
            tally.totals[name] = self._totals[variant.name, name][1]
        plan = Plan(
            variant.name,
            bots=tuple(tally.names),
            table_ids=tuple(table.id for table in tables),
            possible_tables=math.comb(len(tally.names), variant.rules.seats),
            matches=len(tables) * matches_per_table(variant),
            disqualified=tuple(disqualified),
            complete=is_complete,
        )
        return rank_variant(tally, plan)


def _same_bots(one: League, other: League) -> set[str]:
    """Those whose matches in a variant are the same in both."""
    if (one.seed, one.limits, one.sandbox == "off") != (other.seed, other.limits, other.sandbox == "off"):
        return set()
    before = {(bot.name, bot.fingerprint) for bot in one.bots}
    return {bot.name for bot in other.bots if (bot.name, bot.fingerprint) in before}


def _is_trouble(seat: SeatRecord, limits: Limits) -> bool:
    return bool(seat.faults or seat.disqualified_for or seat.seconds > limits.average_seconds * max(1, seat.decisions))


def _rulings(specs: Sequence[MatchSpec], seats: dict[str, list[SeatRecord]]) -> tuple[list[Disqualification], set[str]]:
    """Who is out, as the scheduler would find it from the matches so far; and the keys of all that it would play."""
    rulings: dict[str, Ruling] = {}
    reinstated: set[str] = set()
    wanted: set[str] = set()
    while specs:
        disqualifier = Disqualifier(specs[0].variant.name, specs[0].conditions)
        unheard = {spec.key: spec for spec in specs if not any(bot.name in rulings for bot in spec.seating)}
        while True:
            for spec in (spec for wave in waves(list(unheard.values()), 1) for spec in wave):
                if disqualifier.wants(spec):
                    wanted.add(unheard.pop(spec.key).key)
                    if spec.key in seats:
                        disqualifier.add(spec, seats[spec.key])
            if disqualifier.decide():
                break
        rulings |= disqualifier.rulings
        again = [bot for bot in to_reinstate(rulings, specs[0].conditions) if bot not in reinstated]
        if not disqualifier.rulings and not again:
            break
        reinstated.update(again)
        rulings = {bot: ruling for bot, ruling in rulings.items() if bot not in again}
    return [ruling.disqualification for ruling in rulings.values()], wanted
