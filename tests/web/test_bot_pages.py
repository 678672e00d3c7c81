"""An entrant's pages in a real browser: drafts, My bot on a phone, and a first bot from a chart."""

import threading
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect

import arena
from tests.support import BANK, POINTS, stands_at
from tests.web.sites import PASSWORD, enter_unchecked, stands

PHONE = {"viewport": {"width": 360, "height": 740}, "has_touch": True, "is_mobile": True}


@pytest.fixture
def visit(site, person):
    """Opens a browser on `site`, which is served from this process and so does its jobs only on demand."""
    from waitress.server import create_server

    from arena.web.server import _application

    server = create_server(_application(), host="127.0.0.1", port=0)
    (thread := threading.Thread(target=server.run, daemon=True)).start()
    pages = []

    def visit(name=None, **options):
        pages.append(page := person(SimpleNamespace(url=f"http://127.0.0.1:{server.effective_port}"), **options))
        if name:
            assert page.request.get("/login/").ok
            token = page.context.cookies()[0]["value"]
            page.request.post("/login/", form={"csrfmiddlewaretoken": token, "name": name, "password": PASSWORD})
        return page

    yield visit
    for page in pages:
        page.context.close()
    server.trigger.pull_trigger(server.close)
    thread.join()
    server.task_dispatcher.shutdown()


def assert_fits(page, *selectors):
    """Nothing sticks out sideways, and each of these is on one line."""
    for width in (320, 360):
        page.set_viewport_size({"width": width, "height": 740})
        assert page.evaluate("document.documentElement.scrollWidth") == width
        lines = """each => { const range = new Range(); range.selectNodeContents(each);
            return new Set([...range.getClientRects()].map(box => box.top)).size }"""
        for selector in selectors:
            assert {each.evaluate(lines) for each in page.locator(selector).all()} == {1}, (selector, width)


def test_the_next_person_at_a_computer_finds_no_draft(site, visit):
    def stored():
        return page.evaluate("JSON.stringify(localStorage)")

    ben, _ = site.member("ben"), site.member("ana")
    page = visit("ana", **PHONE)
    page.goto("/editor/")
    page.get_by_label("Your bot's code").fill("# of ana")
    page.evaluate(f"localStorage['draft {ben.account.pk} starter'] = '# of ben, whose login ran out'")
    page.goto("/account/")
    assert "of ana" in stored() and "of ben" not in stored()
    page.evaluate("() => { window.confirm = () => false }")
    page.get_by_role("button", name="Log out").tap()
    assert "of ana" in stored()
    page.evaluate("() => { window.confirm = () => true }")
    page.get_by_role("button", name="Log out").tap()
    expect(page.get_by_role("button", name="Log in")).to_be_visible()
    assert stored() == "{}"


def test_drafts_are_kept_whatever_is_uploaded_and_my_bot_fits_a_phone(site, visit):
    ana, ben = site.member("ana"), site.member("Benedetta Della Francesca")
    ben.post("/team/", action="join", code=ana.account.entrant.team_code)
    enter_unchecked(site, ana, stands(3))
    page = visit("ana", **PHONE)
    code, mine = page.get_by_label("Your bot's code"), stands(3) + "# mine\n"
    page.goto("/editor/")
    code.fill(mine)
    enter_unchecked(site, ben, stands(4))
    page.reload()
    expect(code).to_have_value(mine)
    page.get_by_role("link", name="Open version 2").tap()
    expect(code).to_have_value(stands(4))
    page.get_by_role("link", name="Open your unsent changes to version 1").tap()
    expect(code).to_have_value(mine)
    page.get_by_role("button", name="Submit and check").dblclick()
    expect(page.get_by_role("heading", name="Version 3")).to_be_visible()
    assert len(ana.api("versions")) == 3
    page.wait_for_load_state()
    page.goto("/editor/")
    expect(code).to_have_value(stands(4))
    expect(page.get_by_text("Open your unsent changes")).to_have_count(0)

    ben.upload(stands(5), "sette_e_mezzo_bot_final_v2.py")
    page.goto("/bot/")
    assert_fits(page, ".versions td.wide", ".versions tbody th a")


def test_a_guest_taps_a_chart_and_its_bot_plays_that_way(site, visit):
    from arena.web.contest.board import current_ladder

    site.read_league([stands_at(5)], {"bank": BANK, "points": POINTS}, deals=10)
    site.set(guest_code="CCCCC-DDDDD", join_code="AAAAA-BBBBB")
    page = visit(**PHONE)
    page.goto("/guest/CCCCC-DDDDD/")
    page.goto("/chart/")
    for square in ("2 as a player", "6 as a player", "4 as the bank", "4.5 as the bank", "5 in the points game"):
        page.get_by_role("checkbox", name=f"Hit on {square}").tap()
    page.get_by_role("radio", name="20").tap()
    python = page.get_by_role("region", name="Your bot's Python")
    expect(python).to_contain_text("max(20,")
    assert_fits(page, ".moves .role", ".holding b", ".risk span")
    assert min(page.get_by_role("checkbox").first.bounding_box()[side] for side in ("width", "height")) >= 44
    source = python.text_content()

    page.get_by_role("button", name="Enter this bot").tap()
    page.get_by_label("Your name").fill("ana")
    page.get_by_label("Choose a password").fill(PASSWORD)
    page.get_by_role("button", name="Join").tap()
    page.get_by_role("link", name="My bot").tap()
    page.get_by_role("link", name="Go on with your chart").tap()
    page.get_by_role("button", name="Open it in the editor").tap()
    expect(page.get_by_label("Your bot's code")).to_have_value(source)
    page.get_by_role("link", name="Back to the chart").tap()
    page.get_by_role("button", name="Enter this bot").tap()
    expect(page.get_by_role("heading", name="Version 1")).to_be_visible()
    site.work()
    expect(page.get_by_role("heading", name="It passes the check")).to_be_visible()

    low = {0.5, 1, 1.5, 2, 2.5, 3, 3.5}
    points = low | {4, 4.5, 5}
    hits = {"player": low - {2} | {4, 4.5, 6}, "bank": low, "round": points, "extra_play": points}
    played = [row for row in arena.open_run(current_ladder(site.assignment).folder).decisions() if row["bot"] == "ana"]
    assert {row["bet"] for row in played if row["did"] == "bet"} == {20}
    moves = {(row["role"], row["total"], row["did"]) for row in played if row["did"] != "bet"}
    assert all((did == "hit") == (total in hits[role]) for role, total, did in moves)
    assert {("player", 2, "stand"), ("player", 6, "hit"), ("bank", 4, "stand"), ("round", 5, "hit")} <= moves


def test_the_keys_fill_in_the_chart(site, visit):
    site.read_league(variants={"bank": BANK})
    site.member("ana")
    page = visit("ana")
    page.goto("/chart/")
    page.get_by_role("checkbox").first.focus()
    for key in ["s", "ArrowDown", "ArrowRight", "Enter", "ArrowDown", "Space", "h", "Tab", "ArrowRight"]:
        page.keyboard.press(key)
    expect(page.locator("#python")).to_contain_text("max(20,")
    page.reload()
    unchecked = page.get_by_role("checkbox", checked=False).all()[:3]
    names = [square.get_attribute("aria-label") for square in unchecked]
    assert names == ["Hit on 0.5 as a player", "Hit on 1 as the bank", "Hit on 5 as a player"]
