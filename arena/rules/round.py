"""A settled round, in many games at once."""

from dataclasses import dataclass, field

from arena.rules.deck import Ints
from arena.rules.table import Table


@dataclass(slots=True)
class Round:
    table: Table
    """Every card is face up, and the scores include this round."""
    gains: Ints
    """A row for each game and a column for each seat. Extra plays are included."""
    next_dealers: Ints
    extras: list[Table] = field(default_factory=list)
    """The extra plays in the order played. Each table has one hand in each of some of the games."""

    @property
    def scores(self) -> Ints:
        return self.table.by_seat(self.table.scores)

    def extra_plays(self) -> dict[int, list[tuple[int, bytes]]]:
        """The seat and the cards of each extra play, by game."""
        plays: dict[int, list[tuple[int, bytes]]] = {}
        for extra in self.extras:
            for game, hand in zip(extra.games.tolist(), extra.sizes.nonzero()[0].tolist(), strict=True):
                plays.setdefault(game, []).append((hand % extra.rules.seats, extra.cards(hand)))
        return plays
