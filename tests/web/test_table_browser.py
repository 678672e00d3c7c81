"""The table in a real browser, against `arena play --browser`."""

import re
import subprocess
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect

from tests.support import Club, wait_until

expect.set_options(timeout=120_000)
PHONE = {"viewport": {"width": 360, "height": 640}, "has_touch": True, "is_mobile": True}
DESKTOP = {"viewport": {"width": 1280, "height": 720}}
STILL = {"reduced_motion": "reduce"}
OFFERED = "#moves > :not([hidden]) .big[aria-disabled=false]"
MISFITS = """() => {
  const felt = document.querySelector(".felt"), page = document.documentElement;
  const isOut = ({ left, top, right, bottom }) => Math.min(left, top, innerWidth - right, innerHeight - bottom) < 0;
  const boxes = (selector) => [...document.querySelectorAll(selector)].filter((each) => each.checkVisibility())
    .map((each) => [each.outerHTML.slice(0, 60), each.getBoundingClientRect()]);
  return [
    ...[page, felt].filter((each) => each.scrollHeight > each.clientHeight || each.scrollWidth > each.clientWidth)
      .map((each) => `${each.className} scrolls`),
    ...boxes("#game :is(.card, .facts, .who, button)").filter(([, box]) => isOut(box)).map(([name]) => name),
    ...boxes("#game button, .bar :is(a, button)").filter(([, box]) => Math.min(box.width, box.height) < 44)
      .map(([name]) => `${name} is too small for a thumb`),
  ];
}"""


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    club = Club(tmp_path_factory.mktemp("table"))
    said = club.folder / "said.txt"
    with said.open("w") as output:
        command = ("play", "threshold", "--browser", "--port", 0, "--seed", 7)
        process = club.start(*command, stdout=output, stderr=subprocess.STDOUT)
    try:
        wait_until(lambda: "Ctrl-C" in said.read_text() or process.poll() is not None)
        assert process.poll() is None, said.read_text()
        yield SimpleNamespace(url=re.search(r"http://[\d.:]+", said.read_text())[0])
    finally:
        process.kill()
        process.wait()


def deal(page, rivals=0, menus=(), **choices):
    page.goto("/play/")
    page.get_by_text("Choose your own game").click()
    for field, value in choices.items():
        page.locator(f"[name={field}][value='{value}']").check()
    page.get_by_text("House rules").click()
    for field, value in dict(menus).items():
        page.locator(f"#{field}").select_option(value)
    expect(page.locator("[name=rival]:visible")).to_have_count(rivals)
    for number in range(rivals):  # These bots need no solver.
        page.get_by_label(f"Rival {number + 1}").select_option(label=("threshold", "timid")[number % 2])
    page.get_by_role("button", name="Deal").click()


def offered(page, skip=None):
    """What the table asks for, once it does."""
    while True:
        page.locator(f"{OFFERED}, #skip:visible").first.wait_for()
        if page.locator(OFFERED).count():
            return page.locator("#moves > :not([hidden])").get_attribute("data-for")
        (skip or (lambda: page.keyboard.press("Escape")))()
        page.locator(OFFERED).first.wait_for()


def on_server(page):
    return page.request.get(f"{page.url}state?after=0").json()


def play_out(page, press, skip=None):
    """Draws below 5. Returns how many answers it gave, and all that a screen reader was told."""
    answers, heard = 0, ""
    while (asked := offered(page, skip)) != "over":
        assert page.evaluate(MISFITS) == []
        heard += " " + page.get_by_role("status").text_content()
        if asked == "play":
            asked = "hit" if re.match("on [½1-4]", page.locator("#held").inner_text()) else "stand"
        answers += asked != "next"
        press(asked)
    return answers, heard


def assert_ends_as_the_server_says(page, answers, heard):
    game = on_server(page)
    assert game["turn"] == answers
    assert re.fullmatch(".*".join(["", *(re.escape(step["text"]) for step in game["steps"]), ""]), heard)
    expect(page.get_by_role("heading", name=game["over"]["text"])).to_be_focused()
    rows = [row.locator("td").all_text_contents() for row in page.locator("#sheet tbody tr").all()]
    scores = [[float(cell.replace("½", ".5")) for cell in row[1:]] for row in rows]
    assert scores == [row["scores"] for row in game["sheet"]] and len(rows) == game["rules"]["rounds"]
    assert page.evaluate(MISFITS) == []
    return game


def by_touch(page):
    return (lambda button: page.tap(f"#{button}")), (lambda: page.touchscreen.tap(180, 200))


def by_keys(page):
    return (lambda button: page.keyboard.press({"hit": "h", "stand": "s"}.get(button, "Enter"))), None


