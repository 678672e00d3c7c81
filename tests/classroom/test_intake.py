import json
import zipfile

import msgspec
import pytest

import arena
from arena.classroom.alike import alike
from arena.classroom.intake import check_reason
from arena.classroom.ledger import read_ledger
from arena.classroom.roll import class_list
from arena.coach.init import STARTER
from tests.classroom.classes import download, messy_class, roster
from tests.classroom.packing import PDF, stands, write_all, zipped
from tests.support import FIXTURES, HOUSE, POINTS

LEAGUE = {"variants": {"v": POINTS | {"rounds": 2}}}


def take_in(club, files, week="week", **options):
    events = []
    folder = write_all(club.folder / week, files)
    result = arena.intake(folder, to=club.folder / "bots", config=LEAGUE, progress=events.append, **options)
    checked = [event.total for event in events if isinstance(event, arena.Progress)][-1]
    return {receipt.bot: receipt for receipt in result.entrants}, checked, str(result)


def test_the_command_accounts_for_everyone_and_the_accepted_play(club):
    pupils = messy_class(9)
    club.write("all.zip", zipped(download(pupils, "canvas")))
    club.write("roster.csv", roster(pupils))
    config = club.config(["bots/*"], {"v": POINTS | {"max_tables": 4}}, deals=2)
    done = club.arena("intake", "all.zip", "--roster", "roster.csv", "--config", config, "--format", "json")
    rows = {row["id"]: row for row in json.loads(done.stdout)["entrants"]}
    assert {id: row["status"] for id, row in rows.items()} == {pupil.id: pupil.status for pupil in pupils}
    assert all(pupil.reason in rows[pupil.id]["reason"] for pupil in pupils)
    assert [rows[id]["bot"] for id in ("4100", "4101")] == ["Núñez-Ana-María", "Núñez-Ana-María-2"]
    assert [id for id, row in rows.items() if row["late"]] == ["4102", "4108"]
    run = club.play(config)
    assert set(run.standings()) == {row["bot"] for row in rows.values() if row["status"] == "accepted"}


def test_bots_are_alike_by_their_answers_and_not_their_text(club):
    rewritten = "class Bot:\n    def play(self, v):\n        return ['stand', 'hit'][int(v.total * 2) <= 5]\n"
    files = {"ana.py": stands(3), "bo/main.py": rewritten, "bo/report.pdf": PDF, "cy.py": stands(3.5)}
    files |= {"di.py": stands(5), "nash.py": "# Mine.\n" + (HOUSE / "random.py").read_text()}
    rows, _, text = take_in(club, files | {"ed.py": STARTER, "flo.py": STARTER.replace("\n", "\r\n")})
    flags = {bot: row.plays_like for bot, row in rows.items()}
    assert {"starter", "threshold"} <= set(flags.pop("di"))
    assert flags == {"ana": ["bo"], "bo": ["ana"], "cy": [], "nash-2": ["random"], "ed": [], "flo": []}
    assert rows["flo"].notes == ["It is the starter, unchanged."]
    assert "\nana, bo\n" in text
    assert "no proof of copying" in text


@pytest.mark.quick
def test_members_of_one_group_are_not_alike():
    hashes = {"ana": "x", "bo": "x", "cy": "x", "di": "given", "ed": "given", "flo": None, "gil": None}
    flags = alike(hashes, {"ana": "Red", "bo": "Red"}, ["given"])
    assert {name: others for name, others in flags.items() if others} == {
        "ana": ["cy"],
        "bo": ["cy"],
        "cy": ["ana", "bo"],
    }


def moodle(first_id, **codes):
    return {f"{n}_{id}_assignsubmission_file/bot.py": code for id, (n, code) in enumerate(codes.items(), first_id)}


def bots_in(folder):
    return {path.stem: path.read_text("utf-8") for path in folder.glob("*.py")}


