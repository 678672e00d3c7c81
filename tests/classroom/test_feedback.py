"""The private page, in a real browser."""

import re
from pathlib import Path

import pytest

import arena
from tests.support import BANK, POINTS, Club

NAME = "<img src=x onerror=alert(1)>/&"
BOT = """
def play(view):
    if view.total == 6.5 and len(view.cards) == 4:
        raise KeyError("</script><script>alert(2)</script>" + "long" * 40)
    return "hit" if view.total < 6 else "stand"
"""


@pytest.fixture(scope="module")
def feedback(tmp_path_factory):
    club = Club(tmp_path_factory.mktemp("feedback"))
    config = club.config([{"path": str(club.write("mine.py", BOT)), "name": NAME}], {"v": POINTS})
    (row,) = arena.grade(config, baselines="threshold", out=club.folder, seed=1, max_deals=200).grades
    (page,) = (club.folder / "feedback").iterdir()
    assert row.feedback == str(page)
    return page


@pytest.mark.parametrize("width", [390, 1280])
def test_the_verdict_and_the_lead_are_in_view_and_users_text_stays_text(feedback, visit, width):
    page = visit(feedback, viewport={"width": width, "height": 800})
    assert page.locator("h1").inner_text() == f"Feedback for {NAME}"
    assert page.locator(".verdict").inner_text() == "behind"
    lead = page.locator(".pairings td b").bounding_box()
    assert lead["x"] + lead["width"] <= page.evaluate("document.documentElement.scrollWidth") == width
    assert "it hits. Better: stand." in page.locator(".mistakes li").first.inner_text()
    assert "</script><script>alert(2)" in page.locator("#own-faults pre").inner_text()


def test_a_fault_opens_in_the_viewer_at_the_faulty_move(feedback, visit):
    page = visit(feedback)
    page.select_option("#game", label="A heavy loss to threshold")
    assert "KeyError" not in page.locator("#told").inner_text()
    page.get_by_text("Replay it").click()
    assert "stands on 6½" in page.locator("#told").inner_text()
    assert "KeyError" in page.locator("#told").inner_text()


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
    variants = {"score": fixed, "wins": {**fixed, "rank_by": "wins"}, "four": {**fixed, "seats": 4}}
    config = club.config([club.write("mine.py", source)], variants)
    (row,) = arena.grade(config, baselines="threshold", out=club.folder, seed=1, max_deals=20, jobs=1).grades
    page = Path(row.feedback).read_text(encoding="utf-8")
    sections = dict(re.findall(r'<section id="([\w-]+)">(.*?)</section>', page, re.DOTALL))
    assert "Better: bet 10" in sections["variant-1"] and "38.06 chips a game" in sections["variant-1"]
    assert "(Kd), it stands" not in page and "KeyError" in sections["own-faults"]
    for section, why in (("variant-2", "ranked by wins"), ("variant-3", "4 seats")):
        assert why in sections[section] and "Better" not in sections[section] and "threshold" in sections[section]
