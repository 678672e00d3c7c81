"""How a bot behaved in some matches, and whether that disqualifies it."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from arena.model.match import Conditions, SeatRecord
from arena.model.plan import Disqualification


@dataclass(slots=True)
class Conduct:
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
            example=next((f"{fault.kind}: {fault.message}" for fault in seat.first_faults), ""),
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
                reason = (
                    f"{faults:,} faults in {self.calls[asked]:,} {asked}, "
                    f"more than fault_share ({limits.fault_share:g}). The first was {self.example}"
                )
                return Disqualification(bot, variant, reason, self.had_timeout)
        if not conditions.debug and (reason := limits.slowness(self.seconds, self.calls["decisions"])):
            return Disqualification(bot, variant, reason, by_the_clock=True)
        return None


class Judge:
    """For the matches of one table, where no rival's fate can change what counts."""

    def __init__(self, variant: str, conditions: Conditions) -> None:
        self._variant = variant
        self._conditions = conditions
        self._conduct: dict[str, Conduct] = defaultdict(Conduct)

    def hear(self, seats: Sequence[SeatRecord]) -> list[Disqualification]:
        """Those who are out, on the matches so far."""
        for seat in seats:
            self._conduct[seat.bot].add(Conduct.of(seat))
        judged = [seat for seat in seats if seat.disqualified_for] or seats
        found = (self._conduct[seat.bot].disqualification(seat.bot, self._variant, self._conditions) for seat in judged)
        return [out for out in found if out]
