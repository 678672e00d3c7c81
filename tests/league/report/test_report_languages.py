"""The ranked tables, the report, its viewer and the cup, in other languages."""

import json
import re

import pytest
from msgspec import structs
from wcwidth import wcswidth

import arena
from arena.coach.review import review_stored
from arena.language import current_language, speaking
from arena.league.model import League
from arena.league.ranking.summary import RankWarning
from arena.league.replay.search import render_list
from arena.league.report.columns import results_json
from arena.league.report.page import public_report, write_game_page
from arena.league.report.wording import warning_messages
from arena.league.store import Store
from tests.made_up import MADE_UP, unmarked, unmarked_on
from tests.support import BANK, HOUSE, POINTS, Club, stands_at

BOTS = {
    "wild": "def play(view): return 9 if view.total == 3 else 'stand'\ndef bet(view): return view.max_bet",
    "quits": "import os\ndef play(view): os._exit(3)",
}
NAMES = ("wild", "quits", "low", "threshold", "league", "arena", "SHA-256", "hit", "stand", "play", "ms")
PHONE = {"viewport": {"width": 360, "height": 700}}


def without_ids(text):
    """Nor the cards' codes."""
    return re.sub(r"\b[0-9a-f]{8,}\b|\b[JNK][dcsb]\b", "", text)


def left_on(page):
    return unmarked_on(without_ids(page.content()), *NAMES)


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    """Its league file asks for Italian."""
    club = Club(tmp_path_factory.mktemp("languages"))
    bots = [stands_at(2, "low"), HOUSE / "threshold.py", *(club.write(f"{n}.py", code) for n, code in BOTS.items())]
    variants = {"b": BANK | {"rounds": 3}, "p": POINTS | {"rounds": 2, "rank_by": "wins"}}
    return club.league(bots, variants, deals=30, language="it").stored


@pytest.fixture
def pages_follow_the_command(monkeypatch):
    monkeypatch.setattr(League, "page_language", property(lambda league: current_language()))


def test_all_that_is_printed_is_marked(run):
    games = run.games(faults=True, limit=2)
    with speaking(MADE_UP):
        texts = [run.text(ranking=ranking, details=True) for ranking in ("rating", "head_to_head", "field")]
        texts += [run.text("markdown"), run.text("markdown", crosstable=True), *run.notes(), render_list(games)]
        replays = [run.replay(game["game_id"], seat=seat) for game in games for seat in (None, 0)]
        cup = arena.cup(run, games=2)
        text = "\n".join([*texts, *map(str, replays), str(cup)]).replace(str(run.folder), "")
        assert unmarked(without_ids(re.sub(r"logs/\S+", "", text)), *NAMES) == []
        for result in (run, replays[0], cup):
            assert unmarked_on(without_ids(result._repr_html_()), *NAMES) == []


@pytest.mark.parametrize(
    ("language", "header", "size", "dealt"),
    [
        (
            "es",
            "puesto bot valoración intervalo 95% fichas/partida fallos",
            "3 mesas de 30 repartos",
            "carta tapada.",
        ),
        ("it", "pos. bot valutazione intervallo 95% fiches/partita falli", "3 tavoli da 30 smazzate", "carta coperta."),
    ],
)
def test_the_terminal_has_the_commands_words_and_numbers_within_its_width(run, language, header, size, dealt):
    game, best = run.games(variant="b")[0]["game_id"], run.standings()[0]
    with speaking(language):
        table, story = run.text(details=True), str(run.replay(game, seat=0))
    assert header in " ".join(table.split()) and size in table and dealt in story
    assert f"{best['rating']:.1%}".replace(".", ",") in table
    assert [line for line in (table + story).split("\n") if wcswidth(line) > 80 and str(run.folder) not in line] == []


def test_the_command_replay_tells_a_game_in_the_readers_language(run, club):
    said = club.arena("replay", run.games(variant="b")[0]["game_id"], "--run", run.folder, "--lang", "es").stdout
    assert said.startswith("Partida ") and "== Ronda 1 de 3 ==" in said


