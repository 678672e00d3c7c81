"""Each platform's download gives one hand-in for each person, the latest, with all its files."""

import io

import pytest

from arena.classroom.downloads import split_download
from arena.classroom.files import Refusal, list_archive
from arena.classroom.handin import read_members
from arena.classroom.people import Person
from arena.errors import UsageError
from tests.classroom.packing import stands, zipped

pytestmark = pytest.mark.quick
UUID = "3f2b8c1e-5a4d-4c7e-9b10-6d2e8f4a1c35"
VERA, TEO = Person("Vera Olmo"), Person("Teo Roig")


def parcels(files, roster=(), assignment=None):
    return split_download(list_archive(io.BytesIO(zipped(files)), "all.zip"), roster, assignment)


def split(*arguments):
    found = parcels(*arguments)
    files = {each.person: {"/".join(m.parts): m.open().read().decode() for m in each.members} for each in found}
    assert len(files) == len(found)
    return files


def test_moodle_gives_groups_and_the_default_group_which_has_no_number():
    files = {
        "Red_12_assignsubmission_file/bot.py": "red",
        "Red_12_assignsubmission_onlinetext/onlinetext.html": "text",
        "Default group_assignsubmission_file/bot.py": "rest",
        "added by hand.py": "late",
    }
    assert split(files) == {
        Person("Default group"): {"bot.py": "rest"},
        Person("Red", number="12"): {"bot.py": "red", "onlinetext.html": "text"},
        Person("added by hand"): {"added by hand.py": "late"},
    }
    assert [parcel.reply_to for parcel in parcels(files)] == ["", "Red_12_assignsubmission_file", ""]


@pytest.mark.parametrize(
    ("uploads", "own"),
    [
        (["bot-7.py", f"helper-{UUID}.py"], {"bot.py": 0, "helper.py": 1}),
        (["table-1.json.gz", f"w-{UUID}.npy"], {"table.json.gz": 0, "table-1.json.gz": 0, "w.npy": 1}),
        (["code-2.tar.gz"], {"code.tar.gz": 0}),
        (["agent-1.py", "agent-2.py"], {"agent-1.py": 0, "agent-2.py": 1, "agent.py": 1}),
        (["table.csv", "table-1.csv"], {"table.csv": 0, "table-1.csv": 1}),
        (["bot.py", "bot-1.py"], {"999_bot.py": 0, "bot.py": 1}),
        (["Teo_12_assignsubmission_file_x.py", "bot.py"], {"Teo_12_assignsubmission_file_x.py": 0, "bot.py": 1}),
    ],
)
def test_canvas_gives_files_their_own_names_back_and_drops_none(uploads, own):
    files = {f"olmovera_101_{999 + place}_{name}": str(place) for place, name in enumerate(uploads)}
    assert split(files) == {Person("olmovera", user_id="101"): {name: str(place) for name, place in own.items()}}


def test_two_bots_in_one_canvas_attempt_are_both_named():
    [parcel] = parcels({"olmovera_101_1_agent-1.py": stands(4), "olmovera_101_2_agent-2.py": stands(5)})
    with pytest.raises(Refusal, match=r"agent-1\.py, agent-2\.py"):
        read_members(parcel.members, "vera")


def test_canvas_takes_feedback_on_the_python_file_and_under_a_name_that_is_no_id():
    files = {
        "olmovera_LATE_101_7_a.pdf": "",
        "olmovera_LATE_101_8_bot.py": "",
        "2_102_9_bot.py": "",
        "x_3_text.html": "",
    }
    assert [parcel.reply_to for parcel in parcels(files)] == ["x2_102_9", "olmovera_101_8", ""]


def test_anonymous_grading_gives_one_hand_in_each_and_says_that_they_name_no_one():
    found = parcels({"anon_Pq2rs_1_bot.py": "", "anon_Pq2rs_2_helper.py": "", "LATE_anon_Zt7mw_3_bot.py": ""})
    assert [(each.reply_to, each.is_late, len(each.members)) for each in found] == [
        ("anon_Zt7mw_3", True, 1),
        ("anon_Pq2rs_1", False, 2),
    ]
    assert all("does not say whose" in each.notes[0] for each in found)


