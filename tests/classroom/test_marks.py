"""The scale, on made-up leads; and then a marked class, from its download to a dispute."""

import json
import re
import statistics
from pathlib import Path

import numpy as np
import pytest

import arena
from arena.classroom.marks import TOLERANCE, Placing, VariantMark, deals_wanted, overall_mark, read_marks
from arena.game.rules.options import make_rules
from arena.league.model import Variant
from tests.classroom.importers import Moodle
from tests.classroom.packing import stands, zipped
from tests.classroom.test_grade import gradebook
from tests.support import POINTS, Club, stands_at

SCALE = {"low": 2.0, "middle": 5.0, "top": 10.0}
BANK_GAME = Variant("v", make_rules("bank"))


@pytest.mark.parametrize("text", ["a=2,b=7.5,c=10", "c=10,b=7,5,a=2", " a = 2; b=7,5 ; c=10,0, ", "a=2 b=7.5 c=10"])
def test_marks_are_read_as_people_type_them(text):
    assert list(read_marks(text).items()) == [("a", 2), ("b", 7.5), ("c", 10)]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a=2,b", "cannot read 'b'"),
        ("a=2,b=ten", "cannot read 'b=ten'"),
        ("a=2,b=7,5,5", "cannot read '5'"),
        ("a=10", "two baselines or more"),
        ("a=2,a=5", "'a' twice"),
        ("a=5,b=5,0", "both have the mark 5"),
        ("a=-1,b=5", "The mark of a"),
    ],
)
def test_marks_that_make_no_scale_are_refused(text, cause):
    with pytest.raises(arena.ArenaError, match=cause):
        read_marks(text)


@pytest.mark.parametrize(
    ("lead", "mark", "place", "upward"),
    [(-300, 2, "bottom", "low"), (-105, 3.5, "between", "middle"), (-4, 8, "between", "top"), (5, 10, "top", None)],
)
def test_a_mark_lies_on_the_line_between_two_baselines(lead, mark, place, upward):
    found = Placing(BANK_GAME, SCALE, [np.full(400, each) for each in (-200, -10, 0)], np.full(400, lead)).result()
    assert (found.mark, found.place, found.next_step and found.next_step.baseline) == (mark, place, upward)
    assert found.mark_with(0 - lead) == 10


def test_a_disqualification_earns_nothing_in_its_variant_and_a_failed_baseline_leaves_no_mark():
    good = VariantMark(variant="a", unit="chips", place="between", mark=8, low=7.8, high=8.4)
    out = VariantMark(variant="b", unit="chips", place="disqualified", mark=0, low=0, high=0)
    assert overall_mark([good, out]) == (4, 3.9, 4.2)
    assert overall_mark([good, VariantMark(variant="b", unit="chips", place="void")]) == (None, None, None)


@pytest.mark.parametrize(("lead", "spread"), [(-9.3, 13), (-9, 10), (-4.5, 8), (-0.3, 4), (-20, 100)])
def test_a_new_seed_moves_a_borderline_bots_mark_only_a_little(lead, spread):
    """The baselines' leads and spreads are those of random, threshold and nash. benchmarks/ plays real bots."""
    marks = []
    for seed in range(20):
        rng, deals, wanted = np.random.default_rng(seed), 0, 400
        *baselines, own = (rng.normal(*each, 50_000) for each in ((-205, 90), (-9, 10), (0, 4), (lead, spread)))
        while deals < wanted:
            deals = wanted
            placing = Placing(BANK_GAME, SCALE, [leads[:deals] for leads in baselines], own[:deals])
            wanted = min(50_000, *deals_wanted([placing], 10 * TOLERANCE))
        marks.append(placing.result().mark)
    assert max(abs(mark - statistics.mean(marks)) for mark in marks) <= 0.3
    assert statistics.mean(marks) == pytest.approx(np.interp(lead, [-205, -9, 0], [2, 5, 10]), abs=0.1)


# A class

PEOPLE = {"ana@x.org": "Ana Ruiz", "ana2@x.org": "Ana Ruiz", "bo@x.org": "Bo Ek", "cy@x.org": "Cy Diaz"}
PEOPLE |= {"di@x.org": "Di Wu", "ed@x.org": "Ed Poe", "flo@x.org": "Flo Ray"}
TIRED = """\
decisions = 0

def play(view):
    global decisions
    decisions += 1
    assert decisions <= 1000
    return "hit" if view.total < 4 else "stand"
"""
WORK = dict(zip(PEOPLE, [stands(3), stands(5), stands(3), TIRED, "def play(view)", None, stands(7)], strict=True))
MARKS = "at-6=2,at-5=5,at-4=10"
RULES = POINTS | {"rounds": 2, "extra_play": "none"}


@pytest.fixture(scope="module")
def marked(tmp_path_factory):
    """Two weeks are taken in, of which the second has no good bot, and then the first is marked."""
    club, week = Club(tmp_path_factory.mktemp("marks")), Moodle(PEOPLE, 11, "es")
    config = club.config(["bots/*", *map(stands_at, (4, 5, 6))], {"v": RULES}, deals=200)
    sheet = club.write("sheet.csv", week.sheet())
    first = club.write("1.zip", zipped({week.path(email, "bot.py"): code for email, code in WORK.items() if code}))
    second = club.write("2.zip", zipped({"Bo Ek_31_assignsubmission_file/bot.py": "def play("}))
    arena.intake(first, to=club.folder / "bots", config=config, roster=sheet, assignment="one", jobs=1)
    arena.intake(second, to=club.folder / "bots", config=config, assignment="two", jobs=1)
    options = {"marks": MARKS, "out": club.folder / "out", "sheet": sheet, "assignment": "one", "jobs": 1}
    result = arena.grade(config, **options, seed=3)
    return club, week, {row.email: row for row in result.grades}


