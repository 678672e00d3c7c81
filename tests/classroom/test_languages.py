"""A class in other languages: what the teacher and the students read changes, and the marks and records do not."""

import json
import zipfile
from pathlib import Path
from types import SimpleNamespace

import msgspec
import pytest
from msgspec import structs

import arena
from arena.classroom import gradebook
from arena.classroom.assessment import Assessment, Grade, GradeTerms, KeptFault, Pairing, with_results
from arena.classroom.feedback import feedback_of, read_feedback, render_feedback, with_names_changed
from arena.classroom.marks import Step, VariantMark, read_marks
from arena.classroom.roster import parse_roster
from arena.coach.analyze.mistake import Circumstance, Mistake
from arena.coach.analyze.result import AnalysisResult, Figures
from arena.coach.init import starter
from arena.errors import UsageError
from arena.language import speaking
from arena.league.model import League, Variant
from arena.runner.bot import Fault
from tests.classroom.importers import Moodle
from tests.made_up import MADE_UP, unmarked, unmarked_on
from tests.support import POINTS, Club, stands_at

PEOPLE = {"ana@x.org": "Ana", "ben@x.org": "Ben", "eva@x.org": "Eva", "teo@x.org": "Teo"}
NAMES = (*PEOPLE, *PEOPLE.values(), "Pau", "Zoe", "low", "fair", "Cup", "arena")
PYTHONS = ("bot.py", "SyntaxError", "expected")


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    """Taken in and marked in Italian, under a league file that asks for Spanish. Teo hands nothing in."""
    club = Club(tmp_path_factory.mktemp("course"))
    club.write("in/Ana.py", 'def play(view):\n    return "hit" if view.total < 6 else "stand"\n')
    club.write("in/Ben.py", "def play(view)\n")
    with speaking("es"):
        club.write("in/Pau.py", starter())
    club.write("in/Eva.pdf", "%PDF")
    club.write("in/Zoe.pdf", "%PDF")
    (sheet := club.folder / "sheet.csv").write_bytes(Moodle(PEOPLE, 11).sheet())
    variants, bots = {"v": POINTS | {"rounds": 2}}, club.folder / "class"
    scale = [stands_at(7, "low"), stands_at(4, "fair")]
    with speaking("it"):
        config = club.config(scale, variants, name="Cup", language="es")
        taken = arena.intake(club.folder / "in", to=bots, roster=sheet, config=config, jobs=1)
        config = club.config([*scale, f"{bots}/*.py"], variants, name="Cup", language="es")
        marks, out = "low=2,fair=7.5", club.folder / "out"
        graded = arena.grade(config, marks=marks, sheet=sheet, out=out, seed=1, max_deals=400, jobs=1)
    return SimpleNamespace(folder=club.folder, taken=taken, graded=graded, out=out)


def test_the_pages_follow_the_league_file_and_the_sheet_its_platform(course):
    pages = {page.stem: page.read_text("utf-8") for page in (course.out / "feedback").iterdir()}
    assert pages.keys() == {"Ana", "Ben", "Eva", "Pau", "Teo", "Zoe"}
    assert '<html lang="es">' in pages["Ana"] and "</b> sobre 7,5" in pages["Ana"] and "Cómo subirla" in pages["Ana"]
    assert "No supera la comprobación (" in pages["Ben"] and "No se ha entregado nada." in pages["Teo"]
    with zipfile.ZipFile(course.out / "feedback.zip") as zipped:
        assert any(b"Comentarios para Ana" in zipped.read(name) for name in zipped.namelist())
    (mark,) = (row.mark for row in course.graded.grades if row.bot == "Ana")
    scaled = round(mark / 7.5 * 100, 2)
    assert scaled % 1 and f",{scaled:g}," in (course.out / "upload.csv").read_text("utf-8")


def test_what_is_stored_is_english_whatever_the_command_spoke(course):
    ledger = json.loads((course.folder / "class/_intake.json").read_bytes())
    reasons = {row["bot"]: row["reason"] for row in ledger["entrants"]}
    assert reasons["Ben"].startswith("It fails the check in loading the bot: ")
    assert reasons["Teo"] == "Nothing was handed in." and "It holds only" in reasons["Eva"]
    assert [row["notes"] for row in ledger["entrants"] if row["bot"] == "Pau"] == [["It is the starter, unchanged."]]
    assert [row.reason for row in course.graded.grades if row.bot in ("Ben", "Teo")] == [reasons["Ben"], reasons["Teo"]]
    assert '"Nothing was handed in."' in (course.out / "grades.csv").read_text("utf-8")
    with speaking("es"):
        in_spanish = arena.season(course.out)
    assert in_spanish.to_dict() == arena.season(course.out).to_dict()


def test_the_commands_print_nothing_unmarked_and_fit_a_terminal(course):
    one = structs.replace(course.graded, only="Ana")
    taken, season = structs.replace(course.taken, folder="/"), arena.season(course.out, weights=[1.5])
    results = [taken, one, structs.replace(one, marks={}), structs.replace(season, runs=["/"])]
    paths = [course.out, *(course.out / name for name in ("grades.csv", "feedback", "upload.csv", "feedback.zip"))]
    for result in results:
        with speaking(MADE_UP):
            assert unmarked(str(result), *NAMES, *PYTHONS, *paths, "Eva.pdf", "Zoe.pdf") == []
        for language in ("es", "it"):
            with speaking(language):
                assert all(len(line) <= 80 for line in str(result).split("\n") if str(course.folder) not in line)
    with speaking("it"):
        assert "fair = 7,5" in " ".join(str(one).split()) and "Teo: Non è stato consegnato nulla." in str(one)
        assert "con peso 1,5." in " ".join(str(results[-1]).split())


