"""A season's table, for the terminal, Markdown or a spreadsheet."""

from collections.abc import Sequence

from arena.coach.season import SeasonRow
from arena.layout import grid, paragraph
from arena.report.figures import TextTable
from arena.report.rows import Rows

RULE = (
    "First place overall in a run earns 100 points, and each place lower 100/n less, where n bots played. "
    "A missed run earns 0. The total is the weighted sum. Its range is what the worst and the best ranks that "
    "the runs allow would give. A range of ranks means too close to call."
)
_MOST_RUNS_SHOWN = 6
"""More do not fit a terminal."""


def season_rows(standings: Sequence[SeasonRow], runs: int) -> Rows:
    columns = ("rank", "bot", "total", "low", "high", "best_rank", "worst_rank", "missed")
    values = [
        (r.rank, r.bot, r.total, r.low, r.high, *r.rank_range, r.points.count(None), *r.points) for r in standings
    ]
    return Rows((*columns, *(f"run_{number}" for number in range(1, runs + 1))), values)


def season_figures(standings: Sequence[SeasonRow], runs: int) -> TextTable:
    """With the points of the first `runs` runs."""
    rows = [
        [
            "–".join(map(str, dict.fromkeys(row.rank_range))),
            row.bot,
            f"{row.total:.1f}",
            f"{row.low:.1f} to {row.high:.1f}",
            str(row.points.count(None)),
            *("-" if points is None else f"{points:.0f}" for points in row.points[:runs]),
        ]
        for row in standings
    ]
    return TextTable(["rank", "bot", "total", "range", "missed", *(f"#{n}" for n in range(1, runs + 1))], rows)


def run_lines(folders: Sequence[str], weights: Sequence[float]) -> list[str]:
    return [f"#{n} is {folder}, with weight {weights[n - 1]:g}." for n, folder in enumerate(folders, 1)]


def render_season(standings: Sequence[SeasonRow], folders: Sequence[str], weights: Sequence[float]) -> str:
    table = season_figures(standings, len(folders) if len(folders) <= _MOST_RUNS_SHOWN else 0)
    return "\n\n".join([grid(*table), "\n".join(map(paragraph, run_lines(folders, weights))), paragraph(RULE)])
