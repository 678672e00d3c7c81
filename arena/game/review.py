"""The record of a reviewed game: what each decision cost, what each card brought, and the expected result.

The coach makes it, and the replay viewer draws it. As JSON, these fields are public.
"""

from typing import Literal

from msgspec import Struct

Unit = Literal["chips", "points", "wins"]
"""`wins` is the chance of winning the game, from 0 to 1."""
Move = Literal["hit", "stand"] | int
"""A number is a bet of so many chips."""


class ReviewedDecision(Struct, kw_only=True):
    """A bet, or a choice to hit or stand, judged on what that seat could see."""

    step: int
    """The game's bets, choices and cards are counted together, from 1. The lot for the first dealer is left out."""
    round: int
    seat: int
    cards: list[str]
    """What the seat held, the face-down card first."""
    did: Move
    better: Move
    """The same as `did`, unless another move is better by more than the error."""
    cost: float
    """What `better` would have gained the seat on average. 0 if it is the same as `did`."""
    error: float
    """Half the 95% interval of the gap between the two moves; or the solver's own error, which by score is 0."""
    is_fault: bool = False
    """The referee made this move, after a fault of the bot. It is no mistake of the author's."""


class CardLuck(Struct, kw_only=True):
    step: int
    round: int
    seat: int
    card: str
    luck: float
    """How much the card changed the expected result of the seat that got it."""
    error: float


class Review(Struct, kw_only=True):
    unit: Unit
    """Of every cost, luck, error and expected result."""
    is_exact: bool
    """Whether the solver gave the costs. If not, they come from rollouts."""
    decisions: list[ReviewedDecision]
    """In the order played."""
    cards: list[CardLuck]
    """In the order dealt."""
    expected: list[list[float]]
    """Each seat's expected result: before the game, and then after each step. The last is the result itself.

    It knows every card dealt so far, the face-down ones too. Chips are counted from those with which a seat starts.
    """
