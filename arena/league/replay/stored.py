"""Stored games, put through the rules again: as events, as a line for each round, and as a row for each hand."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain, cycle, repeat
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
from arena.language import tr
from arena.league.match import MatchRecord, unpack_results, unpack_transcript
from arena.league.store import Store

SEAT_COLUMNS = (
    *("variant", "game_id", "deal_id", "round", "dealer"),
    *("seat", "bot", "cards", "total", "bet", "gain", "score", "extra_plays"),
)
"""Of `arena export --format csv`, which has a row for each seat of each round."""
_HANDS_AT_ONCE, _LEAST_GAMES_AT_ONCE = 20_000, 500
"""A step of the rules costs about as much for one game as for hundreds, so short matches are replayed together."""
Part = tuple[MatchRecord, Sequence[int]]
"""A match, and the numbers of some of its games."""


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


@dataclass(frozen=True, slots=True)
class Hands:
    """Some games of one variant, with an item in each list for each seat of each round of each game."""

    rules: Rules
    parts: Sequence[Part]
    dealers: list[int]
    cards: list[str]
    """Their codes, with spaces between them."""
    totals: list[float]
    bets: list[int]
    gains: list[float]
    scores: list[float]
    extra_plays: list[str]
    """The cards of each, with `|` between two plays."""

    def rows(self) -> Iterator[tuple[Any, ...]]:
        """Under `SEAT_COLUMNS`."""
        rounds, seats = self.rules.rounds, self.rules.seats
        game_ids, deal_ids, bots = list[str](), list[str](), list[str]()
        for match, games in self.parts:
            bots += [seat.bot for seat in match.seats] * (len(games) * rounds)
            for game in games:
                game_ids += [match.game_id(game)] * (rounds * seats)
                deal_ids += [match.deal_id(game)] * (rounds * seats)
        numbers = cycle([number for number in range(1, rounds + 1) for _ in range(seats)])
        of_round = repeat(self.parts[0][0].variant), game_ids, deal_ids, numbers, self.dealers
        of_seat = self.cards, self.totals, self.bets, self.gains, self.scores, self.extra_plays
        return zip(*of_round, cycle(range(seats)), bots, *of_seat, strict=False)

    def lines(self) -> list[RoundLine]:
        lines: list[RoundLine] = []
        for variant, game_id, deal_id, number, dealer, seat, bot, cards, total, bet, gain, score, extra in self.rows():
            if seat == 0:
                lines.append(RoundLine(variant, game_id, deal_id, number, dealer, []))
            extra_plays = [play.split() for play in extra.split("|")] if extra else []
            lines[-1].seats.append(SeatLine(bot, cards.split(), total, bet, gain, score, extra_plays))
        return lines


def all_hands(store: Store) -> Iterator[Hands]:
    """Of every game that counts towards the standings, a few thousand hands at a time."""
    for variant in store.league.variants:
        if (plan := store.plan(variant.name)) is None:
            continue
        rules = variant.rules
        at_once = max(_LEAST_GAMES_AT_ONCE, _HANDS_AT_ONCE // (rules.rounds * rules.seats))
        parts, room = list[Part](), at_once
        for match in chain.from_iterable(store.blocks(plan, transcripts=True)):
            for first in range(0, match.deals, at_once):
                games = range(match.deals)[first : first + at_once]
                if len(games) > room:
                    yield hands_of(rules, parts)
                    parts, room = [], at_once
                parts.append((match, games))
                room -= len(games)
        if parts:
            yield hands_of(rules, parts)


def hands_of(rules: Rules, parts: Sequence[Part]) -> Hands:
    """The games are checked against their stored results."""
    try:
        with _damage_to([match for match, _ in parts]):
            played = Round.joined(list(_StoredGames(rules, parts).rounds()))
    except ArenaError:
        for match, games in parts:  # Alone, so that the message names the one that is damaged.
            with _damage_to([match]):
                list(_StoredGames(rules, [(match, games)]).rounds())
        raise
    table = played.table
    by_game = np.arange(len(table.totals)).reshape(rules.rounds, -1, rules.seats).swapaxes(0, 1).ravel()
    extra_plays = np.full(len(by_game), "", dtype=object)
    for row, plays in played.extra_plays_by_row().items():
        for seat, cards in plays:
            hand = row * rules.seats + seat
            extra_plays[hand] += ("|" if extra_plays[hand] else "") + " ".join(CODES[card] for card in cards)

    def amounts(units: Ints) -> list[float]:
        found: list[float] = (units if rules.units == 1 else units / rules.units)[by_game].tolist()
        return found

    return Hands(
        rules=rules,
        parts=parts,
        dealers=table.dealers.repeat(rules.seats)[by_game].tolist(),
        cards=_cards_text(table.shown.reshape(-1, LONGEST_HAND)[by_game], table.sizes[by_game]),
        totals=(table.totals[by_game] / 2).tolist(),
        bets=table.bets[by_game].tolist(),
        gains=amounts(played.gains.ravel()),
        scores=amounts(table.scores),
        extra_plays=extra_plays[by_game].tolist(),
    )


def seat_dicts(rows: Iterable[tuple[Any, ...]]) -> list[dict[str, Any]]:
    """By `SEAT_COLUMNS`. They are written out, since `dict(zip(...))` takes twice as long."""
    return [
        {
            "variant": variant,
            "game_id": game_id,
            "deal_id": deal_id,
            "round": number,
            "dealer": dealer,
            "seat": seat,
            "bot": bot,
            "cards": cards,
            "total": total,
            "bet": bet,
            "gain": gain,
            "score": score,
            "extra_plays": extra,
        }
        for variant, game_id, deal_id, number, dealer, seat, bot, cards, total, bet, gain, score, extra in rows
    ]


def game_events(rules: Rules, games: Sequence[tuple[MatchRecord, int]]) -> list[list[RoundOfEvents]]:
    """The rounds of each game, checked against its stored result. Games of any matches are replayed side by side."""
    rounds: list[list[RoundOfEvents]] = [[] for _ in games]
    with _damage_to([match for match, _ in games]):
        stored = _StoredGames(rules, [(match, [game]) for match, game in games])
        witness = Witness(stored.state)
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


class _StoredGames(Playback):
    """Some games of each of some matches, side by side. They must end in their stored results."""

    def __init__(self, rules: Rules, games: Sequence[Part]) -> None:
        parts = [unpack_transcript(match.transcript, match.deals).of_games(its) for match, its in games]
        super().__init__(rules, Transcript.joined(parts))
        results = [unpack_results(match.results, rules.seats)[list(its)] for match, its in games]
        self._scores = np.concatenate(results).ravel() + rules.starting_score

    def rounds(self) -> Iterator[Round]:
        yield from super().rounds()
        if (self.state.table.scores != self._scores).any():
            raise TranscriptError(tr("its draws and decisions do not give its stored results"))


@contextmanager
def _damage_to(matches: Sequence[MatchRecord]) -> Iterator[None]:
    """Blames these matches for whatever goes wrong in reading or replaying them."""
    try:
        yield
    except (ValueError, IndexError) as error:
        keys = " / ".join(dict.fromkeys(match.key[:12] for match in matches))
        raise ArenaError(tr("Match {key} is damaged: {error}.", key=keys, error=error)) from error


class Witness:
    """Listens to some games, and keeps their events."""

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


def _cards_text(cards: Ints, sizes: Ints) -> list[str]:
    """Each row's first `sizes` cards. A code and its space are three characters, and numpy drops final zeros."""
    longest = max(1, int(sizes.max()))
    codes = np.array([f"{code} " for code in CODES], dtype="U3").take(cards[:, :longest], mode="clip")
    characters = codes.view(np.uint32)
    characters[np.arange(3 * longest) >= 3 * sizes.astype(int)[:, None] - 1] = 0
    texts: list[str] = characters.view(f"U{3 * longest}").ravel().tolist()
    return texts
