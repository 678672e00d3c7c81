"""A finished run as the pages show it: the report's own figures, worked out once by the worker."""

import html
from functools import lru_cache
from typing import Any

import msgspec
from markupsafe import Markup
from msgspec import Struct

from arena.game.wording import rule_sentences
from arena.league.ranking.overall import LeagueResult
from arena.league.ranking.standings import VariantResult
from arena.league.report import wording
from arena.league.report.columns import details_table, standings_table, summary
from arena.league.report.sections import column_order, heat_map, interval_scale, rating_track
from arena.league.report.wording import public_reason, warnings_of
from arena.web.models import Account, SiteRun


class BoardRow(Struct):
    bot: str
    rank: str
    cells: list[str]
    """Under the variant's `headers`: the rating or the mean, its interval, and the rest."""
    track: tuple[float, float, float] | None
    """The interval's low end, figure and high end, as percentages of the scale."""
    leads: list[tuple[str, int] | None]
    """Over each row's bot: the figure, and its strength from -4 to 4."""

    details: list[str] = []
    """Under the variant's `details`."""

    def heat_cells(self) -> Markup:
        """Not in the template, which takes many times as long over thousands of cells."""
        cells = (f'<td class="h{lead[1]}">{html.escape(lead[0])}</td>' if lead else "<td></td>" for lead in self.leads)
        return Markup("".join(cells))


class BoardVariant(Struct):
    name: str
    unit: str
    summary: str
    rules: list[str]
    notes: list[str]
    warnings: list[str]
    headers: list[str]
    scale: tuple[str, str]
    rows: list[BoardRow]
    details: list[str] = []
    """The headers of the figures that are shown on request."""
    details_note: str = ""

    @property
    def columns(self) -> list[int]:
        return column_order(self.headers)

    @property
    def is_by_rating(self) -> bool:
        return self.headers[0] == "rating"

    def row_of(self, bot: str) -> BoardRow | None:
        return next((row for row in self.rows if row.bot == bot), None)

    def leads_of(self, bot: str) -> dict[str, tuple[str, int] | None]:
        own = self.row_of(bot)
        return {row.bot: lead for row, lead in zip(self.rows, own.leads, strict=True)} if own else {}

    def lead(self, bot: str, rival: str) -> tuple[str, int] | None:
        return self.leads_of(bot).get(rival)


class BoardPlace(Struct):
    bot: str
    rank: int
    best: int
    worst: int
    ranks: list[str]
    """In each variant."""
    rating: str = ""
    """Empty unless the ratings set the order."""
    track: tuple[float, float, float] | None = None


class Board(Struct):
    """The site's database keeps it as JSON, so a new field needs a default."""

    overall: list[BoardPlace]
    variants: list[BoardVariant]
    out: list[tuple[str, str, str]]
    """The bot, variant and reason of each disqualification."""
    later: list[str]
    """The variants that wait for the closing run."""

    @property
    def is_by_rating(self) -> bool:
        return any(place.rating for place in self.overall)

    def place_of(self, bot: str) -> BoardPlace | None:
        return next((place for place in self.overall if place.bot == bot), None)

    def leads_of(self, bot: str) -> list[dict[str, tuple[str, int] | None]]:
        return [variant.leads_of(bot) for variant in self.variants]


def stored_fields(result: LeagueResult, later: list[str] | None = None) -> dict[str, str]:
    """The `results` and `board` of a `SiteRun`."""
    variants = [_variant(each) for each in result.variants]
    ranks = [{row.bot: row.rank for row in each.rows} for each in variants]
    for ranked, each in zip(ranks, result.variants, strict=True):
        ranked |= {out.bot: "out" for out in each.plan.disqualified}
    board = Board(
        overall=[
            BoardPlace(
                bot=place.bot,
                rank=place.rank,
                best=place.rank_range[0],
                worst=place.rank_range[1],
                ranks=[ranked.get(place.bot, "-") for ranked in ranks],
                rating=wording.percent(place.rating) if result.is_by_rating else "",
                track=rating_track(place) if result.is_by_rating else None,
            )
            for place in result.overall
        ],
        variants=variants,
        out=[(out.bot, out.variant, out.reason) for out in result.disqualified],
        later=later or [],
    )
    return {"results": msgspec.json.encode(summary(result)).decode(), "board": msgspec.json.encode(board).decode()}


def current_ladder() -> SiteRun | None:
    return SiteRun.objects.filter(kind=SiteRun.Kind.LADDER).exclude(finished=None).first()


def board_of(run: SiteRun) -> Board:
    return _decoded(run, run.finished)


def results_for(run: SiteRun, account: Account | None) -> dict[str, Any]:
    results: dict[str, Any] = msgspec.json.decode(run.results)
    for out in results["disqualified"]:
        out["reason"] = reason_for(run, account, out["bot"], out["reason"])
    return results


def reason_for(run: SiteRun, account: Account | None, bot: str, reason: str) -> str:
    """A reason may quote the bot, so others get only its kind."""
    told = faults_told_to(run, account)
    return reason if told is None or bot in told else public_reason(reason)


def faults_told_to(run: SiteRun, account: Account | None) -> set[str] | None:
    """The bots whose faults this reader may see in full. None means all."""
    if account and account.is_organiser:
        return None
    return {own} if (own := own_bot(run, account)) else set()


def own_bot(run: SiteRun, account: Account | None) -> str | None:
    """By id: a deleted entrant's name may pass to someone else."""
    return next((name for name, pk in run.entrants.items() if account and pk == account.entrant_id), None)


@lru_cache(maxsize=32)
def _decoded(run: SiteRun, finished: object) -> Board:
    return msgspec.json.decode(run.board, type=Board)


def _variant(result: VariantResult) -> BoardVariant:
    variant, table, bots = result.variant, standings_table(result), [each.bot for each in result.standings]
    shown = BoardVariant(
        name=variant.name,
        unit=variant.unit,
        summary=wording.describe_play(result),
        rules=rule_sentences(variant.rules),
        notes=(wording.how_to_read(result) if bots else []) + wording.variant_notes(result),
        warnings=[warning.message for warning in warnings_of(result)],
        headers=table.headers[2:],
        scale=("", ""),
        rows=[],
    )
    if bots:
        scale = interval_scale(result)
        shown.scale = scale.least, scale.most
        details = details_table(result)
        shown.details, shown.details_note = details.headers[1:], wording.how_to_read_details(result)
        rows = zip(table.rows, scale.intervals, heat_map(result, bots), details.rows, strict=True)
        for (rank, bot, *cells), track, leads, (_, *more) in rows:
            shown.rows.append(BoardRow(bot=bot, rank=rank, cells=cells, track=track, leads=list(leads), details=more))
    return shown
