"""A game under way, as one seat sees it: step by step, each with the state that table.js draws."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from numpy.typing import NDArray

from arena.game.rules.arrays import Ints
from arena.game.rules.options import Rules
from arena.game.rules.state import Event, Games
from arena.game.wording import amount_text, card_name
from arena.language import tr, trn
from arena.league.replay.stored import GameEvent, Witness
from arena.league.replay.story import ReplayStep, step_of

Json = dict[str, Any]


@dataclass(frozen=True, slots=True)
class Step:
    """Its `state` and its `text` hold nothing that the watcher may not see. Its `event` does."""

    kind: str
    seat: int | None
    state: Json
    event: GameEvent
    """Words are made when a step is sent, since the reader may change language and a rival its name."""

    def text(self, names: Sequence[str], rules: Rules, watcher: int) -> str:
        if self.seat == watcher:
            return _to_oneself(self.event, rules)
        step = step_of(self.event, rules, is_dealer=self.event.seat == self.state["dealer"])
        assert step
        return step.sentence("" if step.seat is None else names[step.seat], rules, watcher)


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
                self.steps.append(Step(step.kind, step.seat, state, event))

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


def _to_oneself(event: GameEvent, rules: Rules) -> str:
    hand, total = event.hand, amount_text(event.hand.total / 2)
    match event.kind:
        case "starts_round":
            return tr("You are the bank.") if rules.facts.has_bank else tr("You deal.")
        case "sits_out":
            return tr("You sit out: you have too few chips for the least bet.")
        case "bets":
            return trn("You bet {n:,} chip.", "You bet {n:,} chips.", event.bet)
        case "is_dealt":
            return tr("You are dealt {card}, face down.", card=card_name(event.cards[-1], rules))
        case "draws":
            return tr("You draw {card}: {total}.", card=card_name(event.cards[-1], rules), total=total)
        case "turns_up":
            return tr("You turn up your card: {total}.", total=total)
        case "starts_extra_play":
            return tr("You play an extra hand alone, from a fresh shuffle.")
    if hand.is_bust:
        return tr("You are bust with {total}.", total=total)
    if not hand.is_exact:
        return tr("You stand on {total}.", total=total)
    return tr("You have a reale.") if hand.is_reale and rules.facts.has_bank else tr("You have 7½.")
