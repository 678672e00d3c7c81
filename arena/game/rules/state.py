"""Many games at once, each waiting for something: the rules that the two games share, and their events."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from functools import wraps
from typing import Any, Literal, TypeVar

import numpy as np
from numpy.typing import NDArray

from arena.game.rules.arrays import Bools, Ints
from arena.game.rules.cards import SUITS
from arena.game.rules.deck import LOT, SEATS_TO_RUN_OUT, Deck
from arena.game.rules.hands import BUST, OUT, PLAYING, RESHUFFLED, SEVEN_AND_A_HALF, STOOD
from arena.game.rules.options import Rules
from arena.game.rules.table import EXTRA_PLAY, ExtraPlays, Round, Table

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
START, BET, PLAY, NEXT_TURN, NEXT_ROUND = range(5)
"""What a game can wait for. Each is the name of the method of `Games` that gives it."""
_NO_VALUES = np.empty(0, dtype=np.intp)
_Games = TypeVar("_Games", bound="Games")


def if_any(step: Callable[[_Games, Ints], None]) -> Callable[[_Games, Ints], None]:
    """Skip a step of the rules when no game has come to it."""

    @wraps(step)
    def step_if_any(self: _Games, games: Ints) -> None:
        if games.size:
            step(self, games)

    return step_if_any


class Games(ABC):
    """The caller gives any of the games what they wait for, and each goes on until it must wait again.

    A game rests between turns and between rounds, so that the caller can look at the table or keep games in step.
    Before it starts and once it is over, it waits for `START`.
    """

    def __init__(self, rules: Rules, deck: Deck) -> None:
        count = deck.games
        self.rules = rules
        self.deck = deck
        self.listeners: list[Listener] = []
        self.table = Table.empty(rules, count)
        self.all = np.arange(count)
        self.waits_for = np.full(count, START, dtype=np.uint8)
        self.seat = np.zeros(count, dtype=np.intp)
        """Whose bet or turn it is in each game."""
        self.hand = self.all * rules.seats
        """That seat's hand."""
        self.gains = np.zeros(count * rules.seats, dtype=np.int64)
        """What each hand has gained in this round."""
        self._seat_after = np.roll(np.arange(rules.seats), -1)

    def waiting_for(self, what: int) -> Ints:
        games: Ints = (self.waits_for == what).nonzero()[0]
        return games

    def by_seat_asked(self, games: Ints) -> Iterator[tuple[int, Bools]]:
        """Each seat for which some of these games wait, and which of them do."""
        seats = self.seat[games]
        return ((seat, seats == seat) for seat in np.bincount(seats).nonzero()[0].tolist())

    @if_any
    def start(self, games: Ints) -> None:
        """A game that is under way is given up."""
        self.table.scores[self.table.hands(games)] = self.rules.starting_score
        self.table.rounds[games], self.table.is_extra_play[games] = 0, False
        self.table.dealers[games] = self._draw_lots(games)
        self._start_round(games)

    def bet(self, games: Ints, chips: Ints) -> None:
        """The bets must be legal."""
        raise NotImplementedError("Only the bank game has bets.")

    def play(self, games: Ints, hits: Bools) -> Ints:
        """Draw a card in the games that hit, and stand in the others. Returns those in which the turn goes on."""
        self._emit("decides", self.hand[games], hits)
        self.waits_for[games] = NEXT_TURN
        going_on = self._draw(games[hits])
        self.waits_for[going_on] = PLAY
        return going_on

    @abstractmethod
    def next_turn(self, games: Ints) -> None:
        """End the turn, and pass to the next seat or to the showdown."""

    @if_any
    def next_round(self, games: Ints) -> None:
        """After its last round, a game is over."""
        self.waits_for[games] = START
        games = games[self.table.rounds[games] < self.rules.rounds]
        self.table.dealers[games] = self.next_dealers(games)
        self._start_round(games)

    def settled(self, games: Ints) -> Round:
        """A copy of the round that these games, which wait for `NEXT_ROUND`, have just played."""
        plays, rows = self._extra_plays(games)
        gains = self.table.by_seat(self.gains).take(games, axis=0)
        return Round(games=games, table=self.table.copy(games), gains=gains, extra_plays=plays, extra_play_rows=rows)

    # A round can also be taken up from a table that was laid out by hand, at any of the next steps.

    @abstractmethod
    def open_round(self, games: Ints) -> None:
        """All that comes before the first turn."""

    def call_on(self, games: Ints, seats: Ints | int) -> None:
        self.seat[games] = seats
        self.hand[games] = games * self.rules.seats + seats

    def start_turn(self, games: Ints) -> None:
        """The seat that is called on draws until it stands, busts or reaches 7½."""
        self.table.status[self.hand[games]] = PLAYING
        self.waits_for[games] = NEXT_TURN
        self.waits_for[self._able_to_draw(games)] = PLAY

    @abstractmethod
    def showdown(self, games: Ints) -> None:
        """All that comes after the last turn."""

    @abstractmethod
    def next_dealers(self, games: Ints) -> Ints:
        """Who deals after the round that these games have just settled."""

    def _extra_plays(self, games: Ints) -> tuple[ExtraPlays, Ints]:
        return np.empty(0, dtype=EXTRA_PLAY), _NO_VALUES

    def _draw_lots(self, games: Ints) -> Ints:
        """Each seat draws a card and the highest rank deals. Those tied draw again, from a new shuffle."""
        seats = self.rules.seats
        in_the_draw = np.ones((seats, len(games)), dtype=bool)
        attempt = 0
        while (undecided := in_the_draw.sum(axis=0) > 1).any():
            attempt += 1
            self.deck.shuffle(games[undecided], LOT, attempt)
            ranks = np.full(in_the_draw.shape, -1)
            for seat in range(seats):
                draws = in_the_draw[seat] & undecided
                cards = self.deck.draw(games[draws])
                self._emit("draws_lot", games[draws] * seats + seat, cards)
                ranks[seat, draws] = cards // len(SUITS)
            in_the_draw &= ranks == ranks.max(axis=0)
        dealers: Ints = in_the_draw.argmax(axis=0)
        return dealers

    @if_any
    def _start_round(self, games: Ints) -> None:
        table, hands = self.table, self.table.hands(games)
        table.rounds[games] = rounds = table.rounds[games] + 1
        table.clear(hands)
        self.gains[hands] = 0
        self.deck.shuffle(games, rounds)
        self._emit("starts_round", table.dealers_hands(games))
        self.open_round(games)

    def _deal(self, hands: Ints) -> None:
        """One card, face down, to each of these hands. They are in different games."""
        cards = self.deck.draw(hands // self.rules.seats)
        self.table.give_face_down(hands, cards)
        self._emit("is_dealt", hands, cards)

    def _draw(self, games: Ints) -> Ints:
        """One card, face up, to the seat whose turn it is. Returns the games in which it could take another."""
        if not games.size:
            return games
        hands, cards = self.hand[games], self.deck.draw(games)
        self.table.give_face_up(hands, cards)
        self._emit("draws", hands, cards)
        return self._able_to_draw(games)

    def _able_to_draw(self, games: Ints) -> Ints:
        """A hand of 7½ stands unasked, and so does any hand if no card can be found for it."""
        games = games[self.table.totals[self.hand[games]] < SEVEN_AND_A_HALF]
        if self.rules.seats < SEATS_TO_RUN_OUT:
            return games
        for game in games[self.deck.left[games] == 0].tolist():
            self._reshuffle_busts(game)
        return games[self.deck.left[games] > 0]

    def _reshuffle_busts(self, game: int) -> None:
        """When the stock runs out, the hands that are bust and shown make a new one."""
        hands = self.table.in_playing_order(np.array([game])).ravel()
        busts = hands[self.table.status[hands] == BUST]
        self.table.status[busts] = RESHUFFLED
        self.deck.restock(game, [card for hand in busts for card in self.table.cards(hand)])

    def _pass_on(self, games: Ints) -> Bools:
        """Call on the next seat that is in the round. Returns where that is the dealer."""
        passing = games
        while passing.size:
            self.call_on(passing, self._seat_after[self.seat[passing]])
            passing = passing[self.table.status[self.hand[passing]] == OUT]
            if passing.size:
                passing = passing[~self._is_dealers_turn(passing)]
        return self._is_dealers_turn(games)

    def _is_dealers_turn(self, games: Ints) -> Bools:
        is_dealers: Bools = self.seat[games] == self.table.dealers[games]
        return is_dealers

    def _show(self, hands: Ints) -> None:
        """Turn these hands up, so that a bust is seen to be one."""
        table = self.table
        table.turn_up(hands)
        table.status[hands[(table.totals[hands] > SEVEN_AND_A_HALF) & (table.status[hands] == STOOD)]] = BUST

    def _pay(self, hands: Ints, amounts: Ints) -> None:
        self.table.scores[hands] += amounts
        self.gains[hands] += amounts

    def _end_round(self, games: Ints, how: Event = "settled") -> None:
        self.waits_for[games] = NEXT_ROUND
        self._emit(how, self.table.dealers_hands(games))

    def _emit(self, event: Event, hands: Ints, values: NDArray[Any] = _NO_VALUES) -> None:
        for listener in self.listeners:
            listener(event, hands, values)