def feedback(unit="chips", *, has_marks=True, status="graded", **analysed):
    """With a variant for each way in which one can end."""
    rules = arena.make_rules("points" if unit == "points" else "bank")
    variants = tuple(Variant(name, rules, rank_by="wins" if unit == "wins" else "score") for name in "uvwx")
    steps = [Step("a", 2, -2000), Step("b", 7.5, 0)]
    mistake = Mistake(
        role="extra_play" if unit == "points" else "bank",
        when=Circumstance(totals=(4, 5), lead=(20, None)),
        move="hit",
        better_move="stand",
        share=1,
        cost=1.25,
        error=0.5,
        cost_per_game=1,
        cost_per_100_rounds=None,
        cards=["Kd", "4c"],
        rival_hidden=1,
    )
    analysis = {"bot": "Ana", "variant": "u", "rules": {}, "rank_by": "score", "unit": unit, "mistakes": [mistake]}
    found = Assessment(
        pairings=[
            *(
                Pairing(variant="u", baseline="b", unit=unit, verdict=verdict, lead=1, low=-1, high=2, deals=12_000)
                for verdict in ("beats", "loses", "close", "undecided")
            ),
            Pairing(variant="v", baseline="b", unit=unit, verdict="disqualified", reason="?"),
            Pairing(variant="w", baseline="b", unit=unit, verdict="void"),
            Pairing(variant="x", baseline="b", unit=unit, verdict="loses"),
        ],
        marks=[
            VariantMark(variant=name, unit=unit, place=place, mark=4.25, low=4, high=5, lead=lead, deals=1, steps=steps)
            for name, place, lead in zip(
                "uvwx", ("between", "top", "top", "bottom"), (-1234.5, 1, 1, -3000), strict=True
            )
            if has_marks
        ],
        faults=[KeptFault("u", "b", Fault("error", "KeyError: 'Ana'", 'File "Ana.py"'), None)],
        analyses={"u": AnalysisResult(**analysis | analysed)},
    )
    found.fault_counts["error"] = 1
    marks = {step.baseline: step.mark for step in steps if has_marks}
    terms = GradeTerms(league=League("Cup", "", (), variants), baselines=(), max_deals=1, marks=marks)
    return feedback_of(with_results(Grade(bot="Ana", email="ana@x.org", status=status), found), found, terms)


@pytest.mark.quick
@pytest.mark.parametrize(
    "facts",
    [
        {"loss_per_game": 2.0, "randomises": True, "depends_on": ["round"], "faults": 1},
        {"unit": "points", "has_marks": False, "status": "refused", "faults": 5},
        {"unit": "wins", "games": 5000, "win_chance": 0.4, "errors": Figures(win_chance=0.01)},
        {"unit": "wins", "games": 5000, "win_chance": 0.4, "mistakes": [], "status": "missing"},
        {"mistakes": [], "status": "not graded"},
    ],
)
def test_a_page_has_nothing_unmarked_and_its_stored_facts_give_the_same_page(facts):
    with speaking(MADE_UP):
        page = render_feedback(feedback(**facts), "../")
        assert page == render_feedback(read_feedback(msgspec.json.encode(feedback(**facts))), "../")
    assert unmarked_on(page, *NAMES) == []


@pytest.mark.quick
def test_a_page_has_its_languages_numbers_and_plurals():
    with speaking("es"):
        page = render_feedback(feedback())
    assert "<b>4,25</b> sobre 7,5" in page and "Se ha medido en 1 reparto." in page and "<b>1 fallo</b>" in page
    assert "aumenta en <b>1.234,50 fichas por partida</b>, alcanza a <i>b</i> y saca aquí un <b>7,5</b>" in page
    with speaking("it"):
        page = render_feedback(feedback("wins", has_marks=False))
    assert "Dopo 12.000 smazzate" in page and "100,0 vittorie ogni 100 partite" in page


@pytest.mark.quick
def test_stored_facts_have_no_keys_of_the_person_and_change_only_where_a_name_can_be():
    stored = msgspec.json.encode(feedback()).decode()
    assert "ana@x.org" not in stored and "Ana" not in with_names_changed(stored, lambda text: text.replace("Ana", "Bo"))
    # A person may be called "chips", "close" or "u".
    changed = read_feedback(with_names_changed(stored, lambda text: "?"))
    assert changed.variants == feedback().variants and changed.analyses[0].mistakes == feedback().analyses[0].mistakes


@pytest.mark.quick
@pytest.mark.parametrize(
    "refused",
    [
        lambda: read_marks("a=1,a=2"),
        lambda: read_marks("a=1,b=1"),
        lambda: read_marks("a=1"),
        lambda: read_marks("a"),
        lambda: parse_roster("?"),
        lambda: parse_roster("name,id\nAna,1\nBen,1"),
        lambda: parse_roster("name,id\nAna,1,2"),
        lambda: gradebook.read_sheet(b"?"),
        lambda: gradebook.read_sheet(b"PK\3\4"),
        lambda: gradebook.read_sheet(Moodle(PEOPLE, 11).sheet(), "?"),
        lambda: gradebook.check_sheet(gradebook.read_sheet(Moodle(PEOPLE, 11).sheet()), ["A_9_assignsubmission_file"]),
        lambda: arena.season("a", weights="1,2"),
        lambda: arena.season("a", weights="0"),
        lambda: arena.intake(Path("?"), assignment="1"),
    ],
)
def test_a_refusal_has_nothing_unmarked(refused):
    with speaking(MADE_UP), pytest.raises((UsageError, ValueError)) as raised:
        refused()
    assert unmarked(str(raised.value), *NAMES, "Grade", "--marks", "random", "threshold", "nash") == []
