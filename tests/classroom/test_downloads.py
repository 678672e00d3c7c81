"""Each layout of a download gives every entrant their own files."""

import io
import zipfile

import pytest

from arena.classroom.downloads import open_download
from arena.classroom.files import Refusal
from arena.classroom.handin import read_members
from arena.classroom.people import match
from arena.classroom.roster import parse_roster
from arena.errors import UsageError
from tests.classroom.classes import LAYOUTS, download, messy_class, policy, roster
from tests.classroom.packing import PDF, stands, tarred, write_all, zipped

pytestmark = pytest.mark.quick


def split(tmp_path, files):
    with open_download(write_all(tmp_path, {"all.zip": zipped(files)}) / "all.zip") as parcels:
        return [
            (
                parcel.person.name,
                parcel.person.number or parcel.person.user_id,
                parcel.is_late,
                {"/".join(m.parts): m.open().read().decode() for m in parcel.members},
            )
            for parcel in parcels
        ]


@pytest.mark.parametrize("pack", [zipped, tarred, None])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_messy_class_is_accounted_for_and_none_is_refused_for_packaging(tmp_path, layout, pack):
    pupils = messy_class()
    files = download(pupils, layout)
    if not pack:
        write_all(tmp_path / "download", files)
    found = {}
    with open_download(write_all(tmp_path, {"download": pack(files)} if pack else {}) / "download") as parcels:
        people = parse_roster(roster(pupils))
        pairs = match([parcel.person for parcel in parcels], people).pairs
        for place, parcel in enumerate(parcels):
            listed = people[pairs[place]]
            try:
                archive = zipfile.ZipFile(io.BytesIO(read_members(parcel.members, "x").bot.archive))
                found[listed.id] = b"".join(map(archive.read, archive.namelist()))
            except Refusal as refusal:
                found[listed.id] = str(refusal)
    assert [person.id for person in people if person.id not in found] == ["4107", "4133"]
    assert [id for id, outcome in sorted(found.items()) if isinstance(outcome, str)] == ["4111", "4117", "4122"]
    for number, pupil in enumerate(pupils):
        if pupil.status == "accepted":
            assert policy(number).encode() in found[pupil.id]


def test_canvas_gives_lateness_and_the_latest_of_a_resubmitted_file(tmp_path):
    files = {
        "ruizana_LATE_7_1000_bot-2.py": "third",
        "ruizana_LATE_7_999_bot-1.py": "second",
        "ruizana_LATE_7_998_weights-1.csv": "w",
        "_8_12_my_2_3_bot.py": "nameless",
        "libo_9_text.html": "typed",
    }
    assert split(tmp_path, files) == [
        ("", "8", False, {"my_2_3_bot.py": "nameless"}),
        ("libo", "9", False, {"text.html": "typed"}),
        ("ruizana", "7", True, {"bot.py": "third", "bot-1.py": "second", "weights-1.csv": "w", "weights.csv": "w"}),
    ]


def test_a_plain_folder_keeps_namesakes_apart_and_a_report_with_its_bot(tmp_path):
    files = {
        "ana.py": "a",
        "ana.pdf": "p",
        "bo.zip": "z",
        "bo/bot.py": "b",
        "cy.docx": "d",
        "x_1_2_y.py": "x",
        "di/": "",
    }
    assert [(name, [*own]) for name, _, _, own in split(tmp_path, files | {".DS_Store": ""})] == [
        ("ana", ["ana.py", "ana.pdf"]),
        ("bo", ["bot.py"]),
        ("bo", ["bo.zip"]),
        ("di", []),
        ("x_1_2_y", ["x_1_2_y.py"]),
        ("cy", ["cy.docx"]),
    ]


@pytest.mark.parametrize("path", ["ana/main.py", "class/ana/bot.py", "ana_1_assignsubmission_file/x/y.py"])
def test_a_class_of_one_is_not_taken_for_a_wrapper(tmp_path, path):
    assert [name for name, *_ in split(tmp_path, {path: ""})] == ["ana"]


def test_a_path_that_leaves_the_download_refuses_only_its_owner(tmp_path):
    files = {"all/ana/bot.py": stands(4), "all/ana/../../../x": "", "all/bo/bot.py": stands(5), "../y.py": stands(6)}
    outcomes = {}
    with open_download(write_all(tmp_path, {"all.zip": zipped(files)}) / "all.zip") as parcels:
        for parcel in parcels:
            try:
                outcomes[parcel.person.name] = read_members(parcel.members, "fine").bot.name
            except Refusal as refusal:
                outcomes[parcel.person.name] = str(refusal).split(" ", 1)[1]
    assert outcomes == {"..": "leads out of its folder.", "ana": "leads out of its folder.", "bo": "fine"}


def test_a_download_that_is_no_archive_is_an_error(tmp_path):
    with pytest.raises(UsageError, match="A download is"), open_download(write_all(tmp_path, {"x": PDF}) / "x"):
        pass
