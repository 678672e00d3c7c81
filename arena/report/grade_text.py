"""Grades as a gradebook for a spreadsheet, and as a summary for the terminal."""

import codecs
from collections.abc import Sequence
from itertools import product
from pathlib import Path

from arena.coach.grade import Grade
from arena.layout import grid, paragraph
from arena.report.csv_tables import csv_bytes
from arena.report.figures import TextTable
from arena.report.rows import Rows

_OF_A_PAIRING = ("verdict", "lead", "low", "high", "deals")
_SIGNS = {"beats": "+", "loses": "-", "close": "=", "undecided": "?", "disqualified": "x", "void": "!"}
_KEY = "+ beats, - loses, = close, ? undecided, x disqualified, ! the baseline failed"


def gradebook_csv(grades: Sequence[Grade], variants: Sequence[str], baselines: Sequence[str]) -> bytes:
    """After `name`, `bot`, `id` and `late`, equal play gives equal cells. Excel needs the BOM to read UTF-8."""
    pairs = [f"{variant} {baseline} {part}" for variant, baseline, part in product(variants, baselines, _OF_A_PAIRING)]
    header = ("name", "bot", "id", "late", "status", "beaten", *pairs, "faults", "reason")
    rows = [
        (g.name, g.bot, g.id, "late" * g.late, g.status, g.beaten, *_cells(g, len(pairs)), g.faults, g.reason)
        for g in grades
    ]
    # The header holds users' names too, so it is written as a row.
    _, *pieces = csv_bytes(Rows((), [header, *rows]))
    return codecs.BOM_UTF8 + b"".join(pieces)


def grade_table(grades: Sequence[Grade], variants: Sequence[str], baselines: Sequence[str]) -> TextTable:
    pairs = [f"{variant} {baseline}" for variant, baseline in product(variants, baselines)]
    blank = [""] * len(pairs)
    rows = [[g.bot, g.id, g.status, str(g.beaten), *([str(p.verdict) for p in g.pairings] or blank)] for g in grades]
    return TextTable(["bot", "id", "status", "beaten", *pairs], rows)


def render_grades(grades: Sequence[Grade], variants: Sequence[str], baselines: Sequence[str], gradebook: str) -> str:
    def signs(grade: Grade) -> str:
        return " ".join("".join(_SIGNS[p.verdict] for p in grade.pairings if p.variant == name) for name in variants)

    rows = [[grade.bot, grade.status, str(grade.beaten), signs(grade).strip()] for grade in grades]
    key = f"Verdicts are against {', '.join(baselines)}, in {' and then in '.join(variants)}: {_KEY}."
    reasons = [paragraph(f"{grade.bot}: {grade.reason}", "  ") for grade in grades if grade.reason]
    ending = f"The gradebook is {gradebook}. Each entrant's own page is in {Path(grades[0].feedback).parent}."
    parts = [grid(["bot", "status", "beaten", "verdicts"], rows, names=0), paragraph(key), "\n".join(reasons)]
    return "\n\n".join(filter(None, [*parts, paragraph(ending)]))


def _cells(grade: Grade, width: int) -> list[str | float]:
    cells: list[str | float] = []
    for each in grade.pairings:
        figures = ("" if value is None else round(value, 4) + 0.0 for value in (each.lead, each.low, each.high))
        cells += [each.verdict, *figures, each.deals]
    return cells or [""] * width
