"""The points game, siete y medio. There is no bank, and the dealer plays like anyone else."""

from functools import cache

import numpy as np

from arena.game.rules.arrays import Ints
from arena.game.rules.deck import Deck
from arena.game.rules.hands import HIGHEST_TOTAL, OUT, SEVEN_AND_A_HALF, STOOD, points_for
from arena.game.rules.options import Rules
from arena.game.rules.state import Games, if_any
from arena.game.rules.table import ExtraPlayLog, ExtraPlays, Table


class PointsGames(Games):
    def __init__(self, rules: Rules, deck: Deck) -> None:
        super().__init__(rules, deck)
        count = len(self.all)
        self._is_owed = np.zeros(count * rules.seats, dtype=bool)
        """Whether each hand has an extra play to come."""
        self._extra_shuffles = np.zeros(count, dtype=np.intp)
        self._extra_play_log = ExtraPlayLog(count)
        self._put_aside = Table.empty(rules, count)
        """A round's own hands, while its extra plays go on."""

    def open_round(self, games: Ints) -> None:
        self._extra_shuffles[games] = 0
        self._extra_play_log.clear(games)
        for hands in self.table.in_playing_order(games):
            self._deal(hands)
        self.call_on(games, self.table.dealers[games])
        self._call_next_seat(games)

    @if_any
    def next_turn(self, games: Ints) -> None:
        """A bust keeps its first card down, so the others see it as a stand."""
        hands = self.hand[games]
        self.table.status[hands] = STOOD
        self._emit("ends_turn", hands)
        was_extra_play, was_dealer = self.table.is_extra_play[games], self._is_dealers_turn(games)
        self._end_extra_play(games[was_extra_play])
        self._score_round(games[was_dealer & ~was_extra_play])
        all_have_played = was_dealer | was_extra_play
        self._next_extra_play(games[all_have_played])
        self._call_next_seat(games[~all_have_played])

    def showdown(self, games: Ints) -> None:
        self._score_round(games)
        self._next_extra_play(games)

    @if_any
    def _score_round(self, games: Ints) -> None:
        """Every hand is shown and scores, and each 7½ earns an extra play."""
        hands = self.table.hands(games)
        self._show(hands)
        self._emit("showdown", self.table.dealers_hands(games))
        self._score(hands, earns_extra_play=self.rules.extra_play != "none")

    @if_any
    def _call_next_seat(self, games: Ints) -> None:
        self._pass_on(games)
        self.start_turn(games)

    def _score(self, hands: Ints, earns_extra_play: bool) -> None:
        totals = self.table.totals[hands]
        self._pay(hands, points_by_total(self.rules).take(totals))
        self._is_owed[hands] = (totals == SEVEN_AND_A_HALF) & earns_extra_play

    @if_any
    def _next_extra_play(self, games: Ints) -> None:
        """The seats take their extra plays in playing order, and each finishes its chain before the next starts."""
        is_owed = self._is_owed[self.table.in_playing_order(games)]
        has_one = is_owed.any(axis=0)
        self._end_round(games[~has_one])
        if (games := games[has_one]).size:
            self.call_on(games, (self.table.dealers[games] + 1 + is_owed[:, has_one].argmax(axis=0)) % self.rules.seats)
            self._start_extra_play(games)

    def _start_extra_play(self, games: Ints) -> None:
        """One more hand, alone and from a freshly shuffled deck."""
        table, everyone = self.table, self.table.hands(games)
        self._put_aside.copy_cards(table, everyone)
        table.clear(everyone)
        table.status[everyone] = OUT
        table.is_extra_play[games] = True
        self._extra_shuffles[games] += 1
        self.deck.shuffle(games, table.rounds[games], again=self._extra_shuffles[games])
        self._emit("starts_extra_play", self.hand[games])
        self._deal(self.hand[games])
        self.start_turn(games)

    @if_any
    def _end_extra_play(self, games: Ints) -> None:
        hands = self.hand[games]
        self._show(hands)
        self._emit("turns_up", hands)
        self._score(hands, earns_extra_play=self.rules.extra_play == "chain")
        self._extra_play_log.add(games, self.table, hands)
        self.table.copy_cards(self._put_aside, self.table.hands(games))
        self.table.is_extra_play[games] = False

    def _extra_plays(self, games: Ints) -> tuple[ExtraPlays, Ints]:
        return self._extra_play_log.of_games(games)

    def next_dealers(self, games: Ints) -> Ints:
        return self._seat_after[self.table.dealers[games]]


@cache
def points_by_total(rules: Rules) -> Ints:
    return np.array([points_for(total, rules) for total in range(HIGHEST_TOTAL + 1)])