def test_json_and_csv_are_the_same_in_every_language(run):
    def for_programs():
        game = run.games(faults=True)[0]["game_id"]
        csv = [run.text("csv"), run.text("csv", crosstable=True), run.text("csv", overall=True)]
        return run.results(), csv, run.games(), run.replay(game).to_dict(), arena.cup(run, games=2).to_dict()

    with speaking("es"):
        spanish = for_programs()
    assert spanish == for_programs() and "All cards are shown." in spanish[3]["text"]


def test_a_warning_is_translated_but_not_in_json(run):
    league, upset = run._ranked(), RankWarning(kind="beaten_from_below", bot="a", others=("b", "c"))
    warned = structs.replace(league.variants[0], warnings=[upset])
    with speaking("es"):
        assert warning_messages(warned) == ["a está por delante de b y c, que le ganan con claridad en el cara a cara."]
        (warning,) = results_json(structs.replace(league, variants=[warned]))["variants"]["b"]["warnings"]
    assert warning["message"] == "a ranks above b and c, which really beat it head to head."


def test_written_pages_follow_the_league_file(run, tmp_path):
    with speaking("es"):
        assert "Asientos" in str(run.replay(run.games()[0]["game_id"], html=tmp_path / "game.html"))
        assert "gana la copa" in str(arena.cup(run, games=2, out=tmp_path / "cup.html"))
        run.report(tmp_path / "aliased.html", public=True, aliases=True)
    assert "<h1>Campionato</h1>" in (tmp_path / "aliased.html").read_text("utf-8")
    for path in (run.folder / "report.html", *tmp_path.glob("*.html")):
        page = path.read_text("utf-8")
        assert '<html lang="it">' in page and "Sette e mezzo" in page
        assert not re.search(r'style="[^"]*\d,\d|\b(x|y|d)="[^"]*\d,\d', page)


def test_a_public_report_is_redrawn_for_a_reader_of_another_language(run):
    written = run.report(public=True).read_bytes()
    with speaking("it"):
        assert public_report(run.folder) == written
    with speaking(MADE_UP):
        page = public_report(run.folder).decode()
    assert unmarked_on(page, *NAMES) == [] and '"scenes"' not in page


@pytest.mark.usefixtures("pages_follow_the_command")
def test_all_that_the_scripts_show_is_marked(run, visit, tmp_path):
    with speaking(MADE_UP):
        run.report(tmp_path / "report.html")
        arena.cup(run, games=2, out=tmp_path / "cup.html")
    page = visit(tmp_path / "report.html", **PHONE)
    for game in range(page.locator("#game option").count()):
        page.select_option("#game", index=game)
        assert left_on(page) == []
    page = visit(tmp_path / "cup.html", **PHONE)
    for key in ("ArrowRight", "ArrowRight", "PageDown", "End", "End"):
        page.keyboard.press(key)
        assert left_on(page) == []


def test_the_viewer_tells_a_game_as_the_terminal_does_and_reviews_it_with_commas(run, visit, tmp_path):
    game_id = run.games(variant="p", bot="low")[0]["game_id"]
    with Store(run.folder) as store:
        match, game = store.find_game(game_id)
        review = review_stored(structs.replace(store.variant("p"), rank_by="score"), match, game)
        write_game_page(store, match, game, None, 1, tmp_path / "game.html", review)
    with speaking("it"):
        story = " ".join(str(run.replay(game_id)).split())
    page = visit(tmp_path / "game.html", **PHONE)
    for _ in json.loads(page.text_content("#games"))[0]["scenes"][0]["steps"]:
        assert page.evaluate("document.getElementById('told').childNodes[1].data") in story
        page.keyboard.press("ArrowRight")
    page.keyboard.press("m")
    assert re.search(r"Costa in media \d+,\d\d punti\.", page.text_content("#told"))
    assert page.evaluate("document.documentElement.scrollWidth") == 360
