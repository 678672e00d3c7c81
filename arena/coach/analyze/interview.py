"""Puts spots to a bot's real process, and counts its answers."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np
from tqdm import tqdm

from arena.api.situation import sight_of
from arena.api.view import Setting
from arena.coach.analyze.scene import Scene
from arena.errors import ArenaError
from arena.model.config import Entrant, RankBy
from arena.model.match import Conditions, SeatRecord
from arena.referee.seats import MatchCutShort, Seats
from arena.rules.deck import Floats, Ints
from arena.rules.options import Rules
from arena.runner.player import MOST_PACKED, BotPlayer
from arena.solver.spots import RoleName, Spot
from arena.text import printable


@dataclass(frozen=True, slots=True)
class Tally:
    """For each spot: how often the bot was asked, and how often it hit."""

    asked: Ints
    hits: Ints

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(self.asked + other.asked, self.hits + other.hits)

    @property
    def chances(self) -> Floats:
        chances: Floats = self.hits / self.asked
        return chances

    @property
    def varies(self) -> bool:
        return bool(((self.hits > 0) & (self.hits < self.asked)).any())


@dataclass(frozen=True, slots=True)
class Subject:
    """A bot, and how it is run."""

    entrant: Entrant
    rank_by: RankBy
    conditions: Conditions
    record: SeatRecord
    """Its decisions and faults, over all its processes."""

    def hits(self, scene: Scene, role: RoleName, spots: Sequence[Spot], times: Ints) -> Tally:
        """Ask about each spot so many times, in a fresh process. A fault counts as standing."""
        views = {index: scene.view(role, spots[index]) for index in np.flatnonzero(times).tolist()}
        questions = np.repeat(np.arange(len(spots)), times)
        hits = np.zeros(len(spots), dtype=int)
        if not views:
            return Tally(times, hits)
        bet_views = {spots[index].cards[0] for index in views} if role == "player" else set()
        betting = {first: scene.bet_view(first) for first in bet_views}
        with self._seated(scene.rules, next(iter(views.values())).seat) as (seats, bets):
            for batch in _batches(questions, f"Asking as {role.replace('_', ' ')}"):
                if betting and bets:  # As in a game, so that `play` finds whatever `bet` has remembered.
                    before = [betting[spots[index].cards[0]] for index in batch]
                    seats.bets(sight_of(before), [before[0].max_bet] * len(batch))
                np.add.at(hits, batch, seats.moves(sight_of([views[index] for index in batch])))
        return Tally(times, hits)

    def bets(self, scene: Scene, first_cards: Sequence[int], times: int) -> Ints:
        """A row of bets for each kind of first card."""
        views = [scene.bet_view(first) for first in first_cards]
        with self._seated(scene.rules, views[0].seat) as (seats, bets):
            if not bets:
                return np.full((len(views), times), scene.rules.min_bet)
            return np.array([seats.bets(sight_of([view] * times), [view.max_bet] * times) for view in views])

    @contextmanager
    def _seated(self, rules: Rules, seat: int) -> Iterator[tuple[Seats, bool]]:
        """The bot's process behind a referee's checks, and whether it places its own bets."""
        setting = Setting(rules, self.rank_by, self.entrant.params, f"analyze/{self.record.decisions}")
        player = BotPlayer(self.entrant, seat, setting, self.conditions)
        player.record = self.record
        name = printable(self.entrant.name)
        with player:
            try:
                if self.record.verdict:
                    raise MatchCutShort
                yield Seats(rules, [player] * rules.seats), "bet" in player.asks
            except MatchCutShort:
                raise ArenaError(f"{name} cannot be analyzed: {printable(self.record.verdict)}") from None
        if not self.conditions.limits.allows_faults(self.record.faults, self.record.decisions):
            first = self.record.first_faults[0]
            raise ArenaError(
                f"{name} cannot be analyzed: {self.record.faults:,} of its {self.record.decisions:,} answers "
                f"were faults. The first: {printable(first.message)} ({printable(first.situation)})"
            )


def _batches(questions: Ints, title: str) -> Iterator[list[int]]:
    with tqdm(total=len(questions), desc=title, unit="", delay=2, leave=False, disable=None) as progress:
        for start in range(0, len(questions), MOST_PACKED):
            batch = questions[start : start + MOST_PACKED].tolist()
            yield batch
            progress.update(len(batch))
