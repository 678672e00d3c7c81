"""Gets matches into the store: by playing them, by copying them from an earlier run, or by finding them there."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from itertools import islice

from arena.league.match import MatchRecord, MatchSpec
from arena.league.schedule.matches import block_size
from arena.league.store import Store, append_logs
from arena.league.workers.executors import Workers
from arena.league.workers.waves import side_jobs, waves
from arena.runner.bot import LEAST_DECISIONS

_QUICK_SECONDS = 0.00025
"""A move. Beside a slower bot, the referee's work is too small to be worth sharing."""
_COPIED_AT_ONCE = 500
_GROUPS_FOR_EACH_JOB = 4


class Groups:
    """A slow or failing bot plays alone, and one that is not known yet is in a group only once.

    So it holds up few matches, and few of its own are under way by the time that it is found out.
    """

    def __init__(self) -> None:
        self.ready: deque[list[MatchSpec]] = deque()
        self._open: dict[int, list[MatchSpec]] = {}
        self._is_quick: dict[str, bool] = {}

    def add(self, spec: MatchSpec, size: int) -> None:
        """The matches that are added between two calls of `close` must be of one variant and one wave."""
        if any(self._is_quick.get(bot.name) is False for bot in spec.seating):
            self.close()
            self.ready.append([spec])
            return
        kind, unknown = spec.deals, {bot.name for bot in spec.seating} - self._is_quick.keys()
        if any(bot.name in unknown for other in self._open.get(kind, ()) for bot in other.seating):
            self.ready.append(self._open.pop(kind))
        self._open.setdefault(kind, []).append(spec)
        if len(self._open[kind]) >= size:
            self.ready.append(self._open.pop(kind))

    def close(self) -> None:
        """The groups that are not full are ready too."""
        self.ready.extend(self._open.values())
        self._open.clear()

    def learn_from(self, match: MatchRecord) -> None:
        for seat in match.seats:
            is_quick = seat.seconds < _QUICK_SECONDS * max(seat.decisions, LEAST_DECISIONS)
            self._is_quick[seat.bot] = self._is_quick.get(seat.bot, True) and is_quick and not seat.disqualified_for


class MatchSupply:
    """A match that is in the store is never played again. That gives resume, reuse and planning again."""

    def __init__(
        self, store: Store, workers: Workers, earlier: Store | None, idle_work: list[Callable[[], object]]
    ) -> None:
        """`idle_work` is done one piece at a time, while there is nothing to do but wait for a match."""
        self.store = store
        self.earlier = earlier
        self.copied: set[str] = set()
        self._workers = workers
        self._idle_work = idle_work
        self._groups = Groups()
        self._has_played = False
        self._unplayed: set[str] = set()
        self._running: list[Future[list[MatchRecord]]] = []

    def reuse(self, specs: Iterable[MatchSpec]) -> None:
        """Copy those that the earlier run has, many to a transaction."""
        keys = (spec.key for spec in specs)
        while self.earlier and (some := list(islice(keys, _COPIED_AT_ONCE))):
            self.copied.update(self.store.copy(self.earlier, some))

    def in_waves(
        self, specs: Iterable[MatchSpec], is_wanted: Callable[[MatchSpec], bool], about: int
    ) -> Iterator[tuple[MatchSpec, bool]]:
        """Each wanted spec once its match is stored, and whether it had to be played. There are `about` that many.

        Their order depends neither on timing nor on the jobs. `is_wanted` is asked as late as can be.
        """
        for wave in waves(specs, self._workers.jobs):
            yield from self._wave(deque(wave), is_wanted, about)

    def _wave(
        self, specs: deque[MatchSpec], is_wanted: Callable[[MatchSpec], bool], about: int
    ) -> Iterator[tuple[MatchSpec, bool]]:
        """When it ends, no match is under way."""
        new = {spec.key for spec in specs if not self.store.has(spec.key)}
        if self._has_played:
            side_jobs.outwait({bot.name for spec in specs if spec.key in new for bot in spec.seating})
        self._has_played |= bool(new)
        waiting: deque[tuple[MatchSpec, bool]] = deque()
        while specs or waiting:
            has_room = len(self._running) < self._workers.room()
            if waiting and waiting[0][0].key not in self._unplayed:
                yield waiting.popleft()
            elif has_room and self._groups.ready:
                self._running.append(self._workers.submit(self._groups.ready.popleft()))
            elif has_room and specs:
                spec = specs.popleft()
                is_new = spec.key in new
                new.discard(spec.key)
                if is_wanted(spec):
                    waiting.append((spec, is_new))
                    if is_new:
                        self._unplayed.add(spec.key)
                        self._groups.add(spec, self._group_size(spec, about, len(new)))
                if not new:
                    self._groups.close()
            else:
                self._collect()

    def _group_size(self, spec: MatchSpec, matches: int, left_in_wave: int) -> int:
        """A group has no more games than the longest match, and there are enough groups to share out evenly.

        Towards the end of a wave it holds no more than is left for each other job, so that they all end together.
        """
        jobs = self._workers.jobs
        return min(
            self._workers.bots_at_once // len(spec.seating),
            block_size(spec.variant) // spec.deals,
            matches // (_GROUPS_FOR_EACH_JOB * jobs),
            left_in_wave // (jobs - 1) if jobs > 1 else matches,
        )

    def _collect(self) -> None:
        done, _ = wait(self._running, timeout=0 if self._idle_work else 1, return_when=FIRST_COMPLETED)
        if self._idle_work and not done:
            self._idle_work.pop(0)()
        for future in [future for future in self._running if future in done]:
            self._running.remove(future)
            matches = self._workers.result(future)
            self.store.add(matches)
            for match in matches:
                self._unplayed.remove(match.key)
                self._groups.learn_from(match)
                append_logs(self.store.folder, match)
