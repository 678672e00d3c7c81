"""The web page, in a real browser."""

import re
from datetime import date

import pytest

from arena.league.config.file import LeagueFile
from arena.league.report.page import house_bots
from tests.support import BANK, FIXTURES, HOUSE, POINTS, Club, stands_at
from tests.typed import typed

VARIANTS = {
    "v": BANK,
    "three": {**POINTS, "seats": 3, "rounds": 6},
    "wins": {**BANK, "rank_by": "wins", "chips": 30, "deck": "french", "ties": "push"},
}
SHAKY = """
def play(view):
    if view.total == 6.5 and view.round == 2:
        a_secret_line = 1 / 0
    return "hit" if view.total < 5 else "stand"
"""


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    club = Club(tmp_path_factory.mktemp("page"))
    bots = [HOUSE / "bold.py", stands_at(4), club.write("shaky.py", SHAKY), FIXTURES / "broken/no_play.py"]
    return club.run(club.config(bots, VARIANTS, seed="a very secret seed", deals=40))


@pytest.fixture
def page(visit, run):
    return visit(run.folder / "report.html")


def rows(page, selector):
    cells = "rows => rows.map(row => [...row.cells].filter(c => !c.matches('.drawn')).map(c => c.textContent))"
    return page.eval_on_selector_all(f"{selector} tbody tr", cells)


def number(text):
    return float(text.replace("½", ".5").replace(",", "").rstrip("*%"))


def test_run_writes_it_without_the_seed_or_any_source(run):
    assert f"The report is {run.folder / 'report.html'}" in run.stderr
    html = (run.folder / "report.html").read_text(encoding="utf-8")
    assert "ZeroDivisionError" in html
    assert "secret" not in html


@pytest.mark.parametrize(("place", "variant"), list(enumerate(VARIANTS, 1)))
def test_its_figures_are_those_of_arena_results(page, run, place, variant):
    shown, results = rows(page, f"#variant-{place} .standings"), run.results["variants"][variant]
    assert [row[1] for row in shown] == list(run.standings(variant))
    printed = [line.split() for line in run.stdout.splitlines()]
    more = rows(page, f"#variant-{place} .figures")
    for row, details, exact in zip(shown, more, results["standings"], strict=True):
        assert " ".join(row).split() in printed
        percents = [100 * exact[key] for key in ("rating", "rating_low", "rating_high")]
        assert [*map(number, [row[2], *row[3].split(" to ")])] == pytest.approx(percents, abs=0.051)
        found = [row[4], *details[2].split(" to "), details[-2], details[-1], row[-1]]
        wanted = [exact[key] for key in ("mean", "low", "high", "raw_total", "wins", "faults")]
        assert [*map(number, found)] == pytest.approx(wanted, abs=0.51)
    for (_, *cells), (bot, leads) in zip(
        rows(page, f"#variant-{place} .heat"), results["crosstable"].items(), strict=True
    ):
        assert cells.pop(list(results["crosstable"]).index(bot)) == ""
        assert [*map(number, cells)] == pytest.approx([lead["lead"] for lead in leads.values()], abs=0.51)
        assert [cell.endswith("*") for cell in cells] == [lead["real"] for lead in leads.values()]


def test_it_has_the_overall_ranking_the_rules_and_the_faults(page, run):
    assert [row[:2] for row in rows(page, "#overall")] == [
        ["–".join(dict.fromkeys(map(str, place["rank_range"]))), place["bot"]] for place in run.results["overall"]
    ]
    assert run.reasons()["no_play"] in page.text_content("#disqualified")
    assert run.results["code_hashes"]["bold"] in page.text_content("article:has(h3:text-is('bold'))")
    assert "a tie returns the bet" in page.text_content("#variant-3 details")
    faults = sum(run.standings(variant)["shaky"]["faults"] for variant in VARIANTS)
    assert f"error {faults}." in page.text_content("article:has(h3:text-is('shaky'))")


def test_it_shows_how_often_a_bot_draws_at_each_total(page):
    tables = page.locator("article:has(h3:text-is('at-4')) .draws table").all()
    assert [table.locator("td").all_text_contents() for table in tables] == [["100"] * 7 + ["0"] * 7] * 3


def test_the_lines_end_at_the_real_chips_and_can_be_picked_by_keyboard(page, run):
    legend = page.locator("#variant-1 .legend button")
    ends = {bot: number(total) for bot, total in (b.locator("span").all_text_contents() for b in legend.all())}
    assert ends == {bot: row["raw_total"] for bot, row in run.standings().items()}
    legend.first.press("Enter")
    lines = page.locator("#variant-1 .chart").first.locator(".series path")
    tops = [float(line.get_attribute("d").split()[-1]) for line in lines.all()]
    opacities = lines.evaluate_all("lines => lines.map(line => getComputedStyle(line.parentNode).opacity)")
    assert [opacity == "1" for opacity in opacities] == [top == min(tops) for top in tops]
    assert len(set(lines.evaluate_all("lines => lines.map(line => getComputedStyle(line).strokeDasharray)"))) == 3


