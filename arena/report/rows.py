"""Standings, crosstables and rounds as plain rows: the lines of a CSV file, or of a DataFrame."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from arena.ranking.league import LeagueResult
from arena.replay.rounds import RoundLine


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
        )
        for each in result.variants
        for standing in each.standings
    )
    return Rows(("variant", *figures, "best_rank", "worst_rank", "unit", "complete"), values)


def crosstable(result: LeagueResult) -> Rows:
    """A row for each pair that met, in both orders, so that one table holds every variant."""
    values = (
        (each.variant.name, one.bot, other.bot, lead.mean, lead.is_real, each.variant.unit, each.plan.complete)
        for each in result.variants
        for one in each.standings
        for other in each.standings
        if (lead := each.leads.get((one.bot, other.bot)))
    )
    return Rows(("variant", "bot", "rival", "lead", "real", "unit", "complete"), values)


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
