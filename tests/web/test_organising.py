import csv
import io
import re

import pytest

from tests.classroom.importers import Moodle
from tests.support import BANK, stands_at
from tests.web.sites import PASSWORD, Visitor, as_file, import_roster, stands, write_league

pytestmark = pytest.mark.quick


def invitations(teacher):
    text = teacher.get("/organiser/people/invitations.csv")
    assert text[0] == "\ufeff"
    return list(csv.DictReader(io.StringIO(text[1:])))


def test_a_roster_keeps_namesakes_and_can_be_imported_again(site):
    teacher, roster = site.organiser(), "\ufeffName;Student ID\nAna Ruiz;1\nAna Ruiz;2\n=cmd;3\nA/B;4\nlow;5\n"
    assert "New: 5" in teacher.post("/organiser/people/", action="roster", roster=as_file(roster))
    assert invitations(teacher) == []
    import_roster(teacher, roster)
    assert "New: 1" in import_roster(teacher, roster + "Ben;6\n")
    rows = invitations(teacher)
    expected = {"'=cmd": "3", "A B": "4", "Ana Ruiz": "1", "Ana Ruiz (2)": "2", "Ben": "6", "low (5)": "5"}
    assert {row["name"]: row["id"] for row in rows} == expected
    Visitor().post(rows[2]["link"], password=PASSWORD)
    assert "Ana Ruiz" not in [row["name"] for row in invitations(teacher)]


def test_a_later_roster_says_who_is_new_changed_in_conflict_or_deleted(site):
    teacher = site.organiser()
    import_roster(teacher, "name,id\nAna Ruiz,004417\nMaria Garsia,18\nBen Gil,19\nEva Sol,20\nDan Paz,21\n")
    teacher.post("/organiser/people/5/delete/")
    later = 'name,id\n"Ruiz, Ana",4417\nMaría García,18\nZoe Lin,19\nEva Sol,20\nDan Paz,21\nTeo Mar,22\n'
    parts = re.split("<h2>(.*?):", import_roster(teacher, later))
    named = [re.findall("Ruiz|García|Zoe|Eva|Dan|Teo", part)[0] for part in parts[2::2]]
    assert dict(zip(parts[1::2], named, strict=True)) == {
        "In conflict": "Zoe",
        "Changed": "García",
        "New": "Teo",
        "Deleted before": "Dan",
    }
    listed = {"Ana Ruiz": "004417", "Ben Gil": "19", "Eva Sol": "20", "María García": "18", "Teo Mar": "22"}
    assert {row["name"]: row["id"] for row in invitations(teacher)} == listed
    import_roster(teacher, later, with_deleted="on")
    assert {row["name"]: row["id"] for row in invitations(teacher)} == listed | {"Dan Paz": "21"}
    teacher.post("/organiser/people/3/rename/", name="Zoe Lin")
    assert "In conflict" not in import_roster(teacher, later)


def test_next_weeks_worksheet_adds_no_one(site):
    teacher, people = site.organiser(), {"a1@x.org": "Ana Ruiz", "a2@x.org": "Ana Ruiz", "ben@x.org": "Ben Gil"}
    import_roster(teacher, Moodle(people, 11).sheet())
    assert "already has 3 people" in import_roster(teacher, Moodle(dict(reversed(people.items())), 12).sheet())


def test_a_roster_without_ids_keeps_namesakes_too(site):
    teacher = site.organiser()
    for _ in range(2):
        import_roster(teacher, "name\nAna\nAna\n")
    assert [row["name"] for row in invitations(teacher)] == ["Ana", "Ana (2)"]


def test_a_roster_gives_its_id_to_someone_who_has_joined(site):
    ana, teacher = site.member("ana"), site.organiser()
    assert "Changed: 1" in import_roster(teacher, "name,id\nAna,s-17\n")
    assert "s-17" in teacher.get(f"/organiser/people/{ana.account.entrant_id}/")


@pytest.mark.parametrize(
    ("data", "said"),
    [
        (b"PK\x03\x04\0\0\0", "That is not a CSV file."),
        ("Ana Ruiz,17\n", "That file cannot be a roster: it has no header"),
        ("name\n" + "x" * 2**20, "may have 1 MB"),
    ],
    ids=["workbook", "no header", "too large"],
)
def test_a_file_that_is_no_roster_is_refused_in_one_sentence(site, data, said):
    assert said in site.organiser().post("/organiser/people/", 400, action="roster", roster=as_file(data))


def test_an_organiser_renames_someone_with_their_bot(site):
    ana, _, teacher = site.member("ana"), site.member("ben"), site.organiser()
    ana.upload(stands(4))
    path = f"/organiser/people/{ana.account.entrant_id}/rename/"
    assert "is taken" in teacher.post(path, 409, name="Ben")
    assert "stands for someone" in teacher.post(path, 400, name="Deleted entrant 2")
    teacher.post(path, name="Ana Ruiz")
    assert ana.api("me")["bot"] == "Ana Ruiz" and "Renamed ana, who is now Ana Ruiz" in teacher.get("/organiser/log/")
    Visitor().post("/login/", name="ana ruiz", password=PASSWORD)


def test_a_withdrawn_entrant_cannot_upload_until_let_back_in(site):
    ana, teacher = site.member("ana"), site.organiser()
    path = f"/organiser/people/{ana.account.entrant_id}/withdraw/"
    teacher.post(path, on="1")
    assert "withdrawn" in ana.upload(stands(4), status=403)["detail"]
    teacher.post(path)
    ana.upload(stands(4))


def test_a_mistake_in_the_league_file_changes_nothing(site):
    teacher = site.organiser()
    site.member("ana")
    write_league(site.club, variants={"other": {"game": "poker"}})
    assert "poker" in teacher.post("/organiser/league/", 409)
    write_league(site.club, [stands_at(4, "Ana")], {"other": BANK})
    assert "an entrant has that name too" in teacher.post("/organiser/league/", 400)
    assert "<b>v</b>" in teacher.get("/rules/")
    write_league(site.club, variants={"other": BANK})
    teacher.post("/organiser/league/")
    assert "<b>other</b>" in teacher.get("/rules/")


def test_a_league_without_a_seed_keeps_the_one_that_it_drew(site):
    from arena.web.contest.league_file import read_league_files
    from arena.web.models import house_league

    config, seeds = site.club.write("bare.yaml", "variants: {v: {game: bank}}"), set()
    for _ in range(2):
        read_league_files(config)
        seeds.add(house_league(site.assignment).seed)
    assert len(seeds) == 1 and len(seeds.pop()) > 30


def test_a_closing_run_that_cannot_be_played_is_refused_at_once(site):
    site.read_league(variants={"big": BANK | {"seats": 4}})
    assert "4 seats" in site.organiser().post("/organiser/closing/", 409)


def test_another_organiser_can_be_removed_but_not_oneself(site):
    other, teacher = site.member("Helper", "organiser"), site.organiser()
    teacher.post(f"/organiser/accounts/{teacher.account.pk}/remove/", 400)
    teacher.post(f"/organiser/accounts/{other.account.pk}/remove/")
    other.api("me", 401)
