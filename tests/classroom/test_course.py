"""Three weeks of a course, from each platform's downloads to what it makes of the uploads."""

import json
import re
from hashlib import sha256

import pytest

from tests.classroom.importers import Canvas, Moodle
from tests.classroom.packing import stands, zipped
from tests.support import POINTS

LUCA, LUCA_TOO, VERA, TEO, NOA, IRIS = (f"{login}@example.edu" for login in ("ln1", "ln2", "vo", "tr", "ns", "ip"))
CLASS = {LUCA: "Luca Neri", LUCA_TOO: "Luca Neri", VERA: "Vera Núñez", TEO: "Teo Roig", NOA: "Noa Sanz"}
LATER = {IRIS: "Iris Paz", NOA: "Noa Sanz-Gil", TEO: "Teo Roig", LUCA_TOO: "Luca Neri", LUCA: "Luca Neri"}
"""Vera has left, Iris has joined, Noa has a new name, and the order is another."""
IDS = {email: id for id, email in enumerate([*CLASS, IRIS], 101)}
GROUPS = {LUCA: ("Red", 24), VERA: ("Red", 24), LUCA_TOO: ("Blue", 21), TEO: ("Blue", 21), NOA: ("Green", 22)}
"""In Moodle, each id is also that week's number of someone in another group."""
BOTS = {2: stands(1), 5: stands(2), 10: stands(4), 0: "def play("}
"""By the mark that each earns: the first three are the baselines."""


def assignment(platform, week, people, groups=None):
    if platform == "canvas":
        return Canvas(people, IDS, 1000 * week, groups=groups)
    return Moodle(people, 10 * week + 1, "es", maximum=20, groups=groups)


@pytest.mark.parametrize("platform", ["moodle", "canvas"])
def test_everyone_gets_their_own_works_mark_and_feedback_in_each_of_three_weeks(club, platform):
    config = club.config(["students/*"], {"v": POINTS | {"rounds": 2}}, deals=200)
    for mark in (2, 5, 10):
        club.write(f"baselines/b{mark}.py", BOTS[mark])
    weeks = {1: assignment(platform, 1, CLASS), 2: assignment(platform, 2, CLASS, GROUPS)}
    weeks[3] = assignment(platform, 3, LATER)
    for number, week in weeks.items():
        club.write(f"{number}.csv", week.sheet())
    club.write("3.csv", weeks[3].sheet().replace(cells := f"{LUCA},A,4.50,".encode(), cells + b"EX"))  # Canvas's only.
    club.write("groups.csv", weeks[2].group_list())

    works = {}

    def take_in(number, marks, roster=None):
        works.update({(number, email): f"# {email}, week {number}\n{BOTS[mark]}" for email, mark in marks.items()})
        files = {weeks[number].path(email, "bot.py"): works[number, email] for email in marks}
        options = [
            "--assignment",
            f"week {number}",
            "--roster",
            roster or f"{number}.csv",
            "--config",
            config,
            "--jobs",
            1,
        ]
        club.arena("intake", club.write("download.zip", zipped(files)), "--to", "students", *options)

    def check(number, marks, names, senders=None):
        options = [
            "--assignment",
            f"week {number}",
            "--sheet",
            f"{number}.csv",
            "--seed",
            1,
            "--max-deals",
            100,
            "--jobs",
            1,
        ]
        options += ["--column", Canvas.TITLE] if platform == "canvas" else []
        scale = ",".join(f"baselines/b{mark}.py={mark}" for mark in (2, 5, 10))
        club.arena("grade", config, "--marks", scale, "--out", out := club.folder / f"out{number}", *options)
        assert weeks[number].import_sheet((out / "upload.csv").read_bytes()) == {e: 2 * marks[e] for e in marks}
        pages = weeks[number].import_feedback((out / "feedback.zip").read_bytes())
        assert pages.keys() == marks.keys()
        for email, page in pages.items():
            title = re.search(r"Feedback for ([^<\n]+)", page)[1]
            assert set(title.replace(",", "").split()) == set(names[email].split())
            own = sha256(works[number, (senders or {}).get(email, email)].encode()).hexdigest()
            assert (own if marks[email] else "SyntaxError") in page
        rows = json.loads((out / "grades.json").read_bytes())["grades"]
        excused = [row["email"] or row["person"]["login"] for row in rows if row["excused"]]
        assert excused == ([LUCA] if (platform, number) == ("canvas", 3) else [])
        return {row["email"] or row["person"]["login"]: row["bot"] for row in rows}

    take_in(1, {LUCA: 10, LUCA_TOO: 2, VERA: 5})
    take_in(2, {VERA: 2, TEO: 5}, "groups.csv")
    teams = {email: name for email, (name, _) in GROUPS.items()}
    check(2, {LUCA: 2, VERA: 2, LUCA_TOO: 5, TEO: 5}, teams, {LUCA: VERA, LUCA_TOO: TEO})
    take_in(1, {TEO: 10})  # An extension, which ends after the next week's deadline.
    first = check(1, {LUCA: 10, LUCA_TOO: 2, VERA: 5, TEO: 10}, CLASS)
    take_in(3, {LUCA_TOO: 5, TEO: 0, NOA: 10, IRIS: 2})
    last = check(3, {LUCA_TOO: 5, TEO: 0, NOA: 10, IRIS: 2}, LATER)
    assert [last[email] for email in (LUCA, LUCA_TOO, NOA)] == [first[email] for email in (LUCA, LUCA_TOO, NOA)]
