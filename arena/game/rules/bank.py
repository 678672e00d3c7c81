"""The bank game: sette e mezzo in Italy, siete y media in Spain. The dealer is the bank."""

from functools import cache

import numpy as np

from arena.game.rules.arrays import Ints
from arena.game.rules.hands import HIGHEST_TOTAL, OUT, SEVEN_AND_A_HALF, STOOD, Hand, payoff
from arena.game.rules.options import Rules
from arena.game.rules.state import BET, Games, if_any
from arena.game.rules.table import Table

OUTCOMES = tuple(Hand(total, size) for total in range(HIGHEST_TOTAL + 1) for size in (3, 2))
"""Every way in which a hand can end. Of its size, all that matters is whether it is two."""


class BankGames(Games):
    def open_round(self, games: Ints) -> None:
        """The players bet in order. The cards are dealt after the bets, or by a house rule before them."""
        games = self._sit_out(games)
        if self.rules.bet_after_first_card:
            self._deal_round(games)
        self.call_on(games, self.table.dealers[games])
        self._next_bet(games)

    def bet(self, games: Ints, chips: Ints) -> None:
        hands = self.hand[games]
        self.table.bets[hands] = chips
        self._emit("bets", hands, chips)
        self._next_bet(games)

    @if_any
    def next_turn(self, games: Ints) -> None:
        """A bust is shown at once. A 7½ stays hidden like any other hand, unless `show_exact` is played."""
        hands = self.hand[games]
        self.table.status[hands] = STOOD
        totals = self.table.totals[hands]
        self._show(hands[totals >= SEVEN_AND_A_HALF if self.rules.show_exact else totals > SEVEN_AND_A_HALF])
        self._emit("ends_turn", hands)
        was_bank = self._is_dealers_turn(games)
        self.showdown(games[was_bank])
        self._call_next_player(games[~was_bank])

    @if_any
    def start_banks_turn(self, games: Ints) -> None:
        """The bank turns up its card. If every player is bust, it does not draw."""
        players, banks = self.table.players_and_dealers(games)
        self.table.turn_up(banks)
        self._emit("turns_up", banks)
        someone_is_in = (self.table.status[players] == STOOD).any(axis=0)
        self.table.status[banks] = STOOD
        self.showdown(games[~someone_is_in])
        if self.rules.bank_stands_at is None:
            self.start_turn(games[someone_is_in])
        else:
            self._draw_up_to(games[someone_is_in], round(2 * self.rules.bank_stands_at))

    @if_any
    def showdown(self, games: Ints) -> None:
        """Each player settles with the bank, as `payoff` says. The bank pays in full, even into debt."""
        players, banks = self.table.players_and_dealers(games)
        self._show(self.table.hands(games))
        self._emit("showdown", banks)
        won = self.table.bets[players] * payoffs(self.rules)[outcomes(self.table, players), outcomes(self.table, banks)]
        self._pay(players, won)
        self._pay(banks, -won.sum(axis=0))
        self._end_round(games)

    def _sit_out(self, games: Ints) -> Ints:
        """A player short of the minimum bet sits out. If all do, the round is void. Returns the other games."""
        players, banks = self.table.players_and_dealers(games)
        is_short = self.table.scores[players] < self.rules.min_bet
        if not is_short.any():
            return games
        self.table.status[players[is_short]] = OUT
        self._emit("sits_out", players[is_short])
        is_void = is_short.all(axis=0)
        self.table.status[banks[is_void]] = OUT
        self._end_round(games[is_void], "void")
        return games[~is_void]

    @if_any
    def _next_bet(self, games: Ints) -> None:
        self.waits_for[games] = BET
        all_have_bet = games[self._pass_on(games)]
        if not self.rules.bet_after_first_card:
            self._deal_round(all_have_bet)
        self._call_next_player(all_have_bet)

    @if_any
    def _deal_round(self, games: Ints) -> None:
        for hands in self.table.in_playing_order(games):
            self._deal(hands[(self.table.status[hands] != OUT) & (self.table.sizes[hands] == 0)])

    @if_any
    def _call_next_player(self, games: Ints) -> None:
        is_bank = self._pass_on(games)
        self.start_turn(games[~is_bank])
        self.start_banks_turn(games[is_bank])

    def _draw_up_to(self, games: Ints, stands_at: int) -> None:
        """A fixed bank is not asked."""
        drawing = self._able_to_draw(games)
        while drawing.size:
            drawing = self._draw(drawing[self.table.totals[self.hand[drawing]] < stands_at])
        self.next_turn(games)

    def next_dealers(self, games: Ints) -> Ints:
        """`on_reale` and `on_exact`: to the first player with such a hand, unless the bank has one too."""
        table, passes, banks = self.table, self.rules.bank_passes, self.table.dealers[games]
        if passes == "never":
            return banks
        if passes == "each_round":
            return self._seat_after[banks]
        takes_bank = np.array([hand.is_reale if passes == "on_reale" else hand.is_exact for hand in OUTCOMES])
        players_have, bank_has = (takes_bank[outcomes(table, hands)] for hands in table.players_and_dealers(games))
        first_player = (banks + 1 + players_have.argmax(axis=0)) % self.rules.seats
        return np.where(players_have.any(axis=0) & ~bank_has, first_player, banks)


def outcomes(table: Table, hands: Ints) -> Ints:
    """Each hand's place in `OUTCOMES`."""
    places: Ints = 2 * table.totals[hands] + (table.sizes[hands] == 2)
    return places


@cache
def payoffs(rules: Rules) -> Ints:
    """A player's gain in bets, by its outcome and the bank's."""
    return np.array([[payoff(player, bank, rules) for bank in OUTCOMES] for player in OUTCOMES])
