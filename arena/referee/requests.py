"""Turns what the games wait for into a request to each player, and their answers into steps of the games."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from arena.api.packer import Packer, pack_showdown, pack_views
from arena.referee.seats import MatchCutShort, Seats
from arena.rules.arrays import Ints
from arena.rules.round import Round
from arena.rules.state import Games


class Requests:
    """The games are those of one match, or of several end to end. A player hears only of its own match.

    Once a match is cut short its players are asked no more, and its games go on with the default answers.
    """

    def __init__(self, state: Games, matches: Sequence[Seats]) -> None:
        self._state = state
        self._seats = state.rules.seats
        self._deals = len(state.all) // len(matches)
        self._going_on = dict(enumerate(matches))
        self._starts = np.arange(len(matches) + 1) * self._deals
        self._numbers = state.all % self._deals
        self.match_of = state.all // self._deals

    def play_turn(self, games: Ints, seats: Sequence[int]) -> None:
        """Ask one seat of each match, until its turn has ended in all these games."""
        state = self._state
        packer = Packer(state.table, games, state.seat[games], self._numbers[games])
        views = packer.columns
        while True:
            hits = bytearray(len(games))
            for match, start, stop in self._by_match(games):
                try:
                    hits[start:stop] = self._going_on[match].moves(views.request("play", seats[match], start, stop))
                except MatchCutShort:
                    self._cut_short(match)
            if not (games := state.play(games, np.frombuffer(hits, dtype=bool))).size:
                return
            views = packer.after_a_card(games)

    def bets(self, games: Ints) -> Ints:
        """The games of a match may wait for different seats."""
        state, bets = self._state, np.full(len(games), self._state.rules.min_bet)
        for seat, its in state.by_seat_asked(games):
            if any("bet" in match.players[seat].asks for match in self._going_on.values()):
                bets[its] = self._bets_of(seat, games[its])
        return bets

    def announce(self, settled: Round) -> None:
        for seat in range(self._seats):
            told = [match for match, seats in self._going_on.items() if "round_over" in seats.players[seat].asks]
            if not told:
                continue
            news = pack_showdown(replace(settled, games=self._numbers[settled.games]), seat)
            for match, start, stop in self._by_match(settled.games):
                try:
                    if match in told:
                        self._going_on[match].tell(news.part(start, stop))
                except MatchCutShort:
                    self._cut_short(match)

    def _bets_of(self, seat: int, games: Ints) -> list[int]:
        state = self._state
        views = pack_views(state.table, "bet", seat, games, self._numbers[games])
        limits, bets = state.table.most_bet(state.hand[games]).tolist(), [state.rules.min_bet] * len(games)
        for match, start, stop in self._by_match(games):
            seats = self._going_on[match]
            try:
                if "bet" in seats.players[seat].asks:
                    bets[start:stop] = seats.bets(views.part(start, stop), limits[start:stop])
            except MatchCutShort:
                self._cut_short(match)
        return bets

    def _by_match(self, games: Ints) -> Iterator[tuple[int, int, int]]:
        """Each match that goes on and has some of these games, and where among them its own start and stop."""
        edges = games.searchsorted(self._starts).tolist()
        for match in [*self._going_on]:
            if edges[match] < edges[match + 1]:
                yield match, edges[match], edges[match + 1]

    def _cut_short(self, match: int) -> None:
        del self._going_on[match]
        if not self._going_on:
            raise MatchCutShort
