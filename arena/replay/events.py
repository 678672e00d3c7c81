"""A stored game as the events that the rules emit when it is played again."""

from collections.abc import Sequence
from typing import Any

from msgspec import Struct
from numpy.typing import NDArray

from arena.model.match import MatchRecord
from arena.replay.stored import StoredGames, damage_to
from arena.rules.arrays import Ints
from arena.rules.cards import CODES, FACE_DOWN
from arena.rules.events import Event
from arena.rules.hands import Hand
from arena.rules.options import Rules
from arena.rules.state import Games


class GameEvent(Struct, kw_only=True, gc=False):
    """One event at one seat, and that seat's hand just after it. The dealer stands for the whole table."""

    kind: Event
    seat: int
    cards: list[str]
    """All of them, the face-down one too."""
    hand: Hand
    is_face_up: bool
    """Whether the other seats can see the first card."""
    bet: int


class RoundOfEvents(Struct, kw_only=True):
    number: int
    dealer: int
    events: list[GameEvent]
    bets: list[int]
    gains: list[float]
    scores: list[float]


def game_events(rules: Rules, games: Sequence[tuple[MatchRecord, int]]) -> list[list[RoundOfEvents]]:
    """The rounds of each game, checked against its stored result. Games of any matches are replayed side by side."""
    rounds: list[list[RoundOfEvents]] = [[] for _ in games]
    with damage_to([match for match, _ in games]):
        stored = StoredGames(rules, [(match, [game]) for match, game in games])
        witness = _Witness(stored.state)
        for settled in stored.rounds():
            table = settled.table
            for row, its_rounds in enumerate(rounds):
                its_rounds.append(
                    RoundOfEvents(
                        number=int(table.rounds[row]),
                        dealer=int(table.dealers[row]),
                        events=witness.take(row),
                        bets=table.by_seat(table.bets)[row].tolist(),
                        gains=[*map(rules.amount, settled.gains[row].tolist())],
                        scores=[*map(rules.amount, settled.scores[row].tolist())],
                    )
                )
    return rounds


class _Witness:
    def __init__(self, state: Games) -> None:
        self._table = state.table
        self._events: list[list[GameEvent]] = [[] for _ in state.all]
        state.listeners.append(self._hear)

    def take(self, game: int) -> list[GameEvent]:
        """The events since it was last asked."""
        events, self._events[game] = self._events[game], []
        return events

    def _hear(self, event: Event, hands: Ints, _: NDArray[Any]) -> None:
        table = self._table
        for hand in hands.tolist():
            game, seat = divmod(hand, table.rules.seats)
            shown = table.cards(hand)
            cards = [table.first_cards[hand], *shown[1:]] if shown else []
            self._events[game].append(
                GameEvent(
                    kind=event,
                    seat=seat,
                    cards=[CODES[card] for card in cards],
                    hand=Hand(total=int(table.totals[hand]), size=len(cards)),
                    is_face_up=FACE_DOWN not in shown,
                    bet=int(table.bets[hand]),
                )
            )
