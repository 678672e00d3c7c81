"""What lies on the table, in many games at once: during a round, and once it is settled."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import accumulate

import numpy as np
from numpy.typing import NDArray

from arena.game.rules.arrays import Bools, Ints, as_items
from arena.game.rules.cards import DECK, FACE_DOWN, HALVES, KING_OF_COINS
from arena.game.rules.hands import HIGHEST_TOTAL, LONGEST_HAND, WAITING, best_total
from arena.game.rules.options import Rules

# A hand's count is the sum of these: what its cards make at the least, plus a mark if it holds the king of coins.
_KING_MARK = HIGHEST_TOTAL + 1
_COUNTS = np.array([HALVES[card] + _KING_MARK * (card == KING_OF_COINS) for card in DECK])
_NO_CARDS = np.void(bytes([FACE_DOWN]).ljust(LONGEST_HAND, b"\0"))
_BY_ROW = ("rounds", "dealers", "is_extra_play")
_BY_HAND = ("bets", "scores", "status", "sizes", "shown", "first_cards", "totals", "counts")
EXTRA_PLAY = np.dtype([("seat", np.uint8), ("total", np.uint8), ("size", np.uint8), ("cards", np.uint8, LONGEST_HAND)])
ExtraPlays = np.ndarray[tuple[int, ...], np.dtype[np.void]]


@cache
def _totals_by_count(matta: str) -> Ints:
    lows = range(_KING_MARK)
    return np.array([best_total(low, king, matta) for king in (False, True) for low in lows], dtype=np.uint8)


@cache
def _playing_orders(seats: int) -> Ints:
    """A column for each dealer: play starts at the next seat, and ends with the dealer."""
    return (np.arange(1, seats + 1)[:, None] + np.arange(seats)) % seats


@dataclass
class Table:
    """One row for each game, and one hand for each seat of a row: hand `row * seats + seat`."""

    rules: Rules

    # By row. All may see these.
    rounds: Ints
    dealers: Ints
    is_extra_play: Bools

    # By hand. All may see these.
    bets: Ints
    scores: Ints
    status: Ints
    sizes: Ints
    shown: Ints
    """Each hand's cards, with `FACE_DOWN` for a first card that is not turned up."""

    # By hand. Only the hand's own seat may see these.
    first_cards: Ints
    totals: Ints
    counts: Ints

    @classmethod
    def empty(cls, rules: Rules, games: int) -> "Table":
        hands = games * rules.seats
        table = cls(
            rules=rules,
            rounds=np.zeros(games, dtype=np.intp),
            dealers=np.zeros(games, dtype=np.intp),
            is_extra_play=np.zeros(games, dtype=bool),
            bets=np.zeros(hands, dtype=np.int64),
            scores=np.zeros(hands, dtype=np.int64),
            status=np.zeros(hands, dtype=np.uint8),
            sizes=np.zeros(hands, dtype=np.uint8),
            shown=np.zeros((hands, LONGEST_HAND), dtype=np.uint8),
            first_cards=np.full(hands, FACE_DOWN, dtype=np.uint8),
            totals=np.zeros(hands, dtype=np.uint8),
            counts=np.zeros(hands, dtype=np.intp),
        )
        table.shown[:, 0] = FACE_DOWN
        return table

    def __getstate__(self) -> dict[str, object]:
        """A copy of `shown_hands` would no longer be the same memory as `shown`."""
        return {name: value for name, value in vars(self).items() if name != "shown_hands"}

    @cached_property
    def shown_hands(self) -> NDArray[np.void]:
        return as_items(self.shown)

    @cached_property
    def _hands_by_row(self) -> Ints:
        return self.by_seat(np.arange(len(self.totals)))

    def hands(self, games: Ints) -> Ints:
        """Every hand of these games, by game and then by seat."""
        return self._hands_by_row.take(games, axis=0).ravel()

    def in_playing_order(self, games: Ints) -> Ints:
        """Every hand of these games: a column for each game, from the first to play down to the dealer."""
        return games * self.rules.seats + _playing_orders(self.rules.seats).take(self.dealers[games], axis=1)

    def players_and_dealers(self, games: Ints) -> tuple[Ints, Ints]:
        """`in_playing_order`, with the dealers' hands apart from the others."""
        hands = self.in_playing_order(games)
        return hands[:-1], hands[-1]

    def dealers_hands(self, games: Ints) -> Ints:
        hands: Ints = games * self.rules.seats + self.dealers[games]
        return hands

    def by_seat(self, values: Ints) -> Ints:
        """A value for each hand, as a row for each game and a column for each seat."""
        return values.reshape(-1, self.rules.seats)

    def clear(self, hands: Ints) -> None:
        """Take away the cards and the bets."""
        self.bets[hands] = self.sizes[hands] = self.totals[hands] = self.counts[hands] = 0
        self.status[hands] = WAITING
        self.first_cards[hands] = FACE_DOWN
        self.shown_hands[hands] = _NO_CARDS

    def give_face_down(self, hands: Ints, cards: Ints) -> None:
        self.first_cards[hands] = cards
        self.sizes[hands] = 1
        self._count(hands, cards)

    def give_face_up(self, hands: Ints, cards: Ints) -> None:
        sizes = self.sizes[hands]
        self.shown.reshape(-1)[hands * LONGEST_HAND + sizes] = cards
        self.sizes[hands] = sizes + 1
        self._count(hands, cards)

    def turn_up(self, hands: Ints) -> None:
        self.shown[:, 0][hands] = self.first_cards[hands]

    def most_bet(self, hands: Ints) -> Ints:
        """A player bets at most what it holds."""
        return np.minimum(self.scores[hands], self.rules.max_bet)

    def cards(self, hand: int) -> bytes:
        """The cards of one hand as they lie."""
        return self.shown[hand, : self.sizes[hand]].tobytes()

    def copy(self, games: Ints) -> "Table":
        """A table that has a row for each of these games."""
        hands = self.hands(games)
        by_row = {name: getattr(self, name)[games] for name in _BY_ROW}
        return Table(self.rules, **by_row, **{name: getattr(self, name).take(hands, axis=0) for name in _BY_HAND})

    @staticmethod
    def joined(tables: Sequence["Table"]) -> "Table":
        """A table that has all the rows of these."""
        arrays = {name: np.concatenate([getattr(table, name) for table in tables]) for name in _BY_ROW + _BY_HAND}
        return Table(tables[0].rules, **arrays)

    def copy_cards(self, source: "Table", hands: Ints) -> None:
        """Lay these hands out as they lie on another table of as many games."""
        self.shown_hands[hands] = source.shown_hands[hands]
        self.status[hands] = source.status[hands]
        self.sizes[hands] = source.sizes[hands]
        self.first_cards[hands] = source.first_cards[hands]
        self.totals[hands] = source.totals[hands]
        self.counts[hands] = source.counts[hands]

    def _count(self, hands: Ints, cards: Ints) -> None:
        self.counts[hands] = counts = self.counts[hands] + _COUNTS.take(cards)
        self.totals[hands] = _totals_by_count(self.rules.matta)[counts]


