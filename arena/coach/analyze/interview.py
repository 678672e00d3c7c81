"""Puts decisions to a bot's real process, and counts its answers."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import NoReturn

import numpy as np

from arena.api.situation import pack_situations
from arena.api.view import Setting, View
from arena.coach.analyze.context import Context
from arena.errors import ArenaError
from arena.model.bot import Bot
from arena.model.league import RankBy
from arena.model.match import Conditions, SeatRecord
from arena.referee.seats import MatchCutShort, Player, Seats
from arena.rules.arrays import Floats, Ints
from arena.rules.options import Rules
from arena.runner.player import MOST_PACKED
from arena.solver.decisions import Decision, RoleName
from arena.text import printable
from arena.workers.inline import seated

Progress = Callable[[str, int, int], None]
"""Takes what is being asked, how many of those questions are answered, and how many there are."""


@dataclass(frozen=True, slots=True)
class HitCounts:
    """For each decision: how often the bot was asked, and how often it hit."""

    asked: Ints
    hits: Ints

    def __add__(self, other: "HitCounts") -> "HitCounts":
        return HitCounts(self.asked + other.asked, self.hits + other.hits)

    @property
    def chances(self) -> Floats:
        chances: Floats = self.hits / self.asked
        return chances

    @property
    def varies(self) -> bool:
        return bool(((self.hits > 0) & (self.hits < self.asked)).any())


class Interview(ExitStack):
    """A bot that is being asked. It has a process for each seat that it is put in, until it is closed."""

    def __init__(self, bot: Bot, rank_by: RankBy, conditions: Conditions, progress: Progress | None) -> None:
        super().__init__()
        self.record = SeatRecord(bot.name)
        """Its decisions and faults, over all its processes."""
        self._bot = bot
        self._rank_by = rank_by
        self._conditions = conditions
        self._progress = progress
        self._players: dict[tuple[Rules, int], Player] = {}

    def hits(self, context: Context, role: RoleName, decisions: Sequence[Decision], times: Ints) -> HitCounts:
        """Ask about each decision so many times. A fault counts as standing."""
        asked = np.flatnonzero(times).tolist()
        views = dict(zip(asked, context.views(role, [decisions[index] for index in asked]), strict=True))
        first_cards = {decisions[index].cards[0] for index in views} if role == "player" else set()
        betting = {first: context.bet_view(first) for first in first_cards}
        hits = np.zeros(len(decisions), dtype=int)
        for batch in self._batches(
            np.repeat(np.arange(len(decisions)), times), f"Asking {self._bot.name} as {role.replace('_', ' ')}"
        ):
            if betting:  # As in a game, so that `play` finds whatever `bet` has remembered.
                self.bets([betting[decisions[index].cards[0]] for index in batch])
            with self._seated(views[batch[0]]) as (seats, _):
                np.add.at(hits, batch, [*seats.moves(pack_situations([views[index] for index in batch]))])
        return HitCounts(times, hits)

    def bets(self, views: Sequence[View]) -> list[int]:
        with self._seated(views[0]) as (seats, player):
            if "bet" not in player.asks:
                return [views[0].min_bet] * len(views)
            return seats.bets(pack_situations(views), [views[0].max_bet] * len(views))

    @contextmanager
    def _seated(self, view: View) -> Iterator[tuple[Seats, Player]]:
        """The process for this view's seat, behind a referee's checks. It refuses a bot that a league would."""
        record, place = self.record, (view.rules, view.seat)
        if place not in self._players:
            setting = Setting(view.rules, self._rank_by, self._bot.params, f"analyze/{len(self._players)}")
            player = self.enter_context(seated(self._bot, view.seat, setting, self._conditions))
            record.disqualified_for = record.disqualified_for or player.record.disqualified_for
            player.record = record
            self._players[place] = player
        try:
            if record.disqualified_for:
                raise MatchCutShort
            yield Seats(view.rules, [self._players[place]] * view.rules.seats), self._players[place]
        except MatchCutShort:
            self._refuse(record.disqualified_for)
        if not self._conditions.limits.allows_faults(record.faults, record.decisions):
            first = record.first_faults[0]
            self._refuse(
                f"{record.faults:,} of its {record.decisions:,} answers were faults. "
                f"The first: {first.message} ({first.situation})"
            )

    def _refuse(self, reason: str) -> NoReturn:
        raise ArenaError(printable(f"{self._bot.name} cannot be analyzed: {reason}"))

    def _batches(self, questions: Ints, title: str) -> Iterator[list[int]]:
        for start in range(0, len(questions), MOST_PACKED):
            batch = questions[start : start + MOST_PACKED].tolist()
            yield batch
            if self._progress:
                self._progress(title, start + len(batch), len(questions))
