"""Where a seat stands in a round, and what it can be asked."""

from typing import Literal

Ask = Literal["play", "bet", "round_over"]

WAITING, PLAYING, STOOD, BUST, OUT, RESHUFFLED = range(6)
STATUS_NAMES = ("waiting", "playing", "stood", "bust", "out", "bust")
"""`RESHUFFLED` is a bust hand whose cards went back into the stock."""
