"""The way back to Moodle or Canvas: the platform's own sheet with the marks filled in, and a zip of feedback."""

import codecs
import csv
import io
import re
from collections.abc import Sequence
from dataclasses import dataclass
from html.parser import HTMLParser
from typing import Literal, NamedTuple

from msgspec import Struct

from arena.classroom import roster
from arena.classroom.people import Person, letters, match
from arena.errors import UsageError
from arena.language import tr, tr_later
from arena.runner.snapshot import BotFile, zip_files
from arena.text import decode_file, one_spelling, plain_newlines, shorten

UPLOAD_SHEET, UPLOAD_FEEDBACK = "upload.csv", "feedback.zip"
MOST_BYTES = roster.MOST_BYTES
_TITLE_ROWS = 20
# Moodle's titles, as `letters` spells them: in English, Spanish, Italian, Catalan, Galician, French, German and
# Portuguese. Canvas's are in English everywhere.
_IDENTIFIER = {"identifier", "identificador", "identificativo", "identifiant", "id"}
_GRADE = {
    *("grade", "mark", "calificacion", "valutazione", "voto", "qualificacio", "cualificacion"),
    *("note", "bewertung", "nota", "avaliacao"),
}
_MAXIMUM = re.compile(r"ma(x|ss)im|best(be)?wertung")
_SCALE = {"scale", "escala", "scala", "bareme", "skala"}
_CAN_CHANGE = re.compile(r"canbechanged|cambia|canviar|modifiee|geandertwerden|alterada|modificada")
_NO = {"no", "non", "nein", "nao"}
_PARTICIPANT = re.compile(r"\D+(\d+)")
_CANVAS_ASSIGNMENT = re.compile(r"(.*) \(\d+\)", re.DOTALL)
_MOODLE_FOLDER = "_assignsubmission_file"

Reason = Literal["not_listed", "unsure", "excused", "closed", "replaced", "no_feedback"]


class Mark(NamedTuple):
    """What goes back to one person. Each member of a group has one."""

    person: Person
    mark: float | None
    """None leaves their cell as it is."""
    page: str = ""
    """Their feedback, as HTML. A group gets that of its first member."""
    reply_to: str = ""
    """That of their hand-in's `Parcel`."""


class Remark(Struct):
    """Something that did not go back as planned. As JSON, these fields are public."""

    name: str
    reason: Reason
    cell: str = ""
    """What the sheet had for them."""


