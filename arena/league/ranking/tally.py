"""Adds up a variant's matches, one block at a time."""

from collections import Counter
from collections.abc import Iterable, Sequence
from copy import deepcopy
from dataclasses import dataclass, field

import numpy as np

from arena.game.rules.arrays import Floats
from arena.game.rules.game import WIN, wins
from arena.league.match import MatchRecord, unpack_adjusted, unpack_results
from arena.league.model import Variant
from arena.league.ranking.statistics import Moments, TableScores
from arena.runner.bot import Style


@dataclass(slots=True)
class Totals:
    """One bot's real results, in the engine's units."""

    games: int = 0
    result: int = 0
    adjusted: float = 0.0
    """What the ranking counts, in its own unit, added up over the same games."""
    wins: int = 0
    decisions: int = 0
    seconds: float = 0.0
    fault_counts: Counter[str] = field(default_factory=Counter)
    by_the_clock: bool = False
    style: Style = field(default_factory=Style)

    @classmethod
    def sum(cls, parts: Iterable["Totals"]) -> "Totals":
        total = cls()
        for part in parts:
            total.games += part.games
            total.result += part.result
            total.adjusted += part.adjusted
            total.wins += part.wins
            total.decisions += part.decisions
            total.seconds += part.seconds
            total.fault_counts.update(part.fault_counts)
            total.by_the_clock |= part.by_the_clock
            total.style.add(part.style)
        return total


def deal_scores(variant: Variant, block: Sequence[MatchRecord]) -> Floats:
    """What the ranking uses: a row for each deal and a column for each bot, in the order of their names."""
    seats = variant.rules.seats
    scores = np.zeros((block[0].deals, seats))
    for match in block:
        by_name = sorted(range(seats), key=[seat.bot for seat in match.seats].__getitem__)
        if match.adjusted:
            scores += unpack_adjusted(match.adjusted, seats)[:, by_name]
        else:  # Store version 1 has no luck for wins.
            scores += wins(unpack_results(match.results, seats))[:, by_name] / WIN
    return scores / (len(block) * (1 if variant.rank_by == "wins" else variant.rules.units))


class Tally:
    def __init__(self, variant: Variant, bots: Sequence[str]) -> None:
        self.variant = variant
        self.names = sorted(bots)
        self.totals = {name: Totals() for name in self.names}
        self._numbers = {name: number for number, name in enumerate(self.names)}
        self._tables: dict[tuple[int, ...], TableScores] = {}
        self._before_final: dict[tuple[int, ...], Moments] = {}
        self.is_adjusted = True
        """Whether luck is taken out of every match."""

    @property
    def tables(self) -> list[TableScores]:
        return list(self._tables.values())

    @property
    def round_robin(self) -> list[TableScores]:
        """The tables without the deals that a final added."""
        tables = (TableScores(bots, self._before_final.get(bots, at.moments)) for bots, at in self._tables.items())
        return [table for table in tables if table.moments.count]

    def add_scores(self, table: Sequence[str], first_deal: int, scores: Floats) -> None:
        """`scores` is as from `deal_scores`."""
        bots = tuple(sorted(self._numbers[name] for name in table))
        _, moments, final_deals = self._tables.get(bots) or TableScores(bots, Moments(len(bots)))
        if first_deal >= self.variant.deals:
            self._before_final.setdefault(bots, deepcopy(moments))
            final_deals += len(scores)
        moments.add(scores)
        self._tables[bots] = TableScores(bots, moments, final_deals)
        for bot, total in zip(bots, scores.sum(axis=0).tolist(), strict=True):
            self.totals[self.names[bot]].games += scores.size
            self.totals[self.names[bot]].adjusted += total * len(bots)

    def add_tables_of(self, other: "Tally") -> None:
        """They must be new to this one, and have had no final. The totals are left to the caller."""
        for table in other._tables.values():
            bots = tuple(self._numbers[other.names[bot]] for bot in table.bots)
            self._tables[bots] = TableScores(bots, table.moments)
        self.is_adjusted &= other.is_adjusted

    def add(self, block: Sequence[MatchRecord]) -> None:
        """`block` is the same deals in every rotation."""
        self.add_scores([seat.bot for seat in block[0].seats], block[0].first_deal, deal_scores(self.variant, block))
        self.is_adjusted &= all(match.adjusted for match in block)
        for match in block:
            results = unpack_results(match.results, len(block))
            sums = zip(match.seats, results.sum(axis=0).tolist(), wins(results).sum(axis=0).tolist(), strict=True)
            for seat, result, won in sums:
                totals = self.totals[seat.bot]
                totals.result += result
                totals.wins += won
                totals.decisions += seat.decisions
                totals.seconds += seat.seconds
                totals.fault_counts.update(seat.fault_counts)
                totals.by_the_clock |= seat.by_the_clock
                totals.style.add(seat.style)
