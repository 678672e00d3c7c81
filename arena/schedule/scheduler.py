"""Hands matches to an executor, stores what comes back, and plans again after a disqualification."""

from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from typing import Protocol

from msgspec import structs

from arena.model.league import League, Variant
from arena.model.match import Conditions, MatchRecord, MatchSpec
from arena.model.plan import Disqualification
from arena.schedule.conduct import Judge
from arena.schedule.matches import Schedule
from arena.store.database import Store
from arena.store.logs import append_logs
from arena.text import printable
from arena.workers.executors import Workers


class Watcher(Protocol):
    def notice(self, text: str) -> None: ...

    def planned(self, variant: str, matches: int) -> None:
        """This many of its matches are still to come."""

    def played(self, variant: str, is_new: bool) -> None:
        """One more of its matches is in the store."""


class Scheduler:
    """A match that is in the store is never played again. That gives resume, reuse and re-planning."""

    def __init__(
        self,
        store: Store,
        workers: Workers,
        conditions: Conditions,
        progress: Watcher,
        earlier: Store | None,
        idle_work: list[Callable[[], object]],
    ) -> None:
        """`idle_work` is done one piece at a time, while there is nothing to do but wait for a match."""
        self._store = store
        self._workers = workers
        self._conditions = conditions
        self._progress = progress
        self._earlier = earlier
        self._idle_work = idle_work
        self._running: dict[str, Future[MatchRecord]] = {}

    def play(self, league: League) -> None:
        for variant in league.variants:
            stored = self._store.plan(variant.name)
            if stored and stored.complete:
                self._progress.planned(variant.name, 0)
            else:
                self._play_variant(league, variant, list(stored.disqualified) if stored else [])

    def _play_variant(self, league: League, variant: Variant, disqualified: list[Disqualification]) -> None:
        while True:
            schedule = Schedule(league, variant, self._conditions, disqualified)
            self._store.save_plan(schedule.plan)
            self._progress.planned(variant.name, schedule.plan.matches)
            verdicts = self._first_verdicts(schedule)
            if not verdicts:
                break
            for verdict in verdicts:
                self._progress.notice(printable(f"{verdict.bot} is out of {variant.name}: {verdict.reason}"))
            disqualified += verdicts
            self._running = {key: future for key, future in self._running.items() if not future.cancel()}
        self._store.save_plan(structs.replace(schedule.plan, complete=True))
        if earlier := self._earlier:
            reused = sum(earlier.has(spec.key) for spec in schedule)
            self._progress.notice(f"{printable(variant.name)}: reused {reused:,} of {schedule.plan.matches:,} matches.")

    def _first_verdicts(self, schedule: Schedule) -> list[Disqualification]:
        judge = Judge(schedule.plan.variant, self._conditions, schedule.matches_of)
        for key, is_new in self._in_order(iter(schedule)):
            if verdicts := judge.hear(self._store.seats(key)):
                return verdicts
            self._progress.played(schedule.plan.variant, is_new)
        return []

    def _in_order(self, specs: Iterator[MatchSpec]) -> Iterator[tuple[str, bool]]:
        """The keys in the schedule's order, each once its match is stored, and whether it had to be played."""
        waiting: deque[tuple[str, bool]] = deque()
        spec = next(specs, None)
        while spec or waiting:
            if waiting and waiting[0][0] not in self._running:
                yield waiting.popleft()
            elif spec and len(self._running) < self._workers.room():
                waiting.append((spec.key, self._obtain(spec)))
                spec = next(specs, None)
            else:
                self._collect()

    def _obtain(self, spec: MatchSpec) -> bool:
        if spec.key in self._running:
            return True
        if self._store.has(spec.key):
            return False
        if self._earlier and self._earlier.has(spec.key):
            self._store.add(self._earlier.match(spec.key))
            return False
        self._running[spec.key] = self._workers.submit(spec)
        return True

    def _collect(self) -> None:
        done, _ = wait(self._running.values(), timeout=0 if self._idle_work else 1, return_when=FIRST_COMPLETED)
        if self._idle_work and not done:
            self._idle_work.pop(0)()
        for key in [key for key, future in self._running.items() if future in done]:
            match = self._workers.result(self._running.pop(key))
            self._store.add(match)
            append_logs(self._store.folder, match)
