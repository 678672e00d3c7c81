"""What the site's scripts write into its pages, and what a page has to word anew for each reader."""

import re
import threading
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest

from tests.made_up import MADE_UP, unmarked_on
from tests.web.sites import body_of, enter_unchecked, stands
from tests.web.test_table import QUICK, Game, same_cards_and_no_table_left  # noqa: F401
from tests.web.test_table_browser import MISFITS, PHONE, STILL, offered
from tests.web.test_table_languages import NAMES, reading

HURRY = "{ const later = setTimeout; window.setTimeout = (act, ms, ...more) => later(act, ms / 20, ...more); }"
STEP_THROUGH = """([key, isAtEnd]) => {
  const seen = new Set();
  for (let steps = 0; steps < 1000; steps++) {
    for (const part of document.querySelectorAll("#told, #felt, #review, #stage, #bracket")) seen.add(part.outerHTML);
    if (document.querySelector(isAtEnd)) return [...seen].join("");
    document.body.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
  }
}"""
IS_WHOLE = """(name) => {
  const lastWord = new Range();
  lastWord.setStart(name.firstChild, name.textContent.lastIndexOf(" ") + 1);
  lastWord.setEnd(name.firstChild, name.textContent.length);
  return lastWord.getClientRects().length === 1 && name.scrollWidth <= name.clientWidth;
}"""


@pytest.fixture
def screen_of(person):
    """A visitor's browser, which the site in this process answers."""

    def screen_of(visitor, **options):
        def answer(route):
            asked = route.request
            path, kind = asked.url.removeprefix("http://localhost"), asked.headers.get("content-type")
            response = visitor.client.generic(asked.method, path, asked.post_data or "", kind)
            route.fulfill(status=response.status_code, headers=dict(response.headers), body=body_of(response))

        page = person(SimpleNamespace(url="http://localhost"), **STILL, **options)
        page.route("**/*", answer)
        page.add_init_script(HURRY)
        return page

    return screen_of


def left_in(html):
    """A game's id is no word, and a rule's key is the same in every language."""
    return unmarked_on(re.sub(r"\b[0-9a-f]{12,}\b", "", html), *NAMES, *QUICK)


def play_out(page):
    """Draws below 5. Yields at each question, and at the end."""
    while True:
        yield (asked := offered(page))
        if asked == "over":
            return
        if asked == "play":
            asked = "hit" if re.search(" [½1-4]", page.text_content("#held")) else "stand"
        page.dispatch_event(f"#{asked}", "click")


def test_a_whole_game_and_its_review_are_marked(site, screen_of):
    game = Game(ana := reading(site.member("ana"), MADE_UP), **QUICK, rival="house:low")
    page = screen_of(ana, **PHONE)
    page.goto(game.url)
    shown = [(asked, page.inner_html("#game") + page.inner_html("#score")) for asked in play_out(page)]
    assert {asked for asked, _ in shown} == {"bet", "play", "next", "over"}
    assert left_in("".join(html for _, html in shown)) == []
    game.review()
    page.goto(game.url + "review")
    every_step = page.evaluate(STEP_THROUGH, ["ArrowRight", "#sheet tbody tr:nth-child(5)"])
    assert left_in(every_step + page.content()) == []
    reading(ana, "it")
    page.reload()
    name = page.locator("#review-totals .bot-name > *")
    assert name.text_content() == "Il tuo giocatore" and name.evaluate(IS_WHOLE)


def test_ones_own_seat_is_in_the_second_person(site, screen_of):
    game = Game(ana := reading(site.member("ana"), "es"), game="points", deals="1", rival="house:low")
    page, own, rivals = screen_of(ana, **PHONE), "", ""
    page.goto(game.url)
    for _ in play_out(page):
        assert page.evaluate(MISFITS) == []
        own, rivals = own + page.text_content(".near"), rivals + page.text_content(".far")
    assert "repartes" in own and re.search("te (plantas|pasas)", own) and not re.search("se (planta|pasa)", own)
    assert re.search("se (planta|pasa)", rivals) and "repartes" not in rivals


def test_the_editor_and_its_search_are_marked(site, screen_of):
    page = screen_of(reading(site.member("ana"), MADE_UP))
    page.goto("/editor/")
    page.click(".ace_content")
    page.keyboard.press("Control+h")
    page.wait_for_selector(".ace_search")
    page.evaluate("document.querySelector('.ace_content').remove()")
    shown = re.sub("X{3,}", "", page.inner_html(".ace_editor"))  # Ace measures its font by them.
    assert unmarked_on(shown, "Aa", "Alt-Enter") == [] and "placeholder" in shown


@pytest.fixture
def closed(site):
    """A closing run of an entrant and two house bots. Returns the address of its standings."""
    from arena.web.models import SiteRun

    site.read_league(deals=4)
    site.teacher, site.gone = site.organiser(), site.member("gone")
    enter_unchecked(site, site.gone, stands(5))
    site.teacher.post("/organiser/closing/")
    site.work()
    return f"/{SiteRun.objects.get(kind='closing').slug}/"


def test_a_whole_cup_and_a_deleted_entrant_are_marked(site, closed, screen_of):
    teacher = reading(site.teacher, MADE_UP)
    teacher.post(f"/organiser/people/{site.gone.account.entrant_id}/delete/")
    teacher.post(f"/organiser/cup{closed}", variant="v", size=2, games=2)
    site.work()
    page = screen_of(teacher)
    page.goto(f"/organiser/cup{closed}show/")
    assert left_in(page.evaluate(STEP_THROUGH, ["ArrowRight", ".crowned"])) == []
    page.goto(closed + "games/?variant=v&bot=low&rival=deleted+entrant")
    assert "deleted" not in left_in(page.content())
    reading(teacher, "es")
    for path in ("", "variant/?variant=v", "head-to-head/?variant=v", "bot/?bot=deleted+entrant", "report/"):
        shown = teacher.get(closed + path)
        assert "participante eliminado" in shown and "deleted" not in unmarked_on(shown), path


def test_nobody_waits_while_the_report_is_drawn_for_another_reader(site, closed, monkeypatch):
    from arena.language import speaking
    from arena.league.report import page
    from arena.web.models import SiteRun

    report, folder = closed + "report/", SiteRun.objects.get(kind="closing").folder
    italian = reading(site.teacher, "it").get(report)
    has_begun, may_end, rank = threading.Event(), threading.Event(), page.rank_league

    def slowly(store):
        has_begun.set()
        assert may_end.wait(30)
        return rank(store)

    def first_reader():
        with speaking("es"):
            return page.public_report(folder)

    monkeypatch.setattr(page, "rank_league", slowly)
    with ThreadPoolExecutor(1) as pool:
        first = pool.submit(first_reader)
        assert has_begun.wait(30)
        drawn_before, waiting = site.teacher.get(report), reading(site.teacher, "es").client.get(report)
        may_end.set()
    assert drawn_before == italian and '<html lang="it">' in italian
    assert (waiting.status_code, waiting["Refresh"]) == (202, "3") and "se está preparando" in waiting.text
    assert site.teacher.get(report) == first.result().decode()
