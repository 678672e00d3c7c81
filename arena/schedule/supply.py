"""Gets matches into the store: by playing them, by copying them from an earlier run, or by finding them there."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from itertools import islice

from arena.model.engine import ENGINE, is_as_today
from arena.model.match import MatchRecord, MatchSpec
from arena.store.database import Store
from arena.store.logs import append_logs
from arena.workers.executors import Workers

_COPIED_AT_ONCE = 500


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
        self._running: dict[str, Future[MatchRecord]] = {}

    def reuse(self, specs: Iterable[MatchSpec]) -> None:
        """Copy those that the earlier run has, many to a transaction."""
        keys = (spec.key for spec in specs)
        while self.earlier and (some := list(islice(keys, _COPIED_AT_ONCE))):
            if self.earlier.engine != ENGINE:
                some = [key for key in some if self.earlier.has(key) and is_as_today(self.earlier.match(key))]
            self.copied.update(self.store.copy(self.earlier, some))

    def in_order(self, specs: Iterable[MatchSpec]) -> Iterator[tuple[MatchSpec, bool]]:
        """Each spec once its match is stored, and whether it had to be played."""
        specs = iter(specs)
        waiting: deque[tuple[MatchSpec, bool]] = deque()
        spec = next(specs, None)
        while spec or waiting:
            if waiting and waiting[0][0].key not in self._running:
                yield waiting.popleft()
            elif spec and len(self._running) < self._workers.room():
                waiting.append((spec, self._obtain(spec)))
                spec = next(specs, None)
            else:
                self._collect()

    def _obtain(self, spec: MatchSpec) -> bool:
        if self.store.has(spec.key):
            return False
        self._running[spec.key] = self._workers.submit(spec)
        return True

    def _collect(self) -> None:
        done, _ = wait(self._running.values(), timeout=0 if self._idle_work else 1, return_when=FIRST_COMPLETED)
        if self._idle_work and not done:
            self._idle_work.pop(0)()
        for key in [key for key, future in self._running.items() if future in done]:
            match = self._workers.result(self._running.pop(key))
            self.store.add(match)
            append_logs(self.store.folder, match)