class Upload(NamedTuple):
    sheet: bytes
    feedback: bytes
    marked: int
    pages: int
    remarks: list[Remark]
    excused: dict[int, bool]
    """By the place of a mark whose person is in the sheet, whether the sheet excuses them."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Sheet:
    """Moodle's grading worksheet or Canvas's gradebook, ready to be filled in."""

    platform: Literal["moodle", "canvas"]
    rows: list[list[str]]
    """From the header on."""
    people: dict[int, Person]
    """By row."""
    column: int
    maximum: float | None
    separator: str
    decimal_mark: str
    has_bom: bool

    @property
    def title(self) -> str:
        return self.rows[0][self.column].strip()


# Reading the sheet


def read_sheet(data: bytes, column: str | None = None, name: str = "") -> Sheet:
    """Raises `UsageError` for any sheet that cannot be filled in, or that its platform would not take back.

    Args:
        data: The CSV file, as the platform exported it or a spreadsheet saved it.
        column: The title of the column for the marks. Canvas's needs one if it has several assignments.
        name: What messages call the sheet, such as its path.
    """
    try:
        if len(data) > MOST_BYTES:
            raise ValueError(tr("it is larger than {limit} MB", limit=MOST_BYTES >> 20))
        if data.startswith((b"PK\3\4", b"\xd0\xcf\x11\xe0")):
            raise ValueError(tr("it is a workbook. Give the CSV file that the platform exported"))
        text = decode_file(data)
        platform, separator, rows = _table(text)
        place = _canvas_column(rows[0], column) if platform == "canvas" else _moodle_column(rows[0], column)
        people = _people(rows)
        if platform == "moodle":
            _check_identifiers(rows, people)
        top = _canvas_maximum(rows, place, people) if platform == "canvas" else _moodle_maximum(rows, people)
    except ValueError as error:
        raise UsageError(
            tr("{sheet} cannot be filled in: {error}.", sheet=name or tr("The sheet"), error=error)
        ) from None
    # An English Moodle reads 7,5 as 7. Every Moodle and Canvas reads 7.5, but a Spanish spreadsheet does not.
    likes_commas = separator == ";" and (platform == "canvas" or letters(rows[0][place]) not in ("grade", "mark"))
    return Sheet(
        platform=platform,
        rows=rows,
        people=people,
        column=place,
        maximum=_number(top),
        separator=separator if separator == ";" or (separator, platform) == ("\t", "moodle") else ",",
        decimal_mark="," if "," in top or (likes_commas and "." not in top) else ".",
        # Both platforms expect UTF-8, which Excel reads only after a BOM. A sheet that did without one still does.
        has_bom=plain_newlines(data.decode(errors="replace")) != text,
    )


def _table(text: str) -> tuple[Literal["moodle", "canvas"], str, list[list[str]]]:
    """Both platforms want the header first and rows of one length, so titles and empty rows go."""
    lines = text.split("\n")
    for start, line in enumerate(lines[:_TITLE_ROWS]):
        for separator in ",;\t|":
            keys = [letters(cell) for cell in next(csv.reader([line[:10_000]], delimiter=separator), [])]
            if keys[:2] == ["student", "id"] or keys[:3] == ["lastname", "firstname", "id"]:
                if "section" not in keys:
                    raise ValueError(tr("Canvas takes no gradebook without the column Section. Export it again"))
                return "canvas", separator, _rows(lines, start, separator)
            if not _IDENTIFIER.isdisjoint(keys) and not _GRADE.isdisjoint(keys):
                return "moodle", separator, _rows(lines, start, separator)
    raise ValueError(
        tr(
            "it is neither Moodle's grading worksheet, with the columns Identifier and Grade, nor Canvas's gradebook, "
            "which starts with Student and ID. Give the file as the platform exported it"
        )
    )


def _rows(lines: list[str], start: int, separator: str) -> list[list[str]]:
    reader = csv.reader(io.StringIO("\n".join(lines[start:])), delimiter=separator, strict=True)
    rows: list[list[str]] = []
    try:
        for row in filter(lambda row: "".join(row).strip(), reader):
            width = len(rows[0]) if rows else max(place for place, cell in enumerate(row, 1) if cell.strip())
            if "".join(row[width:]).strip():
                raise ValueError(tr("line {line} has more cells than the header", line=start + reader.line_num))
            rows.append((row + [""] * width)[:width])
    except csv.Error as error:
        raise ValueError(tr("line {line} is not CSV: {error}", line=start + reader.line_num, error=error)) from None
    return rows


def _people(rows: list[list[str]]) -> dict[int, Person]:
    """Both platforms give everyone a key, so a row without one is a total or a note."""
    columns = roster.columns_of(rows[0])
    found = {place: roster.person_of(row, columns) for place, row in enumerate(rows) if row != rows[0]}
    people = {place: person for place, person in found.items() if person and person.has_keys}
    if not people:
        raise ValueError(tr("it lists no one below its header"))
    return people


def _moodle_column(header: list[str], wanted: str | None) -> int:
    keys = list(map(letters, header))
    place = next(place for place, key in enumerate(keys) if key in _GRADE)
    if wanted is not None and letters(wanted) != keys[place]:
        raise ValueError(
            tr("Moodle reads marks only from the column {title!r}. Leave out --column", title=header[place])
        )
    if not _SCALE.isdisjoint(keys):
        raise ValueError(tr("its assignment is graded on a scale of words. In Moodle, set its grade's type to Point"))
    if not any(letters(title.partition("(")[2]) in _GRADE for title in header):
        raise ValueError(tr("Moodle takes no worksheet without the column 'Last modified (grade)'. Download it again"))
    return place


def _check_identifiers(rows: list[list[str]], people: dict[int, Person]) -> None:
    for place, person in people.items():
        if not _participant(rows, place):
            raise ValueError(
                tr(
                    "the row of {person} has no identifier like 'Participant 11'. Download it again",
                    person=person.label,
                )
            )


def _moodle_maximum(rows: list[list[str]], people: dict[int, Person]) -> str:
    place = next((place for place, title in enumerate(rows[0]) if _MAXIMUM.search(letters(title))), None)
    cells = sorted({rows[row][place].strip() for row in people} - {""}) if place is not None else []
    if len(set(map(_number, cells))) > 1:
        raise ValueError(tr("its rows differ in their maximum grade: {one} and {other}", one=cells[0], other=cells[-1]))
    return cells[0] if cells else ""


def _canvas_column(header: list[str], wanted: str | None) -> int:
    """Never a new one: Canvas would make an assignment of it."""
    titles = {
        place: found for place, title in enumerate(header) if (found := _CANVAS_ASSIGNMENT.fullmatch(title.strip()))
    }
    key = one_spelling(wanted or "").casefold()
    fitting = [
        place
        for place, found in titles.items()
        if wanted is None or key in (one_spelling(found[0]).casefold(), one_spelling(found[1]).casefold())
    ]
    if len(fitting) == 1:
        return fitting[0]
    listed = ", ".join(repr(titles[place][0]) for place in fitting or titles)
    if not titles:
        raise ValueError(tr("it has no assignment's column, such as 'Bot 1 (4711)'. Publish one, and export it again"))
    if fitting:
        raise ValueError(tr("it has several assignments. Name one with --column: {titles}", titles=listed))
    raise ValueError(
        tr("it has no assignment {name!r}. Name one of these with --column: {titles}", name=wanted, titles=listed)
    )


def _canvas_maximum(rows: list[list[str]], column: int, people: dict[int, Person]) -> str:
    """It is in the row `Points Possible`, or in whatever a teacher has called that row above the class."""
    named = [row[column] for row in rows if letters(row[0]) == "pointspossible"]
    above = [row[column] for row in rows[1 : min(people)] if re.search(r"\d", row[column])]
    cell = next(iter(named + above), "").strip()
    _number(cell)
    return cell


def _number(cell: str) -> float | None:
    """Neither platform marks thousands."""
    if not cell:
        return None
    if not re.fullmatch(r"\d{1,6}([.,]\d+)?", cell) or not (number := float(cell.replace(",", "."))):
        raise ValueError(
            tr("its maximum is {cell!r}, and must be a number above 0, such as 10.00", cell=shorten(cell, 30))
        )
    return number


def _participant(rows: list[list[str]], row: int) -> str:
    place = next(place for place, title in enumerate(rows[0]) if letters(title) in _IDENTIFIER)
    found = _PARTICIPANT.fullmatch(rows[row][place].strip())
    return found[1] if found else ""


# Filling it in


def check_sheet(sheet: Sheet, reply_tos: Sequence[str], name: str = "") -> None:
    """Raises `UsageError` if the sheet is that of another assignment than the hand-ins.

    Args:
        sheet: From `read_sheet`.
        reply_tos: Those of all the assignment's hand-ins.
        name: What messages call the sheet, such as its path.
    """
    numbers = {each.split("_")[1] for each in reply_tos if each.endswith(_MOODLE_FOLDER)}
    if sheet.platform != "moodle" or not numbers or _has_groups(sheet):
        return
    if numbers.isdisjoint(_participant(sheet.rows, row) for row in sheet.people):
        raise UsageError(
            tr(
                "{sheet} is the worksheet of another assignment: it has none of the hand-ins' participant numbers. "
                "Download the worksheet from the assignment that they came from.",
                sheet=name or tr("The sheet"),
            )
        )


def fill_in(sheet: Sheet, marks: Sequence[Mark], out_of: float) -> Upload:
    """The two files to upload, and who or what is not in them.

    Args:
        sheet: From `read_sheet`.
        marks: One for each person.
        out_of: The mark that earns the sheet's maximum.
    """
    rows, remarks, marked = [list(row) for row in sheet.rows], [], 0
    pages: dict[str, BotFile] = {}
    has_groups = _has_groups(sheet)
    places = _places(sheet, [mark.person for mark in marks])
    excused = {n: _why_kept(sheet, row) == "excused" for n, row in enumerate(places) if isinstance(row, int)}
    for mark, place in zip(marks, places, strict=True):
        name, row = mark.person.name, place if isinstance(place, int) else None
        if mark.mark is None:
            continue
        if not isinstance(place, int):
            remarks.append(Remark(name, place))
        elif why := _why_kept(sheet, place):
            remarks.append(Remark(name, why, rows[place][sheet.column].strip()))
        else:
            before, now = rows[place][sheet.column].strip(), _written(sheet, mark.mark, out_of)
            if before.strip("-") and _plain_number(before) != _plain_number(now):
                remarks.append(Remark(name, "replaced", before))
            rows[place][sheet.column], marked = now, marked + 1
        if mark.page and (path := _feedback_path(sheet, mark, None if has_groups else row)):
            page = mark.page if sheet.platform == "moodle" else _as_text(mark.page)
            pages.setdefault(path, BotFile(path, page.encode(errors="replace")))
        elif mark.page and row is not None:
            remarks.append(Remark(name, "no_feedback"))
    filled = (codecs.BOM_UTF8 if sheet.has_bom else b"") + _csv(rows, sheet.separator).encode()
    return Upload(filled, zip_files(pages.values()), marked, len(pages), remarks, excused)


def _places(sheet: Sheet, people: Sequence[Person]) -> list[int | Reason]:
    """Each person's row, or why they have none."""
    found, rows = match(people, list(sheet.people.values())), list(sheet.people)
    return [
        rows[found.pairs[n]] if n in found.pairs else "unsure" if n in found.doubts else "not_listed"
        for n in range(len(people))
    ]


