"""Standings, crosstables and rounds as CSV in UTF-8. Text is quoted, and numbers are not."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence
from functools import cache

from arena.ranking.league import LeagueResult
from arena.replay.rounds import RoundLine
from arena.report import wording
from arena.text import printable

_STANDINGS = (
    b"variant,rank,bot,mean,low,high,raw_mean,raw_total,games,wins,faults,luck,best_rank,worst_rank,unit,complete\n"
)
_CROSSTABLE = b"variant,bot,rival,lead,real,unit,complete\n"
_ROUNDS = b"variant,game_id,deal_id,round,dealer,seat,bot,cards,total,bet,gain,score,extra_plays\n"


def standings(result: LeagueResult) -> bytes:
    return _STANDINGS + _encode(
        (
            *(_text(each.variant.name), s.rank, _text(s.bot), s.mean, s.low, s.high, s.raw_mean, s.raw_total),
            *(s.games, s.wins, s.faults, s.luck, *s.rank_range, each.variant.unit, each.plan.complete),
        )
        for each in result.variants
        for s in each.standings
    )


def crosstable(result: LeagueResult) -> bytes:
    """A row for each pair that met, in both orders, so that one table holds every variant."""
    return _CROSSTABLE + _encode(
        (
            *(_text(each.variant.name), _text(one.bot), _text(other.bot)),
            *(lead.mean, lead.is_real, each.variant.unit, each.plan.complete),
        )
        for each in result.variants
        for one in each.standings
        for other in each.standings
        if (lead := each.leads.get((one.bot, other.bot)))
    )


def notes(result: LeagueResult) -> list[str]:
    """What a reader must know, and the tables have no place for."""
    verdicts = [f"{d.bot} is disqualified from {d.variant}: {d.reason}" for d in result.disqualified]
    return verdicts + wording.league_notes(result)


def rounds(games: Iterable[list[RoundLine]]) -> Iterator[bytes]:
    yield _ROUNDS
    for lines in games:
        yield _encode(
            (
                *(_text(line.variant), line.game_id, line.deal_id, line.round, line.dealer, number, _text(seat.bot)),
                *(" ".join(seat.cards), seat.total, seat.bet, seat.gain, seat.score),
                "|".join(map(" ".join, seat.extra_plays)),
            )
            for line in lines
            for number, seat in enumerate(line.seats)
        )


@cache
def _text(name: str) -> str:
    """A spreadsheet runs a cell that starts like a formula, even a quoted one, unless an apostrophe comes first."""
    line = printable(name)
    return f"'{line}" if line.lstrip().startswith(("=", "+", "-", "@")) else line


def _encode(rows: Iterable[Sequence[object]]) -> bytes:
    text = io.StringIO()
    csv.writer(text, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n").writerows(rows)
    return text.getvalue().encode()
