"""Head to head, warnings, finals and gauntlets on the web page."""

import re

import pytest

from tests.support import BANK, Club, stands_at
from tests.typed import typed

FARMER = """
def play(view):
    return "hit" if view.total < 3 else "stand"


class Bot:
    is_easy = False

    def round_over(self, view):
        self.is_easy |= view.seats[1 - view.seat].status == "stood" and view.seats[1 - view.seat].total < 2

    def bet(self, view):
        return view.max_bet if self.is_easy else view.min_bet
"""


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    club = Club(tmp_path_factory.mktemp("ranking"))
    bots = [club.write("farmer.py", FARMER), stands_at(0.5, "sheep"), stands_at(5, "sound")]
    variant = BANK | {"ranking": "head_to_head"}
    return club.league(bots, {"v": variant}, deals=200)


def column(page, table, header):
    number = page.locator(f"{table} thead tr > *").all_text_contents().index(header) + 1
    return page.locator(f"{table} tbody tr > :nth-child({number})").all_text_contents()


def test_it_has_the_order_the_records_and_the_warnings_of_the_results(visit, run):
    page, results = visit(run.folder / "report.html"), run.results["variants"]["v"]
    rows = results["standings"]
    assert [row["mean"] for row in rows] != sorted((row["mean"] for row in rows), reverse=True)
    assert column(page, ".standings", "bot") == [row["bot"] for row in rows]
    assert column(page, ".standings", "record") == [f"{row['beats']}–{row['beaten_by']}" for row in rows]
    assert page.locator(".warning").all_text_contents() == [warning["message"] for warning in results["warnings"]] != []
    marks = page.locator(".standings tr:has(.mean)").all()
    places = {mark.locator("th").text_content(): mark.locator(".mean").bounding_box()["x"] for mark in marks}
    assert sorted(places, key=places.get) == sorted(places, key=lambda bot: run.standings()[bot]["mean"])
    assert len(places) >= 2


def test_warnings_have_aliases_too(visit, run):
    page = visit(run.stored.report(public=True, aliases=True))
    assert page.locator(".warning").count() == len(run.results["variants"]["v"]["warnings"])
    assert re.findall("farmer|sheep|sound", page.content()) == []


def test_ranking_shows_the_other_order(visit, run):
    typed("report", run.folder, "--ranking", "field", "--out", run.club.folder / "field.html")
    by_mean = sorted(run.standings(), key=lambda bot: -run.standings()[bot]["mean"])
    assert column(visit(run.club.folder / "field.html"), ".standings", "bot") == by_mean


def test_the_charts_of_a_variant_with_a_final_are_of_its_round_robin(visit, club):
    bots, final = [stands_at(4.5), stands_at(5)], {"final": {"places": 1, "max_deals": 20}}
    plain = club.league(bots, deals=5)
    page = visit(club.league(bots, {"v": BANK | final}, deals=5).folder / "report.html")
    assert "The charts leave out the final's games." in page.text_content("#variant-1")
    assert page.inner_html(".legend") == visit(plain.folder / "report.html").inner_html(".legend")


def test_a_gauntlet_has_its_bots_lead_over_each_rival(visit, club):
    run = club.play(club.config([stands_at(2), stands_at(5), stands_at(7)]), gauntlet="at-5")
    page, leads = visit(run.folder / "report.html"), run.results["variants"]["v"]["crosstable"]["at-5"]
    assert column(page, ".heat", "rival") == list(leads)
    shown = [float(lead.rstrip("*")) for lead in column(page, ".heat", "lead")]
    assert shown == pytest.approx([lead["lead"] for lead in leads.values()], abs=0.51)
