"""A finished run on the site. The database keeps its facts, and they are worded when a page first shows them."""

import html
import threading
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial
from typing import Any

import msgspec
from markupsafe import Markup
from msgspec import Struct

from arena.language import current_language, trc
from arena.league.job import as_json
from arena.league.model import Disqualification
from arena.league.ranking.overall import LeagueResult
from arena.league.ranking.summary import LeagueSummary
from arena.league.report.columns import headers, results_json
from arena.league.report.sections import Heat, Interval, Section, rating_track
from arena.league.report.wording import percent, public_reason, rank_text
from arena.runner.snapshot import code_hash
from arena.web.contest.league_file import bot_of
from arena.web.models import Account, Assignment, Entrant, SiteRun

_decoding = threading.Lock()
"""So that a new board of many megabytes is decoded once, however many readers ask for it at that moment."""


class StoredBoard(Struct):
    """`SiteRun.board` is its JSON."""

    league: LeagueSummary
    later: list[str]
    """The variants that wait for the closing run."""
    short: list[str] = []
    """Those that have too few bots for a table."""
    provisional: list[str] = []
    """The bots that still have matches of their own to play. Some may have no place yet."""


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
        """Its row of the standings, by the columns' names in every language. Empty if it has none."""
        if bot not in self.bots:
            return {}
        cells = dict(zip(self.standings.headers, self.standings.rows[self.bots.index(bot)], strict=True))
        return {name: cells[header] for name, header in headers(self.variant).items() if header in cells}

    def heat_row(self, bot: str, rivals: Iterable[str]) -> Markup:
        """Its cells of the heat map. A template takes many times as long over thousands of them."""
        return Markup("".join(_heat_cell(self.lead(bot, rival)) for rival in rivals))


class Board:
    """What the pages show of a run, in one language."""

    def __init__(self, stored: StoredBoard) -> None:
        self.league = stored.league
        self.later = stored.later
        self.short = stored.short
        self.provisional = set(stored.provisional)
        self.variants = [BoardVariant(each) for each in stored.league.variants]
        self.is_by_rating = stored.league.is_by_rating
        self.bots = [place.bot for place in stored.league.overall]
        self._rows: dict[Hashable, dict[str, Markup]] = {}

    def rows(self, key: Hashable, bots: Sequence[str], own: str | None, draw: Callable[[int], Markup]) -> Markup:
        """A table with a row for each of `bots`. Hundreds take long, so all but the reader's own are drawn once."""
        drawn = self._rows.setdefault(key, {})
        for number, bot in enumerate(bots):
            if bot != own and bot not in drawn:
                drawn[bot] = draw(number)
        return Markup("".join([draw(number) if bot == own else drawn[bot] for number, bot in enumerate(bots)]))

    def rivals_of(self, bot: str) -> list[str]:
        """Those that it has met, best first."""
        met = {rival for each in self.league.variants for rival in each.leads.get(bot, ())}
        return [rival for rival in self.bots if rival in met]

    @cached_property
    def overall(self) -> list[BoardPlace]:
        out = trc("a rank: disqualified", "out")
        ranks = [
            {row.bot: rank_text(row) for row in variant.standings} | {each.bot: out for each in variant.disqualified}
            for variant in self.league.variants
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
        return self._places.get(bot)

    @cached_property
    def unplaced(self) -> list[str]:
        """The bots that have not finished a table yet."""
        return sorted(self.provisional - self._places.keys())

    @property
    def has_no_variant(self) -> bool:
        """Whether every variant waits for the closing run, so that no bot will get a rank here."""
        return not (self.variants or self.short)

    @cached_property
    def _places(self) -> dict[str, BoardPlace]:
        return {place.bot: place for place in self.overall}


@dataclass(frozen=True, slots=True)
class BotStatus:
    """How an entrant's playing version stands on the ladder."""

    place: BoardPlace | None = None
    """While a rank is still to come, that of the version before."""
    bots: int = 0
    out: Sequence[Disqualification] = ()
    """The variants that this version is out of, and why. The reasons quote the bot."""
    is_provisional: bool = False
    is_to_come: bool = False
    """It has no rank yet. On a frozen ladder it gets none until that is unfrozen."""
    has_no_variant: bool = False


def bot_status(ladder: SiteRun | None, entrant: Entrant, version_id: int | None) -> BotStatus:
    """`version_id` is that of the version that plays."""
    plays = version_id is not None and not entrant.is_withdrawn
    if ladder is None:
        return BotStatus(is_to_come=plays)
    board, name = board_of(ladder), next((bot for bot, pk in ladder.entrants.items() if pk == entrant.pk), "")
    is_shown = bool(name) and name not in board.unplaced
    if is_shown and version_id and (ladder.assignment.frozen_at or ladder.revision < ladder.assignment.revision):
        is_shown = board.league.code_hashes.get(name) == code_hash(bot_of(version_id))
    return BotStatus(
        place=board.place_of(name),
        bots=len(board.overall),
        out=[each for each in board.league.disqualified if is_shown and each.bot == name],
        is_provisional=name in board.provisional,
        is_to_come=plays and not is_shown and not board.has_no_variant,
        has_no_variant=board.has_no_variant,
    )


def stored_fields(
    result: LeagueResult, later: Iterable[str] = (), short: Iterable[str] = (), provisional: Iterable[str] = ()
) -> dict[str, str]:
    """What a `SiteRun` keeps of its result."""
    stored = StoredBoard(result.summary(), list(later), list(short), sorted(provisional))
    return {"board": msgspec.json.encode(stored).decode()}


def current_ladder(assignment: Assignment) -> SiteRun | None:
    return assignment.runs.filter(kind=SiteRun.Kind.LADDER, finished__isnull=False).first()


def board_of(run: SiteRun) -> Board:
    with _decoding:
        return _boards(run, run.finished, run.digest)[current_language()]


def results_for(run: SiteRun, account: Account | None) -> dict[str, Any]:
    """The JSON of `arena results`, as this reader may see it."""
    board = board_of(run)
    results = as_json(results_json(board.league))
    for out in results["disqualified"]:
        out["reason"] = reason_for(run, account, out["bot"], out["reason"])
    return results | ({"provisional": sorted(board.provisional)} if board.provisional else {})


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


@lru_cache(maxsize=12)
def _boards(run: SiteRun, finished: object, digest: str) -> defaultdict[str, Board]:
    """By language. Kept for as long as the run has these."""
    return defaultdict(partial(Board, msgspec.json.decode(run.board, type=StoredBoard)))


def _heat_cell(heat: Heat | None) -> str:
    return f'<td class="h{heat.strength}">{html.escape(heat.text)}</td>' if heat else "<td></td>"