def test_every_replay_ends_as_the_export_does(page, run):
    games, deals = run.games(), []
    titles = page.locator("#game option").all_text_contents()
    for index in range(len(titles)):
        page.select_option("#game", index=index)
        page.click("text='End'")
        lines = games[re.search(r"Game (\S+),", page.text_content("#ids"))[1]]
        deals.append(lines[0]["deal_id"])
        sheet = [[number(cell) for cell in row] for row in rows(page, "#sheet")]
        assert sheet == [[line["round"], *(seat["score"] for seat in line["seats"])] for line in lines]
        cards = page.eval_on_selector_all(
            ".seat", "s => s.map(e => [...e.querySelectorAll('.card')].map(c => c.dataset.code))"
        )
        assert cards == [sum(seat["extra_plays"], seat["cards"]) for seat in lines[-1]["seats"]]
        assert max(lines[-1]["seats"], key=lambda seat: seat["score"])["bot"] in page.text_content("#told")
    assert "Fault of shaky" in titles
    assert titles[1] == "The same deal, with the seats rotated"
    assert deals[0] == deals[1]
    swings = (max(s["score"] for s in lines[-1]["seats"]) for lines in games.values() if lines[0]["variant"] == "v")
    assert titles[0].startswith(f"Swing of {2 * (max(swings) - 500)} chips")


def test_the_keys_step_through_a_game(page):
    start = page.text_content("#told")
    page.focus("#felt")
    told = []
    for _ in range(200):
        page.keyboard.press("ArrowRight")
        told.append(page.text_content("#told"))
        if "Game over" in told[-1]:
            break
    assert told[-1].startswith("Round 10 of 10. The bets are settled. Game over")
    for key, wanted in (("ArrowLeft", told[-2]), ("Home", start), ("PageDown", "Round 1 of 10. The bets are settled.")):
        page.keyboard.press(key)
        assert page.text_content("#told") == wanted


def test_a_game_plays_itself_with_pause_and_speed_and_cards_move_unless_motion_is_reduced(visit, run, tmp_path):
    run.stored.replay(run.stored.games(variant="v", limit=1)[0]["game_id"], html=tmp_path / "game.html")
    page = visit(tmp_path / "game.html", reduced_motion="no-preference")
    page.clock.install(time=0)
    page.clock.pause_at(60)
    page.keyboard.press("Space")
    page.clock.run_for(3000)
    page.click("text='Pause'")
    told = page.text_content("#told")
    page.clock.run_for(3000)
    assert page.text_content("#told") == told
    assert told.startswith("Round 1 of") and page.locator(".seat .card").count() >= 2
    page.select_option("#speed", "16")
    page.click("text='Play'")
    page.clock.run_for(15_000)
    assert ("Game over" in page.text_content("#told"), page.text_content("#play")) == (True, "Play")
    deal = """() => {
        for (const key of ["Home", "ArrowRight", "ArrowRight"]) document.querySelector(`[data-key=${key}]`).click();
        return document.getAnimations().length;
    }"""
    assert page.evaluate(deal) == 1
    page.emulate_media(reduced_motion="reduce")
    assert page.evaluate(deal) == 0


def test_a_seats_view_hides_the_other_first_cards_until_the_showdown(visit, run):
    line = next(line for line in run.export() if line["variant"] == "three" and line["round"] == 2)
    file = run.club.folder / "game.html"
    typed("replay", line["game_id"], "--run", run.folder, "--html", file, "--seat", 1, "--round", 2)
    page = visit(file)
    firsts, seen = {seat["cards"][0] for seat in line["seats"]}, set()
    while "Showdown" not in page.text_content("#told"):
        seen |= set(page.eval_on_selector_all(".card", "cards => cards.map(card => card.dataset.code)"))
        assert "bust" not in page.text_content(".seat >> nth=0") + page.text_content(".seat >> nth=2")
        page.click("text='Step'")
    assert seen & firsts == {line["seats"][1]["cards"][0]}
    assert page.locator(".card.back").count() == 0
    assert page.locator(".seat .card:not(.spanish)").count() == 0


@pytest.mark.parametrize("key", ["ArrowRight", "End", "PageDown"])
def test_after_choosing_a_seat_the_keys_move_the_game_and_not_the_menu(page, key):
    page.focus("#seat")
    page.keyboard.press("ArrowDown")
    page.keyboard.press("ArrowRight")
    before = page.text_content("#told")
    page.keyboard.press(key)
    assert page.input_value("#seat") == "0"
    assert page.text_content("#told") != before
    page.keyboard.press("Home")
    for _ in range(3):
        page.keyboard.press("ArrowRight")
    assert [seat.locator(".card.back").count() for seat in page.locator(".seat").all()] == [0, 1]


def test_the_next_game_stays_with_the_bot_whose_view_was_chosen(page):
    page.select_option("#seat", index=1)
    chosen = page.text_content("#seat option:checked")
    page.select_option("#game", label="The same deal, with the seats rotated")
    assert (page.text_content("#seat option:checked"), page.input_value("#seat")) == (chosen, "1")


