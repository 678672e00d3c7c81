"""A first bot from a chart. test_bot_pages.py taps it in a browser."""

import html
import random
import re

import pytest

import arena
from tests.support import BANK, POINTS
from tests.web.sites import Visitor

pytestmark = pytest.mark.quick
HANDS = {0.5: "Js"} | {n + half: f"{n}c" + (" Js" if half else "") for n in range(1, 8) for half in (0, 0.5)}
del HANDS[7.5]
ROLES = {"player": {}, "bank": {"is_bank": True, "rivals": ["?"]}, "points": {"game": "points"}}


def python_in(page):
    return html.unescape(re.sub("<[^>]*>", "", re.search('<pre id="python".*?</pre>', page, re.DOTALL)[0]))


@pytest.mark.parametrize("roles", ["player", "points", "player bank", "player points", "player bank points"])
def test_any_charts_python_plays_as_it_says(roles):
    from arena.web.contest.chart import Chart, python_of

    rng = random.Random(roles)
    for size in range(len(HANDS) + 1):
        hits = {role: frozenset(rng.sample(list(HANDS), size)) for role in roles.split()}
        exec(python_of(Chart(hits, 50)), bot := {})
        for role, totals in hits.items():
            moves = {total: bot["play"](arena.situation(cards, **ROLES[role])) for total, cards in HANDS.items()}
            assert moves == {total: "hit" if total in totals else "stand" for total in HANDS}
    limits = ({}, {"max_bet": 20}, {"min_bet": 60}, {"scores": [30, 970]})
    assert [bot["bet"](arena.situation(**each)) for each in limits] == [50, 20, 60, 30]


@pytest.mark.parametrize(
    ("games", "roles", "bets"),
    [
        ([POINTS], {"points"}, []),
        ([BANK | {"bank_stands_at": 5, "min_bet": 5, "max_bet": 30}], {"player"}, ["5", "10", "25", "30"]),
        ([BANK, POINTS], {"player", "bank", "points"}, ["10", "20", "50", "100"]),
    ],
)
def test_the_roles_and_bets_follow_the_assignments_games(site, games, roles, bets):
    site.read_league(variants={f"v{number}": game for number, game in enumerate(games)})
    page = site.member("ana").get("/chart/")
    assert set(re.findall(r'type="checkbox" name="(\w+)"', page)) == roles
    assert re.findall(r'name="bet" value="(\d+)"', page) == bets and ("def bet" in page) == bool(bets)
    assert re.findall(r"--risk: (\d+)%", page) == [str(risk) for risk in (0, *sorted([*range(10, 80, 10)] * 2))][:14]


def test_a_chart_is_entered_as_shown_and_is_no_copy_of_anothers(site):
    from arena.web.contest.handins import same_files

    ana, ben, chart = site.member("ana"), site.member("ben"), {"filled": 1, "points": [0.5, 1, 6]}
    python = python_in(ana.get("/chart/", **chart))
    assert "Version 1" in ana.post("/chart/", action="enter", **chart) and ana.get("/versions/1/file/") == python
    assert python in html.unescape(ben.post("/chart/", action="edit", **chart))
    ben.post("/editor/?from=chart&filled=1&points=0.5&points=1&points=6", source=python.replace("\n", "\r\n"))
    assert ben.get("/versions/2/file/") == python and same_files(site.assignment) == {}
    for each in (ana, ben):
        each.post("/editor/?from=chart&filled=1", source="# typed")
    assert same_files(site.assignment) == {"ana": ["ben"], "ben": ["ana"]}


def test_a_chart_is_kept_for_its_maker_alone_also_when_it_is_refused(site):
    site.set(uploads_a_day=0)
    ana, ben = site.member("ana"), site.member("ben")
    refused = ana.post("/chart/", 403, action="enter", filled=1, points=[6])
    assert "allows no uploads" in refused and "== 6" in python_in(refused) == python_in(ana.get("/chart/"))
    ben.client.cookies["chart-1"] = ana.client.cookies["chart-1"].value
    assert "view.total < 5" in python_in(ben.get("/chart/"))
    ben.post("/logout/")
    assert ben.client.cookies["chart-1"].value == "" and "Log in" in Visitor().get("/chart/")
    for total in ("7.5", "nan", "x", "0.7"):
        assert "has no chart in it" in ana.get("/chart/", 400, filled=1, points=total)
