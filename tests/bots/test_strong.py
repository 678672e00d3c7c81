"""nash, inferrer, chaser and closer: that they are as strong as they claim, and play anywhere."""

import ast
import io
import json
import math
import os
import runpy
import shutil
import subprocess
import sys
import zipfile
from dataclasses import replace
from itertools import product

import numpy as np
import pytest

from arena import analyze, make_rules, situation, total
from arena.game.solver.equilibrium import solve_bank
from arena.game.solver.tables import table_name, table_text
from arena.game.solver.wins import chances
from arena.league.config.file import LeagueFile
from arena.runner.house import with_table
from arena.runner.snapshot import take_snapshot
from tests.game.solver.strategies import bank_plan, bank_strategies, hit_chance_of
from tests.lab import house
from tests.support import BANK, HOUSE, POINTS, ROOT, stands_at

NASH, INFERRER, CHASER = HOUSE / "nash", HOUSE / "inferrer.py", HOUSE / "chaser.py"
CLOSER = HOUSE / "closer.py"
LATE_BETS = {"bet_after_first_card": True, "matta": "none"}
SHIPPED = {
    table_name(variant.rules): variant.rules
    for config in sorted((ROOT / "configs").glob("*.yaml"))
    for variant in LeagueFile(config).settings.variants
}


def test_nash_has_a_table_for_each_shipped_rule_set_and_no_other():
    assert {path.name for path in (NASH / "tables").iterdir()} == set(SHIPPED)


@pytest.mark.parametrize("name", SHIPPED)
def test_the_committed_table_is_what_the_solver_generates(name):
    """If it fails, run `arena solve --config FILE --tables bots/nash/tables` for each file in configs/."""
    assert (NASH / "tables" / name).read_text("utf-8") == table_text(SHIPPED[name])


@pytest.mark.parametrize("name", [name for name in SHIPPED if name.startswith("bank")])
@pytest.mark.slow
def test_nash_is_exploitable_by_less_than_a_thousandth_of_a_bet(name):
    rules = replace(SHIPPED[name], seats=2)
    ((player, bank),) = bank_strategies(rules, hit_chance_of("nash"))
    assert solve_bank(rules).game.gap(player, bank) < 0.001  # In both roles together.


@pytest.mark.parametrize(
    "options",
    [
        {"bank_stands_at": 2, "ties": "push"},
        {"bank_stands_at": 6.5, "matta": "whole", "reale_pays": 5, "reale_wins_ties": True},
        {"matta": "none", "ties": "push", "exact_pays": 3, "show_exact": True},
    ],
)
@pytest.mark.slow
def test_nash_is_as_good_under_rules_that_it_ships_no_table_for(options):
    rules = make_rules(**options)
    ((player, bank),) = bank_strategies(rules, hit_chance_of("nash"))
    assert solve_bank(rules).game.gap(player, bank) < 0.001


def test_nash_as_bank_follows_the_larger_bets():
    rivals = ["? 6c", "? 3d"]
    hits = [
        hit_chance_of("nash")(situation("6s", rivals=rivals, is_bank=True, bets=bets))
        for bets in ([50, 10, 0], [10, 50, 0])
    ]
    assert hits == [True, False]


@pytest.mark.slow
def test_a_middling_bet_wins_from_nash_just_what_a_mix_of_the_least_and_the_most_would():
    """55 is half way from 10 to 100. So the chips that meet each way for the bank's turn to end must be half way."""
    hit_chance = hit_chance_of("nash")

    def chips_that_meet(cards, bet):
        *drew, last = (
            hit_chance(situation(cards[:size], rivals=["?"], is_bank=True, bets=[bet, 0], **LATE_BETS))
            for size in range(1, len(cards) + 1)
        )
        return bet * math.prod(drew) * (1 - last)

    hands = [[f"{a}c", f"{b}d", f"{c}s"][:size] for a, b, c in product("J12345", repeat=3) for size in (1, 2, 3)]
    hands = [hand for hand in hands if total(hand) < 7.5]
    least, middle, most = ([chips_that_meet(hand, bet) for hand in hands] for bet in (10, 55, 100))
    assert middle == pytest.approx([(low + high) / 2 for low, high in zip(least, most, strict=True)], abs=1e-6)
    assert [10 * low for low in least] != pytest.approx(most)


