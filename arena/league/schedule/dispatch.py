"""The one way to have matches played: in waves, and within a wave in groups that a worker plays side by side.

A league drives a `Dispatcher` over its store. Other jobs call `play_matches`, which drives one over a dict.
"""

from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from itertools import chain, tee

from arena.league.match import MatchRecord, MatchSpec
from arena.league.schedule.matches import block_size
from arena.league.workers.executors import Workers
from arena.league.workers.inline import InlineBot
from arena.league.workers.waves import side_jobs, waves
from arena.runner.bot import LEAST_DECISIONS

_QUICK_SECONDS = 0.00025
"""A move. Beside a slower bot, the referee's work is too small to be worth sharing."""
_GROUPS_FOR_EACH_JOB = 4
_PLAYED_FOR_EACH_AHEAD = 3


def play_matches(
    specs: Iterable[MatchSpec], workers: Workers, *, may_stop_early: bool = False
) -> Generator[MatchRecord, None, None]:
    """The records in the order of `specs`, which go block by block. Closing it drops the matches not yet begun.

    `may_stop_early` is for a caller that may have seen enough after any block. Few matches are then played ahead.
    """
    specs = iter(specs)
    if (first := next(specs, None)) is None:
        return
    to_play, in_order = tee(chain([first], specs))
    records: dict[str, MatchRecord] = {}
    dispatcher = Dispatcher(workers, records.__contains__, lambda some: records.update({m.key: m for m in some}))

    def play() -> Iterator[object]:
        played, sizes = 0, _cautious_sizes(workers.jobs, _most_in_a_group(first, workers)) if may_stop_early else None
        for wave in waves(to_play, workers.jobs, sizes):
            known = played if may_stop_early else played + len(wave) * len(first.seating)
            yield from dispatcher.play_wave(wave, matches_in_all=known)
            played += len(wave)

    steps = play()
    workers.wait_for_abandoned()
    try:
        for spec in in_order:
            while spec.key not in records:
                next(steps)
            yield records.pop(spec.key)
    finally:
        workers.abandon(dispatcher.running)


class Dispatcher:
    """Gives the workers every match that is wanted and not yet kept. That one rule gives resume and reuse."""

    def __init__(
        self,
        workers: Workers,
        is_kept: Callable[[str], bool],
        keep: Callable[[list[MatchRecord]], object],
    ) -> None:
        """`is_kept` takes a match's key."""
        self.running: list[Future[list[MatchRecord]]] = []
        self._workers = workers
        self._is_kept = is_kept
        self._keep = keep
        self._groups = _Groups(workers.processes_at_once)
        self._has_played = False
        self._unplayed: set[str] = set()

    def play_wave(
        self, wave: Iterable[MatchSpec], matches_in_all: int, is_wanted: Callable[[MatchSpec], bool] = lambda spec: True
    ) -> Iterator[tuple[MatchSpec, bool]]:
        """Each wanted spec, in order, once its match is kept, and whether it had to be played.

        When it ends, no match is under way. `is_wanted` is asked as late as can be. `matches_in_all` is about how many
        the caller is sure to want, in this wave and others: the fewer, the smaller the groups.
        """
        specs = deque(wave)
        new = {spec.key for spec in specs if not self._is_kept(spec.key)}
        if self._has_played:
            side_jobs.outwait({bot.name for spec in specs if spec.key in new for bot in spec.seating})
        self._has_played |= bool(new)
        waiting: deque[tuple[MatchSpec, bool]] = deque()
        while specs or waiting:
            has_room = len(self.running) < self._workers.room()
            if waiting and waiting[0][0].key not in self._unplayed:
                yield waiting.popleft()
            elif has_room and self._groups.ready:
                self.running.append(self._workers.submit(self._groups.ready.popleft()))
            elif has_room and specs:
                spec = specs.popleft()
                is_new = spec.key in new
                new.discard(spec.key)
                if is_wanted(spec):
                    waiting.append((spec, is_new))
                    if is_new:
                        self._unplayed.add(spec.key)
                        self._groups.add(spec, self._group_size(spec, matches_in_all, len(new)))
                if not new:
                    self._groups.close()
            else:
                self._collect()

    def _group_size(self, spec: MatchSpec, matches: int, left_in_wave: int) -> int:
        """There must be enough groups to share out evenly.

        Towards the end of a wave, one holds no more than is left for each other job, so that they all end together.
        """
        jobs = self._workers.jobs
        return min(
            _most_in_a_group(spec, self._workers),
            matches // (_GROUPS_FOR_EACH_JOB * jobs),
            left_in_wave // (jobs - 1) if jobs > 1 else matches,
        )

    def _collect(self) -> None:
        done, _ = wait(self.running, timeout=1, return_when=FIRST_COMPLETED)
        for future in [future for future in self.running if future in done]:
            self.running.remove(future)
            matches = self._workers.outcome(future)
            self._keep(matches)
            for match in matches:
                self._unplayed.remove(match.key)
                self._groups.learn_from(match)


class _Groups:
    """A slow or failing bot plays alone, and one that is not known yet is in a group only once.

    So it holds up few matches, and few of its own are under way by the time that it is found out.
    """

    def __init__(self, most_processes: int) -> None:
        self.ready: deque[list[MatchSpec]] = deque()
        self._most_processes = most_processes
        self._open: list[MatchSpec] = []
        self._processes = 0
        self._is_quick: dict[str, bool] = {}

    def add(self, spec: MatchSpec, size: int) -> None:
        """The matches that are added between two calls of `close` must be of one variant and one wave."""
        if any(self._is_quick.get(bot.name) is False for bot in spec.seating):
            size = 1
            self.close()
        elif self._open and not self._fits(spec):
            self.close()
        self._open.append(spec)
        self._processes += len(_with_a_process(spec))
        if len(self._open) >= size:
            self.close()

    def close(self) -> None:
        """The open group is ready, full or not."""
        if self._open:
            self.ready.append(self._open)
        self._open, self._processes = [], 0

    def learn_from(self, match: MatchRecord) -> None:
        for seat in match.seats:
            is_quick = seat.seconds < _QUICK_SECONDS * max(seat.decisions, LEAST_DECISIONS)
            self._is_quick[seat.bot] = self._is_quick.get(seat.bot, True) and is_quick and not seat.disqualified_for

    def _fits(self, spec: MatchSpec) -> bool:
        bots = _with_a_process(spec)
        if spec.deals != self._open[0].deals or self._processes + len(bots) > self._most_processes:
            return False
        unknown = set(bots) - self._is_quick.keys()
        return not unknown or all(unknown.isdisjoint(_with_a_process(other)) for other in self._open)


def _with_a_process(spec: MatchSpec) -> list[str]:
    """The caller's own functions have none. They take no memory to speak of, and no clock could find them slow."""
    return [bot.name for bot in spec.seating if not isinstance(bot, InlineBot)]


def _most_in_a_group(spec: MatchSpec, workers: Workers) -> int:
    """Of matches like this one. A group has no more games than the longest match, and a debugger gets one match."""
    most = 1 if spec.conditions.debug else block_size(spec.variant) // spec.deals
    if processes := len(_with_a_process(spec)):
        most = min(most, workers.processes_at_once // processes)
    return max(1, most)


def _cautious_sizes(jobs: int, group: int) -> Iterator[int]:
    """Blocks at a time: one for each job, and then up to a group for each, as far as that risks little in vain."""
    played = 0
    while True:
        yield (blocks := max(jobs, min(jobs * group, played // _PLAYED_FOR_EACH_AHEAD)))
        played += blocks
