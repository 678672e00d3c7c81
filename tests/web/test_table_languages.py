"""The browser's table, the chart and the rules, in the reader's language."""

import html
import json
import re
import subprocess

import httpx
import pytest

import arena
from arena.runner.house import house_paths
from tests.made_up import MADE_UP, unmarked, unmarked_on
from tests.support import BANK, POINTS, wait_until
from tests.web.sites import BROKEN, enter_unchecked, hidden_fields
from tests.web.test_chart import python_in
from tests.web.test_table import QUICK, Game, same_cards_and_no_table_left  # noqa: F401

NAMES = ("ana", "Cup", *(path.stem for path in house_paths()), "low", "fair")


def reading(visitor, language):
    visitor.client.post("/language/", {"language": language})
    return visitor


def hint(game):
    return wait_until(lambda: not (found := json.loads(game.visitor.get(game.url + "hint")))["pending"] and found)


def words_of(reply):
    """Takes them out, and leaves the facts."""
    steps = [step.pop("text") for step in reply["steps"]]
    return [*steps, *reply.pop("names"), *reply.pop("notes"), (reply["over"] or {}).pop("text", "")]


def test_a_player_who_changes_language_sees_the_whole_game_in_the_new_one(site):
    game = Game(ana := site.member("ana"), game="points", deals="1", rival="house:low")
    english, english_hint = game.look(after=0), hint(game)
    reading(ana, "es")
    spanish, spanish_hint = game.look(after=0), hint(game)
    assert spanish["names"] == ["Tú", "low"]
    assert any(re.fullmatch(r"Tu carta tapada: \w+ de \w+\.", text) for text in words_of(spanish))
    assert any(text.startswith("You are dealt") for text in words_of(english))
    assert spanish == english and spanish_hint["move"] == english_hint["move"]
    assert re.search(r"\d,\d", spanish_hint["text"]) and re.search(r"\d\.\d", english_hint["text"])
    assert game.move("quizá", 400) == {"error": "Pide carta o plántate."}
    assert 'aria-keyshortcuts="p" aria-label="Me planto"' in ana.get(game.url)
    assert re.search("Has tenido (mala )?suerte", game.finish().review())
    reading(ana, "it")
    assert re.search("Hai avuto s?fortuna", game.review())
    reading(ana, MADE_UP)
    assert unmarked_on(game.review(), *NAMES) == []


@pytest.mark.parametrize("form", [QUICK | {"players": "2"}, {"game": "points", "deals": "3"}])
def test_all_of_a_game_is_marked(site, form):
    enter_unchecked(site, ana := reading(site.member("ana"), MADE_UP), BROKEN)
    game, texts = Game(ana, **form, rival=f"bot:{ana.account.entrant_id}"), []
    while not game.now["over"]:
        if game.now["turn"] < 3:
            texts += [hint(game)["text"], game.move("x", 400)["error"]]
        game.move("hit" if game.now["ask"]["kind"] == "play" else None)
    assert game.now["notes"]
    texts += [hint(game)["text"], *words_of(game.look(after=0)), game.move("hit", 409)["error"]]
    assert unmarked(" ".join(texts), *NAMES) == []
    pages = [ana.get("/play/"), ana.get(game.url), ana.post("/play/", 400, rival="house:x")]
    assert [unmarked_on(page, *NAMES) for page in pages] == [[]] * 3


def test_the_chart_and_the_rules_are_marked(site):
    site.read_league(variants={"v": BANK, "w": POINTS})
    ana = reading(site.member("ana"), MADE_UP)
    chart = ana.get("/chart/")
    assert unmarked(" ".join(re.findall("#.*", python_in(chart)))) == []
    pages = [chart, ana.get("/chart/", 400, filled=1, points="x"), ana.get("/rules/")]
    assert [unmarked_on(page, *NAMES) for page in pages] == [[]] * 3


def test_a_charts_python_is_a_charts_in_any_language(site):
    ana, address = reading(site.member("ana"), "es"), "/editor/?from=chart&filled=1&points=0.5"
    python = python_in(ana.get("/chart/", filled=1, points=0.5))
    exec(python, bot := {})
    assert "# El juego a puntos." in python and bot["play"](arena.situation("Js", game="points")) == "hit"
    assert python in html.unescape(ana.get(address))
    reading(ana, "it").post(address, source=python)
    ana.post(address, source=python.replace("< 1", "< 2"))
    assert [version.is_from_chart for version in site.assignment.versions.order_by("number")] == [True, False]


def test_on_ones_own_machine_the_commands_language_comes_before_the_browsers(club):
    process = club.start("--lang", "es", "play", "--browser", "--port", 0, stdout=subprocess.PIPE, encoding="utf-8")
    try:
        address = re.match(r"Tu mesa está en (http://[\d.:]+)", process.stdout.readline())[1]
        with httpx.Client(base_url=address, verify=False, timeout=60, headers={"Accept-Language": "en"}) as client:
            page = client.get("/play/").text
            assert "Elige tu partida" in page
            assert "Volver a la mesa" in client.get("/nowhere/").text
            chosen = client.post("/language/?next=/play/", data=hidden_fields(page) | {"language": "it"})
            assert "Scegli la tua partita" in client.get(chosen.headers["Location"]).text
            assert "django_language" not in client.cookies
    finally:
        process.kill()
        process.communicate()
