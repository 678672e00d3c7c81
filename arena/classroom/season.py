"""`season`: one table over several runs, or several folders of grades."""

import json
import os
from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from statistics import fmean
from typing import Any, Literal, NamedTuple

import msgspec
import numpy as np
from msgspec import Struct

from arena.classroom.careers import Entry, follow
from arena.classroom.people import Person
from arena.classroom.season_marks import BY_MARK, MarkRow, marks_rows, marks_table, marks_text_table
from arena.errors import UsageError
from arena.game.rules.arrays import Bools
from arena.language import tr, tr_later, tr_number, trc, trn
from arena.league.authors import AUTHORS_FILE
from arena.league.folder import GRADES_FILE
from arena.league.job import Job, Listener, Result, argument, new_job
from arena.league.ranking.evidence import DIGITS
from arena.league.ranking.overall import rank_league
from arena.league.report import wording
from arena.league.store import Store
from arena.runner.snapshot import STORE_FILE
from arena.tables import Rows, TextTable, csv_bytes, escaped, grid, paragraph, ranked_table
from arena.text import one_spelling
from arena.values import read_choice, read_within

_FIRST = 100
BY_RATING = tr_later(
    "A bot's rating is the weighted mean of its overall ratings in the runs, and sets the order. "
    "100% is a clear win against every rival, and 50% is level with them. "
    "A missed run earns 0. A range of ranks means too close to call."
)
BY_POINTS = tr_later(
    "Not every run was ranked by rating, so places count. First place overall in a run earns 100 points, and each "
    "place lower 100/n less, where n bots played. A range of places earns their mean. "
    "A missed run earns 0. The total is the weighted sum. Its range is what the worst and the best ranks that "
    "the runs allow would give. A range of ranks means too close to call."
)
_MOST_RUNS_SHOWN = 6
"""More do not fit a terminal."""
RunFolder = str | os.PathLike[str]


def season(
    *runs: RunFolder | Sequence[RunFolder],
    weights: str | Sequence[float] | None = None,
    progress: Listener | None = None,
) -> "SeasonResult":
    """Each entrant's weighted mean rating over these runs, or mark over these grades. A missed week earns nothing.

    Args:
        *runs: The runs or their folders, or else folders of grades, one by one or as a list.
        weights: One for each run, as numbers or as a text such as `1,1,2`. By default, all are 1.
        progress: Is called with each `Notice` and `Progress`.
    """
    folders = [os.fspath(run) for each in runs for run in ([each] if isinstance(each, str | os.PathLike) else each)]
    if not folders:
        raise UsageError(tr("A season needs at least one run."))
    given = [1] * len(folders) if weights is None else weights.split(",") if isinstance(weights, str) else weights
    if len(given) != len(folders):
        raise UsageError(
            trn(
                "There is {n:,} weight, and the season needs {runs:,}. Give one for each run, with commas between "
                "and a point for fractions: --weights 1,1,2.5",
                "There are {n:,} weights, and the season needs {runs:,}. Give one for each run, with commas between "
                "and a point for fractions: --weights 1,1,2.5",
                len(given),
                runs=len(folders),
            )
        )
    numbers = [argument(tr("a weight"), weight, read_within, 0, 10**6) for weight in given]
    if not any(numbers):
        raise UsageError(tr("At least one weight must be above 0."))
    graded = [each for each in folders if Path(each, GRADES_FILE).is_file() and not Path(each, STORE_FILE).exists()]
    with new_job(progress) as job:
        if graded == folders:
            rows = marks_table(job, folders, numbers)
            return SeasonResult(runs=folders, weights=numbers, rule=BY_MARK, standings=rows, ranked_by="mark")
        ranked = [_ranked(job, folder) for folder in folders if folder not in graded]
        if graded:
            raise UsageError(
                tr(
                    "A season adds up runs or grades, but not both, and {folder} is a folder of grades.",
                    folder=graded[0],
                )
            )
        finishes = _by_entrant(job, folders, ranked)
    by_rating = all(run.is_by_rating for run, weight in zip(ranked, numbers, strict=True) if weight)
    return SeasonResult(
        runs=folders,
        weights=numbers,
        rule=BY_RATING if by_rating else BY_POINTS,
        standings=season_table(finishes, numbers, by_rating=by_rating),
        ranked_by="rating" if by_rating else "total",
    )


