"""Plays each variant: its round robin, its final, and both again without the bots that they disqualify."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Protocol

from msgspec import structs

from arena.league.match import MatchRecord, MatchSpec
from arena.league.model import Disqualification, League, Plan, Variant
from arena.league.ranking.standings import VariantResult, rank_variant
from arena.league.ranking.statistics import FIRST_LOOK
from arena.league.ranking.tally import Tally
from arena.league.schedule.dispatch import Dispatcher
from arena.league.schedule.disqualification import Disqualifier, Ruling, to_reinstate
from arena.league.schedule.matches import Schedule, match_deals, specs_of_deals, table_id
from arena.league.store import Store, append_logs
from arena.league.workers.executors import Workers
from arena.league.workers.waves import waves
from arena.runner.bot import Conditions, SeatRecord

Names = tuple[str, ...]
"""A table's bots, sorted."""
_GROWTH = 0.5
"""A step adds this share to a table's deals. Smaller steps would overshoot less, and rank more often."""
_COPIED_AT_ONCE = 500


class Watcher(Protocol):
    """Is told how a league goes."""

    def planned(self, variant: str, matches: int) -> None:
        """This many of its matches are still to come."""

    def played(self, variant: str, seats: Sequence[SeatRecord], *, is_new: bool) -> None:
        """One of them is in the store. It is new if it had to be played."""

    def disqualified(self, out: Disqualification) -> None: ...

    def reinstated(self, variant: str, bot: str) -> None: ...

    def planned_again(self, variant: str, matches: int) -> None: ...

    def reused(self, variant: str, copied: int, matches: int) -> None: ...


class Scheduler:
    """Plays every match that the store lacks, or copies it from the `earlier` run."""

    def __init__(
        self,
        league: League,
        conditions: Conditions,
        store: Store,
        workers: Workers,
        watcher: Watcher,
        *,
        earlier: Store | None = None,
    ) -> None:
        self._league = league
        self._conditions = conditions
        self._store = store
        self._jobs = workers.jobs
        self._dispatcher = Dispatcher(workers, store.has, self._keep)
        self._earlier = earlier
        self._copied: set[str] = set()
        self._watcher = watcher
        self._counted: set[str] = set()
        """The keys of this variant's matches that the watcher has been told of."""

    def play(self) -> None:
        for variant in self._league.variants:
            if (stored := self._store.plan(variant.name)) and stored.complete:
                self._watcher.planned(variant.name, 0)
            else:
                self._counted.clear()
                self._play_variant(variant)

    def _play_variant(self, variant: Variant) -> None:
        """It always starts with every bot, so that a resume ends alike. Stored matches cost only a look-up."""
        rulings: dict[str, Ruling] = {}
        reinstated: set[str] = set()
        while True:
            out = [ruling.disqualification for ruling in rulings.values()]
            schedule = Schedule(self._league, variant, self._conditions, out)
            disqualifier = Disqualifier(variant.name, self._conditions)
            if self._counted and (more := sum(spec.key not in self._counted for spec in schedule)):
                self._watcher.planned_again(variant.name, more)
            plan = schedule.plan
            self._play_and_judge(disqualifier, plan, schedule)
            if variant.final and not disqualifier.rulings:
                plan = self._play_final(disqualifier, variant, schedule)
            for ruling in disqualifier.rulings.values():
                self._watcher.disqualified(ruling.disqualification)
            rulings |= disqualifier.rulings
            again = [bot for bot in to_reinstate(rulings, self._conditions) if bot not in reinstated]
            if not disqualifier.rulings and not again:
                break
            for bot in again:
                reinstated.add(bot)
                del rulings[bot]
                self._watcher.reinstated(variant.name, bot)
        self._store.save_plan(structs.replace(plan, complete=True))
        if self._earlier:
            self._watcher.reused(variant.name, sum(spec.key in self._copied for spec in schedule), plan.matches)

    def _play_final(self, disqualifier: Disqualifier, variant: Variant, schedule: Schedule) -> Plan:
        league, plan, tally = self._league, schedule.plan, Tally(variant, schedule.plan.bots)
        bots = {bot.name: bot for bot in league.bots}
        self._add_up(tally, schedule)
        result = rank_variant(tally, plan, league.gauntlet)
        planner = FinalPlanner(result, [tuple(sorted(bot.name for bot in table)) for table in schedule.tables])
        while step := planner.next_deals(result):
            specs = [
                spec
                for table, deals in step.items()
                for spec in specs_of_deals(
                    league.seed, variant, self._conditions, [*map(bots.__getitem__, table)], deals
                )
            ]
            added = {table_id(league.seed, variant, [*map(bots.__getitem__, t)]): n for t, n in planner.added.items()}
            plan = structs.replace(plan, final_deals=added)
            self._play_and_judge(disqualifier, plan, specs)
            if disqualifier.rulings:
                break
            self._add_up(tally, specs)
            result = rank_variant(tally, plan, league.gauntlet)
        return plan

    def _play_and_judge(self, disqualifier: Disqualifier, plan: Plan, specs: Schedule | list[MatchSpec]) -> None:
        """Until it is decided who is out. Matches are judged in order, so that timing puts none of them off."""
        self._store.save_plan(plan)
        self._copy_from_earlier(specs)
        judged: set[str] = set()
        while True:
            counting = (spec for spec in specs if spec.key not in judged and disqualifier.counts(spec))
            self._watcher.planned(plan.variant, to_come := sum(spec.key not in self._counted for spec in counting))
            for wave in waves((spec for spec in specs if spec.key not in judged), self._jobs):
                for spec, is_new in self._dispatcher.play_wave(wave, to_come, disqualifier.wants):
                    seats = self._store.seats(spec.key)
                    if disqualifier.wants(spec):
                        disqualifier.add(spec, seats)
                        judged.add(spec.key)
                    if spec.key not in self._counted:
                        self._counted.add(spec.key)
                        self._watcher.played(plan.variant, seats, is_new=is_new)
            self._watcher.planned(plan.variant, 0)
            if disqualifier.decide():
                return

    def _copy_from_earlier(self, specs: Iterable[MatchSpec]) -> None:
        keys = (spec.key for spec in specs)
        while self._earlier and (some := list(islice(keys, _COPIED_AT_ONCE))):
            self._copied.update(self._store.copy(self._earlier, some))

    def _keep(self, matches: list[MatchRecord]) -> None:
        self._store.add(matches)
        for match in matches:
            append_logs(self._store.folder, match)

    def _add_up(self, tally: Tally, specs: Iterable[MatchSpec]) -> None:
        matches = (self._store.match(spec.key, transcript=False) for spec in specs)
        while block := list(islice(matches, tally.variant.rules.seats)):
            tally.add(block)


class FinalPlanner:
    """Chooses, step by step, which tables of a final play on."""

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
