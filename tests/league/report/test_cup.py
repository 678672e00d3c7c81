"""The cup: its bracket, which games it takes, and the show in a real browser."""

import json
import shutil

import pytest

import arena
from arena.league.report.cup import bracket
from tests.support import BANK, FIXTURES, POINTS, Club, stands_at
from tests.typed import typed

RUDE = "</script><b>\tat-2"
SHORT = {**BANK, "rounds": 2}
VARIANTS = {
    "three": {**POINTS, "seats": 3, "rounds": 3, "max_tables": 2},
    "v": SHORT,
    "wins": {**POINTS, "rounds": 2, "rank_by": "wins"},
}
BOTS = [stands_at(2, RUDE), stands_at(4), stands_at(5), stands_at(6), stands_at(7)]


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    return Club(tmp_path_factory.mktemp("cup")).league(BOTS, VARIANTS, deals=12)


def ties_of(cup):
    return [tie for ties in cup.rounds for tie in ties if tie.decided_by != "bye"]


@pytest.mark.quick
def test_the_best_seeds_get_the_byes_and_meet_last():
    assert bracket(8) == [0, 7, 3, 4, 1, 6, 2, 5]
    assert bracket(5) == [0, None, 3, 4, 1, None, 2, None]
    assert bracket(2) == [0, 1]


@pytest.mark.parametrize("variant", ["v", "wins"])
def test_a_tie_is_its_pairs_first_deals_in_both_seatings_until_one_leads(run, variant):
    before, games = (run.folder / "run.sqlite").read_bytes(), run.games()
    cup = arena.cup(run.stored, variant=variant, games=2)
    assert cup.seeds == list(run.standings(variant))
    assert [tie.bots for tie in cup.rounds[0]] == [[cup.seeds[n] for n in tie] for tie in ([0], [3, 4], [1], [2])]
    for earlier, later in zip(cup.rounds, cup.rounds[1:], strict=False):
        assert [tie.winner for tie in earlier] == [bot for tie in later for bot in tie.bots]
    assert [cup.champion] == [tie.winner for tie in cup.rounds[-1]]
    for tie in ties_of(cup):
        ends = [games[game_id][-1] for game_id in tie.game_ids]
        assert [int(end["deal_id"].split("-")[1]) for end in ends] == [n // 2 for n in range(len(ends))]
        assert [end["seats"][0]["bot"] for end in ends[::2]] == [end["seats"][1]["bot"] for end in ends[1::2]]
        scores = [{seat["bot"]: seat["score"] for seat in end["seats"]} for end in ends]
        gaps = [score[tie.bots[0]] - score[tie.bots[1]] for score in scores]
        gaps = [(gap > 0) - (gap < 0) for gap in gaps] if variant == "wins" else gaps
        assert not any(sum(gaps[:n]) for n in range(2, len(gaps), 2))
        assert sum(gaps) and tie.winner == tie.bots[sum(gaps) < 0]
    assert any(len(tie.game_ids) > 2 for tie in ties_of(cup))
    assert (run.folder / "run.sqlite").read_bytes() == before


def test_a_pair_that_never_met_plays_the_games_that_the_seed_gives_it(run, club):
    gauntlet = club.play(club.config(BOTS[1:4], {"v": SHORT}, deals=12), gauntlet="at-6")
    (tie,) = (tie for tie in ties_of(arena.cup(gauntlet.stored)) if tie.new_games)
    assert set(tie.bots) == {"at-4", "at-5"}
    ends = [run.games()[game_id][-1]["seats"] for game_id in tie.game_ids]
    assert tie.scores == [sum(s["score"] - 500 for end in ends for s in end if s["bot"] == bot) for bot in tie.bots]


def test_bots_that_play_alike_play_on_past_the_runs_deals_and_then_the_higher_seed_wins(club):
    run = club.league([stands_at(4, "a"), stands_at(4, "b")], {"v": SHORT}, deals=6)
    ((tie,),) = arena.cup(run.stored).rounds
    assert (tie.decided_by, tie.winner, len(set(tie.game_ids)), tie.new_games) == ("seeding", "a", 24, 12)


def test_a_bot_that_is_disqualified_in_a_new_match_forfeits(club):
    source = """
        import os

        def play(view):
            return "hit" if view.total < 4 else "stand"

        def round_over(view):
            if any(seat.bet == 77 for seat in view.seats):
                os._exit(1)
    """
    odd = "def play(view): return 'stand'\ndef bet(view): return 77"
    bots = [club.write("frail.py", source), club.write("odd.py", odd), stands_at(7.5)]
    run = club.play(club.config(bots, {"v": SHORT}, deals=6), gauntlet="at-7.5")
    ((tie,),) = (cup := arena.cup(run.stored, size=2, out=club.folder / "cup.html")).rounds
    assert (set(tie.bots), tie.decided_by, cup.champion) == ({"frail", "odd"}, "forfeit", "odd")


@pytest.mark.parametrize("version", ["v1", "v2", "v3"])
def test_an_old_run_has_a_cup_on_its_own_games(tmp_path, version):
    run = arena.open_run(shutil.copytree(FIXTURES / "stored" / version, tmp_path / "run"))
    (tie,) = ties_of(arena.cup(run, size=2, games=2))
    assert set(tie.game_ids[:2]) < {line["game_id"] for line in run.export()}


@pytest.mark.parametrize(
    ("options", "says"),
    [
        (["--variant", "three"], "These have two: v, wins"),
        (["--variant", "win"], "wins"),
        (["--games", 3], "even number"),
        (["--size", 1], "size"),
        (["--games", 2000], "the limit is 10,000"),
        (["--out", __file__], "not a page that arena wrote"),
    ],
)
def test_what_cannot_be_a_cup_is_refused(run, options, says):
    assert says in typed("cup", run.folder, *options, status=2)


def test_the_show_plays_itself_to_the_champion_and_gives_no_result_away(run, visit, tmp_path):
    out = tmp_path / "cup.html"
    cup = json.loads(typed("cup", run.folder, "--out", out, "--games", 2, "--format", "json"))
    assert typed("cup", run.folder, "--out", out, "--games", 2) == f"{out}\n"
    page = visit(out, viewport={"width": 1280, "height": 720})
    page.clock.install(time=0)
    page.clock.pause_at(600)
    page.reload()
    assert "decided by the cards. It changes no rank and no mark" in page.inner_text("main")
    assert page.locator(".round:last-child .bot-name").count() == 0
    page.clock.run_for(5000)
    page.click("text='Pause'")
    told = page.inner_text("#told")
    page.clock.run_for(5000)
    assert page.inner_text("#told") == told and page.locator(".seat .card").count() > 0
    assert page.evaluate("document.documentElement.scrollHeight") == 720
    for _ in cup["rounds"][0][1]["game_ids"]:
        page.keyboard.press("PageDown")
    scores = [int(score) for score in page.locator("#board strong").all_text_contents()]
    assert scores == cup["rounds"][0][1]["scores"]
    page.set_viewport_size({"width": 360, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    page.select_option("#speed", "16")
    page.click("text='Play'")
    page.clock.run_for(120_000)
    assert page.inner_text("#headline") == f"{cup['champion']} wins the cup"
    winners = [tie["winner"].replace("\t", "\\t") for ties in cup["rounds"] for tie in ties]
    assert (page.locator(".won .bot-name").all_text_contents(), page.inner_text("#play")) == (winners, "Play")
