"""Plays what a ladder lacks, so that no bot waits for another.

A lane is a worker that plays one turn at a time: a group of quick matches, or a single one. Each table has an owner,
the slow or the new bot at it, and the next turn goes to the owner that has had the least time. Slow turns never take
the lanes of quick ones, and a quick turn that overruns gives up its place.
"""

import math
import os
import sys
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field

import psutil

from arena.league.job import Job
from arena.league.ladder.tables import Ladder, Table
from arena.league.match import MatchRecord, MatchSpec
from arena.league.schedule.matches import block_size, match_seconds
from arena.league.workers.executors import Workers, processes_for_a_job
from arena.league.workers.waves import side_jobs

_SPARE_LANES = 4
"""Beyond the jobs: one for slow turns, and the rest for turns that overran."""
_PATIENCE_SECONDS, _PATIENCE_TIMES = 1.5, 5
"""A turn has overrun after this long, and so many times the estimate for quick bots."""
_TRIALS = 2
"""A new bot plays this many matches alone. The first may have to build it, or load its libraries."""
_SLOW_START_SECONDS = 3
_IDLE_SECONDS = 3


@dataclass(slots=True, eq=False)
class _Lane:
    workers: Workers
    core: int | None = None
    stack: ExitStack = field(default_factory=ExitStack)
    free_since: float = 0


@dataclass(slots=True, eq=False)
class _Turn:
    lane: _Lane
    owner: str
    specs: list[MatchSpec]
    is_slow: bool
    future: Future[list[MatchRecord]]
    began: float | None = None
    """Once its lane's worker has started."""

    @property
    def names(self) -> set[str]:
        return {bot.name for spec in self.specs for bot in spec.seating}

    @property
    def seconds(self) -> float:
        return 0 if self.began is None else time.monotonic() - self.began

    @property
    def is_long(self) -> bool:
        estimate = len(self.specs) * match_seconds(self.specs[0].variant)
        return self.is_slow or self.seconds > _PATIENCE_SECONDS + _PATIENCE_TIMES * estimate


