"""The exact value of a fixed strategy that looks at its own cards alone."""

import numpy as np

from arena.rules.arrays import Floats
from arena.rules.hands import SEVEN_AND_A_HALF, points_for
from arena.rules.options import Rules
from arena.solver.graph import EMPTY, HandGraph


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
