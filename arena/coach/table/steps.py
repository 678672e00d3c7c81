"""A game under way, as one seat sees it: step by step, each with the state that table.js draws."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from numpy.typing import NDArray

from arena.game.rules.arrays import Ints
from arena.game.rules.options import Rules
from arena.game.rules.state import Event, Games
from arena.game.wording import amount_text
from arena.league.replay.stored import GameEvent, Witness
from arena.league.replay.story import ReplayStep, step_of
from arena.text import count

Json = dict[str, Any]


@dataclass(frozen=True, slots=True)
class Step:
    """It holds nothing that the watcher may not see."""

    kind: str
    seat: int | None
    words: str
    """A whole sentence, unless `follows_name`. Names stay out, since they may change or be deleted."""
    follows_name: bool
    state: Json

    def text(self, names: Sequence[str]) -> str:
        return f"{names[self.seat]} {self.words}." if self.follows_name and self.seat is not None else self.words


@dataclass(slots=True)
class _Hand:
    cards: list[str] = field(default_factory=list)
    total: str = ""
    status: str = ""
    public_status: str = ""
    is_shown: bool = False

    def seen(self, *, is_own: bool) -> Json:
        is_open = is_own or self.is_shown
        return {
            "cards": [card if place or is_open else None for place, card in enumerate(self.cards)],
            "isFaceDown": not self.is_shown,
            "total": self.total if is_open else "",
            "status": self.status if is_open else self.public_status,
        }


class Watcher:
    """Listens to one game from one seat."""

    def __init__(self, state: Games, seat: int) -> None:
        self.steps: list[Step] = []
        self.sheet: list[Json] = []
        """The scores after each round that is settled."""
        self._state, self._rules, self._seat = state, state.rules, seat
        self._witness = Witness(state)
        self._scores: list[float] = [state.rules.amount(state.rules.starting_score)] * state.rules.seats
        self._hands: list[list[_Hand]] = []
        self._seats: list[Json] = []
        state.listeners.append(self._hear)

    def _hear(self, kind: Event, hands: Ints, values: NDArray[Any]) -> None:
        table = self._state.table
        for event in self._witness.take(0):
            number, dealer = int(table.rounds[0]), int(table.dealers[0])
            if step := step_of(event, self._rules, is_dealer=event.seat == dealer):
                self._apply(step, event, number)
                state = {"round": number, "dealer": dealer, "acting": step.seat, "seats": list(self._seats)}
                follows_name = step.seat not in (None, self._seat)
                words = step.told_to(self._seat) if follows_name else _sentence(step, event, self._rules)
                self.steps.append(Step(step.kind, step.seat, words, follows_name, state))

    def _apply(self, step: ReplayStep, event: GameEvent, number: int) -> None:
        everyone = range(self._rules.seats)
        if step.kind == "round":
            self._hands = [[_Hand()] for _ in everyone]
            self._seats = [{"bet": 0, "score": score, "gain": None} for score in self._scores]
            self._redraw(*everyone)
        elif step.kind == "showdown":
            for hands in self._hands:
                hands[0].is_shown = True
            self._redraw(*everyone)
        elif step.kind == "score":
            self._scores = [*map(self._rules.amount, self._state.table.scores.tolist())]
            self.sheet.append({"number": number, "scores": self._scores})
            for seat, gain in enumerate(self._state.gains.tolist()):
                self._redraw(seat, score=self._scores[seat], gain=self._rules.amount(gain))
        elif step.kind == "bet":
            self._redraw(event.seat, bet=event.bet)
        else:
            self._change_hand(step, self._hands[event.seat])
            self._redraw(event.seat)

    def _change_hand(self, step: ReplayStep, hands: list[_Hand]) -> None:
        if step.kind == "extra":
            hands.append(_Hand())
        hand = hands[-1]
        if step.card:
            hand.cards.append(step.card)
            hand.total = step.total
        if step.status:
            hand.status, hand.public_status = step.status, step.public_status or step.status
        hand.is_shown |= step.shows

    def _redraw(self, *seats: int, **changes: float) -> None:
        """Each gets a new dict, since earlier steps share the old one."""
        for seat in seats:
            hands = [hand.seen(is_own=seat == self._seat) for hand in self._hands[seat]]
            self._seats[seat] = self._seats[seat] | changes | {"hands": hands}


def _sentence(step: ReplayStep, event: GameEvent, rules: Rules) -> str:
    """Of what happens to the whole table, or to the watcher."""
    total = amount_text(event.hand.total / 2)
    if step.seat is None:
        return f"{step.text}."
    if event.kind == "ends_turn":
        if event.hand.is_bust:
            return f"You are bust with {total}."
        if step.status == "reale":
            return "You have a reale."
        return "You have 7½." if event.hand.is_exact else f"You stand on {total}."
    return {
        "starts_round": "You are the bank." if rules.facts.has_bank else "You deal.",
        "sits_out": "You sit out, short of the minimum bet.",
        "bets": f"You bet {count(event.bet, 'chip')}.",
        "is_dealt": f"You are dealt {step.card_name}, face down.",
        "draws": f"You draw {step.card_name}: {total}.",
        "turns_up": f"You turn up your card: {total}.",
        "starts_extra_play": "You play an extra hand alone, from a fresh shuffle.",
    }[event.kind]
