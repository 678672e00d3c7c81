"""Decides who is out of a variant, from how each bot behaved in the matches that count, whatever their order.

A bot is judged at the tables of the bots that stay. So those whom such tables condemn go first, and the rest are judged
again without them. Only bots that condemn each other, and would be clean otherwise, go together.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field

from arena.language import tr_kept, tr_later, trn_kept
from arena.league.match import MatchSpec
from arena.league.model import Disqualification
from arena.runner.bot import Conditions, SeatRecord

Seated = frozenset[str]
"""The bots of a table."""
_THE_FIRST = {
    "error": tr_later("The first was an error: {message}"),
    "illegal": tr_later("The first was an illegal answer: {message}"),
    "timeout": tr_later("The first was a timeout: {message}"),
    "crash": tr_later("The first was a crash: {message}"),
    "protocol": tr_later("The first was a protocol fault: {message}"),
}


@dataclass(slots=True)
class Conduct:
    """How one bot behaved, summed over some matches."""

    calls: Counter[str] = field(default_factory=Counter)
    """By what was asked. Each kind has its own share of faults."""
    faults: Counter[str] = field(default_factory=Counter)
    seconds: float = 0.0
    had_timeout: bool = False
    example: str = ""
    cut_short: SeatRecord | None = None
    """The first match that it had to leave."""

    @classmethod
    def of(cls, seat: SeatRecord) -> "Conduct":
        shares = seat.shares()
        return cls(
            calls=Counter({asked: calls for asked, (_, calls) in shares.items()}),
            faults=Counter({asked: faults for asked, (faults, _) in shares.items()}),
            seconds=seat.seconds,
            had_timeout="timeout" in seat.fault_counts,
            example=next((tr_kept(_THE_FIRST[fault.kind], message=fault.message) for fault in seat.first_faults), ""),
            cut_short=seat if seat.disqualified_for else None,
        )

    @classmethod
    def sum(cls, parts: Iterable["Conduct"]) -> "Conduct":
        total = cls()
        for part in parts:
            total.add(part)
        return total

    def add(self, other: "Conduct") -> None:
        self.calls.update(other.calls)
        self.faults.update(other.faults)
        self.seconds += other.seconds
        self.had_timeout |= other.had_timeout
        self.example = self.example or other.example
        self.cut_short = self.cut_short or other.cut_short

    def excused(self) -> "Conduct":
        """The same calls, as if all had gone well."""
        return Conduct(calls=self.calls)

    def disqualification(self, bot: str, variant: str, conditions: Conditions) -> Disqualification | None:
        limits = conditions.limits
        if self.cut_short:
            return Disqualification(bot, variant, self.cut_short.disqualified_for, self.cut_short.by_the_clock)
        for asked, faults in self.faults.items():
            if not limits.allows_faults(faults, self.calls[asked]):
                reason = f"{_too_many(asked, faults, self.calls[asked], limits.fault_share)} {self.example}".strip()
                return Disqualification(bot, variant, reason, self.had_timeout)
        if not conditions.debug and (reason := limits.slowness(self.seconds, self.calls["decisions"])):
            return Disqualification(bot, variant, reason, by_the_clock=True)
        return None


def _too_many(asked: str, faults: int, calls: int, share: float) -> str:
    if asked == "decisions":
        return trn_kept(
            "{n:,} fault in {calls:,} decisions, more than fault_share ({share:g}).",
            "{n:,} faults in {calls:,} decisions, more than fault_share ({share:g}).",
            faults,
            calls=calls,
            share=share,
        )
    return trn_kept(
        "{n:,} fault in {calls:,} calls of round_over, more than fault_share ({share:g}).",
        "{n:,} faults in {calls:,} calls of round_over, more than fault_share ({share:g}).",
        faults,
        calls=calls,
        share=share,
    )


class Judge:
    """For the matches of one table, where no rival's fate can change what counts."""

    def __init__(self, variant: str, conditions: Conditions) -> None:
        self._variant = variant
        self._conditions = conditions
        self._conduct: dict[str, Conduct] = defaultdict(Conduct)

    def add(self, seats: Sequence[SeatRecord]) -> list[Disqualification]:
        """Take one more match into account, and return those who are out, on the matches so far."""
        for seat in seats:
            self._conduct[seat.bot].add(Conduct.of(seat))
        judged = [seat for seat in seats if seat.disqualified_for] or seats
        found = (self._conduct[seat.bot].disqualification(seat.bot, self._variant, self._conditions) for seat in judged)
        return [out for out in found if out]


@dataclass(frozen=True, slots=True)
class Ruling:
    """A disqualification with its grounds."""

    disqualification: Disqualification
    conduct: dict[Seated, Conduct]
    """What it rests on, table by table."""
    together_with: frozenset[str]
    """All who went out at the same time."""


