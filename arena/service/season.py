"""One table over several runs."""

import json
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal, NamedTuple

from msgspec import Struct

from arena.coach.season import Finish, SeasonRow, season_table, with_copies_level
from arena.errors import UsageError
from arena.ranking.league import rank_league
from arena.report.csv_tables import csv_bytes
from arena.report.figures import TextTable
from arena.report.markdown import escaped, ranked_table
from arena.report.season_text import BY_POINTS, BY_RATING, render_season, run_lines, season_figures, season_rows
from arena.service.events import Listener
from arena.service.job import Job, argument, new_job
from arena.service.result import Result
from arena.store.database import Store
from arena.text import count, one_spelling
from arena.values import read_choice, read_within

RunFolder = str | os.PathLike[str]


class _Ranked(NamedTuple):
    finishes: dict[str, Finish]
    is_by_rating: bool


class SeasonResult(Struct, Result, kw_only=True):
    runs: list[str]
    weights: list[float]
    rule: str
    standings: list[SeasonRow]
    ranked_by: Literal["rating", "total"]

    def rows(self) -> list[dict[str, Any]]:
        """The rows of `arena season --format csv`."""
        return season_rows(self.standings, len(self.runs)).as_dicts()

    def text(self, format: str = "table") -> str:
        """What `arena season` prints in the format `table`, `csv` or `markdown`."""
        format = argument("format", format, read_choice, ("table", "csv", "markdown"))
        if format == "csv":
            return b"".join(csv_bytes(season_rows(self.standings, len(self.runs)))).decode()
        if format == "markdown":
            notes = " ".join(run_lines(self.runs, self.weights)), self.rule
            return "\n\n".join([ranked_table(self._tables()["Season"]), *map(escaped, notes)]) + "\n"
        return render_season(self.standings, self.runs, self.weights, by_rating=self.ranked_by == "rating") + "\n"

    def __str__(self) -> str:
        return self.text().rstrip("\n")

    def _tables(self) -> dict[str, TextTable]:
        return {"Season": season_figures(self.standings, len(self.runs), by_rating=self.ranked_by == "rating")}


def season(
    *runs: RunFolder | Sequence[RunFolder],
    weights: str | Sequence[float] | None = None,
    progress: Listener | None = None,
) -> SeasonResult:
    """Each bot's weighted mean rating over these runs, given one by one or as a list. A missed run earns nothing."""
    folders = [os.fspath(run) for each in runs for run in ([each] if isinstance(each, str | os.PathLike) else each)]
    if not folders:
        raise UsageError("A season needs at least one run.")
    given = [1] * len(folders) if weights is None else weights.split(",") if isinstance(weights, str) else weights
    if len(given) != len(folders):
        raise UsageError(
            f"There are {count(len(given), 'weight')} for {count(len(folders), 'run')}. "
            "Give one for each, with commas between and a point for fractions: --weights 1,1,2.5"
        )
    numbers = [argument("a weight", weight, read_within, 0, 10**6) for weight in given]
    if not any(numbers):
        raise UsageError("At least one weight must be above 0.")
    with new_job(progress) as job:
        ranked = [_ranked(job, folder) for folder in folders]
    by_rating = all(run.is_by_rating for run, weight in zip(ranked, numbers, strict=True) if weight)
    return SeasonResult(
        runs=folders,
        weights=numbers,
        rule=BY_RATING if by_rating else BY_POINTS,
        standings=season_table([run.finishes for run in ranked], numbers, by_rating=by_rating),
        ranked_by="rating" if by_rating else "total",
    )


def _ranked(job: Job, folder: str) -> _Ranked:
    with Store(Path(folder)) as store:
        result, bots = rank_league(store), store.league.bots
    if result.gauntlet is not None:
        raise UsageError(f"{folder} is a gauntlet, in which most bots never met. A season needs whole leagues.")
    if not result.complete:
        raise UsageError(f"{folder} has not finished. `arena resume` finishes it.")
    if not result.overall:
        job.notice(f"In {folder} no game counts, so it earns no one anything.")
    elif out := {each.bot for each in result.disqualified}:
        job.notice(f"In {folder}, a disqualification counts as last place in its variant: {', '.join(sorted(out))}.")
    finishes = {p.bot: Finish(*p.rank_range, p.rating, p.rating_low, p.rating_high) for p in result.overall}
    codes = {b.name: (result.code_hashes[b.name], b.command, json.dumps(b.params, sort_keys=True)) for b in bots}
    return _Ranked(_respelled(job, folder, with_copies_level(finishes, codes)), result.is_by_rating)


def _respelled(job: Job, folder: str, finishes: dict[str, Finish]) -> dict[str, Finish]:
    """An earlier release stored names as they came, even one name in two spellings."""
    respelled = {}
    for bot in sorted(finishes, key=lambda bot: (bot != one_spelling(bot), bot)):
        if (name := one_spelling(bot)) in respelled:
            job.notice(f"{folder} has more than one bot named {name}. The one spelled {bot!a} has a row of its own.")
            name = bot
        respelled[name] = finishes[bot]
    return respelled