def _why_kept(sheet: Sheet, row: int) -> Reason | None:
    cells = sheet.rows[row]
    if sheet.platform == "canvas":
        key = letters(cells[sheet.column])
        return "excused" if key == "ex" else "closed" if key == "na" else None
    answers = (cell for title, cell in zip(sheet.rows[0], cells, strict=True) if _CAN_CHANGE.search(letters(title)))
    return "closed" if letters(next(answers, "")) in _NO else None


def _written(sheet: Sheet, mark: float, out_of: float) -> str:
    top = sheet.maximum or out_of
    scaled = min(top, max(0.0, round(mark / out_of * top, 2))) if out_of else 0.0
    return _plain_number(f"{scaled:.5f}").replace(".", sheet.decimal_mark)


def _plain_number(cell: str) -> str:
    return re.sub(r"\.?0*$", "", cell.replace(",", ".")) if re.search("[.,]", cell) else cell


def _has_groups(sheet: Sheet) -> bool:
    return any(sheet.rows[row][at].strip() for at in roster.columns_of(sheet.rows[0])["group"] for row in sheet.people)


def _feedback_path(sheet: Sheet, mark: Mark, own_row: int | None) -> str:
    """Where Moodle has groups, it takes any number for a group's: a participant's would reach strangers."""
    is_from_moodle = mark.reply_to.endswith(_MOODLE_FOLDER)
    if sheet.platform == "canvas":
        return f"{mark.reply_to}_feedback.txt" if mark.reply_to and not is_from_moodle else ""
    if is_from_moodle:
        return f"{mark.reply_to}/feedback.html"
    if own_row is None:
        return ""
    return f"{letters(mark.person.name)[:40] or 'x'}_{_participant(sheet.rows, own_row)}{_MOODLE_FOLDER}/feedback.html"