class SeasonRow(Struct, kw_only=True):
    """One bot's season. As JSON, these fields are public."""

    bot: str
    rank: int
    rank_range: tuple[int, int]
    total: float
    low: float
    high: float
    points: list[float | None]
    """For each run, before its weight. None for one that the bot missed, which counts as 0."""
    rating: float
    rating_low: float | None
    rating_high: float | None
    ratings: list[float | None]
    """Like `points`."""


class SeasonResult(Struct, Result, kw_only=True):
    """The table of a season. As JSON, these fields are public."""

    runs: list[str]
    weights: list[float]
    rule: str
    """How the table is worked out, in English."""
    standings: Sequence[SeasonRow | MarkRow]
    """`MarkRow`s if it is ranked by mark."""
    ranked_by: Literal["rating", "total", "mark"]

    def rows(self) -> list[dict[str, Any]]:
        """The rows of `arena season --format csv`."""
        return _csv_rows(self).as_dicts()

    def text(self, format: str = "table") -> str:
        """What `arena season` prints.

        Args:
            format: `table`, `csv` or `markdown`.
        """
        format = argument("format", format, read_choice, ("table", "csv", "markdown"))
        if format == "csv":
            return b"".join(csv_bytes(_csv_rows(self))).decode()
        if format == "markdown":
            notes = " ".join(_run_lines(self)), tr(self.rule)
            return "\n\n".join([ranked_table(_table(self, len(self.runs))), *map(escaped, notes)]) + "\n"
        return _text(self) + "\n"

    def __str__(self) -> str:
        return self.text().rstrip("\n")

    def _tables(self) -> dict[str, TextTable]:
        return {tr("Season"): _table(self, len(self.runs))}


# Each run's finishes


class Finish(NamedTuple):
    """A bot's range of overall ranks in one run, and its overall rating with the interval, if it has one."""

    best: int
    worst: int
    rating: float
    low: float | None
    high: float | None
    among: int = 0
    """How many bots played, where a run has more finishes than that: each member of a group has one."""


Finishes = Mapping[str, Finish]
"""By bot."""


@dataclass(frozen=True, slots=True)
class _Ranked:
    finishes: dict[str, Finish]
    is_by_rating: bool
    authors: dict[str, list[Person]]

    def entries(self, bot: str) -> list[Entry]:
        return [Entry(bot, person) for person in self.authors.get(bot, ())] or [Entry(bot)]


def _ranked(job: Job, folder: str) -> _Ranked:
    with Store(Path(folder)) as store:
        result, bots = rank_league(store), store.league.bots
    if result.gauntlet is not None:
        raise UsageError(
            tr("{folder} is a gauntlet, in which most bots never met. A season needs whole leagues.", folder=folder)
        )
    if not result.complete:
        raise UsageError(tr("{folder} has not finished. `arena resume` finishes it.", folder=folder))
    if not result.overall:
        job.notice(tr("In {folder} no game counts, so it earns no one anything.", folder=folder))
    elif out := {each.bot for each in result.disqualified}:
        job.notice(
            tr(
                "In {folder}, a disqualification counts as last place in its variant: {bots}.",
                folder=folder,
                bots=", ".join(sorted(out)),
            )
        )
    finishes = {p.bot: Finish(*p.rank_range, p.rating, p.rating_low, p.rating_high) for p in result.overall}
    codes = {b.name: (result.code_hashes[b.name], b.command, json.dumps(b.params, sort_keys=True)) for b in bots}
    return _Ranked(_respelled(job, folder, with_copies_level(finishes, codes)), result.is_by_rating, _authors(folder))


def _authors(folder: str) -> dict[str, list[Person]]:
    path = Path(folder, AUTHORS_FILE)
    try:
        return msgspec.json.decode(path.read_bytes(), type=dict[str, list[Person]]) if path.exists() else {}
    except (msgspec.DecodeError, UnicodeError) as error:
        raise UsageError(
            tr("{path} is damaged ({error}). Without it, the run's bots go by their names.", path=path, error=error)
        ) from None


def _by_entrant(job: Job, folders: Sequence[str], runs: Sequence[_Ranked]) -> list[dict[str, Finish]]:
    """One name for one person in all the runs."""
    weeks = [[entry for bot in run.finishes for entry in run.entries(bot)] for run in runs]
    finishes: list[dict[str, Finish]] = [{} for _ in runs]
    for career in follow(weeks, lambda week, doubt: job.notice(f"{folders[week]}: {doubt}")):
        for week, place in career.entries.items():
            run = runs[week].finishes
            finishes[week][career.label] = run[weeks[week][place].bot]._replace(among=len(run))
    return finishes


