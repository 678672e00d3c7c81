"""A round of the points game, played for the highest expected score; and the value of any fixed strategy."""

from dataclasses import dataclass

import numpy as np

from arena.game.rules.arrays import Floats, Ints
from arena.game.rules.hands import SEVEN_AND_A_HALF, points_for
from arena.game.rules.options import Rules
from arena.game.solver.hands import live_hands
from arena.game.solver.lattice import Prospects


@dataclass(frozen=True, slots=True)
class PointsStrategy:
    """A strategy: the chance of drawing to each hand, in a round and in an extra play."""

    draws: Floats
    extra_draws: Floats


class PointsRound:
    """A seat that sees no cards but its own: the first to play, or any seat in an extra play."""

    def __init__(self, rules: Rules) -> None:
        self.rules = rules
        self.hands = live_hands(rules.matta)
        self.turn = self.hands.turn()
        self.chances = self.hands.chances()
        self._points = np.array([points_for(total, rules) / 2 for total in self.hands.totals.tolist()])
        self._exact = self.hands.totals == SEVEN_AND_A_HALF

    def standing_at(self, total: float) -> PointsStrategy:
        draws = self.turn.legal((self.hands.totals < 2 * total).astype(float))
        return PointsStrategy(draws, draws)

    def value(self, strategy: PointsStrategy) -> float:
        """Points a round, extra plays included."""
        return float(self.prospects(strategy.extra_draws, is_extra_play=False, draws=strategy.draws).at_start)

    def best(self) -> PointsStrategy:
        # An extra play's best strategy depends on what the next one is worth, so improve until it settles.
        draws = self.standing_at(0).draws
        while self._extra_value(better := self.prospects(draws, is_extra_play=True).draws) > self._extra_value(draws):
            draws = better
        return PointsStrategy(self.prospects(draws, is_extra_play=False).draws, draws)

    def prospects(
        self, extra_draws: Floats, is_extra_play: bool, draws: Floats | None = None, gone: Ints | None = None
    ) -> Prospects:
        """Under `draws`, or else best play, from a deck without `gone`. Extra plays follow `extra_draws`."""
        bonus = self._extra_value(extra_draws) if self._earns_another(is_extra_play) else 0.0
        chances = self.chances if gone is None else self.hands.chances(gone)
        return self.turn.prospects(chances * (self._points + bonus * self._exact), draws)

    def extra_plays(self, strategy: PointsStrategy) -> float:
        """How many extra plays follow a round, on average."""
        if not self._earns_another(is_extra_play=False):
            return 0.0
        return self._exact_chance(strategy.draws) * self._chain(strategy.extra_draws)

    def _earns_another(self, is_extra_play: bool) -> bool:
        return self.rules.extra_play == "chain" or (self.rules.extra_play == "once" and not is_extra_play)

    def _exact_chance(self, draws: Floats) -> float:
        return float((self.turn.stands(draws) * self.chances)[self._exact].sum())

    def _chain(self, draws: Floats) -> float:
        """How many extra plays one becomes, on average."""
        return 1 / (1 - self._exact_chance(draws)) if self._earns_another(is_extra_play=True) else 1.0

    def _extra_value(self, draws: Floats) -> float:
        return float((self.turn.stands(draws) * self.chances * self._points).sum()) * self._chain(draws)
