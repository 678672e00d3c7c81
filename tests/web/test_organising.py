import csv
import io

import pytest

from tests.support import BANK, stands_at
from tests.web.sites import PASSWORD, Visitor, as_file, stands, write_league

pytestmark = pytest.mark.quick


def import_roster(teacher, text, status=200):
    return teacher.post("/organiser/people/", status, action="roster", roster=as_file(text, "class.csv"))


def invitations(teacher):
    return list(csv.DictReader(io.StringIO(teacher.get("/organiser/people/invitations.csv"))))


def test_a_roster_keeps_namesakes_and_can_be_imported_again(site):
    teacher, roster = site.organiser(), "\ufeffName;Student ID\nAna Ruiz;1\nAna Ruiz;2\n=cmd;3\nA/B;4\nlow;5\n"
    page = import_roster(teacher, roster)
    assert "Added 4 entrants" in page and "Not added: A/B" in page
    assert "Added 1 entrant. 4 had an account already" in import_roster(teacher, roster + "Ben;6\n")
    rows = invitations(teacher)
    expected = {"'=cmd": "3", "Ana Ruiz": "1", "Ana Ruiz (2)": "2", "Ben": "6", "low (5)": "5"}
    assert {row["name"]: row["id"] for row in rows} == expected
    Visitor().post(rows[1]["link"], password=PASSWORD)
    assert "Ana Ruiz" not in [row["name"] for row in invitations(teacher)]


def test_a_roster_without_ids_keeps_namesakes_too(site):
    teacher = site.organiser()
    for _ in range(2):
        import_roster(teacher, "name\nAna\nAna\n")
    assert [row["name"] for row in invitations(teacher)] == ["Ana", "Ana (2)"]


def test_a_roster_gives_its_id_to_someone_who_has_joined(site):
    ana, teacher = site.member("ana"), site.organiser()
    assert "Added 0 entrants" in import_roster(teacher, "name,id\nAna,s-17\n")
    assert "s-17" in teacher.get(f"/organiser/people/{ana.account.entrant_id}/")


def test_a_file_that_is_no_roster_is_refused_without_the_servers_paths(site):
    assert str(site.folder) not in import_roster(site.organiser(), b"PK\x03\x04\0\0\0", 400)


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
    assert "so is an entrant" in teacher.post("/organiser/league/", 400)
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


def test_the_last_account_of_an_entrant_is_not_removed_alone(site):
    ana, other, teacher = site.member("ana"), site.member("Helper", is_organiser=True), site.organiser()
    teacher.post(f"/organiser/accounts/{ana.account.pk}/remove/", 400)
    teacher.post(f"/organiser/accounts/{other.account.pk}/remove/")
    other.api("me", 401)
