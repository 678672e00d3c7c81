"""Gathers short matches into groups, each of which one worker plays side by side."""

from collections import deque

from arena.model.limits import LEAST_DECISIONS
from arena.model.match import MatchRecord, MatchSpec

_QUICK_SECONDS = 0.00025
"""A move. Beside a slower bot, the referee's work is too small to be worth sharing."""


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
