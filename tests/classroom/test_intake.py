import json

import pytest

import arena
from tests.classroom.classes import download, messy_class, roster
from tests.classroom.packing import PDF, stands, write_all, zipped
from tests.support import HOUSE, POINTS

LEAGUE = {"variants": {"v": POINTS}}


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
    receipts, _, text = take_in(club, files)
    alike = {bot: receipt.plays_like for bot, receipt in receipts.items()}
    assert {"starter", "threshold"} <= set(alike.pop("di"))
    assert alike == {"ana": ["bo"], "bo": ["ana"], "cy": [], "nash-2": ["random"]}
    assert "\nana, bo\n" in text
    assert "no proof of copying" in text


def test_next_weeks_download_updates_what_changed(club):
    def moodle(first_id, **codes):
        return {f"{n}_{id}_assignsubmission_file/bot.py": code for id, (n, code) in enumerate(codes.items(), first_id)}

    club.write("bots/Ed.py", "the teacher's own")
    club.write("bots/Di.py", stands(7))
    take_in(club, moodle(1, Ana=stands(3), Bo=stands(4), Cy=stands(6), Di=stands(7)), "1")
    receipts, checked, text = take_in(
        club, moodle(2, Ana=stands(3), Bo=stands(3), Cy="oops", Ed=stands(2)), "2", assignment="2", carry_over=True
    )
    assert {bot: (receipt.status, receipt.change) for bot, receipt in receipts.items()} == {
        "Ana": ("accepted", "unchanged"),
        "Bo": ("accepted", "updated"),
        "Cy": ("refused", None),
        "Di": ("missing", None),
        "Ed-2": ("accepted", "new"),
    }
    assert (checked, receipts["Ana"].plays_like) == (3, ["Bo"])
    assert text.count("Its earlier version stays entered.") == 2
    files = {
        path.relative_to(club.folder / "bots").as_posix(): path.read_text()
        for path in club.folder.glob("bots/**/*.py")
        if "_assignments" not in path.parts
    }
    assert files == {
        **{"Ana.py": stands(3), "Bo.py": stands(3), "Cy.py": stands(6), "Di.py": stands(7), "Ed-2.py": stands(2)},
        **{"Ed.py": "the teacher's own", "_replaced/Bo/1/Bo.py": stands(4)},
    }


def test_a_hand_in_runs_only_in_the_sandbox_and_a_bad_bot_yaml_is_explained(club):
    mark = club.folder / "mark"
    files = {"ana.py": f"open({str(mark)!r}, 'w')\n{stands(5)}", "bo.zip": zipped({"x/y/bot.yaml": "run: x"})}
    receipts, _, _ = take_in(club, files)
    assert "PermissionError" in receipts["ana"].reason
    assert "unknown key 'run'" in receipts["bo"].reason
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
