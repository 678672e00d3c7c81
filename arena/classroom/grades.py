"""A graded class: its record, its spreadsheet, and what the command prints."""

import codecs
from itertools import product
from pathlib import Path

import msgspec
from msgspec import Struct

from arena.classroom.assessment import Grade
from arena.classroom.gradebook import Remark
from arena.classroom.marks import VariantMark
from arena.errors import ArenaError
from arena.language import retell, tr, tr_later, tr_list, tr_number, trc
from arena.league.folder import GRADES_FILE
from arena.league.job import Result
from arena.runner.bot import SandboxLevel
from arena.tables import Rows, TextTable, csv_bytes, grid, paragraph
from arena.text import printable

_OF_A_PAIRING = ("verdict", "lead", "low", "high", "deals")
_SIGNS = {"beats": "+", "loses": "-", "close": "=", "undecided": "?", "disqualified": "x", "void": "!"}
_HOW_IT_CAME_ABOUT = {
    "bottom": tr_later("{variant}: {mark}. Over {deals:,} deals it did worse than {above}."),
    "between": tr_later(
        "{variant}: {mark}. Over {deals:,} deals it did as well as {below} or better, but not {above}."
    ),
    "top": tr_later("{variant}: {mark}. Over {deals:,} deals it did as well as {below} or better."),
    "disqualified": tr_later("{variant}: {mark}. It was disqualified."),
    "void": tr_later("{variant}: no mark. The top baseline was disqualified against it."),
}


class GradeResult(Struct, Result, kw_only=True):
    """A graded class. As JSON, these fields are public."""

    seed: str
    """With the same seed and bots, every game is played again as it was."""
    variants: list[str]
    baselines: list[str]
    marks: dict[str, float] = {}
    """By baseline, the lowest first. Empty if no marks were asked for."""
    max_deals: int
    match_deals: int | None = None
    assignment: str | None = None
    only: str | None = None
    """The one person or bot that was asked for, if this is not the whole class."""
    grades: list[Grade]
    """One for each person."""
    gradebook: str
    """The path of the CSV file."""
    upload: str | None = None
    """The path of the platform's sheet, filled in."""
    feedback_zip: str | None = None
    remarks: list[Remark] = []
    """On whom the sheet could not take as planned."""
    sandbox: SandboxLevel | None = None

    def __str__(self) -> str:
        reasons = dict.fromkeys(
            paragraph(f"{grade.bot}: {retell(grade.reason)}", "  ") for grade in self.grades if grade.reason
        )
        parts = [*(_marks_text(self) if self.marks else _verdicts_text(self)), "\n".join(reasons), _files_text(self)]
        return "\n\n".join(filter(None, parts))

    def _tables(self) -> dict[str, TextTable]:
        return {tr("Grades"): _marks_table(self) if self.marks else _verdicts_table(self)}


def read_grades(folder: Path) -> GradeResult:
    path = folder / GRADES_FILE
    try:
        return msgspec.json.decode(path.read_bytes(), type=GradeResult)
    except (msgspec.DecodeError, UnicodeError) as error:
        raise ArenaError(tr("{path} is damaged: {error}.", path=path, error=error)) from error


def gradebook_csv(result: GradeResult) -> bytes:
    """But for those that say who it is, equal play gives equal cells. Excel needs the BOM to read UTF-8."""
    pairs = [" ".join(words) for words in product(result.variants, result.baselines, _OF_A_PAIRING)]
    header = ("name", "bot", "id", "late", "status", "beaten", *pairs, "faults", "reason", "mark", "email", "group")
    rows = [
        (
            *(g.name, g.bot, g.id, "late" if g.late else "", g.status, g.beaten, *_cells(g, len(pairs))),
            *(g.faults, g.reason, "" if g.mark is None else g.mark, g.email, g.group),
        )
        for g in result.grades
    ]
    # The header holds users' names too, so it is written as a row.
    _, *pieces = csv_bytes(Rows((), [header, *rows]))
    return codecs.BOM_UTF8 + b"".join(pieces)


def _cells(grade: Grade, width: int) -> list[str | float]:
    cells: list[str | float] = []
    for each in grade.pairings:
        figures = ("" if value is None else round(value, 4) + 0.0 for value in (each.lead, each.low, each.high))
        cells += [each.verdict, *figures, each.deals]
    return cells or [""] * width


def status_text(status: str) -> str:
    """Of a hand-in or a grade."""
    return {
        "accepted": trc("a hand-in", "accepted"),
        "refused": trc("a hand-in", "refused"),
        "missing": trc("a hand-in", "missing"),
        "graded": trc("a hand-in", "graded"),
        "not graded": trc("a hand-in", "not graded"),
        "disqualified": trc("a hand-in", "disqualified"),
    }[status]


