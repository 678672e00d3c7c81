"""Keeps the rotations of a deal apart, so that no bot can be told the cards that it is about to meet.

A wave is a set of matches of which no two have the same cards. Whoever plays matches side by side must let a wave
end, with all its processes, before the next one starts. To keep only the two rotations apart would not do: a process
in a third match could hear from the first and tell the second, or hand the cards on to one that does.
"""

import threading
from collections.abc import Iterable, Iterator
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
    """What other threads play meanwhile, such as a site's checks and practice. It could span two waves of a league."""

    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._bots: dict[int, set[str]] = {}
        """The names in each side job, by its thread."""
        self._awaited: set[str] = set()

    @contextmanager
    def playing(self, bots: set[str]) -> Iterator[None]:
        """Do a side job of these bots. It waits while a league waits for their last one, or a chain could never end."""
        with self._changed:
            self._changed.wait_for(lambda: self._awaited.isdisjoint(bots))
            self._bots[threading.get_ident()] = bots
        try:
            yield
        finally:
            with self._changed:
                del self._bots[threading.get_ident()]
                self._awaited &= self._busy()
                self._changed.notify_all()

    def outwait(self, bots: set[str]) -> None:
        """Between two waves: return once each of these has had a moment in no side job. A side job waits for none."""
        with self._changed:
            if threading.get_ident() not in self._bots:
                self._awaited |= bots & self._busy()
                self._changed.wait_for(lambda: self._awaited.isdisjoint(bots))

    def _busy(self) -> set[str]:
        return {bot for bots in self._bots.values() for bot in bots}


side_jobs = SideJobs()
