"""The filled sheet and the zip of feedback are what each platform takes, and only the marks are new."""

import codecs

import pytest

from arena.classroom.gradebook import Mark, check_sheet, fill_in, read_sheet, upload_lines
from arena.classroom.roster import MOST_BYTES, parse_roster
from arena.errors import UsageError
from tests.classroom.importers import Canvas, Moodle, cells

pytestmark = pytest.mark.quick
PEOPLE = {
    "a@example.edu": "Luca Neri",
    "b@example.edu": "Luca Neri",
    "v@example.edu": "Vera Núñez",
    "t@x.es": "Teo Roig",
}
A, B, VERA, TEO = PEOPLE
IDS = {A: 101, B: 102, VERA: 103, TEO: 104}
MARKS = {B: 7.25, A: 10, VERA: 0, TEO: None}


def marks(reply_to=lambda email: "", given=MARKS):
    people = {email: parse_roster(f"name,email\n{PEOPLE.get(email, 'Noa Sanz')},{email}")[0] for email in given}
    return [Mark(people[email], mark, f"<p>For {email}</p>", reply_to(email)) for email, mark in given.items()]


def canvas():
    return Canvas(PEOPLE, IDS, 9000)


def remarks(upload):
    return [(remark.name, remark.reason) for remark in upload.remarks]


@pytest.mark.parametrize("separator", ",;")
@pytest.mark.parametrize(("language", "written"), [("en", "72.5"), ("es", "72,5"), ("it", "72,5")])
def test_moodle_gets_each_mark_on_its_own_scale_and_every_other_cell_back(language, written, separator):
    moodle = Moodle(PEOPLE, 11, language)
    upload = fill_in(read_sheet(moodle.sheet(separator)), marks(), 10)
    assert moodle.import_sheet(upload.sheet, separator) == {A: 100, B: 72.5, VERA: 0}
    assert moodle.import_feedback(upload.feedback) == {email: f"<p>For {email}</p>" for email in (A, B, VERA)}
    expected = cells(moodle.sheet(separator), separator)
    expected[1][4], expected[2][4], expected[3][4] = "100", written, "0"
    assert (cells(upload.sheet, separator), upload.sheet[:3], upload.remarks) == (expected, codecs.BOM_UTF8, [])


@pytest.mark.parametrize(
    ("language", "separator", "written"), [("en", ";", "7.25"), ("es", ";", "7,25"), ("es", ",", "7.25")]
)
def test_where_a_spreadsheet_dropped_the_decimals_a_comma_goes_only_to_a_moodle_that_reads_it(
    language, separator, written
):
    data = Moodle(PEOPLE, 11, language, 10).sheet(separator)
    saved = data.replace(b"10,00", b"10").replace(b"10.00", b"10")
    assert cells(fill_in(read_sheet(saved), marks(), 10).sheet, separator)[2][4] == written


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_a_sheet_that_a_spreadsheet_saved_goes_back_as_the_importer_needs_it(encoding):
    moodle = Moodle(PEOPLE, 11, "es")
    saved = "Práctica 1;;\n\n" + moodle.sheet(";").decode("utf-8-sig") + ";;;\n"
    sheet = read_sheet(saved.replace("\n", "\r\n").encode(encoding))
    upload = fill_in(sheet, marks(), 10)
    assert upload.sheet == fill_in(read_sheet(moodle.sheet(";")), marks(), 10).sheet
    assert upload_lines(sheet, upload) == ["In Moodle's form for the upload, set the separator to Semicolon."]


def test_a_groups_page_goes_once_by_the_groups_id_and_never_by_a_participants():
    moodle = Moodle(PEOPLE, 11, groups={A: ("Red", 13), B: ("Red", 13), VERA: ("Blue", 14), TEO: ("Green", 15)})
    given = marks(lambda email: "Red_13_assignsubmission_file" * (email != VERA), {A: 5, B: 5, VERA: 3})
    upload = fill_in(read_sheet(moodle.sheet()), given, 10)
    assert moodle.import_sheet(upload.sheet) == {A: 50, B: 50, VERA: 30}
    assert moodle.import_feedback(upload.feedback) == dict.fromkeys((A, B), f"<p>For {A}</p>")
    assert remarks(upload) == [("Vera Núñez", "no_feedback")]


@pytest.mark.parametrize(("separator", "written"), [(",", "14.5"), (";", "14,5")])
@pytest.mark.parametrize("column", ["bot, week 2", Canvas.TITLE])
def test_canvas_gets_the_named_column_and_feedback_as_text(separator, written, column):
    course = canvas()
    given = marks(lambda email: course.path(email, "")[:-1])
    upload = fill_in(read_sheet(course.sheet(separator), column), given, 10)
    assert course.import_sheet(upload.sheet) == {A: 20, B: 14.5, VERA: 0}
    assert course.import_feedback(upload.feedback) == {email: f"For {email}\n" for email in (A, B, VERA)}
    assert (cells(upload.sheet, separator)[4][6], upload.sheet[:7]) == (written, b"Student")


