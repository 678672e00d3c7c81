"""A tournament harness for bots that play seven and a half.

The names in `__all__` are public and stay. Every submodule is private and may change.
"""

from arena.api.moves import HIT, STAND
from arena.api.simulation import simulate
from arena.api.situation import situation
from arena.api.view import Seat, View, total
from arena.rules.cards import Card
from arena.rules.options import Rules, make_rules

__all__ = ["HIT", "STAND", "Card", "Rules", "Seat", "View", "make_rules", "simulate", "situation", "total"]
