import pytest

from arena.classroom.people import Doubt, changes, match, merged, new_bot_name
from arena.classroom.people import Person as P

pytestmark = pytest.mark.quick
ROSTER = [P("Núñez, Ana María", "11"), P("Li Wei", "004417"), P("Bo Ek", "s3456", email="bek@example.org")]


@pytest.mark.parametrize(
    "people",
    [
        [P("nunezanamaria", user_id="11"), P("", user_id="4417"), P("ekbo")],
        [P("Ana Maria Nunez", number="901"), P("Wei Li", number="902"), P("Bo Ek", number="903")],
        [P("Ana Maria Nunez", number="4417"), P("Wei Li", number="11"), P("Bo Ek", number="13")],
        [P("ana_maria_nunez"), P("4417"), P("bek")],
        [P("NÚÑEZ Ana-María"), P("li.wei"), P("homework_s3456_final")],
        [P("Ana Núñez", "11"), P("", "4417"), P("Robert Lund", email="BEK@example.org")],
        [P("Ana María Núñez 11", "11"), P("Wei Li 4417"), P("", login="s3456")],
    ],
    ids=["canvas", "moodle", "numbers that collide", "logins", "an id in the name", "other names", "blackboard"],
)
def test_people_are_found_however_a_list_names_them(people):
    assert match(people, ROSTER).pairs == {0: 0, 1: 1, 2: 2}


@pytest.mark.parametrize("row", [P("Red", number="11"), P("red", user_id="11"), P("Team 4417"), P("", number="11")])
def test_a_number_alone_makes_no_match(row):
    assert match([row], ROSTER).pairs == {}


def test_an_id_under_another_name_or_two_peoples_keys_are_a_conflict():
    assert match([P("Ana Sanz", "11")], ROSTER).doubts == {0: Doubt("number", (0,))}
    assert match([P("", "11", email="bek@example.org")], ROSTER).pairs == {}
    twins = [P("Li Wei", "1"), P("Li Wei", email="b@example.org")]
    assert match([P("Li Wei", "1", email="b@example.org")], twins).doubts == {0: Doubt("keys", (0, 1))}


def test_a_namesake_with_another_key_is_someone_else():
    assert match([P("Ana María Núñez", user_id="11"), P("Li Wei", user_id="99")], ROSTER).pairs == {0: 0}
    assert match([P("Bo Ek", email="bo.ek2@example.org")], ROSTER).pairs == {}


def test_namesakes_go_by_their_keys_and_never_by_guesswork():
    twins = [P("Li Wei", "1"), P("Li Wei", "2")]
    assert match([P("Li Wei", user_id="2"), P("Li Wei", user_id="1")], twins).pairs == {0: 1, 1: 0}
    found = match([P("Li Wei", number="902")], twins)
    assert (found.pairs, found.doubts) == ({}, {0: Doubt("namesakes", (0, 1))})
    assert match([P("Li Wei"), P("Li Wei")], twins[:1]).pairs == {}
    assert match([P("Li Wei")], twins, gone=[0]).pairs == {0: 1}


def test_a_person_keeps_every_key_seen():
    known, newer = P("Bo Ek", "004417", email="old@example.org"), P("Bo Lund", "4417", "new@example.org", "blund")
    assert changes(known, newer) == ["name", "email", "login"]
    now = merged(known, newer)
    assert (now.name, now.email, now.login) == ("Bo Lund", "new@example.org", "blund")
    for row in (P("Bo Ek"), P("", email="old@example.org"), P("blund")):
        assert match([row], [P("Li Wei"), now]).pairs == {0: 1}


@pytest.mark.parametrize(
    ("person", "name"),
    [
        (P("O'Neil, Seán"), "O-Neil-Seán"),
        (P("=cmd|../x"), "cmd-x"),
        (P("_hidden"), "hidden"),
        (P("Nash"), "Nash-3"),
        (P("con"), "con-2"),
        (P("🙂", "17"), "17"),
        (P(".."), "entrant"),
        (P("अनु शर्मा"), "अनु-शर्मा"),
    ],
)
def test_a_bot_gets_a_free_name_that_a_disk_and_a_glob_take(person, name):
    assert new_bot_name(person, {"nash", "nash-2"}) == name