def test_a_total_is_no_one_and_a_renamed_row_still_gives_the_maximum():
    data = canvas().sheet().replace(b"Points Possible", b"Out of") + b"Total,,,,,18,0,\n"
    sheet = read_sheet(data, Canvas.TITLE)
    assert (sheet.maximum, [person.user_id for person in sheet.people.values()]) == (20, ["101", "102", "103", "104"])


@pytest.mark.parametrize("title", [b"Bestwertung", b"Bestbewertung"])
def test_a_german_worksheet_gives_its_maximum(title):
    assert read_sheet(Moodle(PEOPLE, 11).sheet().replace(b"Maximum Grade", title)).maximum == 100


def test_a_page_reads_as_text():
    page = """<html><head><title>T</title><style>p {}</style></head><h1>Your   mark</h1><p>With
      <span role="img" aria-label="7 of cups"><b>7</b></span> &amp; <b>more</b>.</p><ul><li>One<li> <p>Two</p></ul>
      <table><tr><th>a</th><td>1</td></tr></table><pre>  x\n    y</pre>
      <div data-page-only><div>Replay</div>Next</div><script>go()</script><p hidden>No</p>End"""
    course = canvas()
    given = [marks()[0]._replace(page=page, reply_to=course.path(B, "")[:-1])]
    text = course.import_feedback(fill_in(read_sheet(course.sheet(), Canvas.TITLE), given, 10).feedback)[B]
    assert text == "Your mark\n\nWith 7 of cups & more.\n\n- One\n- Two\n\na | 1\n\n  x\n    y\n\nEnd\n"


def test_what_cannot_be_placed_or_is_replaced_is_named():
    text = "Student,ID,SIS Login ID,Section,Bot (5)\n" + "".join(
        f"{PEOPLE[email]},{IDS[email]},{email},A,{cell}\n"
        for email, cell in zip(PEOPLE, ("EX", "N/A", "3", "6.00"), strict=True)
    )
    sheet = read_sheet(text.encode())
    upload = fill_in(sheet, [mark._replace(page="") for mark in marks(given=dict.fromkeys([*PEOPLE, "n@x.es"], 6))], 10)
    assert [row[4] for row in cells(upload.sheet)[1:]] == ["EX", "N/A", "6", "6"]
    assert [reason for _, reason in remarks(upload)] == ["excused", "closed", "replaced", "not_listed"]
    assert upload.excused == {0: True, 1: False, 2: False, 3: False}
    assert upload_lines(sheet, upload)[::3] == [
        "The sheet gives no maximum for 'Bot (5)', so the marks are not scaled.",
        "Vera Núñez had the mark 3 in the sheet, which the new one replaces.",
    ]


def test_a_locked_grade_stays_and_namesakes_whom_nothing_tells_apart_get_none():
    moodle = Moodle(PEOPLE, 11)
    given = [Mark(parse_roster(f"name\n{name}")[0], 5) for name in ("Luca Neri", "Vera Núñez")]
    upload = fill_in(read_sheet(moodle.sheet().replace(b"Yes", b"No")), given, 10)
    assert moodle.import_sheet(upload.sheet) == {}
    assert remarks(upload) == [("Luca Neri", "unsure"), ("Vera Núñez", "closed")]


def test_another_weeks_worksheet_is_refused():
    sheet = read_sheet(Moodle(PEOPLE, 21).sheet())
    check_sheet(sheet, ["Teo Roig_24_assignsubmission_file", ""])
    with pytest.raises(UsageError, match="another assignment"):
        check_sheet(sheet, ["Teo Roig_14_assignsubmission_file"])


WORKSHEET, GRADEBOOK = Moodle(PEOPLE, 11).sheet(), canvas().sheet()


@pytest.mark.parametrize(
    ("data", "column", "why"),
    [
        (b"name,id\nAna,1\n", None, "neither Moodle's"),
        (b"", None, "neither Moodle's"),
        (b"PK\3\4", None, "workbook"),
        (WORKSHEET + b" " * MOST_BYTES, None, "larger than 10 MB"),
        (WORKSHEET.split(b"\n")[0], None, "lists no one"),
        (WORKSHEET[:-3], None, "is not CSV"),
        (WORKSHEET.replace(b"Teo Roig", b"Roig, Teo"), None, "more cells than the header"),
        (WORKSHEET.replace(b"Participant 14", b"14"), None, "Teo Roig .* has no identifier"),
        (WORKSHEET.replace(b"Last modified (grade)", b"x"), None, "Last modified"),
        (WORKSHEET.replace(b"Maximum Grade", b"Scale"), None, "scale of words"),
        (WORKSHEET.replace(b"100.00", b"0.00"), None, "maximum is '0.00'"),
        (WORKSHEET.replace(b"100.00", b"10.00", 1), None, "differ in their maximum"),
        (WORKSHEET, "Status", "only from the column 'Grade'"),
        (GRADEBOOK, None, r"several assignments.*'Essay \(501\)', 'Bot, week 2 \(502\)'"),
        (GRADEBOOK, "Current Score", "no assignment 'Current Score'"),
        (GRADEBOOK.replace(b"Section", b"x"), "Essay", "without the column Section"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_sheet_is_refused_with_the_cause(data, column, why):
    with pytest.raises(UsageError, match=why):
        read_sheet(data, column)
