"""Asks each seat's player, checks every answer, and plays the default for a bad one."""

from collections.abc import Sequence
from typing import Protocol

from msgspec import structs

from arena.api.moves import HIT, STAND, IllegalAnswer, read_bet, read_move
from arena.api.packed import PackedViews
from arena.api.view import Setting, describe, handles, views
from arena.model.match import Fault, SeatRecord
from arena.protocol.messages import Answer, Failure
from arena.rules.options import Rules
from arena.rules.status import Ask

_IS_HIT: dict[Answer | Fault, int] = {HIT: 1, STAND: 0}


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
