"""A season of folders of grades: each person's weighted mean mark."""

from collections.abc import Sequence
from fractions import Fraction
from pathlib import Path

import msgspec
from msgspec import Struct

from arena.classroom.careers import Entry, follow
from arena.classroom.grades import class_columns
from arena.classroom.people import Person
from arena.errors import UsageError
from arena.language import tr, tr_later, tr_number, trc
from arena.league.folder import GRADES_FILE
from arena.league.job import Job
from arena.tables import Rows, TextTable

BY_MARK = tr_later(
    "A person's mark is the weighted mean of their marks. An assignment with no mark counts as 0. "
    "One with * is left out of the mean: they were excused, or arena could not mark their bot."
)


class MarkRow(Struct, kw_only=True):
    """One person's season of marks. As JSON, these fields are public."""

    bot: str
    """The name of their own bot, or their name if they only ever worked in a group."""
    name: str
    id: str
    email: str
    rank: int
    mark: float | None
    """None if no assignment counts."""
    marks: list[float | None]
    """For each assignment, before its weight. None for one with no mark, which counts as 0."""
    left_out: list[bool]
    """For each assignment, whether it does not count at all."""


class _Grade(Struct):
    bot: str
    name: str = ""
    id: str = ""
    email: str = ""
    group: str = ""
    person: Person | None = None
    status: str = ""
    mark: float | None = None
    excused: bool = False

    def entry(self) -> Entry:
        is_known = self.id or self.email or self.name not in ("", self.bot)
        listed = Person(self.name, self.id, self.email, group=self.group) if is_known else None
        return Entry(self.bot, self.person if self.person and self.person != Person(self.bot) else listed)


class _Grades(Struct):
    grades: list[_Grade]
    marks: dict[str, float] = {}
    only: str | None = None


def marks_table(job: Job, folders: Sequence[str], weights: Sequence[float]) -> list[MarkRow]:
    weeks = [_read(folder) for folder in folders]
    if len(tops := sorted({max(week.marks.values()) for week in weeks})) > 1:
        job.notice(
            tr(
                "The marks are on different scales, out of {one:g} and of {other:g}, and are not rescaled.",
                one=tops[0],
                other=tops[-1],
            )
        )
    entries = [[grade.entry() for grade in week.grades] for week in weeks]
    rows = []
    for career in follow(entries, lambda week, doubt: job.notice(f"{folders[week]}: {doubt}")):
        grades = {week: weeks[week].grades[place] for week, place in career.entries.items()}
        marks = [grades[week].mark if week in grades else None for week in range(len(weeks))]
        left_out = [
            bool((grade := grades.get(week)) and is_left_out(grade.status, grade.mark, is_excused=grade.excused))
            for week in range(len(weeks))
        ]
        rows.append(
            MarkRow(
                bot=career.label,
                name=career.person.name,
                id=grades[max(grades)].id,
                email=career.person.email,
                rank=0,
                mark=mean_mark(marks, weights, left_out),
                marks=marks,
                left_out=left_out,
            )
        )
    means = [row.mark for row in rows if row.mark is not None]
    for row in rows:
        row.rank = 1 + sum(row.mark is None or mean > row.mark for mean in means)
    return sorted(rows, key=lambda row: (row.rank, row.bot))


def is_left_out(status: str, mark: float | None, *, is_excused: bool) -> bool:
    """A bot that has played lacks a mark only if the top baseline failed against it."""
    return is_excused or (mark is None and status in ("graded", "disqualified"))


def mean_mark(marks: Sequence[float | None], weights: Sequence[float], left_out: Sequence[bool]) -> float | None:
    """No mark counts as 0. It is worked out in fractions, so that equal means are equal."""
    shares = [Fraction(str(0 if is_out else weight)) for weight, is_out in zip(weights, left_out, strict=True)]
    if not any(shares):
        return None
    return float(sum(share * Fraction(str(mark or 0)) for share, mark in zip(shares, marks, strict=True)) / sum(shares))


def _read(folder: str) -> _Grades:
    path = Path(folder, GRADES_FILE)
    try:
        week = msgspec.json.decode(path.read_bytes(), type=_Grades)
    except (msgspec.DecodeError, UnicodeError) as error:
        raise UsageError(
            tr("{path} is damaged ({error}). Grade that assignment again.", path=path, error=error)
        ) from None
    if not week.marks:
        raise UsageError(tr("{folder} has no marks. Grade that assignment again with --marks.", folder=folder))
    if week.only is not None:
        raise UsageError(
            tr(
                "{folder} has only the grade of {name}. A season needs the whole class's.",
                folder=folder,
                name=week.only,
            )
        )
    return week


def marks_text_table(standings: Sequence[MarkRow], weeks: int) -> TextTable:
    """With the marks of the first `weeks` assignments."""

    def cell(mark: float | None, is_out: bool = False) -> str:
        return "*" if is_out else "-" if mark is None else tr_number(mark, ".2f")

    rows = [[str(r.rank), r.bot, r.id, cell(r.mark), *map(cell, r.marks[:weeks], r.left_out)] for r in standings]
    headers = [
        trc("column", "rank"),
        trc("a column of a class", "entrant"),
        *class_columns("id", "mark"),
    ]
    return TextTable([*headers, *(f"#{n}" for n in range(1, weeks + 1))], rows)


def marks_rows(standings: Sequence[MarkRow], weeks: int) -> Rows:
    """Two decimals, since a Spanish or Italian spreadsheet reads 7.125 as 7125."""
    columns = ("rank", "bot", "name", "id", "email", "mark", "missed", *(f"mark_{n}" for n in range(1, weeks + 1)))
    rows = []
    for r in standings:
        missed = sum(mark is None and not is_out for mark, is_out in zip(r.marks, r.left_out, strict=True))
        rows.append((r.rank, r.bot, r.name, r.id, r.email, r.mark and round(r.mark, 2), missed, *r.marks))
    return Rows(columns, rows)
