"""An entrant's pages in a real browser: drafts, My bot on a phone, and a first bot from a chart."""

import threading
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect

from tests.web.sites import PASSWORD, enter_unchecked, stands
from tests.web.test_browser import person  # noqa: F401

PHONE = {"viewport": {"width": 360, "height": 740}, "has_touch": True, "is_mobile": True}


@pytest.fixture
def visit(site, person):  # noqa: F811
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