def test_it_labels_what_a_newcomer_cannot_guess(page, run):
    assert "mean of its ratings in the variants" in page.text_content("#overall")
    assert "blank diagonal is a bot against itself." in page.text_content("#variant-1")
    assert page.text_content("#about") == "Variant v: bank game, 2 seats, 10 rounds."
    assert abs(date.fromisoformat(page.get_attribute("header time", "datetime")) - date.today()).days <= 1
    assert page.locator("article h3.house").all_text_contents() == [
        place["bot"] for place in run.results["overall"] if place["bot"] in ("bold", "at-4")
    ]


def test_a_renamed_copy_or_a_namesake_is_no_house_bot(club):
    club.write("ada.py", (HOUSE / "bold.py").read_bytes())
    club.write("timid.py", "def play(view): return 'hit'")
    assert house_bots(LeagueFile(club.config(["ada.py", "timid.py", HOUSE / "bold.py"])).league) == {"bold"}


def test_an_extra_play_is_labelled(visit, run):
    line = next(line for line in run.export() if any(seat["extra_plays"] for seat in line["seats"]))
    run.stored.replay(line["game_id"], round=line["round"], html=run.club.folder / "extra.html")
    page = visit(run.club.folder / "extra.html")
    page.click("text='Round'")
    assert [seat.locator(".extra").all_text_contents() for seat in page.locator(".seat").all()] == [
        [f"Extra play {n}, earned by 7½" for n, _ in enumerate(seat["extra_plays"], 1)] for seat in line["seats"]
    ]


def test_bots_that_never_met_are_marked(visit, club):
    run = club.league([stands_at(total) for total in range(2, 7)], {"v": BANK | {"max_tables": 5}}, deals=2)
    page = visit(run.folder / "report.html")
    assert page.locator(".heat td:text-is('·')").count() == 2 * (10 - 5)
    assert "· marks two bots that never met" in page.text_content("#variant-1")


def test_hostile_names_stay_text_and_fit_a_phone(visit, club):
    names = ["</script><script>alert(1)</script>", '"><img src=x onerror=alert(1)>', "<!--", "{{ 7 * 7 }}", "x" * 100]
    club.write("rude.py", "def play(view):\n    if view.total == 7: raise ValueError('<iframe>')\n    return 'stand'")
    bots = ["rude.py", *(stands_at(n + 2, name) for n, name in enumerate(names))]
    run = club.league(bots, {"<b>v</b>": BANK}, name="</title><u>", deals=3)
    page = visit(run.folder / "report.html", viewport={"width": 360, "height": 700}, color_scheme="dark")
    assert page.title() == "</title><u>"
    assert {row[1] for row in rows(page, ".standings")} == {"rude", *names}
    for index in range(page.locator("#game option").count()):
        page.select_option("#game", index=index)
        page.click("text='End'")
        assert set(page.locator(".who b").all_text_contents()) < {"rude", *names}
        assert page.evaluate("document.documentElement.scrollWidth") == 360
    assert "ValueError: <iframe>" in page.text_content("#bots")
    assert (page.locator("img, iframe, u, h2 b").count(), page.locator("script").count()) == (0, 3)


@pytest.mark.parametrize(
    ("bots", "options", "says"),
    [
        ([stands_at(4), FIXTURES / "broken/no_play.py"], {}, "too few bots are left"),
        ([stands_at(4, "a"), stands_at(4, "b")], {"deals": 1}, "too few deals"),
        ([stands_at(4), stands_at(5)], {"deals": 1, "rounds": 1300, "chips": 10}, "none that is very long"),
    ],
)
def test_a_run_with_little_to_show(visit, club, bots, options, says):
    run = club.league(bots, {"v": BANK | options})
    assert says in visit(run.folder / "report.html").text_content("main")


def test_report_replaces_only_its_own_pages(run, monkeypatch):
    club = run.club
    monkeypatch.chdir(club.folder)
    for _ in range(2):
        assert typed("report", run.folder, "--out", "copy.html") == "copy.html\n"
    assert (club.folder / "copy.html").read_bytes() == (run.folder / "report.html").read_bytes()
    assert "not a page that arena wrote" in typed("report", run.folder, "--out", "shaky.py", status=2)
    assert "a_secret_line" in (club.folder / "shaky.py").read_text()
    assert "Cannot write no/x.html" in typed("report", run.folder, "--out", "no/x.html", status=1)


def test_a_damaged_or_impossible_cache_of_templates_changes_nothing(run, club):
    def page(cache):
        club.arena("report", run.folder, "--out", "page.html", env={"XDG_CACHE_HOME": str(club.folder / cache)})
        return (club.folder / "page.html").read_bytes()

    page("cache")
    cached = list(club.folder.glob("cache/*/template-*"))
    assert cached
    for number, file in enumerate(cached):
        file.write_bytes(file.read_bytes()[: 20 + 200 * number])
    assert page("cache") == page("page.html/cache") == (run.folder / "report.html").read_bytes()