def _csv(rows: Sequence[Sequence[str]], separator: str) -> str:
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows(rows)
    return text.getvalue()


# A page as plain text, since Canvas shows feedback under the name of the student's own file

_UNREAD = ("head", "script", "style", "svg", "template", "noscript", "button", "select")
_BEFORE = (
    dict.fromkeys(("p", "pre", "table", "ul", "ol", "dl", "h1", "summary"), "\n\n")
    | dict.fromkeys(("br", "tr", "div", "dt", "dd", "caption", "figcaption"), "\n")
    | {"li": "\n- ", "h2": "\n\n# ", "h3": "\n\n## ", "h4": "\n\n### "}
)


def _as_text(page: str) -> str:
    reader = _TextReader()
    reader.feed(page)
    reader.close()
    lines = (line.rstrip().removesuffix(" |") for line in "".join(reader.pieces).split("\n"))
    return re.sub(r"\n{3,}", "\n\n", "\n".join(lines)).strip() + "\n"


class _TextReader(HTMLParser):
    """Leaves out what is hidden, runs as a script, or is marked `data-page-only`. A picture gives its label."""

    def __init__(self) -> None:
        super().__init__()
        self.pieces = ["\n"]
        self._skipped, self._depth, self._is_verbatim = "", 0, False

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        given = dict(attrs)
        if self._depth:
            self._depth += tag == self._skipped
        elif tag in _UNREAD or given.get("role") == "img" or given.keys() & {"hidden", "data-page-only"}:
            self.handle_data(f" {given.get('aria-label') or ''} " if given.get("role") == "img" else "")
            self._skipped, self._depth = tag, int(tag not in ("img", "input", "hr", "br"))
        elif self.pieces[-1] != _BEFORE["li"] or tag == "pre":  # An item's first paragraph stays beside its dash.
            self.pieces += filter(None, [_BEFORE.get(tag, "")])
            self._is_verbatim |= tag == "pre"

    def handle_endtag(self, tag: str) -> None:
        if self._depth:
            self._depth -= tag == self._skipped
        elif tag in ("td", "th"):
            self.pieces.append(" | ")
        elif _BEFORE.get(tag, "").startswith("\n\n"):
            self.pieces.append("\n\n")
            self._is_verbatim &= tag != "pre"

    def handle_data(self, data: str) -> None:
        if not self._is_verbatim:
            data = re.sub(r"\s+", " ", data)
            data = data.lstrip() if self.pieces[-1][-1].isspace() else data
        if data and not self._depth:
            self.pieces.append(data)


