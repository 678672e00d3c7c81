"""Every round of a run, rebuilt by putting the stored draws and decisions through the rules."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import numpy as np
from msgspec import Struct

from arena.errors import ArenaError
from arena.model import packing
from arena.model.match import MatchRecord
from arena.rules.cards import CODES
from arena.rules.deck import Ints
from arena.rules.hands import LONGEST_HAND
from arena.rules.options import Rules
from arena.rules.round import Round
from arena.rules.transcript import Playback, Stream, Transcript, TranscriptError
from arena.store.database import Store

_GAMES_AT_ONCE = 500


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
    with _damage_to([match]):
        rounds = _checked(*_stored(match, rules, games), rules)
    return _by_game(rounds, [(match, game) for game in games])


def chosen_games(rules: Rules, games: Sequence[tuple[MatchRecord, int]]) -> list[list[RoundLine]]:
    """Games of several matches, replayed side by side: a batch costs about the same at any size."""
    with _damage_to([match for match, _ in games]):
        parts = [_stored(match, rules, [game]) for match, game in games]
        streams = zip(*((part.draws, part.hits, part.bets) for part, _ in parts), strict=True)
        rounds = _checked(Transcript(*map(_joined, streams)), np.concatenate([stored for _, stored in parts]), rules)
    return _by_game(rounds, games)


@contextmanager
def _damage_to(matches: Sequence[MatchRecord]) -> Iterator[None]:
    try:
        yield
    except (ValueError, IndexError) as error:
        keys = " or ".join(dict.fromkeys(match.key[:12] for match in matches))
        raise ArenaError(f"Match {keys} is damaged: {error}.") from error


def _stored(match: MatchRecord, rules: Rules, games: Sequence[int]) -> tuple[Transcript, Ints]:
    transcript = packing.unpack_transcript(match.transcript, match.deals)
    return transcript.of_games(games), packing.unpack_results(match.results, rules.seats)[list(games)]


def _joined(streams: Sequence[Stream]) -> Stream:
    return Stream(np.concatenate([s.lengths for s in streams]), np.concatenate([s.values for s in streams]))


def _checked(transcript: Transcript, results: Ints, rules: Rules) -> list[Round]:
    rounds = list(Playback(transcript).rounds(rules))
    if (rounds[-1].scores - rules.starting_score != results).any():
        raise TranscriptError("its draws and decisions do not give its stored results")
    return rounds


def _by_game(rounds: Sequence[Round], games: Sequence[tuple[MatchRecord, int]]) -> list[list[RoundLine]]:
    return [list(lines) for lines in zip(*(_lines(settled, games) for settled in rounds), strict=True)]


def _lines(settled: Round, games: Sequence[tuple[MatchRecord, int]]) -> Iterator[RoundLine]:
    table, rules = settled.table, settled.table.rules
    cards, extra_plays = table.shown.tobytes(), settled.extra_plays()
    sizes, totals, bets, scores = (a.tolist() for a in (table.sizes, table.totals, table.bets, table.scores))
    gains = settled.gains.ravel().tolist()
    for row, ((match, game), dealer) in enumerate(zip(games, table.dealers.tolist(), strict=True)):
        seats = [
            SeatLine(
                seat.bot,
                _codes(cards[hand * LONGEST_HAND : hand * LONGEST_HAND + sizes[hand]]),
                *(totals[hand] / 2, bets[hand], rules.amount(gains[hand]), rules.amount(scores[hand])),
                extra_plays=[],
            )
            for hand, seat in enumerate(match.seats, row * rules.seats)
        ]
        for seat, hand in extra_plays.get(row, ()):
            seats[seat].extra_plays.append(_codes(hand))
        yield RoundLine(match.variant, match.game_id(game), match.deal_id(game), table.round, dealer, seats)


def _codes(cards: bytes) -> list[str]:
    return [CODES[card] for card in cards]
