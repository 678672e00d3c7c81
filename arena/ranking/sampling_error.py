"""How far a mean over a sample of tables may be from the mean over all of them.

Tables differ mostly in who else sits there: a wild bettor enriches everyone. A balanced sample gives each bot
nearly the same rivals, so most of that spread cancels, and counting it all would make intervals far too wide.
So each bot's effect on its table-mates is fitted by least squares. The error is then the spread that those
effects leave unexplained, plus what the sample's unevenness makes of them.
"""

import numpy as np

from arena.rules.arrays import Bools, Floats, Ints

_LEAST_TABLES = 5
"""With fewer for any bot, nothing is fitted and all the spread counts."""


def sampling_error(seated: Ints, scores: Floats, weights: Floats, means: Floats) -> tuple[Floats, Floats, Ints]:
    """The covariance of the means from the spread between tables, their shift, and their degrees of freedom.

    The first three arguments have a row for each table and a column for each of its bots: the bot's number,
    its mean there, and that table's share in its overall mean.
    """
    bots = len(means)
    seen = np.bincount(seated.ravel(), minlength=bots)
    residuals, shift, degrees = scores - means[seated], np.zeros(bots), seen - 1
    if seen.min() >= _LEAST_TABLES:
        effects = _effects(seated, residuals, seen)
        table_effects = effects[seated].sum(axis=1, keepdims=True)
        met = np.bincount(seated.ravel(), (weights * table_effects).ravel(), bots)
        residuals = residuals - (table_effects - met[seated])
        shift = met - _usual_table_effects(effects, seen == len(seated), seated.shape[1])
        degrees = seen - 2
    spreads = weights * residuals * np.sqrt(seen / np.maximum(1, degrees))[seated]
    return _sum_of_products(seated, spreads, bots), shift, degrees


def sum_by_pair(seated: Ints, values: Floats, bots: int) -> Floats:
    """Adds up a value for each two seats of each table, by the two bots that sit there."""
    total = np.zeros((bots, bots))
    np.add.at(total, (seated[:, :, None], seated[:, None, :]), values)
    return total


def _sum_of_products(seated: Ints, values: Floats, bots: int) -> Floats:
    return sum_by_pair(seated, values[:, :, None] * values[:, None, :], bots)


def _effects(seated: Ints, residuals: Floats, seen: Ints) -> Floats:
    """Solves the normal equations, in which each bot's own level is already taken out."""
    bots, seats = len(seen), seated.shape[1]
    meetings = _sum_of_products(seated, np.ones(seated.shape), bots)
    left = seats * meetings - meetings @ (meetings / seen[:, None])
    right = np.bincount(seated.ravel(), residuals.sum(axis=1).repeat(seats), bots)
    effects: Floats = np.linalg.lstsq(left, right, rcond=1e-9)[0]
    return effects


def _usual_table_effects(effects: Floats, is_always_seated: Bools, seats: int) -> Floats:
    """The sum of the effects at each bot's average table of the whole round robin, or of the whole gauntlet."""
    fixed, free = effects[is_always_seated], effects[~is_always_seated]
    others = seats - len(fixed)
    if len(free) < 2:
        return np.full(len(effects), effects.sum())
    as_one_of_them = effects + (free.sum() - effects) * (others - 1) / (len(free) - 1)
    usual: Floats = fixed.sum() + np.where(is_always_seated, free.mean() * others, as_one_of_them)
    return usual
