"""Stored games, put through the rules again: as events, and as a line for each round."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from arena.errors import ArenaError
from arena.game.rules.arrays import Ints
from arena.game.rules.cards import CODES, FACE_DOWN
from arena.game.rules.hands import LONGEST_HAND, Hand
from arena.game.rules.options import Rules
from arena.game.rules.state import Event, Games
from arena.game.rules.table import Round
from arena.game.rules.transcript import Playback, Transcript, TranscriptError
from arena.league.match import MatchRecord, unpack_results, unpack_transcript
from arena.league.store import Store

_GAMES_AT_ONCE = 500


class StoredGames(Playback):
    """Some games of each of some matches, side by side. They must end in their stored results."""

    def __init__(self, rules: Rules, games: Sequence[tuple[MatchRecord, Sequence[int]]]) -> None:
        parts = [unpack_transcript(match.transcript, match.deals).of_games(its) for match, its in games]
        super().__init__(rules, Transcript.joined(parts))
        results = [unpack_results(match.results, rules.seats)[list(its)] for match, its in games]
        self._scores = np.concatenate(results).ravel() + rules.starting_score

    def rounds(self) -> Iterator[Round]:
        yield from super().rounds()
        if (self.state.table.scores != self._scores).any():
            raise TranscriptError("its draws and decisions do not give its stored results")


@contextmanager
def damage_to(matches: Sequence[MatchRecord]) -> Iterator[None]:
    """Blames these matches for whatever goes wrong in reading or replaying them."""
    try:
        yield
    except (ValueError, IndexError) as error:
        keys = " or ".join(dict.fromkeys(match.key[:12] for match in matches))
        raise ArenaError(f"Match {keys} is damaged: {error}.") from error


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


class SeatLine(Struct, gc=False):
    bot: str
    cards: list[str]
    total: float
    bet: int
    gain: float
    score: float
    extra_plays: list[list[str]]


class RoundLine(Struct, gc=False):
    """One line of `arena export`."""

    variant: str
    game_id: str
    deal_id: str
    round: int
    dealer: int
    seats: list[SeatLine]


def all_games(store: Store) -> Iterator[list[RoundLine]]:
    """The rounds of each game that counts towards the standings."""
    for variant in store.league.variants:
        plan = store.plan(variant.name)
        for block in store.blocks(plan, transcripts=True) if plan else ():
            for match in block:
                for first in range(0, match.deals, _GAMES_AT_ONCE):
                    yield from game_lines(match, variant.rules, range(match.deals)[first : first + _GAMES_AT_ONCE])


def game_lines(match: MatchRecord, rules: Rules, games: Sequence[int]) -> list[list[RoundLine]]:
    """Some of a match's games, checked against their stored results."""
    with damage_to([match]):
        rounds = list(StoredGames(rules, [(match, games)]).rounds())
    return [list(lines) for lines in zip(*(_lines(settled, match, games) for settled in rounds), strict=True)]


def _lines(settled: Round, match: MatchRecord, games: Sequence[int]) -> Iterator[RoundLine]:
    table, rules = settled.table, settled.table.rules
    cards, extra_plays = table.shown.tobytes(), settled.extra_plays_by_row()
    sizes, totals, bets, scores = (a.tolist() for a in (table.sizes, table.totals, table.bets, table.scores))
    gains, number = settled.gains.ravel().tolist(), int(table.rounds[0])
    for row, (game, dealer) in enumerate(zip(games, table.dealers.tolist(), strict=True)):
        seats = [
            SeatLine(
                bot=seat.bot,
                cards=_codes(cards[hand * LONGEST_HAND : hand * LONGEST_HAND + sizes[hand]]),
                total=totals[hand] / 2,
                bet=bets[hand],
                gain=rules.amount(gains[hand]),
                score=rules.amount(scores[hand]),
                extra_plays=[],
            )
            for hand, seat in enumerate(match.seats, row * rules.seats)
        ]
        for seat, hand in extra_plays.get(row, ()):
            seats[seat].extra_plays.append(_codes(hand))
        yield RoundLine(
            variant=match.variant,
            game_id=match.game_id(game),
            deal_id=match.deal_id(game),
            round=number,
            dealer=dealer,
            seats=seats,
        )


def _codes(cards: bytes) -> list[str]:
    return [CODES[card] for card in cards]
