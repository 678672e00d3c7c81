"""Standings, crosstables and rounds as plain rows: the lines of a CSV file, or of a DataFrame."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from arena.ranking.league import LeagueResult
from arena.replay.rounds import RoundLine

_RATING = ("rating", "rating_low", "rating_high")


class Rows(NamedTuple):
    columns: tuple[str, ...]
    values: Iterable[tuple[Any, ...]]

    def as_dicts(self) -> list[dict[str, Any]]:
        return [dict(zip(self.columns, row, strict=True)) for row in self.values]


def standings(result: LeagueResult) -> Rows:
    figures = ("rank", "bot", "mean", "low", "high", "raw_mean", "raw_total", "games", "wins", "faults", "luck")
    values = (
        (
            each.variant.name,
            *(getattr(standing, name) for name in figures),
            *standing.rank_range,
            each.variant.unit,
            each.plan.complete,
            each.ranking,
            standing.beats,
            standing.beaten_by,
            result.gauntlet,
            result.code_hashes[standing.bot],
            *(getattr(standing, name) for name in _RATING),
        )
        for each in result.variants
        for standing in each.standings
    )
    more = ("best_rank", "worst_rank", "unit", "complete", "ranking", "beats", "beaten_by", "gauntlet", "code_hash")
    return Rows(("variant", *figures, *more, *_RATING), values)


def crosstable(result: LeagueResult) -> Rows:
    """A row for each pair that met, in both orders, so that one table holds every variant."""
    values = (
        (
            *(each.variant.name, *pair, lead.mean, lead.is_real),
            *(each.variant.unit, each.plan.complete, lead.low, lead.high, result.gauntlet),
        )
        for each in result.variants
        for pair, lead in each.leads.items()
    )
    return Rows(("variant", "bot", "rival", "lead", "real", "unit", "complete", "low", "high", "gauntlet"), values)


def overall(result: LeagueResult) -> Rows:
    values = (
        (
            p.rank,
            p.bot,
            p.mean_rank,
            *p.rank_range,
            result.complete,
            result.gauntlet,
            p.rating,
            p.rating_low,
            p.rating_high,
        )
        for p in result.overall
    )
    return Rows(("rank", "bot", "mean_rank", "best_rank", "worst_rank", "complete", "gauntlet", *_RATING), values)


def rounds(games: Iterable[list[RoundLine]]) -> Rows:
    """A row for each seat of each round."""
    of_round, of_seat = ("variant", "game_id", "deal_id", "round", "dealer"), ("total", "bet", "gain", "score")
    return Rows((*of_round, "seat", "bot", "cards", *of_seat, "extra_plays"), _seat_rows(games))


def _seat_rows(games: Iterable[list[RoundLine]]) -> Iterator[tuple[Any, ...]]:
    for lines in games:
        for line in lines:
            of_round = line.variant, line.game_id, line.deal_id, line.round, line.dealer
            for number, seat in enumerate(line.seats):
                cards, extra_plays = " ".join(seat.cards), "|".join(map(" ".join, seat.extra_plays))
                yield *of_round, number, seat.bot, cards, seat.total, seat.bet, seat.gain, seat.score, extra_plays
