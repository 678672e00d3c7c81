"""Asks each seat's player for what the games wait for, checks every answer, and plays the default for a bad one."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Protocol

import numpy as np
from msgspec import structs

from arena.game.moves import HIT, STAND, IllegalAnswer, read_bet, read_move
from arena.game.packer import Packer, pack_showdown, pack_views
from arena.game.protocol import Answer, Failure
from arena.game.rules.arrays import Ints
from arena.game.rules.hands import Ask
from arena.game.rules.options import Rules
from arena.game.rules.state import Games
from arena.game.rules.table import Round
from arena.game.view import PackedViews, Setting, describe, handles, views
from arena.runner.bot import Fault, SeatRecord
from arena.runner.player import BotPlayer

_IS_HIT: dict[Answer | Fault, int] = {HIT: 1, STAND: 0}
_Request = tuple[int, slice, PackedViews]
"""A match's number, its rows among the games in hand, and their views."""


class Player(Protocol):
    """Whoever sits in a seat: a bot's process, or a person."""

    record: SeatRecord
    asks: frozenset[Ask]
    log: bytes
    """What it has printed."""

    def answer(self, packed: PackedViews) -> Sequence[Answer | Fault]:
        """One for each situation. There may be fewer once `record.disqualified_for` is set."""


class MatchCutShort(Exception):
    """A player is disqualified."""


def meaning_of(ask: Ask, answer: Answer | Fault, least: int, most: int) -> str | int | Fault | None:
    """The move, the bet from `least` to `most`, or the fault. The news of a round needs no answer."""
    if isinstance(answer, Fault):
        return answer
    if isinstance(answer, Failure):
        return Fault(answer.fault, answer.message, answer.trace)
    try:
        if ask == "bet":
            return read_bet(answer, least, most)
        return read_move(answer) if ask == "play" else None
    except IllegalAnswer as error:
        return Fault("illegal", str(error))


class Seats:
    """One `Player` for each seat of a match."""

    def __init__(self, rules: Rules, players: Sequence[Player]) -> None:
        self._rules = rules
        self.players = players
        self._fault_games: list[set[int]] = [set() for _ in players]
        self.asked_at_faults: list[PackedViews] = []
        """What was asked at each fault that a seat's record keeps in full."""

    def moves(self, packed: PackedViews) -> bytes:
        """1 for each hit, and 0 for each stand."""
        answers = self._ask(packed)
        try:
            hits = bytes(map(_IS_HIT.__getitem__, answers))
        except KeyError:
            hits = bytes(self._checked(packed, row, answer) == HIT for row, answer in enumerate(answers))
        self._stop_if_out(packed.seat)
        return hits

    def bets(self, packed: PackedViews, limits: Sequence[int]) -> list[int]:
        least = self._rules.min_bet
        bets = [
            bet if type(bet) is int and least <= bet <= most else int(self._checked(packed, row, bet, most) or least)
            for row, (bet, most) in enumerate(zip(self._ask(packed), limits, strict=False))
        ]
        self._stop_if_out(packed.seat)
        return bets

    def tell(self, packed: PackedViews) -> None:
        player = self.players[packed.seat]
        record, faults_before = player.record, player.record.faults
        answers = player.answer(packed)
        for row, answer in enumerate(answers):
            if answer is not None:
                self._checked(packed, row, answer)
        record.round_overs += len(answers)
        record.round_over_faults += record.faults - faults_before
        self._stop_if_out(packed.seat)

    def _ask(self, packed: PackedViews) -> Sequence[Answer | Fault]:
        player = self.players[packed.seat]
        answers = player.answer(packed)
        player.record.decisions += len(answers)
        return answers

    def _stop_if_out(self, seat: int) -> None:
        if self.players[seat].record.disqualified_for:
            raise MatchCutShort

    def _checked(self, packed: PackedViews, row: int, answer: Answer | Fault, most: int = 0) -> str | int | None:
        """The move or bet that `answer` means. If it means none, the fault is recorded."""
        answer = meaning_of(packed.ask, answer, self._rules.min_bet, most)
        if not isinstance(answer, Fault):
            return answer
        record, game = self.players[packed.seat].record, handles(packed)[row]
        if record.keeps(answer.kind):
            self.asked_at_faults.append(asked := packed.part(row, row + 1))
            view = next(views(Setting(self._rules), asked))
            answer = structs.replace(answer, situation=f"{packed.ask}: {describe(view)}", game=game, round=view.round)
        record.note(answer)
        if game not in self._fault_games[packed.seat]:
            self._fault_games[packed.seat].add(game)
            record.fault_games.append(game)
        return None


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
            requests = [
                (match, rows, views.request("play", seats[match], rows.start, rows.stop))
                for match, rows in self._by_match(games)
            ]
            for match, rows, packed in self._sent_early(requests):
                try:
                    hits[rows] = self._going_on[match].moves(packed)
                except MatchCutShort:
                    self._cut_short(match)
            if not (games := state.play(games, np.frombuffer(hits, dtype=bool))).size:
                return
            views = packer.after_a_card(games)

    def bets(self, games: Ints) -> Ints:
        """The games of a match may wait for different seats."""
        state, bets = self._state, np.full(len(games), self._state.rules.min_bet)
        for seat, its in state.by_seat_asked(games):
            if self._is_wanted("bet", seat):
                bets[its] = self._bets_of(seat, games[its])
        return bets

    def announce(self, settled: Round) -> None:
        for seat in range(self._seats):
            if not self._is_wanted("round_over", seat):
                continue
            news = pack_showdown(replace(settled, games=self._numbers[settled.games]), seat)
            for match, _, packed in self._sent_early(self._parts(news, settled.games)):
                try:
                    self._going_on[match].tell(packed)
                except MatchCutShort:
                    self._cut_short(match)

    def _bets_of(self, seat: int, games: Ints) -> list[int]:
        state = self._state
        views = pack_views(state.table, "bet", seat, games, self._numbers[games])
        limits, bets = state.table.most_bet(state.hand[games]).tolist(), [state.rules.min_bet] * len(games)
        for match, rows, packed in self._sent_early(self._parts(views, games)):
            try:
                bets[rows] = self._going_on[match].bets(packed, limits[rows])
            except MatchCutShort:
                self._cut_short(match)
        return bets

    def _is_wanted(self, ask: Ask, seat: int) -> bool:
        return any(ask in match.players[seat].asks for match in self._going_on.values())

    def _by_match(self, games: Ints) -> list[tuple[int, slice]]:
        """Each match that goes on and has some of these games, and which of them are its own."""
        edges = games.searchsorted(self._starts).tolist()
        return [
            (match, slice(*edges[match : match + 2])) for match in self._going_on if edges[match] < edges[match + 1]
        ]

    def _parts(self, packed: PackedViews, games: Ints) -> list[_Request]:
        """For each match whose player wants this kind of request."""
        return [
            (match, rows, packed.part(rows.start, rows.stop))
            for match, rows in self._by_match(games)
            if packed.ask in self._going_on[match].players[packed.seat].asks
        ]

    def _sent_early(self, requests: list[_Request]) -> list[_Request]:
        """Each is of another match, so no bot is asked before its own match is ready for it."""
        if len(requests) > 1:
            for match, _, packed in requests:
                if isinstance(player := self._going_on[match].players[packed.seat], BotPlayer):
                    player.ask_early(packed)
        return requests

    def _cut_short(self, match: int) -> None:
        del self._going_on[match]
        if not self._going_on:
            raise MatchCutShort
