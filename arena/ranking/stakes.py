"""What the rules allow, and the deals so far may not have shown: rare events with large stakes."""

from arena.model.league import Variant
from arena.model.match import Style
from arena.rules.options import Rules

_UNSEEN = 3
"""An event that none of n deals has shown may still come in 3 of n: the rule of three, at 95%."""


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


def stakes_are_unsafe(variant: Variant, style: Style, games: int) -> bool:
    """Whether one bet of the largest size would outweigh the noise of all the bets in `games`, at their mean size."""
    rules = variant.rules
    if variant.unit != "chips":
        return False
    mean_bet = style.bet_total / style.bets if style.bets else rules.min_bet
    return (largest_bet(rules) / mean_bet) ** 2 > games * rules.rounds