class Lanes:
    """Call `review` whenever the ladder has changed, and then `start` and `finished` in turn."""

    def __init__(self, job: Job, ladder: Ladder, jobs: int, cluster: str | None = None) -> None:
        self.provisional: set[str] = set()
        """The bots whose rank waits for their own matches. The caller adds those that are new."""
        self.matches_left = 0
        self._job = job
        self._ladder = ladder
        self._jobs = jobs
        self._cluster = cluster
        self._shared: Workers | None = None
        self._stack = ExitStack()
        self._free: list[_Lane] = []
        self._turns: list[_Turn] = []
        self._used: dict[str, float] = defaultdict(float)
        """Seconds, by an owner's fingerprint."""
        self._lacking: dict[Table, list[str]] = {}
        self._owned: dict[str, list[Table]] = {}
        self._quick_tables: dict[str, list[Table]] = {}
        """For each bot, the unfinished tables that it shares with no slow bot."""
        self._specs: dict[Table, dict[str, MatchSpec]] = {}

    def close(self) -> None:
        with self._stack:
            for turn in list(self._turns):
                self._stop(turn)
            while self._free:
                self._free.pop().stack.close()

    def review(self) -> None:
        """Stop what is superseded, and see what is left to play."""
        ladder = self._ladder
        for turn in list(self._turns):
            tables = [ladder.table_of(s.variant.name, (bot.name for bot in s.seating), s.key) for s in turn.specs]
            if not any(tables) and not self._cluster:
                self._stop(turn)
        self._lacking = ladder.lacking()
        self._specs = {table: specs for table, specs in self._specs.items() if table in self._lacking}
        self.matches_left = sum(map(len, self._lacking.values()))
        self.provisional &= {name for table in self._lacking for name in table.names}
        claims = {
            name: (pace.is_slow, pace.matches < _TRIALS, name in self.provisional, name)
            for name, pace in ladder.paces.items()
        }
        owned, quick = defaultdict(list), defaultdict(list)
        # Tables that are begun come first, and then those with a rival that is in no hurry. An id is as good as a lot.
        for table in sorted(self._lacking, key=lambda t: (not t.played, sum(claims[n][1] for n in t.names), t.id)):
            owned[owner := max(table.names, key=claims.__getitem__)].append(table)
            for name in () if claims[owner][0] else table.names:
                quick[name].append(table)
        self._owned, self._quick_tables = dict(owned), dict(quick)

    def settle(self) -> None:
        """A bot's rank is no longer provisional once all that it lacks waits for a rival."""
        timely = Counter(name for turn in self._turns if not turn.is_long for name in turn.names)
        held = set(side_jobs.holds() - timely)
        for name in [name for name in self.provisional if not self._is_slow(name)]:
            rivals = ({*table.names} - {name} for table in self._quick_tables.get(name, ()))
            if all(some & held for some in rivals) and self._ladder.is_placed(name):
                self.provisional.remove(name)

    def hurried(self) -> set[str]:
        """The bots that would get their rank later if they played anything else now."""
        return {name for name in self.provisional if not (self._is_slow(name) and self._ladder.is_placed(name))}

    def start(self) -> None:
        """Begin every turn that may begin."""
        for owner in sorted(self._owned, key=lambda name: self._used[self._ladder.bots[name].fingerprint]):
            while self._has_room(owner) and (specs := self._next_turn(owner)) and self._begin(owner, specs):
                pass
        for lane in [lane for lane in self._free if time.monotonic() > lane.free_since + _IDLE_SECONDS]:
            self._free.remove(lane)
            lane.stack.close()

    def finished(self, seconds: float) -> list[MatchRecord]:
        """Wait that long at most for a turn to end."""
        if not self._turns:
            time.sleep(seconds)
        done, _ = wait([turn.future for turn in self._turns], seconds, FIRST_COMPLETED)
        matches = []
        for turn in [turn for turn in self._turns if turn.future in done]:
            played = turn.lane.workers.outcome(turn.future)
            self._turns.remove(turn)
            side_jobs.release(turn.names)
            turn.lane.free_since = time.monotonic()
            self._free.append(turn.lane)
            self._charge(turn, played)
            matches += played
        return matches

    def _is_slow(self, name: str) -> bool:
        return self._ladder.paces[name].is_slow

    def _is_on_trial(self, name: str) -> bool:
        return self._ladder.paces[name].matches < _TRIALS

    def _has_room(self, owner: str) -> bool:
        """Slow turns have one lane, and any that are idle. A slow bot that is busy elsewhere has had its share."""
        turns = self._turns
        if len(turns) >= self._jobs + _SPARE_LANES:
            return False
        if not self._is_slow(owner):
            return sum(not turn.is_long for turn in turns) < self._jobs
        is_elsewhere = side_jobs.holds()[owner] > sum(owner in turn.names for turn in turns)
        is_idle = len(turns) < self._jobs and not self._quick_tables
        return not is_elsewhere and (is_idle or not any(turn.is_long for turn in turns))

    def _next_turn(self, owner: str) -> list[MatchSpec]:
        is_slow, running = self._is_slow(owner), {name for turn in self._turns for name in turn.names}
        is_alone = is_slow or self._is_on_trial(owner)
        found: dict[bytes, MatchSpec] = {}
        for table in self._owned[owner]:
            if any(name in running and self._is_on_trial(name) for name in table.names):
                continue
            # While a bot sits with a slow one, none of its own tables can go on to their next rotation.
            if is_slow and any(name in self.provisional and name in self._quick_tables for name in table.names):
                continue
            if table not in self._specs:
                self._specs[table] = {spec.key: spec for spec in self._ladder.specs(table)}
            for spec in map(self._specs[table].__getitem__, self._lacking[table]):
                if side_jobs.may_deal(table.names, spec.deck_key):
                    if is_alone:
                        return [spec]
                    found.setdefault(spec.deck_key, spec)
        if (first := next(iter(found.values()), None)) is None:
            return []
        alike = [spec for spec in found.values() if (spec.variant, spec.deals) == (first.variant, first.deals)]
        processes = 0 if self._cluster else processes_for_a_job(self._ladder.league, self._jobs)
        most = min(block_size(first.variant) // first.deals, processes // len(first.seating))
        return alike[: max(1, min(most, math.ceil(len(found) / self._jobs)))]

    def _begin(self, owner: str, specs: list[MatchSpec]) -> bool:
        lane = self._free_lane()
        if not side_jobs.try_hold([([bot.name for bot in spec.seating], spec.deck_key) for spec in specs]):
            return False
        turn = _Turn(lane, owner, specs, self._is_slow(owner), Future())
        self._free.remove(lane)
        self._turns.append(turn)
        lane.workers.call(int).add_done_callback(lambda _: setattr(turn, "began", time.monotonic()))
        turn.future = lane.workers.submit(specs)
        return True

    def _free_lane(self) -> _Lane:
        """On a core that no turn has, if there is one."""
        busy, league = Counter(turn.lane.core for turn in self._turns), self._ladder.league
        if not self._free:
            if self._cluster:
                self._shared = self._shared or self._stack.enter_context(self._job.workers(league, None, self._cluster))
                self._jobs, lane = max(1, self._shared.jobs - 1), _Lane(self._shared)
            else:
                stack = ExitStack()
                with _on_a_quiet_core(busy) as core:
                    lane = _Lane(stack.enter_context(self._job.workers(league, 1)), core, stack)
            lane.free_since = time.monotonic()
            self._free.append(lane)
        return min(reversed(self._free), key=lambda lane: busy[lane.core])

    def _stop(self, turn: _Turn) -> None:
        turn.lane.stack.close()
        self._turns.remove(turn)
        side_jobs.release(turn.names)

    def _charge(self, turn: _Turn, played: list[MatchRecord]) -> None:
        """A bot's clock leaves out its start, so that is judged by the wall."""
        (bot,) = (bot for bot in turn.specs[0].seating if bot.name == turn.owner)
        self._used[bot.fingerprint] += turn.seconds
        pace = self._ladder.paces[bot.name] if self._ladder.bots.get(bot.name) == bot else None
        if pace and (pace.matches == _TRIALS - 1 or pace.is_slow_to_start):
            thinking = sum(seat.seconds for match in played for seat in match.seats)
            refereeing = _PATIENCE_TIMES * match_seconds(turn.specs[0].variant)
            pace.is_slow_to_start = turn.seconds - thinking - refereeing > _SLOW_START_SECONDS


@contextmanager
def _on_a_quiet_core(busy: Counter[int | None]) -> Iterator[int | None]:
    """Workers that this thread starts meanwhile stay there. Of equals, the kernel has found us a free one."""
    if sys.platform != "linux":
        yield None
        return
    cores, here = os.sched_getaffinity(0), psutil.Process().cpu_num()
    core = min(cores, key=lambda core: (busy[core], core != here))
    os.sched_setaffinity(0, {core})
    try:
        yield core
    finally:
        os.sched_setaffinity(0, cores)