@pytest.mark.slow
def test_no_house_bot_beats_nash_at_level_bets(club):
    config = club.config([HOUSE / "*"], {"v": {**BANK, "max_bet": 10}}, deals=500)
    leads = club.run(config, "--gauntlet", "nash").results["variants"]["v"]["crosstable"]["nash"]
    assert len(leads) >= 8
    assert [rival for rival, lead in leads.items() if lead["real"] and lead["lead"] < 0] == []
    assert leads["counter"]["real"]


@pytest.mark.slow
def test_the_inferrer_beats_the_plain_counter(club):
    run = club.league([INFERRER, HOUSE / "counter.py"], deals=300)
    assert run.standings()["inferrer"]["low"] > 0


def test_the_inferrer_reads_a_rivals_draws():
    """Both rivals show 2½. The one who drew again after a 2 cannot have much face down."""
    hits = [
        hit_chance_of("inferrer")(situation("5c", rivals=[shown], is_bank=True)) for shown in ("? Jc 2c", "? 2c Jc")
    ]
    assert hits == [True, False]


@pytest.mark.slow
def test_the_chaser_wins_more_points_games_than_standing_at_four(club):
    run = club.league([CHASER, stands_at(4)], {"v": POINTS}, deals=2500, rank_by="wins")
    assert run.standings()["chaser"]["low"] > 0.5


@pytest.mark.parametrize(("cards", "scores", "hits"), [("6c", [64, 55], True), ("3c", [54, 58], False)])
def test_the_chaser_plays_the_last_round_by_the_score(cards, scores, hits):
    view = situation(cards, rivals=["?"], game="points", round=12, scores=scores)
    assert hit_chance_of("chaser")(view) == hits


@pytest.mark.parametrize(("scores", "chips"), [([470, 530], 31), ([530, 470], 10), ([350, 650], 76)])
def test_the_closers_last_bet_is_just_enough(scores, chips):
    """150 chips down, only a reale will do."""
    assert house("closer")["bet"](situation(rank_by="wins", round=10, scores=scores)) == chips


@pytest.mark.parametrize(("cards", "scores", "hits"), [("7c", [64, 55], True), ("3c", [50, 55], False)])
def test_the_closer_draws_by_the_score(cards, scores, hits):
    last_round = {"rivals": ["?"], "game": "points", "round": 12, "scores": scores}
    assert hit_chance_of("closer")(situation(cards, rank_by="wins", **last_round)) == hits
    assert hit_chance_of("closer")(situation(cards, rank_by="score", **last_round)) != hits


@pytest.mark.parametrize(
    "options",
    [
        {"rounds": 10_000},
        {"min_bet": 1, "max_bet": 1, "chips": 1},
        {"min_bet": 7, "max_bet": 10**9, "chips": 10**9, "bank_passes": "never", "reale_pays": 1000},
        {"seats": 5, "min_bet": 95, "chips": 97},
    ],
)
def test_the_closer_bets_legally_under_any_rules(options):
    rules = make_rules(**options)
    view = situation(rules=rules, rank_by="wins", round=min(rules.rounds, 7))
    chips = house("closer")["bet"](view)
    assert type(chips) is int and view.min_bet <= chips <= view.max_bet


@pytest.mark.slow
def test_the_closer_wins_58_in_100_bank_games_against_the_chaser():
    assert chances(make_rules(), bank_plan("chaser"), bank_plan("closer")).start >= 0.58


@pytest.mark.parametrize(
    "variant",
    [
        {**BANK, "seats": 12, "matta": "whole", "bank_passes": "on_reale", "rounds": 4},
        pytest.param(  # These rules take long to solve.
            {**BANK, **LATE_BETS, "seats": 3, "chips": 25, "rank_by": "wins", "reale_pays": 9, "ties": "push"},
            marks=pytest.mark.slow,
        ),
        {**POINTS, "seats": 6, "exact_points": 1000, "rounds": 6, "rank_by": "wins"},
        {**POINTS, "seats": 3, "rounds": 60, "exact_points": 7.5, "extra_play": "none", "rank_by": "wins"},
    ],
)
def test_they_play_unusual_tables_without_a_fault(club, variant):
    paths = ([CLOSER, NASH, INFERRER, CHASER] * 3)[: variant["seats"]]
    run = club.league(
        [{"path": str(path), "name": f"bot-{n}"} for n, path in enumerate(paths)], {"v": variant}, deals=5
    )
    assert [row["faults"] for row in run.standings().values()] == [0] * variant["seats"]