def class_columns(*keys: str) -> list[str]:
    """The headers of a table of a class."""
    headers = {
        "name": trc("column", "name"),
        "bot": trc("column", "bot"),
        "id": trc("column", "id"),
        "group": trc("a column of a class", "group"),
        "status": trc("a column of a class", "status"),
        "mark": trc("a column of a class", "mark"),
        # Translators: how many baselines the bot has beaten.
        "beaten": trc("a column of a class", "beaten"),
        "verdicts": trc("a column of a class", "verdicts"),
        "reason": trc("a column of a class", "reason"),
        "plays like": trc("a column of a class", "plays like"),
    }
    return [headers[key] for key in keys]


def _verdicts_table(result: GradeResult) -> TextTable:
    pairs = [" ".join(words) for words in product(result.variants, result.baselines)]
    verdicts = {
        "beats": trc("a verdict against a baseline", "beats"),
        "loses": trc("a verdict against a baseline", "loses"),
        "close": trc("a verdict against a baseline", "close"),
        "undecided": trc("a verdict against a baseline", "undecided"),
        "disqualified": trc("a verdict against a baseline", "disqualified"),
        "void": trc("a verdict against a baseline", "void"),
    }
    rows = [
        [
            g.bot,
            g.id,
            status_text(g.status),
            str(g.beaten),
            *([verdicts[p.verdict] for p in g.pairings] or [""] * len(pairs)),
        ]
        for g in result.grades
    ]
    return TextTable([*class_columns("bot", "id", "status", "beaten"), *pairs], rows)


def _verdicts_text(result: GradeResult) -> list[str]:
    variants, baselines = result.variants, result.baselines

    def signs(grade: Grade) -> str:
        return " ".join("".join(_SIGNS[p.verdict] for p in grade.pairings if p.variant == name) for name in variants)

    bots = {grade.bot: grade for grade in result.grades}
    rows = [[grade.bot, status_text(grade.status), str(grade.beaten), signs(grade).strip()] for grade in bots.values()]
    key = tr(
        "Verdicts are against {baselines}, in {variants}, in that order: "
        "+ beats, - loses, = close, ? undecided, x disqualified, ! the baseline failed.",
        baselines=", ".join(baselines),
        variants=tr_list(variants),
    )
    return [grid(class_columns("bot", "status", "beaten", "verdicts"), rows, names=0), paragraph(key)]


def _marks_table(result: GradeResult) -> TextTable:
    rows = [[g.name or g.bot, g.id, g.group, status_text(g.status), _mark_text(g.mark)] for g in result.grades]
    keys = ["name", "id", "group", "status", "mark"]
    shown = [n for n, key in enumerate(keys) if key == "mark" or any(row[n] for row in rows)]
    return TextTable(class_columns(*(keys[n] for n in shown)), [[row[n] for n in shown] for row in rows])


def _marks_text(result: GradeResult) -> list[str]:
    table = _marks_table(result)
    scale = "; ".join(" = ".join([name, tr_number(mark, "g")]) for name, mark in result.marks.items())
    top = max(result.marks.values())
    lines = [tr("Marks are out of {top:g}. A bot as good as a baseline earns its mark: {scale}.", top=top, scale=scale)]
    if result.only:
        lines += map(_how_it_came_about, result.grades[0].variant_marks)
    return [grid(table.headers, table.rows, names=0), "\n".join(paragraph(line, "  ") for line in lines)]


def _mark_text(mark: float | None) -> str:
    return "" if mark is None else tr_number(mark, ".2f")


def _how_it_came_about(mark: VariantMark) -> str:
    below, above = (step.baseline if step else "" for step in (mark.reached, mark.next_step))
    places = {"variant": mark.variant, "mark": _mark_text(mark.mark), "deals": mark.deals}
    return tr(_HOW_IT_CAME_ABOUT[mark.place], **places, below=below, above=above)


def _files_text(result: GradeResult) -> str:
    """No line is wrapped, so that a path can be copied."""
    folder, pages = Path(result.gradebook).parent, Path(result.grades[0].feedback).parent
    lines = [
        tr("The gradebook is {path}", path=result.gradebook),
        tr("Each entrant's own page is in {folder}", folder=pages),
    ]
    if result.upload:
        lines.append(
            tr("For the platform, upload {sheet} and then {zip}", sheet=result.upload, zip=result.feedback_zip)
        )
    if result.only and result.grades[0].pairings:
        where = f'"{folder}"' if " " in str(folder) else folder
        lines.append(tr("Every game is kept. For their ids: arena replay --list --run {folder}", folder=where))
    return "\n".join(map(printable, lines))
