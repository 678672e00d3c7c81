"""Every round of a run, rebuilt by putting the stored draws and decisions through the rules."""

from collections.abc import Iterator, Sequence

from msgspec import Struct

from arena.errors import ArenaError
from arena.model import packing
from arena.model.match import MatchRecord
from arena.rules.cards import CODES
from arena.rules.hands import LONGEST_HAND
from arena.rules.options import Rules
from arena.rules.round import Round
from arena.rules.transcript import Playback, TranscriptError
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
    by_round = [_lines(match, settled, games) for settled in replay(match, rules, games)]
    return [list(rounds) for rounds in zip(*by_round, strict=True)]


def replay(match: MatchRecord, rules: Rules, games: Sequence[int], playback: type[Playback] = Playback) -> list[Round]:
    """The rounds of some of a match's games, checked against their stored results."""
    try:
        transcript = packing.unpack_transcript(match.transcript, match.deals).of_games(games)
        rounds = list(playback(transcript).rounds(rules))
        stored = packing.unpack_results(match.results, rules.seats)[list(games)]
        if (rounds[-1].scores - rules.starting_score != stored).any():
            raise TranscriptError("its draws and decisions do not give its stored results")
    except (ValueError, IndexError) as error:
        raise ArenaError(f"Match {match.key[:12]} is damaged: {error}.") from error
    return rounds


def _lines(match: MatchRecord, settled: Round, games: Sequence[int]) -> Iterator[RoundLine]:
    table, rules = settled.table, settled.table.rules
    cards, extra_plays = table.shown.tobytes(), settled.extra_plays()
    sizes, totals, bets, scores = (a.tolist() for a in (table.sizes, table.totals, table.bets, table.scores))
    gains = settled.gains.ravel().tolist()
    for row, (game, dealer) in enumerate(zip(games, table.dealers.tolist(), strict=True)):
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
