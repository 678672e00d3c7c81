"""Each bot's faults in all its matches, also in those that no longer count."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

from arena.model.match import Fault
from arena.store.database import Store

_MOST_EXAMPLES = 5


class FaultyGame(NamedTuple):
    variant: str
    match_key: str
    game: int
    seat: int


class FaultExample(NamedTuple):
    """A fault without its traceback, which holds lines of the bot's source."""

    variant: str
    text: str
    situation: str


@dataclass(slots=True)
class BotFaults:
    counts: Counter[str] = field(default_factory=Counter)
    examples: dict[str, FaultExample] = field(default_factory=dict)
    """By their text: the first few, and the first of each kind."""
    game: FaultyGame | None = None
    """The first that can be replayed. A match that was cut short has no such game."""

    def add_example(self, variant: str, fault: Fault) -> None:
        text = f"{fault.kind}: {fault.message}"
        is_new_kind = not any(known.startswith(f"{fault.kind}:") for known in self.examples)
        if text in self.examples:
            is_wanted = not self.examples[text].situation
        else:
            is_wanted = is_new_kind or len(self.examples) < _MOST_EXAMPLES
        if is_wanted:
            self.examples[text] = FaultExample(variant=variant, text=text, situation=fault.situation)


def faults_by_bot(store: Store) -> dict[str, BotFaults]:
    found: dict[str, BotFaults] = defaultdict(BotFaults)
    for match in store.all_seats():
        for number, seat in enumerate(match.seats):
            faults = found[seat.bot]
            faults.counts.update(seat.fault_counts)
            for fault in seat.first_faults:
                faults.add_example(match.variant, fault)
                if faults.game is None and fault.game is not None and store.match(match.key, False).results:
                    faults.game = FaultyGame(variant=match.variant, match_key=match.key, game=fault.game, seat=number)
    return found
