import csv
import json

import pytest

import arena
from tests.classroom.packing import PDF, stands, write_all
from tests.support import BANK, HOUSE, POINTS, Club, stands_at

SHORT = {"rounds": 2}
CHANCY = 'def play(view):\n    return "hit" if view.total < view.rng.choice([3.5, 4, 4.5]) else "stand"\n'
FLAKY = """\
def play(view):
    if view.total == 6.5 and len(view.cards) == 4 and view.rules.rounds == 2 and view.rng.random() < 0.2:
        raise KeyError("<b>flaky's secret</b>")
    return "hit" if view.total < 4 else "stand"
"""


def gradebook(folder):
    with (folder / "grades.csv").open(encoding="utf-8-sig", newline="") as file:
        return {row["bot"]: row for row in csv.DictReader(file)}


def figures(row):
    return {column: cell for column, cell in row.items() if column not in ("name", "bot", "id")}


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    """Copies whose names sort on either side of the baselines', and a bot for each way to get no grade."""
    club = Club(tmp_path_factory.mktemp("class"))
    config = club.config(["bots/*"], {"two": POINTS | SHORT, "=three": POINTS | {"seats": 3, "rounds": 3}}, deals=600)
    files = {"aaron.py": CHANCY, "zelda/bot.py": f"# A comment.\n{CHANCY}", "zelda/report.pdf": PDF}
    files |= {"kept.py": "def play(view):\n    return view.kept_secret\n", "paper.pdf": PDF}
    arena.intake(write_all(club.folder / "week", files), to=club.folder / "bots", config=config)
    club.write("bots/flaky.py", FLAKY)
    club.write(
        "bots/crasher.py",
        "import os\n\ndef play(view):\n    os._exit(1) if view.rules.seats == 3 else 0\n    return 'stand'\n",
    )
    club.write("roster.csv", 'name;id\nAaron;1\nZelda;2\n"=Nobody, Né";3\n')
    options = ["--baselines", "timid, threshold", "--roster", "roster.csv", "--seed", "7", "--max-deals", "600"]
    return club, club.arena("grade", config, "--out", "out", *options).stdout


def test_equal_play_gets_identical_rows(graded):
    rows = gradebook(graded[0].folder / "out")
    assert figures(rows["aaron"]) == figures(rows["zelda"]) != figures(rows["flaky"])
    assert (rows["aaron"]["id"], rows["zelda"]["id"], rows["aaron"]["two timid verdict"]) == ("1", "2", "beats")
    assert int(rows["aaron"]["beaten"]) == [*rows["aaron"].values()].count("beats")


def test_everyone_has_a_row_and_a_page(graded):
    club, said = graded
    rows = gradebook(club.folder / "out")
    assert {bot: row["status"] for bot, row in rows.items()} == {
        **dict.fromkeys(("aaron", "zelda", "flaky"), "graded"),
        **{"kept": "refused", "paper": "refused", "crasher": "disqualified", "Nobody-Né": "missing"},
    }
    assert {page.stem for page in (club.folder / "out/feedback").iterdir()} == set(rows)
    assert (rows["Nobody-Né"]["name"], rows["Nobody-Né"]["beaten"]) == ("'=Nobody, Né", "0")
    crasher = rows["crasher"]
    assert (crasher["two threshold verdict"], crasher["'=three threshold verdict"]) == ("loses", "disqualified")
    assert "crasher: Disqualified from =three" in said


def test_a_page_has_its_own_tracebacks_and_nothing_of_anyone_else(graded):
    pages = {page.stem: page.read_text("utf-8") for page in (graded[0].folder / "out/feedback").iterdir()}
    for secret in ("aaron", "zelda", "flaky", "crasher", "kept_secret", "Nobody"):
        assert [bot for bot, page in pages.items() if secret in page] == [b for b in pages if b[:4] == secret[:4]]
    assert "return view.kept_secret" in pages["kept"]
    assert "view = arena.situation(" in pages["kept"]
    assert "raise KeyError(&#34;&lt;b&gt;flaky" in pages["flaky"]
    assert "It holds only paper.pdf" in pages["paper"]


def test_the_lead_is_the_exact_gap_within_its_interval(club):
    """Standing at 4 makes 5.187924 points a round, and at 5 makes 4.983943."""
    league = {"bots": [stands_at(4), stands_at(5), stands_at(5, "twin")], "variants": {"v": POINTS | {"rounds": 10}}}
    result = arena.grade(league, baselines=["at-5"], out=club.folder, seed=1, max_deals=500, match_deals=250)
    (better,), (twin,) = (row.pairings for row in result.grades)
    assert (better.verdict, better.deals) == ("beats", 250)
    assert better.low < 10 * (5.187924 - 4.983943) < better.high
    assert (twin.verdict, twin.lead, twin.deals) == ("undecided", 0, 500)
    assert json.loads((club.folder / "grades.json").read_text()) == result.to_dict()
    assert "<td>beats</td>" in result._repr_html_()


def test_the_cards_are_new_unless_a_seed_is_given_and_no_page_shows_it(club):
    league = {"seed": 1, "bots": [stands_at(4)], "variants": {"v": POINTS | SHORT}}
    first, second = (arena.grade(league, baselines="timid", out=club.folder / out, max_deals=20) for out in "ab")
    again = arena.grade(
        league, baselines=HOUSE / "timid.py", out=club.folder / "c", max_deals=20, seed=first.seed, jobs=1
    )
    assert first.grades[0].pairings == again.grades[0].pairings != second.grades[0].pairings
    assert first.seed not in (club.folder / "a/feedback/at-4.html").read_text("utf-8")
    with pytest.raises(arena.ArenaError, match="never overwrites"):
        arena.grade(league, baselines="timid", out=club.folder / "a")


def test_a_baseline_that_fails_is_no_ones_win(club):
    club.write("bots/odd.py", stands(5) + "def bet(view):\n    return min(77, view.max_bet)\n")
    fussy = stands(5) + "def round_over(view):\n    assert all(seat.bet != 77 for seat in view.seats)\n"
    league = {"bots": [str(club.folder / "bots/*")], "variants": {"v": BANK | SHORT | {"bank_stands_at": 5}}}
    with pytest.raises(arena.ArenaError, match="broken cannot be a baseline"):
        arena.grade(league, baselines=[club.write("broken.py", "1/0")], out=club.folder)
    events = []
    (row,) = arena.grade(
        league, baselines=[club.write("fussy.py", fussy)], out=club.folder, max_deals=200, progress=events.append
    ).grades
    assert (row.status, row.beaten, row.pairings[0].verdict) == ("graded", 0, "void")
    assert any("fussy was disqualified against odd" in str(event) for event in events)
    assert "AssertionError" not in (club.folder / "feedback/odd.html").read_text("utf-8")
