"""The private page, in a real browser."""

import html
import re
from pathlib import Path

import pytest

import arena
from arena.classroom.assessment import Assessment, Grade, GradeTerms, Pairing, with_results
from arena.classroom.feedback import feedback_of, render_feedback
from arena.classroom.marks import Step, VariantMark
from arena.league.model import League, Variant
from tests.support import BANK, POINTS, Club

NAME = "<img src=x onerror=alert(1)>/&"
BOT = """
def play(view):
    if view.total == 6.5 and len(view.cards) == 4:
        raise KeyError("</script><script>alert(2)</script>" + "long" * 40)
    return "hit" if view.total < 6 else "stand"
"""
WORTH = {"J": 0.5, "N": 0.5, "K": 0.5} | {str(number): number for number in range(1, 8)}


@pytest.fixture(scope="module")
def feedback(tmp_path_factory):
    club = Club(tmp_path_factory.mktemp("feedback"))
    config = club.config([{"path": str(club.write("mine.py", BOT)), "name": NAME}], {"v": POINTS})
    (row,) = arena.grade(config, baselines="threshold", out=club.folder, seed=1, max_deals=200).grades
    (page,) = (club.folder / "feedback").iterdir()
    assert row.feedback == str(page)
    return page


def words(markup):
    return " ".join(html.unescape(re.sub(r"<[^>]*>", "", markup)).split())


def test_on_a_phone_it_all_wraps_cards_are_drawn_and_users_text_stays_text(feedback, visit):
    page = visit(feedback, viewport={"width": 320, "height": 700})
    assert page.locator("h1").inner_text() == f"Feedback for {NAME}"
    assert page.locator(".verdict").inner_text() == "Your bot is behind threshold."
    assert page.eval_on_selector_all("html, pre, p, li", "all => all.filter(e => e.scrollWidth > e.clientWidth)") == []
    assert page.locator("details:not([open]) summary").all_text_contents() == ["The rules"]
    assert "the bot has 5. The bot hits. Better: stand." in page.locator(".mistakes > li").first.inner_text()
    for where, total in ((".mistakes > li", 5), ("#own-faults .shown > div", 6.5)):
        cards = page.locator(where).first.get_by_role("img").all()
        assert sum(WORTH[card.get_attribute("data-code")[0]] for card in cards) == total
        assert all(card.evaluate("card => card.firstChild.getBBox().width") == 60 for card in cards)
    assert "To hit is to take another card" in page.inner_text("#variant-1")
    assert not re.search(r"\b[1-7JNK][dcsb]\b", page.inner_text("#variant-1") + page.inner_text("#own-faults"))
    assert "</script><script>alert(2)" in page.locator("#own-faults pre").inner_text()
    assert page.locator(".back-link").count() == 0


def test_a_loss_is_reviewed_and_a_fault_opens_in_the_viewer_at_the_faulty_move(feedback, visit):
    page = visit(feedback)
    assert page.text_content("#game option:checked") == "Reviewed: a heavy loss to threshold"
    page.click("text='Next mistake'")
    assert NAME in page.inner_text("#told") and "Better: stand." in page.inner_text("#told")
    assert "KeyError" not in page.locator("#told").inner_text()
    page.get_by_text("Replay it").click()
    assert "stands on 6½" in page.locator("#told").inner_text()
    assert "KeyError" in page.locator("#told").inner_text()


@pytest.mark.quick
@pytest.mark.parametrize(
    ("unit", "place", "lead", "mark", "order", "says"),
    [
        ("chips", "between", -3, 7, "10 7 5 2", "grows by 3.00 chips a game, it is level with c and earns 10"),
        ("chips", "bottom", -24, 2, "10 5 2 2", "starts to rise once your bot's lead grows by 4.00 chips a game"),
        ("points", "top", 1, 10, "10 10 5 2", "Nothing: your bot plays as well as the best baseline"),
        ("wins", "between", -0.25, 9.75, "10 9.75 5 2", "grows by 25.0 wins in 100 games"),
    ],
)
def test_it_says_how_the_mark_came_about_and_what_would_raise_it(unit, place, lead, mark, order, says):
    variant = Variant("v", arena.make_rules("bank"))
    league, steps = League("L", "", (), (variant,)), [Step("a", 2, -20), Step("b", 5, -5), Step("c", 10, 0)]
    terms = GradeTerms(league=league, baselines=(), max_deals=1, marks={step.baseline: step.mark for step in steps})
    found = Assessment(
        pairings=[Pairing(variant="v", baseline="c", unit=unit, verdict="loses")],
        marks=[VariantMark(variant="v", unit=unit, place=place, mark=mark, low=2, high=10, lead=lead, steps=steps)],
    )
    page = render_feedback(feedback_of(with_results(Grade(bot="mine"), found), found, terms), "../")
    assert f"{mark} out of 10" in words(page) and says in words(page)
    assert re.findall(r"<li[^>]*><b>([\d.]+)</b>", page) == order.split()
    assert '<a class="back-link" href="../">' in page


def test_a_page_has_only_the_advice_that_holds_and_a_fault_is_no_mistake(club):
    source = """
        def play(view):
            if len(view.cards) == 1 and view.cards[0].is_matta:
                raise KeyError("the matta")
            return "hit" if view.total < 5 else "stand"

        def bet(view):
            return view.max_bet
    """
    fixed = {**BANK, "bank_stands_at": 5}
    variants = {"score": fixed, "wins": {**fixed, "rank_by": "wins"}}
    config = club.config([club.write("mine.py", source)], variants)
    (row,) = arena.grade(config, baselines="threshold", out=club.folder, seed=1, max_deals=20, jobs=1).grades
    page = Path(row.feedback).read_text(encoding="utf-8")
    sections = dict(re.findall(r'<section id="([\w-]+)">(.*?)</section>', page, re.DOTALL))
    # It loses 12.49% of each chip that it bets, and would bet 90 fewer in each of 5 rounds.
    assert "Better: bet 10" in sections["variant-1"] and "56.20 chips a game" in sections["variant-1"]
    assert "with the matta. The bot stands" not in page and "KeyError" in sections["own-faults"]
    assert "chips a game" not in sections["variant-2"] and "of 100 games" in sections["variant-2"]
