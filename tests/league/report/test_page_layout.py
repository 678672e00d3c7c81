"""The web page on a phone, and with a full table."""

import pytest

from tests.standings import LONG_NAMES, assert_whole_on_phones
from tests.support import BANK, Club, stands_at

NAMES = [
    *("Alessandro", "Bartolomeo", "Caterina", "Domenico", "Jacopo", "Konstantinos", "Maria Antonietta Bianchi"),
    *("second-year-group-A-10", "second-year-group-A-11", "second-year-group-B-10", "second-year-group-B-11"),
    "Hildegard",
]
PHONE, DESKTOP = {"width": 390, "height": 844}, {"width": 1280, "height": 720}
# Whether each corner of an element's text is on the screen, with nothing over it.
IS_SEEN = """element => {
    const range = document.createRange();
    range.selectNodeContents(element);
    const box = element.matches('.card, .bot-name') ? element.getBoundingClientRect() : range.getBoundingClientRect();
    return [[box.left + 3, box.top + 3], [box.right - 3, box.bottom - 3]].every(
        ([x, y]) => element.contains(document.elementFromPoint(x, y)));
}"""
BROKEN_WORDS = """elements => elements.flatMap(element => [...element.textContent.matchAll(/\\w+/g)].filter(word => {
    const range = document.createRange();
    range.setStart(element.firstChild, word.index);
    range.setEnd(element.firstChild, word.index + word[0].length);
    return new Set([...range.getClientRects()].map(box => box.top)).size > 1;
}).map(word => word[0]))"""


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    bots = [stands_at(3 + number % 7 / 2, name) for number, name in enumerate(NAMES)]
    variants = {"full": {**BANK, "seats": 12, "rounds": 20}}
    return Club(tmp_path_factory.mktemp("layout")).league(bots, variants, deals=2).folder / "report.html"


@pytest.fixture(scope="module")
def standings(tmp_path_factory):
    bots = [stands_at(2 * number + 1, name) for number, name in enumerate(LONG_NAMES)]
    variants = {"usual": BANK, "rich": {**BANK, "chips": 100_000, "min_bet": 2000, "max_bet": 5000}}
    return Club(tmp_path_factory.mktemp("standings")).league(bots, variants).stored


def unseen(page, selector):
    texts = page.eval_on_selector_all(selector, f"all => all.map(e => ({IS_SEEN})(e) ? null : e.textContent)")
    assert texts
    return [text for text in texts if text is not None]


@pytest.mark.parametrize(
    ("ranking", "overall", "figure"),
    [("rating", "rating", "rating"), ("head_to_head", "mean rank", "record"), ("field", "mean rank", "mean")],
)
def test_a_phone_shows_rank_name_and_what_sets_the_order_together(visit, standings, tmp_path, ranking, overall, figure):
    page = visit(standings.report(tmp_path / "report.html", ranking=ranking))
    assert_whole_on_phones(page, "#overall table", overall)
    for table in ("#variant-1 .standings", "#variant-2 .standings"):
        assert_whole_on_phones(page, table, figure)
        assert page.locator(f"{table} tbody .spread:visible").count() == len(LONG_NAMES)
    assert set(page.eval_on_selector_all("th.name a", BROKEN_WORDS)) == {LONG_NAMES[-1]}


def test_the_first_table_says_what_a_rating_is(visit, standings):
    page = visit(standings.folder / "report.html")
    assert page.locator("#overall tbody b").all_text_contents() == [
        f"{row['rating']:.1%}" for row in standings.overall()
    ]
    assert "100% for a clear win" in page.inner_text("#overall")


@pytest.mark.parametrize("screen", [PHONE, DESKTOP, {"width": 360, "height": 560}], ids=["phone", "desktop", "small"])
def test_with_twelve_seats_the_buttons_and_the_play_are_on_screen_together(visit, report, screen):
    page = visit(report, viewport=screen)
    page.click("text='Step'")
    for _ in range(10):
        page.keyboard.press("ArrowRight")
        assert unseen(page, "button.main, #told, .acting .bot-name, .acting .card") == []
    if screen in (PHONE, DESKTOP):
        assert unseen(page, ".seat .bot-name") == []


def test_names_that_differ_only_at_their_end_can_be_told_apart_at_a_crowded_table(visit, report):
    page = visit(report, viewport={"width": 360, "height": 800})
    page.click("text='Step'")
    letters_in_view = """names => names.map(name => [...name.children].flatMap(part =>
    [...part.textContent].filter((_, n) => {
        const range = document.createRange();
        range.setStart(part.firstChild, n);
        range.setEnd(part.firstChild, n + 1);
        const edge = Math.min(...[part, name].map(e => e.getBoundingClientRect().right));
        return range.getBoundingClientRect().right <= edge + (part.scrollWidth > part.clientWidth ? -10 : 1);
    })).join(""))"""
    for names in (".seat .bot-name", "#sheet .bot-name"):
        seen = page.eval_on_selector_all(names, letters_in_view)
        assert len(set(seen)) == len(NAMES) and not set(seen) >= set(NAMES)


@pytest.mark.parametrize("screen", [PHONE, DESKTOP], ids=["phone", "desktop"])
def test_after_twenty_rounds_the_names_are_whole_and_in_view(visit, report, screen):
    page = visit(report, viewport=screen)
    page.click("text='End'")
    page.eval_on_selector("#sheet", "sheet => sheet.parentElement.scrollIntoView({block: 'end'})")
    assert page.eval_on_selector("#sheet", "sheet => sheet.parentElement.scrollTop") > 0
    assert unseen(page, "#sheet th:nth-child(2) .bot-name, #sheet tbody tr:last-child td:nth-child(-n + 2)") == []
    assert page.eval_on_selector_all(".bot-name > span, th.name a", BROKEN_WORDS) == []
