"""The cards of one shuffle on the table, in many games at once, and the turn that both games share."""

from functools import cache
from typing import Protocol

import numpy as np

from arena.rules.cards import DECK, FACE_DOWN, HALVES, KING_OF_COINS
from arena.rules.deck import Bools, Deck, Ints
from arena.rules.hands import HIGHEST_TOTAL, LONGEST_HAND, SEVEN_AND_A_HALF, best_total
from arena.rules.options import Rules
from arena.rules.status import BUST, PLAYING, RESHUFFLED, STOOD

_PLACE = np.dtype([("bet", "<i8"), ("score", "<i8"), ("status", "u1"), ("size", "u1"), ("cards", "u1", LONGEST_HAND)])

# A hand's tally is the sum of these: its low count, plus a mark if it holds the king of coins.
_KING_MARK = HIGHEST_TOTAL + 1
_TALLY = np.array([HALVES[card] + _KING_MARK * (card == KING_OF_COINS) for card in DECK])


@cache
def _totals_by_tally(matta: str) -> Ints:
    lows = range(_KING_MARK)
    return np.array([best_total(low, king, matta) for king in (False, True) for low in lows], dtype=np.uint8)


class Players(Protocol):
    """Whoever decides. `hands` holds at most one hand of each game, in the order of the games."""

    def bet(self, table: "Table", hands: Ints) -> Ints:
        """A legal bet for each hand."""

    def hit(self, table: "Table", hands: Ints) -> Bools:
        """Whether each hand draws."""


class Table:
    """One row for each game, and one hand for each seat of a row: hand `row * seats + seat`.

    What all may see (`bets`, `scores`, `status`, `sizes`, `shown`) is kept apart from what they may not
    (`first_cards`, `totals`). A `PackedViews` is the former, plus one seat's share of the latter.
    """

    def __init__(
        self,
        rules: Rules,
        deck: Deck,
        round: int,
        games: Ints,
        dealers: Ints,
        scores: Ints,
        extra: bool = False,
    ) -> None:
        self.rules = rules
        self.deck = deck
        self.round = round
        self.games = games
        self.dealers = dealers
        self.is_extra_play = extra
        self.rows = np.arange(len(games))
        self.stock_sizes = np.full(len(games), len(DECK))

        places = np.zeros(len(games) * rules.seats, dtype=_PLACE)
        self.places = places.view(np.uint8).reshape(len(games), -1)
        self.bets: Ints = places["bet"]
        self.scores: Ints = places["score"]
        self.status: Ints = places["status"]
        self.sizes: Ints = places["size"]
        self.shown: Ints = places["cards"]
        self.scores[:] = scores.ravel()
        self.shown[:, 0] = FACE_DOWN

        self.first_cards = np.full(len(places), FACE_DOWN, dtype=np.uint8)
        self.totals = np.zeros(len(places), dtype=np.uint8)
        self._tallies = np.zeros(len(places), dtype=np.intp)
        self._totals_by_tally = _totals_by_tally(rules.matta)

        seats = (dealers + np.arange(1, rules.seats + 1)[:, None]) % rules.seats
        self.order: Ints = self.rows * rules.seats + seats
        """`order[0]` holds the hand that plays first in each game, and `order[-1]` the dealer's."""

    def by_seat(self, values: Ints) -> Ints:
        """A value for each hand, as a row for each game and a column for each seat."""
        return values.reshape(-1, self.rules.seats)

    def give_first(self, hands: Ints, cards: Ints) -> None:
        self.first_cards[hands] = cards
        self.sizes[hands] = 1
        self._count(hands, cards)

    def give(self, hands: Ints, cards: Ints) -> None:
        sizes = self.sizes[hands]
        self.shown[hands, sizes] = cards
        self.sizes[hands] = sizes + 1
        self._count(hands, cards)

    def deal(self, hands: Ints) -> None:
        """One card, face down, to each of these hands."""
        self.give_first(hands, self._take(hands))

    def draw(self, hands: Ints) -> None:
        """One card, face up, to each of these hands."""
        self.give(hands, self._take(hands))

    def turn_up(self, hands: Ints | slice) -> None:
        self.shown[hands, 0] = self.first_cards[hands]

    def show_busts(self, hands: Ints) -> None:
        bust = hands[self.totals[hands] > SEVEN_AND_A_HALF]
        self.turn_up(bust)
        self.status[bust] = BUST

    def showdown(self) -> None:
        self.turn_up(slice(None))
        self.status[(self.totals > SEVEN_AND_A_HALF) & (self.status == STOOD)] = BUST

    def play_turn(self, hands: Ints, players: Players, stands_at: int | None = None) -> None:
        """Each hand draws until it stands, busts or reaches 7½. With `stands_at`, no one is asked."""
        self.status[hands] = PLAYING
        drawing = hands
        while (drawing := self._able_to_draw(drawing)).size:
            hits = players.hit(self, drawing) if stands_at is None else self.totals[drawing] < stands_at
            drawing = drawing[hits]
            if drawing.size:
                self.draw(drawing)
        self.status[hands] = STOOD

    def most_bet(self, hands: Ints) -> Ints:
        return np.minimum(self.scores[hands], self.rules.max_bet)

    def cards(self, hand: int) -> bytes:
        """The cards of one hand that lie face up, with `FACE_DOWN` for one that does not."""
        return self.shown[hand, : self.sizes[hand]].tobytes()

    def _count(self, hands: Ints, cards: Ints) -> None:
        self._tallies[hands] = tallies = self._tallies[hands] + _TALLY.take(cards)
        self.totals[hands] = self._totals_by_tally[tallies]

    def _take(self, hands: Ints) -> Ints:
        rows = hands // self.rules.seats
        self.stock_sizes[rows] -= 1
        return self.deck.draw(self.games[rows])

    def _able_to_draw(self, hands: Ints) -> Ints:
        hands = hands[self.totals[hands] < SEVEN_AND_A_HALF]
        if self.stock_sizes.all():
            return hands
        rows = hands // self.rules.seats
        for row in rows[self.stock_sizes[rows] == 0].tolist():
            self._reshuffle_busts(row)
        return hands[self.stock_sizes[rows] > 0]

    def _reshuffle_busts(self, row: int) -> None:
        hands = self.order[:, row]
        bust = hands[self.status[hands] == BUST]
        cards = [card for hand in bust for card in self.cards(hand)]
        self.status[bust] = RESHUFFLED
        self.deck.restock(int(self.games[row]), cards)
        self.stock_sizes[row] = len(cards)
