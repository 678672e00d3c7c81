"""What one seat may see of many games at one moment. Nothing else about a game ever reaches a bot."""

import struct
from dataclasses import dataclass, field
from typing import Final

from arena.rules.hands import LONGEST_HAND
from arena.rules.status import Ask

PLACE = struct.Struct(f"<qqBB{LONGEST_HAND}s")
"""What lies before one seat for all to see: bet, score, status, number of cards, and the cards."""

GAME_HANDLE: Final = "H"
"""The array type of the numbers that tell a match's games apart."""


@dataclass(slots=True)
class PackedViews:
    """A batch of situations, packed by column so that a view decodes only what its bot looks at."""

    ask: Ask
    seat: int
    round: int
    is_extra_play: bool
    games: bytes
    dealers: bytes
    first_cards: bytes
    """This seat's own face-down card in each game."""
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

        games, dealers, first_cards, totals, places = map(
            cut, (self.games, self.dealers, self.first_cards, self.totals, self.places)
        )
        extra_plays = {row - start: plays for row, plays in self.extra_plays.items() if start <= row < stop}
        return PackedViews(
            *(self.ask, self.seat, self.round, self.is_extra_play),
            *(games, dealers, first_cards, totals, places),
            *(self.gains[start:stop], extra_plays),
        )