@dataclass(slots=True)
class Round:
    """A row for each of some settled rounds. They need not be of different games, or have the same number."""

    games: Ints
    table: Table
    """Every card is face up, and the scores include this round."""
    gains: Ints
    """A column for each seat. Extra plays are included."""
    extra_plays: ExtraPlays
    """An `EXTRA_PLAY` for each, by row and then in the order played."""
    extra_play_rows: Ints

    @property
    def scores(self) -> Ints:
        return self.table.by_seat(self.table.scores)

    @staticmethod
    def joined(rounds: Sequence["Round"]) -> "Round":
        """All the rows of these, in order."""
        starts = accumulate((len(part.games) for part in rounds), initial=0)
        return Round(
            games=np.concatenate([part.games for part in rounds]),
            table=Table.joined([part.table for part in rounds]),
            gains=np.concatenate([part.gains for part in rounds]),
            extra_plays=np.concatenate([part.extra_plays for part in rounds], dtype=EXTRA_PLAY),
            extra_play_rows=np.concatenate([part.extra_play_rows + next(starts) for part in rounds]),
        )

    def extra_plays_by_row(self) -> dict[int, list[tuple[int, bytes]]]:
        """The seat and the cards of each extra play."""
        plays: dict[int, list[tuple[int, bytes]]] = {}
        for row, (seat, _, size, cards) in zip(self.extra_play_rows.tolist(), self.extra_plays.tolist(), strict=True):
            plays.setdefault(row, []).append((seat, cards[:size].tobytes()))
        return plays


class ExtraPlayLog:
    """The extra plays that each game has had in its present round."""

    def __init__(self, games: int) -> None:
        self._counts = np.zeros(games, dtype=np.intp)
        self._plays = np.zeros((games, 2), dtype=EXTRA_PLAY)

    def clear(self, games: Ints) -> None:
        self._counts[games] = 0

    def add(self, games: Ints, table: Table, hands: Ints) -> None:
        counts = self._counts[games]
        if counts.max() == self._plays.shape[1]:
            self._plays = np.hstack([self._plays, self._plays])
        self._plays["seat"][games, counts] = hands % table.rules.seats
        self._plays["total"][games, counts] = table.totals[hands]
        self._plays["size"][games, counts] = table.sizes[hands]
        self._plays["cards"][games, counts] = table.shown.take(hands, axis=0)
        self._counts[games] = counts + 1

    def of_games(self, games: Ints) -> tuple[ExtraPlays, Ints]:
        """The plays, and for each the place of its game in `games`."""
        room = self._plays.shape[1]
        rows, numbers = (np.arange(room) < self._counts[games][:, None]).nonzero()
        return self._plays.take(games[rows] * room + numbers), rows
