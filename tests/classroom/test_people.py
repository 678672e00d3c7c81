import pytest

from arena.classroom.people import Person as P
from arena.classroom.people import new_bot_name, with_roster

pytestmark = pytest.mark.quick
ROSTER = [P("Núñez, Ana María", "11"), P("Li Wei", "012"), P("Bo Ek", "s3456", ("bek@example.org",))]


def ids(people, roster=ROSTER):
    roll = with_roster(people, roster)
    return [listed and listed.id for listed in roll.listed], [person.id for person in roll.absent]


@pytest.mark.parametrize(
    "people",
    [
        [P("nunezanamaria", "11"), P("", "12"), P("ekbo", "")],
        [P("Ana Maria Nunez", "901"), P("Wei Li", "902"), P("Bo Ek", "903")],
        [P("Ana Maria Nunez", "12"), P("Wei Li", "11"), P("Bo Ek", "13")],
        [P("ana_maria_nunez"), P("12"), P("bek")],
        [P("NÚÑEZ Ana-María"), P("li.wei"), P("homework_s3456_final")],
    ],
    ids=["canvas", "moodle's own ids", "ids that collide by chance", "logins", "an id in the name"],
)
def test_people_are_found_however_the_download_names_them(people):
    assert ids(people) == (["11", "012", "s3456"], [])


def test_a_namesake_with_another_id_is_someone_else():
    assert ids([P("Ana María Núñez", "11"), P("Li Wei", "99")]) == (["11", None], ["012", "s3456"])


def test_namesakes_go_by_their_ids_and_get_none_by_guesswork():
    twins = [P("Li Wei", "1"), P("Li Wei", "2")]
    assert ids([P("Li Wei", "2"), P("Li Wei", "1")], twins) == (["2", "1"], [])
    assert ids([P("Li Wei", "902")], twins) == ([""], [""])
    assert with_roster([P("Li Wei", "902")], twins).unsure == ["Li Wei"]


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