@pytest.mark.parametrize("path", [NASH / "bot.py", INFERRER, CHASER, CLOSER])
def test_they_use_only_the_standard_library_and_what_arena_makes_public(path):
    nodes = list(ast.walk(ast.parse(path.read_bytes())))
    modules = [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
    modules += [node.module for node in nodes if isinstance(node, ast.ImportFrom)]
    assert set(modules) <= {*sys.stdlib_module_names, "arena"}
    assert not [node.attr for node in nodes if isinstance(node, ast.Attribute) and node.attr.startswith("_")]


@pytest.mark.slow
def test_nash_bets_by_its_first_card_and_beats_a_bot_that_does_so_plainly(club):
    """A plain bettor gives its hand away. The run's own folder repeats it, with nothing cached."""
    plain = """
        def play(view): return "hit" if view.total < 5 else "stand"
        def bet(view): return view.max_bet if view.total == 7 else view.min_bet
    """
    bots = [NASH, club.write("plain.py", plain)]
    run = club.league(bots, {"v": {**BANK, **LATE_BETS}}, deals=500)
    assert run.standings()["nash"]["low"] > 0
    again = club.run(run.folder / "config.yaml", env={"XDG_CACHE_HOME": str(club.folder / "no-cache")})
    assert again.results["variants"] == run.results["variants"]


def test_nash_is_analyzed_with_the_table_of_the_rules():
    result = analyze("nash", rule=LATE_BETS | {"bank_stands_at": 5})
    assert result.loss < 0.001 and result.mean_bet == pytest.approx(result.best_bet) and result.mean_bet > 20


def test_nash_bets_the_most_where_the_player_has_the_edge():
    bet = runpy.run_path(NASH / "bot.py")["bet"]
    assert (bet(situation(bank_stands_at=1)), bet(situation())) == (100, 10)


def test_any_copy_of_nash_gets_the_table_and_keeps_its_cards(tmp_path):
    (tmp_path / "bot.py").write_text("from vendor.bot import play")
    shutil.copytree(NASH, tmp_path / "vendor")
    bot, rules = take_snapshot(tmp_path), make_rules(bank_stands_at=1)
    seated = with_table(bot, rules)
    with zipfile.ZipFile(io.BytesIO(seated.archive)) as files:
        assert json.loads(files.read("vendor/tables/bank-any-bank-2-1.json"))["bet"] == {"": 1}
    assert seated.fingerprint == bot.fingerprint and seated.snapshot != bot.snapshot


@pytest.mark.parametrize("own", ["bank-any-bank-2-1.json", "BANK-any-bank-2-1.json/notes.txt"])
def test_no_file_of_a_bots_own_is_replaced_by_a_table(tmp_path, own):
    path = shutil.copytree(NASH, tmp_path / "nash") / "tables" / own
    path.parent.mkdir(exist_ok=True)
    path.write_text("{}")
    for bot in (take_snapshot(tmp_path / "nash"), take_snapshot(INFERRER)):
        assert with_table(bot, make_rules(bank_stands_at=1)) is bot


@pytest.mark.slow
def test_a_solution_is_the_same_to_the_last_digit_on_an_older_processor(tmp_path):
    """Under these rules, learning blows up a difference in the last digit to tenths of a chance."""
    rules = next(rules for rules in SHIPPED.values() if rules.show_exact)
    code = (
        "import sys; from arena import Rules; from arena.game.solver.equilibrium import solve_bank; "
        f"best = solve_bank({rules!r}); sys.stdout.buffer.write(best.player.draws.tobytes() + best.bank.tobytes())"
    )
    newer = " ".join(np.show_config("dicts")["SIMD Extensions"].get("found", []))
    oldest = {"OPENBLAS_CORETYPE": "Nehalem", "NPY_DISABLE_CPU_FEATURES": newer, "XDG_CACHE_HOME": str(tmp_path)}
    best, there = solve_bank(rules), subprocess.check_output([sys.executable, "-c", code], env=os.environ | oldest)
    assert there == best.player.draws.tobytes() + best.bank.tobytes()