class Disqualifier:
    """Judges the matches of one plan. Those of a bot that keeps failing are put off, since each may take long."""

    def __init__(self, variant: str, conditions: Conditions) -> None:
        self.rulings: dict[str, Ruling] = {}
        self._variant = variant
        self._conditions = conditions
        self._conduct: dict[str, dict[Seated, Conduct]] = defaultdict(lambda: defaultdict(Conduct))
        self._cut_at: dict[str, list[Seated]] = defaultdict(list)
        self._first_cut: dict[Seated, int] = {}
        self._failing: set[str] = set()
        self._put_off: set[Seated] = set()
        self._may_put_off = True

    def counts(self, spec: MatchSpec) -> bool:
        return not any(bot.name in self.rulings for bot in spec.seating)

    def wants(self, spec: MatchSpec) -> bool:
        """Whether to judge this match now. If not, it is noted as put off."""
        table = frozenset(bot.name for bot in spec.seating)
        is_failing = table & self._failing or self._first_cut.get(table, spec.first_deal) != spec.first_deal
        if is_failing and self._may_put_off:
            self._put_off.add(table)
            return False
        return self.counts(spec)

    def add(self, spec: MatchSpec, seats: Sequence[SeatRecord]) -> None:
        table = frozenset(seat.bot for seat in seats)
        for seat in seats:
            self._conduct[seat.bot][table].add(Conduct.of(seat))
            if seat.disqualified_for:
                self._first_cut.setdefault(table, spec.first_deal)
                if _never_started(seat) or any(table & other == {seat.bot} for other in self._cut_at[seat.bot]):
                    self._failing.add(seat.bot)
                if table not in self._cut_at[seat.bot]:
                    self._cut_at[seat.bot].append(table)

    def decide(self) -> bool:
        """Disqualify whom the matches so far condemn. Returns False if that needs the matches that were put off."""
        while accused := {bot for bot in self._conduct if bot not in self.rulings and self._judge(bot, ())}:
            put_off = {bot for table in self._put_off if not table & self.rulings.keys() for bot in table}
            out = {bot for bot in accused if self._is_out_whoever_stays(bot, accused, bot not in put_off)}
            if not out and put_off:
                break
            out = out or self._condemn_each_other(accused)
            self.rulings |= {bot: self._ruling(bot, accused, out) for bot in sorted(out)}
        is_done = all(table & self.rulings.keys() for table in self._put_off)
        self._may_put_off = is_done
        self._put_off.clear()
        return is_done

    def _counting(self, bot: str) -> dict[Seated, Conduct]:
        return {table: conduct for table, conduct in self._conduct[bot].items() if not table & self.rulings.keys()}

    def _judge(self, bot: str, excused_with: Collection[str]) -> Disqualification | None:
        return _judge_tables(bot, self._counting(bot), excused_with, self._variant, self._conditions)

    def _is_out_whoever_stays(self, bot: str, accused: set[str], has_played_all: bool) -> bool:
        clear = [conduct for table, conduct in self._counting(bot).items() if not table & (accused - {bot})]
        is_shown = has_played_all or any(conduct.cut_short for conduct in clear)
        return self._never_starts(bot) or (is_shown and self._judge(bot, accused) is not None)

    def _never_starts(self, bot: str) -> bool:
        return any(_never_started(conduct.cut_short) for conduct in self._conduct[bot].values())

    def _condemn_each_other(self, accused: set[str]) -> set[str]:
        """The bots whose trouble leads only to others whose trouble leads back to them."""
        blamed = {bot: self._trouble_with(bot) & accused for bot in accused}
        reach = {bot: _reachable(bot, blamed) for bot in accused}
        return {bot for bot in accused if all(bot in reach[other] for other in reach[bot])}

    def _trouble_with(self, bot: str) -> set[str]:
        """Its rivals at the tables where it had faults. Slowness has no one table, so there it is all of them."""
        tables = self._counting(bot)
        bad = [table for table, conduct in tables.items() if conduct.faults.total() or conduct.cut_short]
        return {rival for table in bad or tables for rival in table}

    def _ruling(self, bot: str, accused: set[str], out: set[str]) -> Ruling:
        """The reason names a fault against a bot that stays, where there is one."""
        tables = dict(sorted(self._counting(bot).items(), key=lambda item: len(item[0] & accused)))
        if self._never_starts(bot):
            tables = {frozenset([bot]): next(c for c in self._conduct[bot].values() if _never_started(c.cut_short))}
        disqualification = _judge_tables(bot, tables, (), self._variant, self._conditions)
        assert disqualification
        return Ruling(disqualification, tables, frozenset(out))


def to_reinstate(rulings: dict[str, Ruling], conditions: Conditions) -> list[str]:
    """The bots that are out only for their matches with bots that went out after them."""
    found = []
    for bot, ruling in rulings.items():
        tables = {
            table: c for table, c in ruling.conduct.items() if not table & (rulings.keys() - ruling.together_with)
        }
        if not _judge_tables(bot, tables, (), ruling.disqualification.variant, conditions):
            found.append(bot)
    return found


def _judge_tables(
    bot: str, tables: dict[Seated, Conduct], excused_with: Collection[str], variant: str, conditions: Conditions
) -> Disqualification | None:
    """The judgement if nothing is held against the bot at its tables with any of `excused_with`."""
    parts = (conduct.excused() if (table - {bot}) & {*excused_with} else conduct for table, conduct in tables.items())
    return Conduct.sum(parts).disqualification(bot, variant, conditions)


def _never_started(seat: SeatRecord | None) -> bool:
    """Then no rival can have been the cause."""
    return seat is not None and not seat.decisions and all(f.situation == "starting" for f in seat.first_faults)


def _reachable(start: str, edges: dict[str, set[str]]) -> set[str]:
    found, fresh = {start}, {start}
    while fresh := {other for bot in fresh for other in edges[bot]} - found:
        found |= fresh
    return found