def test_blackboard_gives_the_latest_attempt_of_each_login():
    attempt = "Bot_1_{}_attempt_2027-03-{:02}-10-15-42".format
    files = {
        attempt("v_olmo", 9) + "_bot.py": "old",
        attempt("v_olmo", 9) + "_helper.py": "old",
        attempt("v_olmo", 10) + ".txt": "Name: Vera Olmo (v_olmo)\r\nAssignment: Bot_1\r\n",
        attempt("v_olmo", 10) + "_bot.py": "new",
        attempt("t_olmo", 2) + "_bot.py": "other",
    }
    assert split(files) == {
        Person("", login="t_olmo"): {"bot.py": "other"},
        Person("Vera Olmo", login="v_olmo"): {"bot.py": "new"},
    }
    assert [parcel.notes for parcel in parcels(files)] == [[], ["Of 2 attempts, only the latest counts."]]


@pytest.mark.parametrize("logins", [["volmo", "teo-r"], ["teo-r"], ["teo-r", "teo-s"]])
def test_github_classroom_gives_logins(logins):
    roster = [Person(login.upper() + " X", login=login) for login in ("volmo", "teo-r", "teo-s")]
    files = {f"week-1-submissions/week-1-{login}/src/bot.py": login for login in logins}
    assert split(files, roster) == {Person("", login=login): {"src/bot.py": login} for login in logins}


def test_teams_gives_the_latest_version_of_one_assignment():
    files = {f"Submitted files/Vera Olmo/Bot 1/Version {n}/bot.py": str(n) for n in (9, 10)}
    files["Submitted files/Teo Roig/Bot 1/Version 1/bot.py"] = "1"
    assert split(files) == {VERA: {"bot.py": "10"}, TEO: {"bot.py": "1"}}
    files["Submitted files/Teo Roig/Bot 2/Version 1/bot.py"] = "next"
    assert split(files, (), "bot 2") == {TEO: {"bot.py": "next"}}
    with pytest.raises(UsageError, match="--assignment: Bot 1, Bot 2"):
        split(files)


@pytest.mark.parametrize(("form", "roster"), [("{who} - {stem}.py", []), ("{stem} - {who}.py", [VERA, TEO])])
def test_google_classroom_gives_each_student_their_files(form, roster):
    names = [("Vera Olmo", "bot"), ("Vera Olmo", "helper"), ("Teo Roig", "bot")]
    files = {"Bot 1/" + form.format(who=who, stem=stem): who for who, stem in names} | {"Bot 1/bot.py": "?"}
    assert split(files, roster) == {
        VERA: {"bot.py": "Vera Olmo", "helper.py": "Vera Olmo"},
        TEO: {"bot.py": "Teo Roig"},
        Person("bot"): {"bot.py": "?"},
    }
    assert parcels(files, roster)[-1].notes == ["The name bot.py does not say whose it is."]


@pytest.mark.parametrize("names", [["Bot 1/bot.py", "Bot 1/bot(1).py"], ["Untitled0.ipynb", "bot (2).zip", "ana.py"]])
def test_files_that_name_no_one_get_a_message(names):
    with pytest.raises(UsageError, match="do not say whose they are"):
        split(dict.fromkeys(names, ""))


@pytest.mark.parametrize(
    "names", [["Ana-Ruiz/bot.py", "Ana-Gil/bot.py"], ["Ruiz - Ana.py", "Ruiz - Bo.py"], ["bot1.py", "bot2.py"]]
)
def test_a_plain_folder_is_not_taken_for_a_platforms(names):
    roster = [Person("Ana Ruiz"), Person("Ana Gil"), Person("Bo Ruiz", login="ruiz")]
    assert [parcel.platform for parcel in parcels(dict.fromkeys(names, ""), roster)] == ["plain", "plain"]
