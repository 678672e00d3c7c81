"""What one seat may see of many games at one moment. Nothing else about a game ever reaches a bot."""

import struct
from array import array
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Final

from arena.rules.hands import LONGEST_HAND
from arena.rules.status import Ask

PLACE = struct.Struct(f"<qqBB{LONGEST_HAND}s")
"""What lies before one seat: bet, score, status, number of cards, and the cards as the viewer sees them."""
ROUND = struct.Struct("<HB?")
"""A round's number, its dealer, and whether this is an extra play."""

GAME_HANDLE: Final = "H"
"""The array type of the numbers that tell a match's games apart."""

_COLUMNS = ("games", "rounds", "totals", "places")


@dataclass(slots=True)
class PackedViews:
    """A batch of views, packed by column so that a view decodes only what its bot looks at."""

    ask: Ask
    seat: int
    games: bytes
    rounds: bytes
    """A `ROUND` for each game."""
    totals: bytes
    places: bytes
    """A `PLACE` for each seat of each game."""
    gains: list[list[int]] = field(default_factory=list)
    """Once a round is over: each seat's gain, in each game."""
    extra_plays: dict[int, list[tuple[int, bytes]]] = field(default_factory=dict)
    """Once a round is over: the seat and cards of each extra play, by the game's place in this batch."""

    def __len__(self) -> int:
        return len(self.totals)

    def part(self, start: int, stop: int) -> "PackedViews":
        """The situations from `start` up to `stop`."""
        size = len(self)
        if start == 0 and stop >= size:
            return self

        def cut(column: bytes) -> bytes:
            width = len(column) // size
            return column[start * width : stop * width]

        return PackedViews(
            ask=self.ask,
            seat=self.seat,
            **{name: cut(getattr(self, name)) for name in _COLUMNS},
            gains=self.gains[start:stop],
            extra_plays={row - start: plays for row, plays in self.extra_plays.items() if start <= row < stop},
        )

    @staticmethod
    def joined(parts: Sequence["PackedViews"]) -> "PackedViews":
        """Single situations of one seat and kind of decision as one batch, each in a game of its own."""
        columns = {name: b"".join([getattr(part, name) for part in parts]) for name in _COLUMNS}
        return PackedViews(
            ask=parts[0].ask,
            seat=parts[0].seat,
            **columns | {"games": array(GAME_HANDLE, range(len(parts))).tobytes()},
            gains=[gains for part in parts for gains in part.gains],
            extra_plays={row: part.extra_plays[0] for row, part in enumerate(parts) if part.extra_plays},
        )
