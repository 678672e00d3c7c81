"""What a hand is worth: its total, its points, and what it wins from the bank. And where its seat stands."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, Literal

from arena.game.rules.cards import HALVES, KING_OF_COINS

if TYPE_CHECKING:
    from arena.game.rules.options import Rules

Ask = Literal["play", "bet", "round_over"]
WAITING, PLAYING, STOOD, BUST, OUT, RESHUFFLED = range(6)
STATUS_NAMES = ("waiting", "playing", "stood", "bust", "out", "bust")
"""`RESHUFFLED` is a bust hand whose cards went back into the stock."""
SEVEN_AND_A_HALF = 15
HIGHEST_TOTAL = 28
"""A seven drawn to a total of seven."""
LONGEST_HAND = 14
"""Twelve figures, an ace and one card more."""
_MATTA_VALUES = {"any": tuple(range(1, 15)), "whole": (1, *range(2, 15, 2)), "none": (1,)}


@dataclass(frozen=True, slots=True, order=True)
class Hand:
    """All that matters of a finished hand."""

    total: int
    size: int

    @property
    def is_bust(self) -> bool:
        return self.total > SEVEN_AND_A_HALF

    @property
    def is_exact(self) -> bool:
        return self.total == SEVEN_AND_A_HALF

    @property
    def is_reale(self) -> bool:
        return self.is_exact and self.size == 2


def best_total(low: int, has_king_of_coins: bool, matta: str) -> int:
    """The total of a hand that counts `low` when the king of coins is taken as a plain figure."""
    if not has_king_of_coins:
        return low
    totals = (low - 1 + value for value in _MATTA_VALUES[matta])
    return max((total for total in totals if total <= SEVEN_AND_A_HALF), default=low)


def total_of(cards: Sequence[int], rules: "Rules") -> int:
    return best_total(sum(HALVES[card] for card in cards), KING_OF_COINS in cards, rules.matta)


def points_for(total: int, rules: "Rules") -> int:
    """The score of a hand in the points game."""
    if total == SEVEN_AND_A_HALF:
        return round(2 * rules.exact_points)
    return total if total < SEVEN_AND_A_HALF else 0


def payoff(player: Hand, bank: Hand, rules: "Rules") -> int:
    """What a player gains from the bank, in bets."""
    if player.is_bust:
        return -1
    ours = (player.total, rules.reale_wins_ties and player.is_reale)
    theirs = (bank.total, rules.reale_wins_ties and bank.is_reale)
    if bank.is_bust or ours > theirs:
        return max(rules.reale_pays if player.is_reale else 1, rules.exact_pays if player.is_exact else 1)
    return 0 if ours == theirs and rules.ties == "push" else -1


@cache
def largest_payoff(rules: "Rules") -> int:
    """The most that a player can gain from the bank or lose to it, in bets."""
    hands = [Hand(total, size) for total in range(1, SEVEN_AND_A_HALF + 2) for size in (2, 3)]
    return max(abs(payoff(player, bank, rules)) for player in hands for bank in hands)
