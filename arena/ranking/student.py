"""Student's t distribution. Importing scipy for it would take longer than a small league does."""

import math
from collections.abc import Sequence
from functools import cache
from statistics import NormalDist

ALPHA = 0.05
_MANY = 200


def two_sided(t: float, degrees: int) -> float:
    """The chance of a value at least this far from zero."""
    t = abs(t)
    if degrees > _MANY:
        z = math.sqrt((degrees - 0.5) * math.log1p(t * t / degrees))
        return 2 * NormalDist().cdf(-z)
    # For whole degrees of freedom the distribution is a finite series in the angle.
    angle = math.atan(t / math.sqrt(degrees))
    is_odd = degrees % 2
    term, series = math.cos(angle) if is_odd else 1.0, 0.0
    for power in range(is_odd, degrees - 1, 2):
        series += term
        term *= math.cos(angle) ** 2 * (power + 1) / (power + 2)
    inside = math.sin(angle) * series
    return max(0.0, 1 - (2 / math.pi * (angle + inside) if is_odd else inside))


@cache
def critical(degrees: int, alpha: float = ALPHA) -> float:
    low, high = 0.0, 1e4
    for _ in range(45):
        middle = (low + high) / 2
        low, high = (middle, high) if two_sided(middle, degrees) > alpha else (low, middle)
    return high


def holm(chances: Sequence[float]) -> list[bool]:
    """Which of many differences are real, such that the chance of any false claim is at most `ALPHA`."""
    real = [False] * len(chances)
    for passed, index in enumerate(sorted(range(len(chances)), key=chances.__getitem__)):
        if chances[index] > ALPHA / (len(chances) - passed):
            break
        real[index] = True
    return real