def test_the_bank_game_at_six_seats_by_touch(served, person):
    page = person(served, **PHONE, **STILL, color_scheme="dark")
    deal(page, 5, game="bank", players=5, rounds=5, chips=1000, deck="french")
    game = assert_ends_as_the_server_says(page, *play_out(page, *by_touch(page)))
    assert [game["rules"][option] for option in ("seats", "rounds", "chips", "deck")] == [6, 5, 1000, "french"]


def test_the_points_game_by_touch(served, person):
    page = person(served, **PHONE, **STILL)
    deal(page, 1, {"exact_points": "15"}, game="points", seats=2, deals=1)
    game = assert_ends_as_the_server_says(page, *play_out(page, *by_touch(page)))
    finished = page.url
    page.get_by_role("button", name="Play again").tap()
    offered(page)
    assert page.url != finished and on_server(page)["rules"] == game["rules"] | {"exact_points": 15}


def test_the_points_game_by_keys_with_cards_that_move_and_then_its_review(served, person):
    page = person(served, **DESKTOP, color_scheme="dark")
    deal(page, 1, game="points", seats=2, deals=1)
    page.wait_for_function("() => document.getAnimations().length")
    while offered(page) != "play":
        page.keyboard.press("Enter")
    page.keyboard.press("r")
    expect(page.get_by_role("dialog", name="The rules")).to_contain_text("7½")
    page.keyboard.press("h")  # Not while the rules are open.
    page.keyboard.press("Escape")
    page.keyboard.press("i")
    assert page.locator(".advised").get_attribute("id") == page.request.get(f"{page.url}hint").json()["move"]
    assert on_server(page)["turn"] == 0
    while (asked := offered(page)) != "over":  # Never standing is a mistake that any review finds.
        page.keyboard.press("h" if asked == "play" else "Enter")
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", name="What cost you the most")).to_be_visible()
    expect(page.locator("#viewer .felt")).to_be_visible()


def test_the_bank_game_by_keys(served, person):
    page = person(served, **DESKTOP, **STILL)
    deal(page, 1, {"bank_passes": "each_round"}, game="bank", players=1, rounds=5)
    press, bets = by_keys(page)[0], []

    def press_and_raise(button):
        if button == "bet":
            for key in ("3", "ArrowRight", "ArrowRight", "ArrowLeft"):
                page.keyboard.press(key)
            bets.append(page.locator("#bet").inner_text())
        press(button)
        assert page.evaluate("document.getAnimations().length") == 0

    game = assert_ends_as_the_server_says(page, *play_out(page, press_and_raise))
    assert set(bets) == {"Bet 55"}
    assert {step["state"]["seats"][game["me"]]["bet"] or 0 for step in game["steps"]} == {0, 55}


def test_no_slip_of_the_thumb_or_the_network_loses_a_game_or_plays_a_move_twice(served, person):
    page = person(served, **PHONE, **STILL)
    page.goto("/play/")
    page.get_by_role("button", name="Play the computer").tap()
    page.wait_for_url(re.compile(r"/play/\w+/"))
    address, buttons = page.url, {"bet": "#bet", "play": "#stand"}

    def decision(page):
        while (asked := offered(page)) == "next":
            page.tap("#next")
        return buttons[asked]

    def seen(page):
        return decision(page), page.locator("#felt").aria_snapshot(), on_server(page)["turn"]

    # For a third of a second, every button is pressed as soon as it shows.
    page.locator(decision(page)).evaluate(
        """async (button) => {
          const again = setInterval(() => document.querySelectorAll("#bet, #stand, #skip").forEach((b) => b.click()));
          await new Promise((resolve) => setTimeout(resolve, 300));
          clearInterval(again);
        }"""
    )
    before = seen(page)
    assert before[2] == 1
    page.reload()
    assert seen(page) == before
    page.go_back()
    page.get_by_role("link", name="Go on").first.tap()
    assert seen(page) == before and page.url == address

    other = page.context.new_page()
    other.goto(address)
    other.tap(decision(other))
    ahead = seen(other)
    page.locator(before[0]).dispatch_event("click")
    assert seen(page) == ahead and ahead[2] == 2

    def lose_the_answer(route):
        route.fetch()
        route.abort()

    page.route("**/move", lose_the_answer)
    page.tap(ahead[0])
    expect(page.get_by_role("alert")).to_contain_text("No connection")
    page.unroute_all(behavior="wait")
    expect(page.get_by_role("alert")).not_to_contain_text("No connection")
    button, _, turn = seen(page)
    assert turn == 3

    other.on("dialog", lambda question: question.accept())
    other.get_by_role("button", name="Rules").tap()
    other.get_by_role("button", name="Delete this game").tap()
    other.wait_for_url("**/play/")
    page.locator(button).dispatch_event("click")
    expect(page.get_by_role("alert")).to_contain_text("no such game")
    expect(page.get_by_role("link", name="Your games")).to_be_visible()