def _respelled(job: Job, folder: str, finishes: dict[str, Finish]) -> dict[str, Finish]:
    """An earlier release stored names as they came, even one name in two spellings."""
    respelled = {}
    for bot in sorted(finishes, key=lambda bot: (bot != one_spelling(bot), bot)):
        if (name := one_spelling(bot)) in respelled:
            job.notice(
                tr(
                    "{folder} has more than one bot named {name}. The one spelled {bot!a} has a row of its own.",
                    folder=folder,
                    name=name,
                    bot=bot,
                )
            )
            name = bot
        respelled[name] = finishes[bot]
    return respelled


def with_copies_level(run: Finishes, code_of: Mapping[str, Hashable]) -> dict[str, Finish]:
    """Bots with the same code differ only by their cards. Unless the run puts them in order, they share one finish."""
    by_code = defaultdict(list)
    for bot in run:
        by_code[code_of[bot]].append(bot)
    levelled = dict(run)
    for bots in by_code.values():
        bests, worsts, ratings, lows, highs, _ = zip(*(run[bot] for bot in bots), strict=True)
        if max(bests) <= min(worsts):
            interval = (None, None) if None in lows else (min(lows), max(highs))
            levelled |= dict.fromkeys(bots, Finish(min(bests), max(worsts), fmean(ratings), *interval))
    return levelled


# Adding them up


def season_table(runs: Sequence[Finishes], weights: Sequence[float], *, by_rating: bool) -> list[SeasonRow]:
    """In the order of the weighted mean of the ratings, or else of the weighted sum of the points."""
    bots = sorted({bot for run in runs for bot in run})
    totals = [_totals(runs, weights, bot) for bot in bots]
    ratings = [_ratings(runs, weights, bot) for bot in bots]
    if by_rating:
        values = [Fraction(round(rating, DIGITS)) for rating, _, _ in ratings]
        is_above = _surely_above(runs, weights, bots)
    else:
        values = [total.middle for total in totals]
        is_above = np.array([[one.low > other.high for other in totals] for one in totals])
    distinct = {value: number for number, value in enumerate(sorted(set(values)))}
    levels = np.array([distinct[value] for value in values])
    is_higher = levels[:, None] > levels
    is_above = is_higher & is_above.reshape(is_higher.shape).astype(bool)
    rows = [
        SeasonRow(
            bot=bot,
            rank=1 + int(is_higher[:, number].sum()),
            rank_range=(1 + int(is_above[:, number].sum()), len(bots) - int(is_above[number].sum())),
            total=float(total.middle),
            low=float(total.low),
            high=float(total.high),
            points=[float(_totals([run], [1], bot).middle) if bot in run else None for run in runs],
            rating=rating,
            rating_low=low,
            rating_high=high,
            ratings=[run[bot].rating if bot in run else None for run in runs],
        )
        for number, (bot, total, (rating, low, high)) in enumerate(zip(bots, totals, ratings, strict=True))
    ]
    return sorted(rows, key=lambda row: row.rank)


@dataclass(frozen=True, slots=True)
class _Totals:
    """In fractions, so that equal totals are equal."""

    middle: Fraction
    low: Fraction
    high: Fraction


def _totals(runs: Sequence[Finishes], weights: Sequence[float], bot: str) -> _Totals:
    """First place earns 100, and each place lower 100/n less, so that a larger field weighs no more.

    A range earns the mean of its places, since within it the run gives no order.
    """

    def points(run: Finishes, place: int) -> Fraction:
        size = run[bot].among or len(run)
        return Fraction(_FIRST * (size + 1 - min(place, size)), size)

    played = [(run, Fraction(str(weight))) for run, weight in zip(runs, weights, strict=True) if bot in run]
    low = Fraction(sum(weight * points(run, run[bot].worst) for run, weight in played))
    high = Fraction(sum(weight * points(run, run[bot].best) for run, weight in played))
    return _Totals((low + high) / 2, low, high)


def _ratings(runs: Sequence[Finishes], weights: Sequence[float], bot: str) -> tuple[float, float | None, float | None]:
    """The ends are averaged too. Errors are not taken to cancel: runs with one seed may have the very same cards."""
    missed = Finish(0, 0, 0, 0, 0)
    counted = [(run.get(bot, missed), weight) for run, weight in zip(runs, weights, strict=True) if weight]
    finishes, shares = zip(*counted, strict=True)
    _, _, ratings, lows, highs, _ = zip(*finishes, strict=True)
    if None in lows:
        return fmean(ratings, shares), None, None
    return fmean(ratings, shares), fmean(lows, shares), fmean(highs, shares)


