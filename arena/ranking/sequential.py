"""An interval that stays valid however often it is looked at.

It is Robbins's normal-mixture confidence sequence, with the variance estimated from the deals so far.
"""

import math

from arena.ranking.student import ALPHA

FIRST_LOOK = 200
"""Deals before the estimated variance can be trusted."""
_PRIOR_DEALS = 250
"""Sets where the interval is tightest for its size: at about eight times this many deals."""


def margin_of_error(deals: int, variance: float) -> float:
    """With chance 95%, the true mean is within this of the running mean at every look at once."""
    widened = deals + _PRIOR_DEALS
    return math.sqrt(max(0.0, variance) * widened * math.log(widened / _PRIOR_DEALS / ALPHA**2)) / deals
