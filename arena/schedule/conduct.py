"""Decides who is disqualified, from the matches of a variant in the schedule's order."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from arena.model.match import Conditions, SeatRecord
from arena.model.plan import Disqualification


@dataclass(slots=True)
class _Conduct:
    matches: int = 0
    decisions: int = 0
    seconds: float = 0.0
    faults: Counter[str] = field(default_factory=Counter)
    example: str = ""


class Judge:
    def __init__(self, variant: str, conditions: Conditions, matches_of: Mapping[str, int] | None = None) -> None:
        """`matches_of` says how many matches each bot has in the whole variant, where that is known."""
        self._variant = variant
        self._conditions = conditions
        self._matches_of = matches_of
        self._conduct: dict[str, _Conduct] = defaultdict(_Conduct)

    def hear(self, seats: Sequence[SeatRecord]) -> list[Disqualification]:
        """The verdicts that the next match brings."""
        cut_short = [seat for seat in seats if seat.disqualified_for]
        if cut_short:
            return [Disqualification(s.bot, self._variant, s.disqualified_for, s.by_the_clock) for s in cut_short]
        return [verdict for seat in seats if (verdict := self._weigh(seat))]

    def _weigh(self, seat: SeatRecord) -> Disqualification | None:
        conduct, limits = self._conduct[seat.bot], self._conditions.limits
        conduct.matches += 1
        conduct.decisions += seat.decisions
        conduct.seconds += seat.seconds
        conduct.faults.update(seat.fault_counts)
        conduct.example = conduct.example or next((f"{f.kind}: {f.message}" for f in seat.first_faults), "")
        # The share is of the whole variant, so a bot is out early only if no clean play could save it.
        matches = self._matches_of[seat.bot] if self._matches_of else conduct.matches
        all_decisions = conduct.decisions * matches / conduct.matches
        if not limits.allows_faults(conduct.faults.total(), all_decisions):
            reason = (
                f"{conduct.faults.total():,} faults in {conduct.decisions:,} decisions, "
                f"more than fault_share ({limits.fault_share:g}). The first was {conduct.example}"
            )
            return Disqualification(seat.bot, self._variant, reason, "timeout" in conduct.faults)
        if not self._conditions.debug and (reason := limits.slowness(conduct.seconds, conduct.decisions)):
            return Disqualification(seat.bot, self._variant, reason, by_the_clock=True)
        return None