def _surely_above(runs: Sequence[Finishes], weights: Sequence[float], bots: Sequence[str]) -> Bools:
    """For each two bots, whether every run has the first surely above, or its least leads add up to more than nothing.

    A lead counts only from a run that has their ranges apart, since an accomplice can lift an interval.
    """
    least_leads, is_always = np.zeros((len(bots), len(bots))), np.ones((len(bots), len(bots)), dtype=bool)
    for run, weight in zip(runs, weights, strict=True):
        if weight and run:
            finishes = [run.get(bot, Finish(len(bots) + 1, len(bots) + 1, 0, 0, 0)) for bot in bots]
            bests, worsts, _, lows, highs, _ = np.array(finishes, dtype=float).T
            is_apart = worsts[:, None] < bests
            leads = np.nan_to_num(lows, nan=0)[:, None] - np.nan_to_num(highs, nan=1)
            least_leads += weight * np.where(is_apart, np.maximum(0, leads), np.minimum(0, leads))
            is_always &= is_apart
    is_above: Bools = is_always | (least_leads > 10**-DIGITS)
    return is_above


# The wording


def _text(season: SeasonResult) -> str:
    table = _table(season, len(season.runs) if len(season.runs) <= _MOST_RUNS_SHOWN else 0)
    return "\n\n".join([grid(*table), "\n".join(map(paragraph, _run_lines(season))), paragraph(tr(season.rule))])


def _table(season: SeasonResult, runs: int) -> TextTable:
    """With the figures of the first `runs` runs."""
    if season.ranked_by == "mark":
        return marks_text_table([row for row in season.standings if isinstance(row, MarkRow)], runs)
    standings, by_rating = [row for row in season.standings if isinstance(row, SeasonRow)], season.ranked_by == "rating"
    has_missed = any(None in row.points for row in standings)
    headers = [trc("column", "rank"), trc("column", "bot")]
    if by_rating:
        headers += [trc("column", "rating"), tr("95% interval")]
    else:
        headers += [trc("column", "total"), trc("a column of a season", "range")]
    rows = []
    for row in standings:
        if by_rating:
            low, high = row.rating_low, row.rating_high
            cells = [wording.percent(row.rating), "-" if low is None or high is None else _span(100 * low, 100 * high)]
            each_run = ["-" if rating is None else f"{rating:.0%}" for rating in row.ratings]
        else:
            cells = [tr_number(row.total, ".1f"), _span(row.low, row.high)]
            each_run = ["-" if points is None else f"{points:.0f}" for points in row.points]
        if has_missed:
            cells.append(str(row.points.count(None)))
        rows.append(["–".join(map(str, dict.fromkeys(row.rank_range))), row.bot, *cells, *each_run[:runs]])
    if has_missed:
        headers.append(trc("a column of a season", "missed"))
    return TextTable([*headers, *(f"#{n}" for n in range(1, runs + 1))], rows)


def _span(low: float, high: float) -> str:
    return trc("a range in a table", "{low:.1f} to {high:.1f}", low=low, high=high)


def _run_lines(season: SeasonResult) -> list[str]:
    return [
        tr("#{number} is {folder}, with weight {weight:g}.", number=number, folder=folder, weight=weight)
        for number, (folder, weight) in enumerate(zip(season.runs, season.weights, strict=True), 1)
    ]


def _csv_rows(season: SeasonResult) -> Rows:
    if season.ranked_by == "mark":
        return marks_rows([row for row in season.standings if isinstance(row, MarkRow)], len(season.runs))
    numbers = range(1, len(season.runs) + 1)
    columns = (
        *("rank", "bot", "total", "low", "high", "best_rank", "worst_rank", "missed", *(f"run_{n}" for n in numbers)),
        *("rating", "rating_low", "rating_high", *(f"rating_{n}" for n in numbers)),
    )
    values = [
        (
            *(r.rank, r.bot, r.total, r.low, r.high, *r.rank_range, r.points.count(None), *r.points),
            *(r.rating, r.rating_low, r.rating_high, *r.ratings),
        )
        for r in season.standings
        if isinstance(r, SeasonRow)
    ]
    return Rows(columns, values)
