"""Adds up a variant's matches, one block at a time."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from arena.model import packing
from arena.model.league import Variant
from arena.model.match import MatchRecord, Style
from arena.ranking.estimate import Moments, Table
from arena.rules.deck import Floats
from arena.rules.game import WIN, wins


@dataclass(slots=True)
class Totals:
    """One bot's real results, in the engine's units."""

    games: int = 0
    result: int = 0
    wins: int = 0
    decisions: int = 0
    seconds: float = 0.0
    fault_counts: Counter[str] = field(default_factory=Counter)
    by_the_clock: bool = False
    style: Style = field(default_factory=Style)


def deal_scores(variant: Variant, block: Sequence[MatchRecord]) -> Floats:
    """What the ranking uses: a row for each deal and a column for each bot, in the order of their names."""
    seats = variant.rules.seats
    scores = np.zeros((block[0].deals, seats))
    for match in block:
        by_name = sorted(range(seats), key=[seat.bot for seat in match.seats].__getitem__)
        if variant.rank_by == "wins":
            scores += wins(packing.unpack_results(match.results, seats))[:, by_name]
        else:
            scores += packing.unpack_adjusted(match.adjusted, seats)[:, by_name]
    return scores / (len(block) * (WIN if variant.rank_by == "wins" else variant.rules.units))


class Tally:
    def __init__(self, variant: Variant, bots: Sequence[str]) -> None:
        self.variant = variant
        self.names = sorted(bots)
        self.totals = {name: Totals() for name in self.names}
        self._numbers = {name: number for number, name in enumerate(self.names)}
        self._tables: dict[str, Table] = {}

    @property
    def tables(self) -> list[Table]:
        return list(self._tables.values())

    def add(self, block: Sequence[MatchRecord]) -> None:
        """`block` is the same deals in every rotation."""
        seated = sorted(self._numbers[seat.bot] for seat in block[0].seats)
        _, moments = self._tables.setdefault(block[0].table_id, (seated, Moments(len(seated))))
        moments.add(deal_scores(self.variant, block))
        for match in block:
            results = packing.unpack_results(match.results, len(seated))
            sums = zip(match.seats, results.sum(axis=0).tolist(), wins(results).sum(axis=0).tolist(), strict=True)
            for seat, result, won in sums:
                totals = self.totals[seat.bot]
                totals.games += match.deals
                totals.result += result
                totals.wins += won
                totals.decisions += seat.decisions
                totals.seconds += seat.seconds
                totals.fault_counts.update(seat.fault_counts)
                totals.by_the_clock |= seat.by_the_clock
                totals.style.add(seat.style)
