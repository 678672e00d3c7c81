"""A round of the points game, played for the highest expected score; and the value of any fixed strategy."""

from dataclasses import dataclass

import numpy as np

from arena.game.rules.arrays import Floats, Ints
from arena.game.rules.hands import SEVEN_AND_A_HALF, points_for
from arena.game.rules.options import Rules
from arena.game.solver.hands import live_hands
from arena.game.solver.lattice import EMPTY, HandGraph, Prospects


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
        while self._extra_value(better := self.prospects(draws, True).draws) > self._extra_value(draws):
            draws = better
        return PointsStrategy(self.prospects(draws, False).draws, draws)

    def prospects(
        self, extra_draws: Floats, is_extra_play: bool, draws: Floats | None = None, gone: Ints | None = None
    ) -> Prospects:
        """Under `draws`, or else best play, from a deck without `gone`. Extra plays follow `extra_draws`."""
        bonus = self._extra_value(extra_draws) if self._earns_another(is_extra_play) else 0.0
        chances = self.chances if gone is None else self.hands.chances(gone)
        return self.turn.prospects(chances * (self._points + bonus * self._exact), draws)

    def extra_plays(self, strategy: PointsStrategy) -> float:
        """How many extra plays follow a round, on average."""
        return self._earns_another(False) * self._exact_chance(strategy.draws) * self._chain(strategy.extra_draws)

    def _earns_another(self, is_extra_play: bool) -> bool:
        return self.rules.extra_play == "chain" or (self.rules.extra_play == "once" and not is_extra_play)

    def _exact_chance(self, draws: Floats) -> float:
        return float((self.turn.stands(draws) * self.chances)[self._exact].sum())

    def _chain(self, draws: Floats) -> float:
        """How many extra plays one becomes, on average."""
        return 1 / (1 - self._earns_another(True) * self._exact_chance(draws))

    def _extra_value(self, draws: Floats) -> float:
        return float((self.turn.stands(draws) * self.chances * self._points).sum()) * self._chain(draws)


def stands_at(graph: HandGraph, total: float) -> Floats:
    """The strategy that draws below `total` points, as the chance of drawing to each hand."""
    return (graph.totals < 2 * total).astype(float)


def hand_values(graph: HandGraph, draws: Floats, on_standing: Floats) -> Floats:
    """What each hand is worth to a seat that draws to it with chance `draws`.

    `on_standing` has a row for each hand, and may have a column for each of several payoffs.
    """
    values = on_standing.astype(float).reshape(len(draws), -1)
    draws = np.where(graph.sizes == 0, 1.0, draws * graph.can_draw)
    chances = graph.chances
    for size in range(graph.sizes.max(), -1, -1):
        hands = ((graph.sizes == size) & (draws > 0)).nonzero()[0]
        on_drawing = (chances[hands, :, None] * values[graph.after[hands]]).sum(axis=1)
        values[hands] += draws[hands, None] * (on_drawing - values[hands])
    return values.reshape(on_standing.shape)


def points_values(graph: HandGraph, rules: Rules, draws: Floats, extra_draws: Floats) -> tuple[Floats, Floats]:
    """The points to come from each hand of the points game: in a round, and in an extra play."""
    points = np.array([points_for(total, rules) / 2 for total in graph.totals.tolist()])
    exact = (graph.totals == SEVEN_AND_A_HALF).astype(float)
    extra, again = hand_values(graph, extra_draws, np.stack([points, exact], axis=1)).T
    if rules.extra_play == "chain":
        extra = extra + again * extra[EMPTY] / (1 - again[EMPTY])
    bonus = 0.0 if rules.extra_play == "none" else extra[EMPTY]
    return hand_values(graph, draws, points + bonus * exact), extra
