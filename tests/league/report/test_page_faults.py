"""Faults on the web page: each bot's own replay, with the faulty move marked."""

import re

import pytest

from arena.league.report import page as notable
from arena.league.report.render import write_page
from arena.league.report.viewer import ShownGame, viewer
from arena.league.store import Store
from tests.support import BANK, POINTS, Club

STANDS = "def play(view): return 'hit' if view.total < 4 else 'stand'\n"
BOTS = {
    "mover": "def play(view): return {}[view.cards[0]] if (view.total, view.round) == (3, 4) else 'stand'",
    "bettor": STANDS + "def bet(view): return 'all in' if view.round == 7 else 20",
    "learner": STANDS + "def round_over(view): assert view.round != 9 or view.total != 6, 'a lesson'",
    "extra": "def play(view): return [] if view.is_extra_play and view.total < 7 else ('stand', 'hit')[view.total < 7]",
    "crasher": "import sys\ndef play(view): return sys.exit(f'I hold {view.cards}') if view.total == 7 else 'stand'",
}


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    club = Club(tmp_path_factory.mktemp("faults"))
    bots = [club.write(f"{name}.py", source) for name, source in BOTS.items()]
    return club.league(bots, {"v": BANK, "p": {**POINTS, "rounds": 4}}, deals=30)


def open_fault(page, bot):
    page.click(f"article:has(h3:text-is('{bot}')) a:text('Replay one')")
    assert page.text_content("#game option:checked") == f"Fault of {bot}"
    return page.text_content("#told")


TOLD = {
    "mover": r"Round 4 of 10\. mover stands on 3\. Fault of mover \(error\): .*KeyError: 3.",
    "bettor": r"Round 7 of 10\. bettor bets 10 chips\. Fault of bettor \(illegal\): .*all in",
    "learner": r"Round 9 of 10\. The bets are settled\. Fault of learner \(error\): .*a lesson",
    "extra": r"Round \d of 4\. extra stands on [^.]+\. Fault of extra \(illegal\)",
}


@pytest.mark.parametrize("most_hands", [2500, 0], ids=["whole games", "a full page"])
def test_each_bot_links_to_its_own_faulty_move(visit, run, tmp_path, monkeypatch, most_hands):
    monkeypatch.setattr(notable, "_MOST_HANDS", most_hands)
    page, games = visit(run.stored.report(tmp_path / "page.html")), run.games()
    for bot, told in TOLD.items():
        assert re.match(told, open_fault(page, bot))
        assert 0 <= page.locator("#told mark").first.bounding_box()["y"] < page.viewport_size["height"]
        assert bot in page.locator(".seat:has(.fault) .who").all_text_contents()
        assert ("this round alone" in page.text_content("#about")) == (most_hands == 0)
        number = int(re.match(r"Round (\d+)", page.text_content("#told"))[1])
        line = games[re.search(r"Game (\S+),", page.text_content("#ids"))[1]][number - 1]
        page.click("text='Back'")
        page.click("text='Round'")
        scores = [score.replace("½", ".5") for score in page.locator("#sheet tr:last-child td").all_text_contents()]
        assert [*map(float, scores)] == [number, *(seat["score"] for seat in line["seats"])]
    open_fault(page, "extra")
    assert page.locator(".acting .extra").count() == 1
    page.click("text='Back'")
    assert page.locator("#told mark").count() == 0


def test_a_bot_that_is_out_for_crashes_has_its_situation_on_the_table_with_its_line_and_message(visit, run):
    page = visit(run.folder / "report.html")
    page.click("article:has(h3:text-is('crasher')) a:text('See one on the table')")
    told = re.search(
        r"crasher is asked to hit or stand.*crasher.py, line 2: SystemExit: I hold \((7.),\)",
        page.text_content("#told"),
    )
    assert page.get_attribute(".acting .card", "data-code") == told[1]
    assert (page.text_content(".acting .facts"), page.locator(".seat .card.back").count()) == ("7", 1)
    assert "cut short" in page.inner_text("#changed")


def test_one_seats_view_has_no_message_of_a_rival_and_a_change_of_view_is_said(visit, run):
    page = visit(run.folder / "report.html")
    card = re.search(r"KeyError: (3.)", open_fault(page, "mover"))[1]
    (rival,) = set(page.locator(".who").all_text_contents()) - {"mover"}
    game_id = re.search(r"Game (\S+),", page.text_content("#ids"))[1]
    page.select_option("#seat", label=f"what {rival} saw")
    assert "Fault of mover (error)" in page.inner_text("#told")
    assert f"KeyError: {card}" not in page.inner_text("#viewer")
    assert ["KeyError" in run.stored.replay(game_id, seat=bot).text for bot in (rival, "mover")] == [False, True]
    said = set()
    for index in range(page.locator("#game option").count()):
        page.select_option("#game", index=index)
        is_there = rival in page.locator(".who").all_text_contents()
        said.add(is_said := f"{rival} is not in this game, so the view has changed" in page.text_content("#changed"))
        assert is_said != is_there
        if is_there and "cut short" not in page.text_content("#changed"):
            assert page.text_content("#seat option:checked") == f"what {rival} saw"
    assert said == {True, False}


def test_the_keys_move_the_game_after_a_link_or_a_click_on_the_score_sheet(visit, run):
    page = visit(run.folder / "report.html")
    for reach in (lambda: open_fault(page, "mover"), lambda: page.click("nav >> text=Replays")):
        reach()
        page.wait_for_selector("#viewer:focus")
        for key, told in (("End", "Game over"), ("Home", "Round 1 of"), ("PageDown", "The bets are settled")):
            page.keyboard.press(key)
            assert told in page.text_content("#told")
    page.click("#sheet td")
    page.keyboard.press("ArrowRight")
    assert page.text_content("#told").startswith("Round 2 of 10.")


def test_a_viewer_can_keep_to_one_seat_and_its_own_faults(visit, run, tmp_path):
    (found,) = run.stored.games(bot="mover", faults=True, variant="v", limit=1)
    with Store(run.folder) as store:
        rules = store.variant("v").rules
        match, _ = store.find_game(found["game_id"])
    seat = [each.bot for each in match.seats].index("mover")
    rival = match.seats[1 - seat].bot
    shown = ShownGame(
        title="A game",
        rules=rules,
        match=match,
        game=match.seats[seat].first_faults[0].game,
        seat=1 - seat,
        only_seat=True,
        fault_of=seat,
    )
    write_page(tmp_path / "own.html", "game.html", title="Own", variant="v", rules=[], viewer=viewer([shown]))
    page = visit(tmp_path / "own.html")
    assert page.locator("#seat option").all_text_contents() == [f"what {rival} saw"]
    assert page.text_content("#told").endswith("Fault of mover (error)")
    assert "KeyError" not in page.content()
