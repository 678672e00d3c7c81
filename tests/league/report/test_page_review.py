"""A game's review in the viewer, in a real browser."""

import re

import pytest

from arena.coach.review import review_stored
from arena.league.report.page import write_game_page
from arena.league.store import Store
from tests.support import POINTS, Club, stands_at


@pytest.fixture(scope="module")
def game(tmp_path_factory):
    """Its review, its bots, and its pages: for all seats, and for seat 0."""
    club = Club(tmp_path_factory.mktemp("review"))
    run = club.league([stands_at(1.5), stands_at(7)], {"v": POINTS | {"rounds": 6}}, deals=1)
    with Store(run.folder) as store:
        match, number = store.find_game(run.stored.games()[0]["game_id"])
        review = review_stored(store.variant("v"), match, number)
        for seat in (None, 0):
            write_game_page(store, match, number, seat, 1, club.folder / f"{seat}.html", review)
    assert 'id="review"' not in (run.folder / "report.html").read_text("utf-8")
    return review, [seat.bot for seat in match.seats], club.folder


def test_the_jump_visits_each_mistake_with_its_better_move_and_cost(game, visit):
    review, bots, folder = game
    page = visit(folder / "None.html", viewport={"width": 360, "height": 700})
    mistakes = [decision for decision in review.decisions if decision.cost]
    assert {mistake.seat for mistake in mistakes} == {0, 1}
    for mistake in [*mistakes, mistakes[0]]:
        page.keyboard.press("m")
        did = "draws" if mistake.did == "hit" else "stands"
        told = page.text_content("#told")
        assert told.startswith(f"Round {mistake.round} of 6. {bots[mistake.seat]} {did}")
        assert f"Better: {mistake.better}. It costs {mistake.cost:.2f} points" in told
    assert page.locator("#review-graph .slip").count() == len(mistakes)
    page.keyboard.press("End")
    lucks = [
        float(luck) for luck in re.findall(r"Luck: ([-+]?[\d.]+)", " ".join(page.inner_text("#review-round").split()))
    ]
    assert lucks == pytest.approx([card.luck for card in review.cards if card.round == 6], abs=0.0051)
    high, low = map(float, page.locator("#review-graph .axis span").all_text_contents())
    ends = [float(line.get_attribute("d").split()[-1]) for line in page.locator("#review-graph .line").all()]
    assert [high - end * (high - low) / 100 for end in ends] == pytest.approx(review.expected[-1], abs=0.02)
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_one_seats_page_has_no_mistake_of_a_rival_and_no_luck_before_the_showdown(game, visit):
    review, _, folder = game
    page = visit(folder / "0.html")
    own = [decision for decision in review.decisions if decision.seat == 0]
    assert (folder / "0.html").read_text("utf-8").count('"better":') == len(own)
    page.keyboard.press("PageDown")
    assert "Luck" in page.inner_text("#review-round")
    for _ in range(2):
        page.keyboard.press("ArrowLeft")
    assert "Luck" not in page.inner_text("#review-round")
    page.select_option("#seat", index=0)
    assert page.locator("#review-graph .slip").count() == sum(decision.cost > 0 for decision in own)
