"""Which tables a final plays on, and for how long."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence

from arena.ranking.sequential import FIRST_LOOK
from arena.ranking.standings import VariantResult
from arena.schedule.matches import match_deals

Names = tuple[str, ...]
"""A table's bots, sorted."""
_GROWTH = 0.5
"""A step adds this share to a table's deals. Smaller steps would overshoot less, and rank more often."""


class FinalPlanner:
    def __init__(self, round_robin: VariantResult, tables: Sequence[Names]) -> None:
        """`tables` are those of the round robin."""
        self._variant = round_robin.variant
        self._gauntlet = round_robin.gauntlet
        self._order = [standing.bot for standing in round_robin.standings]
        self._tables = tables
        self.added = Counter[Names]()

    def next_deals(self, result: VariantResult) -> dict[Names, range]:
        """The numbers of the deals that each table plays in the next step. There are none once the final is over.

        Pairs of contenders come first, since most of them will drop out, and need meet no one else.
        """
        if (state := result.final) is None:
            return {}
        contenders, hopeless = set(state.contenders), set(state.hopeless)
        pairs = [pair for pair in state.undecided if pair not in hopeless]
        for some in ([pair for pair in pairs if contenders.issuperset(pair)], pairs):
            tables = dict.fromkeys(table for pair in some for table in self._tables_for(pair))
            if step := {table: deals for table in tables if (deals := self._more(table))}:
                self.added.update({table: len(deals) for table, deals in step.items()})
                return step
        return {}

    def _tables_for(self, pair: tuple[str, str]) -> Iterator[Names]:
        if self._variant.ranking == "field" and self._gauntlet is None:  # A mean is made at all of a bot's tables.
            yield from (table for table in self._tables if pair[0] in table or pair[1] in table)
            return
        # The best of the others fill the table. A lead must hold without any one of them, so each sits out once.
        others, spare = [bot for bot in self._order if bot not in pair], self._variant.rules.seats - 2
        sitting_out = min(spare, len(others) - spare)
        best = others[: spare + sitting_out]
        for start in range(0, spare + sitting_out, sitting_out) if sitting_out else [0]:
            out = best[max(0, len(best) - start - sitting_out) :][:sitting_out]
            yield tuple(sorted([*pair, *(bot for bot in best if bot not in out)]))

    def _more(self, table: Names) -> range:
        variant, size = self._variant, match_deals(self._variant)
        assert variant.final
        had = variant.deals + self.added[table]
        wanted = max(_GROWTH * had, FIRST_LOOK - self.added[table])
        return range(had, min(variant.final.max_deals, had + size * math.ceil(wanted / size)))