def test_each_assignment_has_its_own_bots(club):
    def states(rows):
        return {bot: (row.status, row.change) for bot, row in rows.items()}

    bots = club.folder / "bots"
    club.write("bots/Ed.py", "the teacher's own")
    club.write("bots/Di.py", stands(7))
    take_in(club, moodle(1, Ana=stands(3), Bo=stands(4), Cy=stands(6), Di=stands(7), Flo="oops"), "1", assignment="one")

    late = moodle(6, Gil=stands(6))
    with pytest.raises(arena.ArenaError, match=r'(?s)Ana, Bo, Cy, Di\..*--assignment "one".*--assignment "2"'):
        take_in(club, late, "late")
    rows, checked, _ = take_in(club, late, "late", assignment="One")
    assert [row.status for row in rows.values()] == [*["accepted"] * 4, "refused", "accepted"]
    assert (checked, rows["Cy"].plays_like, "oops" in rows["Flo"].reason) == (1, ["Gil"], True)
    club.write("bots/Gil.py", "# Mended.\n" + stands(6))
    first = bots_in(bots)

    rows, checked, _ = take_in(
        club, moodle(2, Ana=stands(3), Bo=stands(3), Cy="oops", Ed=stands(2)), "2", assignment="2"
    )
    assert states(rows) == {
        **{"Ana": ("accepted", "unchanged"), "Bo": ("accepted", "updated"), "Ed-2": ("accepted", "new")},
        **{"Cy": ("refused", None), "Di": ("missing", None), "Flo": ("missing", None), "Gil": ("missing", None)},
    }
    second = {"Ana": stands(3), "Bo": stands(3), "Ed-2": stands(2), "Ed": first.pop("Ed")}
    assert (checked, bots_in(bots), bots_in(bots / "_replaced/Bo/1")) == (3, second, {"Bo": stands(4)})

    take_in(club, moodle(5, Flo=stands(1)), "later", assignment="one")
    assert {bot: path.read_text() for bot, path in class_list([bots], "one").kept.items()} == first | {"Flo": stands(1)}
    assert bots_in(bots) == second

    rows, _, text = take_in(club, moodle(4, Cy="oops"), "again", assignment="2", carry_over=True)
    assert bots_in(bots) == first | {"Flo": stands(1)} | second
    assert (rows["Cy"].status, text.count("Its earlier version stays entered.")) == ("refused", 4)


@pytest.mark.quick
@pytest.mark.parametrize("version", ["v1", "v2"])
def test_a_stored_class_opens_whole(tmp_path, version):
    """Each sample was made by `arena intake` of that version, and is never made again."""
    zipfile.ZipFile(FIXTURES / "class" / f"{version}.zip").extractall(tmp_path)
    stored = json.loads((tmp_path / "students/_intake.json").read_bytes())
    listed = class_list([tmp_path / "students"])
    rows = json.loads(msgspec.json.encode(listed.rows))
    assert [{key: row[key] for key in old} for row, old in zip(rows, stored["entrants"], strict=True)] == stored[
        "entrants"
    ]
    assert "SyntaxError" in check_reason(listed.trials["Pau-Vidal"].check)
    if version == "v2":
        first = class_list([tmp_path / "students"], "week 1")
        assert {row.name: row.bot for row in first.rows} == {
            "Inés Mora": "Red",
            "Pau Vidal": "Red",
            "Rita Conti": "Blue",
        }
        assert first.kept["Red"].read_text() == stands(3)


def test_a_class_of_version_1_goes_on_and_its_season_follows_the_people(club):
    zipfile.ZipFile(FIXTURES / "class/v1.zip").extractall(club.folder)
    bots = (club.folder / "students").rename(club.folder / "bots")
    config = club.config(["bots/*"], LEAGUE["variants"], deals=2)
    first = club.play(config)
    people = club.write("roster.csv", "name,id,group\nInés Mora,4417,Red\nPau Vidal,5120,Red\nRita Conti,6033,Blue")
    rows, _, _ = take_in(club, moodle(31, Red=stands(4), Blue=stands(0.5)), roster=people, assignment="two")
    assert (set(rows), set(bots_in(bots)), len(read_ledger(bots).people)) == ({"Red", "Blue"}, {"Red", "Blue"}, 5)
    assert set(class_list([bots], "1").kept) == set(first.standings())
    season = arena.season(first.folder, club.play(config).folder)
    assert {row.bot: row.ratings.count(None) for row in season.standings} == {
        "Inés-Mora": 0,
        "Pau-Vidal": 0,
        "Rita-Conti": 0,
        "Omar-Haddad": 1,
    }


def test_a_hand_in_runs_only_in_the_sandbox_and_a_bad_bot_yaml_is_explained(club):
    mark = club.folder / "mark"
    files = {"ana.py": f"open({str(mark)!r}, 'w')\n{stands(5)}", "bo.zip": zipped({"x/y/bot.yaml": "run: x"})}
    rows, _, _ = take_in(club, files)
    assert "PermissionError" in rows["ana"].reason
    assert "unknown key 'run'" in rows["bo"].reason
    assert not mark.exists()


@pytest.mark.quick
def test_a_wrong_request_changes_nothing(club):
    week = write_all(club.folder / "week", {"ana.py": stands(5)})
    (club.folder / "empty").mkdir()
    for source, options, why in [
        (club.folder / "nowhere", {}, "does not exist"),
        (club.folder / "empty", {}, "holds no hand-ins"),
        (week, {"to": week / "bots"}, "into the download itself"),
        (week, {"roster": week / "ana.py"}, "no header"),
        (week, {"to": club.write("old/_intake.json", "{").parent}, "is damaged"),
    ]:
        with pytest.raises(arena.ArenaError, match=why):
            arena.intake(source, **{"to": club.folder / "bots", **options})
    assert not list(club.folder.rglob("bots"))
