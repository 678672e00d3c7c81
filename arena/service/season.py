"""One table over several runs."""

import os
from collections.abc import Sequence
from typing import Any

from msgspec import Struct

from arena.coach.season import Finish, SeasonRow, season_table
from arena.errors import UsageError
from arena.report.csv_tables import csv_bytes
from arena.report.figures import TextTable
from arena.report.markdown import escaped, ranked_table
from arena.report.season_text import RULE, render_season, run_lines, season_figures, season_rows
from arena.service.events import Listener
from arena.service.job import Job, argument, new_job
from arena.service.result import Result
from arena.service.stored import open_run
from arena.text import count
from arena.values import read_choice, read_within

RunFolder = str | os.PathLike[str]


class SeasonResult(Struct, Result, kw_only=True):
    runs: list[str]
    weights: list[float]
    rule: str
    standings: list[SeasonRow]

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
        return render_season(self.standings, self.runs, self.weights) + "\n"

    def __str__(self) -> str:
        return self.text().rstrip("\n")

    def _tables(self) -> dict[str, TextTable]:
        return {"Season": season_figures(self.standings, len(self.runs))}


def season(
    *runs: RunFolder | Sequence[RunFolder],
    weights: str | Sequence[float] | None = None,
    progress: Listener | None = None,
) -> SeasonResult:
    """Each bot's weighted total over these runs, given one by one or as a list. A missed run earns nothing."""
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
        standings = season_table([_finishes(job, folder) for folder in folders], numbers)
    return SeasonResult(runs=folders, weights=numbers, rule=RULE, standings=standings)


def _finishes(job: Job, folder: str) -> dict[str, Finish]:
    results = open_run(folder).results()
    if results["gauntlet"] is not None:
        raise UsageError(f"{folder} is a gauntlet, in which most bots never met. A season needs whole leagues.")
    if not results["complete"]:
        raise UsageError(f"{folder} has not finished. `arena resume` finishes it.")
    out = {row["bot"] for row in results["disqualified"]}
    if out:
        job.notice(f"In {folder}, a disqualification counts as last place in its variant: {', '.join(sorted(out))}.")
    return {
        row["bot"]: Finish(rank=row["rank"], best=row["rank_range"][0], worst=row["rank_range"][1])
        for row in results["overall"]
    }
