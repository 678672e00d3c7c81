"""Every round of a run, rebuilt by putting the stored draws and decisions through the rules."""

from collections.abc import Iterator, Sequence

from msgspec import Struct

from arena.model.match import MatchRecord
from arena.replay.stored import StoredGames, damage_to
from arena.rules.cards import CODES
from arena.rules.hands import LONGEST_HAND
from arena.rules.options import Rules
from arena.rules.round import Round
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