# The wording


def upload_lines(sheet: Sheet, upload: Upload) -> list[str]:
    """What the teacher should know before uploading.

    Args:
        sheet: The one that was filled in.
        upload: From `fill_in`.
    """
    lines = []
    if sheet.maximum is None:
        lines.append(tr("The sheet gives no maximum for {title!r}, so the marks are not scaled.", title=sheet.title))
    if sheet.platform == "moodle" and sheet.separator == ";":
        lines.append(tr("In Moodle's form for the upload, set the separator to Semicolon."))
    if sheet.platform == "moodle" and sheet.separator == "\t":
        lines.append(tr("In Moodle's form for the upload, set the separator to Tab."))
    return lines + list(map(remark_sentence, upload.remarks))


def remark_sentence(remark: Remark) -> str:
    """One remark, for the teacher.

    Args:
        remark: From an `Upload`.
    """
    sentences: dict[Reason, str] = {
        "not_listed": tr_later("{name} is not in the sheet, so their mark is not either."),
        "unsure": tr_later("The sheet does not say which row is that of {name}. Enter their mark by hand."),
        "excused": tr_later("{name} is excused in the sheet, and stays so."),
        "closed": tr_later("The platform does not let the mark of {name} be changed, so it stays as it was."),
        "replaced": tr_later("{name} had the mark {cell} in the sheet, which the new one replaces."),
        "no_feedback": tr_later(
            "The platform has no hand-in of {name} to attach feedback to. Send their page yourself."
        ),
    }
    return tr(sentences[remark.reason], name=remark.name, cell=remark.cell)
