"""Keeps the rotations of a deal apart, so that no bot can be told the cards that it is about to meet.

A wave is a set of matches of which no two have the same cards. Whoever plays matches side by side must let a wave
end, with all its processes, before the next one starts. To keep only the two rotations apart would not do: a process
in a third match could hear from the first and tell the second, or hand the cards on to one that does.
"""

import threading
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain, groupby, islice, zip_longest

from arena.league.match import MatchSpec

_FIRST_DEALS, _GROWTH, _MOST_BLOCKS = 3200, 8, 1024
_FEW_TURNS = 8


def waves(
    specs: Iterable[MatchSpec], jobs: int, blocks_at_a_time: Iterable[int] | None = None
) -> Iterator[list[MatchSpec]]:
    """All of `specs`, in which the rotations of a block follow each other.

    `jobs` decides only where a wave ends, and not the order of the matches. `blocks_at_a_time` says how many
    blocks to take through all their rotations, each time: numbers that never fall, and never run out.
    """
    specs = iter(specs)
    if (first := next(specs, None)) is None:
        return
    sizes = blocks_at_a_time or _growing_sizes(first.deals)
    wave: dict[bytes, MatchSpec] = {}
    for spec in _rotation_by_rotation(chain([first], specs), sizes):
        while spec.deck_key in wave:
            yield [wave.pop(cards) for cards in list(wave)[: _even_share(len(wave), jobs)]]
        wave[spec.deck_key] = spec
    yield list(wave.values())


def _growing_sizes(deals: int) -> Iterator[int]:
    """Jobs stand idle as a wave ends, so waves should be few. But partial standings need blocks that are whole."""
    blocks = max(2, _FIRST_DEALS // deals)
    while True:
        yield (blocks := min(blocks, _MOST_BLOCKS))
        blocks *= _GROWTH


def _rotation_by_rotation(specs: Iterable[MatchSpec], sizes: Iterable[int]) -> Iterator[MatchSpec]:
    """The first rotation of some blocks, then their second, and so on. A short remainder joins the blocks before it."""
    blocks = (list(block) for _, block in groupby(specs, key=lambda spec: spec.deck_key))
    ahead: list[list[MatchSpec]] = []
    for size in sizes:
        ahead += islice(blocks, 2 * size - len(ahead))
        if not ahead:
            return
        taken = size if len(ahead) == 2 * size else len(ahead)
        yield from (spec for rotation in zip_longest(*ahead[:taken]) for spec in rotation if spec)
        del ahead[:taken]


def _even_share(matches: int, jobs: int) -> int:
    """How many to play now. In a short wave, those that would leave a job idle wait for the next."""
    return matches - matches % jobs if jobs < matches < _FEW_TURNS * jobs else matches


class SideJobs:
    """Which bots have live processes in this process's other jobs, such as a site's checks, practice and ladders.

    These cannot all keep to one order of waves. So it holds for each bot by itself: between two matches with the same
    cards, every bot at that table has a moment with no process at all.
    """

    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._holds = Counter[str]()
        self._cards: dict[str, set[bytes]] = defaultdict(set)
        """What each bot has been dealt by `try_hold` since its last such moment."""
        self._threads: set[int] = set()
        self._awaited: set[str] = set()
        self._alone: set[str] = set()

    @contextmanager
    def playing(self, bots: set[str], *, alone: bool = False) -> Iterator[None]:
        """Do a side job of these bots. It waits while a league waits for their last one, or a chain could never end.

        `alone` is for a job whose own waves are out of sight, in a worker. No other job of those bots runs beside it.
        """
        with self._changed:
            if alone:
                self._changed.wait_for(lambda: self._has_none(bots))
                self._alone |= bots
            else:
                self._changed.wait_for(lambda: self._is_open(bots))
            self._holds.update(bots)
            self._threads.add(threading.get_ident())
        try:
            yield
        finally:
            with self._changed:
                self._threads.remove(threading.get_ident())
                self._alone -= bots if alone else set()
                self.release(bots)

    def outwait(self, bots: set[str]) -> None:
        """Between two waves: return once each of these has had a moment in no side job. A side job waits for none."""
        with self._changed:
            if threading.get_ident() not in self._threads:
                self._awaited |= bots & self._holds.keys()
                self._changed.wait_for(lambda: self._awaited.isdisjoint(bots))

    def may_deal(self, bots: Collection[str], cards: bytes) -> bool:
        with self._changed:
            return self._is_open(bots) and not any(cards in self._cards.get(bot, ()) for bot in bots)

    def try_hold(self, matches: Sequence[tuple[Collection[str], bytes]]) -> bool:
        """Whether these matches, each its bots and its cards, may begin now. If so, `release` their bots afterwards."""
        with self._changed:
            if not all(self.may_deal(*match) for match in matches):
                return False
            self.hold({bot for bots, _ in matches for bot in bots})
            for bots, cards in matches:
                for bot in bots:
                    self._cards[bot].add(cards)
            return True

    def hold(self, bots: set[str]) -> None:
        with self._changed:
            self._holds.update(bots)

    def release(self, bots: set[str]) -> None:
        with self._changed:
            self._holds -= Counter(bots)
            for bot in bots - self._holds.keys():
                self._cards.pop(bot, None)
                self._awaited.discard(bot)
            self._changed.notify_all()

    def holds(self) -> Counter[str]:
        """In how many jobs each bot is."""
        with self._changed:
            return self._holds.copy()

    def _is_open(self, bots: Collection[str]) -> bool:
        return self._awaited.isdisjoint(bots) and self._alone.isdisjoint(bots)

    def _has_none(self, bots: set[str]) -> bool:
        """Those that are busy get no new job until they have rested."""
        self._awaited |= (busy := bots & self._holds.keys())
        return not busy


side_jobs = SideJobs()
