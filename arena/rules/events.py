"""What the rules say as it happens, so that no one else need know the order of play."""

from collections.abc import Callable
from typing import Any, Literal

from numpy.typing import NDArray

from arena.rules.arrays import Ints

Event = Literal[
    "draws_lot",  # With the cards.
    "starts_round",
    "sits_out",
    "bets",  # With the chips.
    "is_dealt",  # With the cards.
    "decides",  # With whether each hand hits.
    "draws",  # With the cards.
    "ends_turn",
    "turns_up",
    "showdown",
    "starts_extra_play",
    "void",
    "settled",
]

Listener = Callable[[Event, Ints, NDArray[Any]], None]
"""Takes an event, the hands to which it has just happened, and a value for each if the event has any.

What happens to a whole table is told of the dealer's hand.
"""
