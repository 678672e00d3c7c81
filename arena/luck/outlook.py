"""Rough chances of winning a game, from the scores and the rounds left. Arrays have a row for each playing position.

Each final score is taken as its expected value plus noise. The chance that it is the highest is then a softmax.
"""

import numpy as np

from arena.rules.arrays import Floats, Ints
from arena.rules.options import Rules

_LOGISTIC = 1.702
"""The logistic curve of this many standard deviations is the nearest to the normal one."""
_LEAST_VARIANCE = 1e-3
"""With no round left, the highest score wins, and equal scores share."""
_BANK_STAYS = {"never": 1.0, "on_reale": 0.85, "on_exact": 0.8}
"""About how much of the bank's hold on its seat lasts from one round to the next."""
_SAME_BANK = 0.35
"""About the correlation between two players' gains in a round."""


def win_chances(scores: Floats, variance: Floats) -> Floats:
    """`variance` is that of the gap between two of the final scores."""
    leads = (scores - scores.max(axis=0)) * steepness(variance)
    weights = np.exp(leads, dtype=np.float32)
    chances: Floats = weights / weights.sum(axis=0)
    return chances


def steepness(variance: Floats) -> Floats:
    return _LOGISTIC / np.sqrt(variance + _LEAST_VARIANCE)


def chips_to_come(
    rules: Rules, stakes: Floats, rounds_left: Ints, mean: float, variance: float
) -> tuple[Floats, Floats]:
    """What each seat can expect of the later rounds if it bets `stakes`, and the variance that they add to a gap.

    `mean` and `variance` are those of a player's gain per chip.
    """
    seats, positions = rules.seats, np.arange(rules.seats)[:, None]
    if rules.bank_passes == "each_round":
        as_bank = (rounds_left - positions + seats - 1) // seats
    else:
        stays = np.cumsum(_BANK_STAYS[rules.bank_passes] ** np.arange(rules.rounds))[rounds_left] - 1
        as_bank = rounds_left / seats + stays * ((positions == seats - 1) - 1 / seats)
    as_player = rounds_left - as_bank
    gains = mean * (as_player * stakes - as_bank * (stakes.sum(axis=0) - stakes))
    together = _SAME_BANK * rounds_left * (seats - 1) * (seats - 2) * stakes.mean(axis=0) ** 2
    of_gap = 2 * variance * (2 * (as_player * stakes**2).sum(axis=0) + together) / (seats - 1)
    # A few bets won or lost are spread more flatly than a normal curve. A little more variance fits them better.
    return gains, of_gap * (1 + 1 / ((seats - 1) * np.maximum(rounds_left, 1)))