def test_everyone_gets_the_mark_of_their_own_work_for_that_assignment(marked):
    club, week, rows = marked
    assert rows["ana@x.org"].variant_marks == rows["bo@x.org"].variant_marks
    marks = {email: row.mark for email, row in rows.items()}
    assert 5 < marks.pop("ana@x.org") == marks.pop("bo@x.org") < 10
    assert marks == {"ana2@x.org": 5, "cy@x.org": 10, "di@x.org": 0, "ed@x.org": None, "flo@x.org": 2}
    cells = {row["email"]: row["mark"] for row in gradebook(club.folder / "out").values()}
    assert cells == {email: "" if row.mark is None else str(row.mark) for email, row in rows.items()}
    uploaded = week.import_sheet((club.folder / "out/upload.csv").read_bytes())
    assert uploaded == pytest.approx({email: 10 * row.mark for email, row in rows.items() if row.mark is not None})
    pages = week.import_feedback((club.folder / "out/feedback.zip").read_bytes())
    assert [email for email, page in pages.items() if "SyntaxError" in page] == ["di@x.org"]


def test_a_bot_that_tires_only_in_longer_matches_than_the_leagues_is_not_disqualified(marked, tmp_path):
    assert (marked[2]["cy@x.org"].status, marked[2]["cy@x.org"].faults) == ("graded", 0)
    league = {"bots": [str(Club(tmp_path).write("tired.py", TIRED))], "deals": 1500, "variants": {"v": RULES}}
    (row,) = arena.grade(league, marks="random=2,threshold=10", out=tmp_path / "out", jobs=1).grades
    assert (row.status, row.mark) == ("disqualified", 0)


def test_one_person_again_takes_no_namesakes_cell_and_other_code_is_named(club):
    """The second Bo Ek has left the course, so only the first is in the worksheet."""
    week, events = Moodle({"bo@x.org": "Bo Ek"}, 11), []
    config = club.config(["bots/*"], {"v": RULES}, deals=200)
    sheet = club.write("sheet.csv", week.sheet())
    work = {f"Bo Ek_{number}_assignsubmission_file/bot.py": "def play(" for number in (11, 12)}
    arena.intake(club.write("1.zip", zipped(work)), to=club.folder / "bots", config=config, roster=sheet, jobs=1)
    options = {"out": club.folder / "out", "sheet": sheet, "jobs": 1, "only": "Bo-Ek-2"}
    result = arena.grade(config, marks="random=2,threshold=10", **options)
    assert (result.grades[0].mark, week.import_sheet(Path(result.upload).read_bytes())) == (0, {})
    result.grades[0].code = "another hash"
    club.write("out/grades.json", json.dumps(result.to_dict()))
    arena.grade(config, **options, progress=events.append)
    assert any("not what was graded the first time" in str(event) for event in events)


def test_a_dispute_is_settled_with_two_commands(marked):
    """Bo's bot has the bytes of Ana's, so the first time it did not play."""
    club, _, rows = marked
    before = {path: path.read_bytes() for path in (club.folder / "out").rglob("*.*") if path.suffix != ".sqlite"}
    run = arena.open_run(club.folder / "out")
    kept = {game["game_id"] for game in run.games(bot="Bo-Ek", limit=10**6)}
    said = club.arena("grade", "league.yaml", "--out", "out", "--only", "ek, bo", "-j", 1).stdout
    folder = club.folder / re.search(r"--run (\S+)", said)[1]
    (again,) = json.loads((folder / "grades.json").read_bytes())["grades"]
    first = next(row for row in json.loads(before[club.folder / "out/grades.json"])["grades"] if row["bot"] == "Bo-Ek")
    assert again | {"feedback": ""} == first | {"feedback": ""}
    assert {path: path.read_bytes() for path in before} == before
    games = {game["game_id"] for game in run.games(bot="Bo-Ek", limit=10**6)}
    assert (len(kept), len(games)) == (2 * 200, 2 * rows["bo@x.org"].variant_marks[0].deals)
    assert "Bo-Ek" in club.arena("replay", max(games - kept), "--run", "out").stdout
    asked = run.replay(min(kept), seat="Bo-Ek", ask=club.write("three.py", stands(3)))
    assert ", 0 answered differently" in str(asked)
    with pytest.raises(arena.ArenaError, match="holds grades, and no league"):
        run.results()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"marks": "at-4=5,at-5=10"}, "at-4=5 does better than at-5=10"),
        ({"marks": "threshold=5,at-5=10"}, "threshold=5 and at-5=10 play about equally well"),
        ({"only": "Ana Ruiz"}, "fits several: .*ana@x.org.*ana2@x.org"),
        ({"only": "Bo Ekk"}, "no person, group or bot 'Bo Ekk'.*Bo Ek"),
        ({"assignment": "three"}, "no assignment 'three'"),
        ({"sheet": "league.yaml"}, "cannot be filled in"),
        ({"column": "Grade"}, "goes with --sheet"),
        ({"baselines": "random"}, "leave out --baselines"),
    ],
)
def test_what_cannot_be_marked_is_refused_before_any_entrant_plays(marked, monkeypatch, options, cause):
    monkeypatch.chdir(marked[0].folder)
    with pytest.raises(arena.ArenaError, match=cause):
        arena.grade("league.yaml", **{"marks": MARKS, "out": "refused", "jobs": 1} | options)
    assert not (marked[0].folder / "refused").exists()
