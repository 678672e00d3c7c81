"""A season's table, for the terminal, Markdown or a spreadsheet."""

from collections.abc import Sequence

from arena.coach.season import SeasonRow
from arena.layout import grid, paragraph
from arena.report import wording
from arena.report.figures import TextTable
from arena.report.rows import Rows

BY_RATING = (
    "A bot's rating is the weighted mean of its overall ratings in the runs, and sets the order. "
    "100% is a clear win against every rival, and 50% is level with them. "
    "A missed run earns 0. A range of ranks means too close to call."
)
BY_POINTS = (
    "Not every run was ranked by rating, so places count. First place overall in a run earns 100 points, and each "
    "place lower 100/n less, where n bots played. A range of places earns their mean. "
    "A missed run earns 0. The total is the weighted sum. Its range is what the worst and the best ranks that "
    "the runs allow would give. A range of ranks means too close to call."
)
_MOST_RUNS_SHOWN = 6
"""More do not fit a terminal."""


def season_rows(standings: Sequence[SeasonRow], runs: int) -> Rows:
    numbers = range(1, runs + 1)
    columns = (
        *("rank", "bot", "total", "low", "high", "best_rank", "worst_rank", "missed", *(f"run_{n}" for n in numbers)),
        *("rating", "rating_low", "rating_high", *(f"rating_{n}" for n in numbers)),
    )
    values = [
        (
            *(r.rank, r.bot, r.total, r.low, r.high, *r.rank_range, r.points.count(None), *r.points),
            *(r.rating, r.rating_low, r.rating_high, *r.ratings),
        )
        for r in standings
    ]
    return Rows(columns, values)


def season_figures(standings: Sequence[SeasonRow], runs: int, *, by_rating: bool) -> TextTable:
    """With the figures of the first `runs` runs."""
    has_missed = any(None in row.points for row in standings)
    headers = ["rank", "bot", *(("rating", "95% interval") if by_rating else ("total", "range"))]
    rows = []
    for row in standings:
        if by_rating:
            low, high = row.rating_low, row.rating_high
            interval = "-" if low is None or high is None else f"{100 * low:.1f} to {100 * high:.1f}"
            cells = [wording.percent(row.rating), interval]
            each_run = ["-" if rating is None else f"{rating:.0%}" for rating in row.ratings]
        else:
            cells = [f"{row.total:.1f}", f"{row.low:.1f} to {row.high:.1f}"]
            each_run = ["-" if points is None else f"{points:.0f}" for points in row.points]
        if has_missed:
            cells.append(str(row.points.count(None)))
        rows.append(["–".join(map(str, dict.fromkeys(row.rank_range))), row.bot, *cells, *each_run[:runs]])
    if has_missed:
        headers.append("missed")
    return TextTable([*headers, *(f"#{n}" for n in range(1, runs + 1))], rows)


def run_lines(folders: Sequence[str], weights: Sequence[float]) -> list[str]:
    return [f"#{n} is {folder}, with weight {weights[n - 1]:g}." for n, folder in enumerate(folders, 1)]


def render_season(
    standings: Sequence[SeasonRow], folders: Sequence[str], weights: Sequence[float], *, by_rating: bool
) -> str:
    table = season_figures(standings, len(folders) if len(folders) <= _MOST_RUNS_SHOWN else 0, by_rating=by_rating)
    runs = "\n".join(map(paragraph, run_lines(folders, weights)))
    return "\n\n".join([grid(*table), runs, paragraph(BY_RATING if by_rating else BY_POINTS)])
