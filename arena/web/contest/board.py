"""A finished run on the site. The database keeps its facts, and they are worded when a page first shows them."""

import html
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

import msgspec
from markupsafe import Markup
from msgspec import Struct

from arena.league.job import as_json
from arena.league.ranking.overall import LeagueResult
from arena.league.ranking.summary import LeagueSummary
from arena.league.report.columns import results_json
from arena.league.report.sections import Heat, Interval, Section, rating_track
from arena.league.report.wording import percent, public_reason, rank_text
from arena.web.models import Account, Assignment, SiteRun


class StoredBoard(Struct):
    """`SiteRun.board` is its JSON."""

    league: LeagueSummary
    later: list[str]
    """The variants that wait for the closing run."""


@dataclass(frozen=True, slots=True)
class BoardPlace:
    """A row of the overall table."""

    bot: str
    rank: int
    best: int
    worst: int
    ranks: list[str]
    """In each variant."""
    rating: str
    """Empty unless the ratings set the order."""
    track: Interval


class BoardVariant(Section):
    """The report's section, and what the site's pages look up in it."""

    def cells_of(self, bot: str) -> dict[str, str]:
        """Its row of the standings, by header. Empty if it has none."""
        headers, rows = self.standings
        return dict(zip(headers, rows[self.bots.index(bot)], strict=True)) if bot in self.bots else {}

    @cached_property
    def heat_rows(self) -> dict[str, Markup]:
        """Each bot's cells of the heat map. A template takes many times as long over thousands of them."""
        return {bot: Markup("".join(_heat_cell(self.lead(bot, rival)) for rival in self.bots)) for bot in self.bots}


class Board:
    """What the pages show of a run."""

    def __init__(self, stored: StoredBoard) -> None:
        self.league = stored.league
        self.later = stored.later
        self.variants = [BoardVariant(each) for each in stored.league.variants]
        self.is_by_rating = stored.league.is_by_rating

    @cached_property
    def overall(self) -> list[BoardPlace]:
        ranks = [
            {row.bot: rank_text(row) for row in each.standings} | {out.bot: "out" for out in each.disqualified}
            for each in self.league.variants
        ]
        return [
            BoardPlace(
                bot=place.bot,
                rank=place.rank,
                best=place.rank_range[0],
                worst=place.rank_range[1],
                ranks=[ranked.get(place.bot, "-") for ranked in ranks],
                rating=percent(place.rating) if self.is_by_rating else "",
                track=rating_track(place),
            )
            for place in self.league.overall
        ]

    def place_of(self, bot: str) -> BoardPlace | None:
        return next((place for place in self.overall if place.bot == bot), None)


def stored_fields(result: LeagueResult, later: Sequence[str] = ()) -> dict[str, str]:
    """What a `SiteRun` keeps of its result."""
    return {"board": msgspec.json.encode(StoredBoard(result.summary(), list(later))).decode()}


def current_ladder(assignment: Assignment) -> SiteRun | None:
    return assignment.runs.filter(kind=SiteRun.Kind.LADDER).exclude(finished=None).first()


def board_of(run: SiteRun) -> Board:
    return _board(run, run.finished)


def results_for(run: SiteRun, account: Account | None) -> dict[str, Any]:
    """The JSON of `arena results`, as this reader may see it."""
    results = as_json(results_json(board_of(run).league))
    for out in results["disqualified"]:
        out["reason"] = reason_for(run, account, out["bot"], out["reason"])
    return results


def reason_for(run: SiteRun, account: Account | None, bot: str, reason: str) -> str:
    """A reason may quote the bot, so others get only its kind."""
    told = faults_told_to(run, account)
    return reason if told is None or bot in told else public_reason(reason)


def faults_told_to(run: SiteRun, account: Account | None) -> set[str] | None:
    """The bots whose faults this reader may see in full. None means all."""
    if account and account.is_staff:
        return None
    return {own} if (own := own_bot(run, account)) else set()


def own_bot(run: SiteRun, account: Account | None) -> str | None:
    """By id: a deleted entrant's name may pass to someone else."""
    own = account and account.entrant_in(run.assignment)
    return next((name for name, pk in run.entrants.items() if own and pk == own.pk), None)


@lru_cache(maxsize=32)
def _board(run: SiteRun, finished: object) -> Board:
    """Kept for as long as the run has that `finished`."""
    return Board(msgspec.json.decode(run.board, type=StoredBoard))


def _heat_cell(heat: Heat | None) -> str:
    return f'<td class="h{heat.strength}">{html.escape(heat.text)}</td>' if heat else "<td></td>"
