"""What the rules allow, and the deals so far may not have shown: rare events with large stakes."""

from arena.model.league import Variant
from arena.rules.hands import SEVEN_AND_A_HALF
from arena.rules.options import Rules

_UNSEEN = 3
"""An event that none of n deals has shown may still come in 3 of n: the rule of three, at 95%."""
_LEFT_WITHOUT_LUCK = 0.3
"""About this share of a hand's stake is left in its result once luck is taken out."""


def largest_bet(rules: Rules) -> int:
    return min(rules.max_bet, rules.chips * rules.seats)


def largest_swing(variant: Variant) -> float:
    """The most that one bot can gain on one rival in a game. Of a chain of extra plays, it counts the first."""
    rules = variant.rules
    if variant.rank_by == "wins":
        return 1.0
    if rules.game == "points":
        return rules.rounds * rules.exact_points * (1 if rules.extra_play == "none" else 2)
    return rules.rounds * largest_bet(rules) * max(rules.reale_pays, rules.exact_pays)


def unseen_gap(variant: Variant, deals: int) -> float:
    """How far events too rare to have come up yet could move a lead."""
    return _UNSEEN * largest_swing(variant) / deals


def unseen_event(variant: Variant) -> float:
    """What one hand at the highest stakes does to a deal's score. Every estimate allows for one that has not come up.

    The deals played say nothing of a bet that a bot makes once in 500. Under usual stakes this widens an interval
    little, and where the rules allow far larger bets it widens it a lot.
    """
    rules = variant.rules
    stake = {"wins": 1, "points": SEVEN_AND_A_HALF / 2, "chips": largest_bet(rules)}[variant.unit]
    return _LEFT_WITHOUT_LUCK * stake / rules.seats
