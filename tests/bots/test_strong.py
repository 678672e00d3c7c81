"""nash, inferrer and chaser: that they are as strong as they claim, and play anywhere."""

import ast
import json
import os
import runpy
import shutil
import subprocess
import sys
from dataclasses import replace

import pytest

from arena import analyze, make_rules, situation, solve
from arena.config.league import load_settings
from arena.model.league import Variant
from arena.model.snapshot import take_snapshot
from arena.report.solve_text import missing_tables
from arena.solver.solution import solve_bank
from arena.solver.tables import table_name, table_text
from tests.solver.strategies import bank_strategies, hit_chance_of
from tests.support import BANK, HOUSE, POINTS, ROOT, stands_at

NASH, INFERRER, CHASER = HOUSE / "nash", HOUSE / "inferrer.py", HOUSE / "chaser.py"
SHIPPED = {
    table_name(variant.rules): variant.rules
    for config in sorted((ROOT / "configs").glob("*.yaml"))
    for variant in load_settings(config).variants
}


def test_nash_has_a_table_for_each_shipped_rule_set_and_no_other():
    assert {path.name for path in (NASH / "tables").iterdir()} == set(SHIPPED)


@pytest.mark.parametrize("name", SHIPPED)
def test_the_committed_table_is_what_the_solver_generates(name):
    """If it fails, run `arena solve --config FILE --tables bots/nash/tables` for each file in configs/."""
    committed, fresh = json.loads((NASH / "tables" / name).read_bytes()), json.loads(table_text(SHIPPED[name]))
    assert {role: list(rows) for role, rows in committed.items()} == {role: list(rows) for role, rows in fresh.items()}
    for role, rows in fresh.items():
        for known, (stand_at, exceptions) in rows.items():
            our_stand_at, ours = committed[role][known]
            assert our_stand_at == stand_at
            # Another machine's rounding may move a chance by a hundredth, and so into or out of the exceptions.
            for hand in ours.keys() | exceptions.keys():
                usual = round(ours.get(hand, exceptions.get(hand)))
                assert ours.get(hand, usual) == pytest.approx(exceptions.get(hand, usual), abs=0.011), (known, hand)
                assert (hand in ours and hand in exceptions) or usual != ours.get(hand, exceptions.get(hand))


@pytest.mark.parametrize("name", [name for name in SHIPPED if name.startswith("bank")])
def test_nash_is_exploitable_by_less_than_a_thousandth_of_a_bet(name):
    rules = replace(SHIPPED[name], seats=2)
    ((player, bank),) = bank_strategies(rules, hit_chance_of("nash"))
    assert solve_bank(rules).game.gap(player, bank) < 0.001  # In both roles together.


def test_nash_falls_back_to_a_table_that_is_safe_against_any_fixed_bank():
    for stands in (2, 4, 6.5):
        rules = make_rules(bank_stands_at=stands, ties="push")
        ((player, bank),) = bank_strategies(rules, hit_chance_of("nash"))
        assert solve_bank(rules).game.value(player, bank) > -0.1485


def test_nash_as_bank_follows_the_larger_bets():
    rivals = ["? 6c", "? 3d"]
    hits = [
        hit_chance_of("nash")(situation("6s", rivals=rivals, is_bank=True, bets=bets))
        for bets in ([50, 10, 0], [10, 50, 0])
    ]
    assert hits == [True, False]


def test_no_house_bot_beats_nash_at_level_bets(club):
    config = club.config([HOUSE / "*"], {"v": {**BANK, "max_bet": 10}}, deals=500)
    leads = club.run(config, "--gauntlet", "nash").results["variants"]["v"]["crosstable"]["nash"]
    assert len(leads) >= 8
    assert [rival for rival, lead in leads.items() if lead["real"] and lead["lead"] < 0] == []
    assert leads["counter"]["real"]


def test_the_inferrer_beats_the_plain_counter(club):
    run = club.league([INFERRER, HOUSE / "counter.py"], deals=300)
    assert run.standings()["inferrer"]["low"] > 0


def test_the_inferrer_reads_a_rivals_draws():
    """Both rivals show 2½. The one who drew again after a 2 cannot have much face down."""
    hits = [
        hit_chance_of("inferrer")(situation("5c", rivals=[shown], is_bank=True)) for shown in ("? Jc 2c", "? 2c Jc")
    ]
    assert hits == [True, False]


def test_the_chaser_wins_more_points_games_than_standing_at_four(club):
    run = club.league([CHASER, stands_at(4)], {"v": POINTS}, deals=2500, rank_by="wins")
    assert run.standings()["chaser"]["low"] > 0.5


@pytest.mark.parametrize(("cards", "scores", "hits"), [("6c", [64, 55], True), ("3c", [54, 58], False)])
def test_the_chaser_plays_the_last_round_by_the_score(cards, scores, hits):
    view = situation(cards, rivals=["?"], game="points", round=12, scores=scores)
    assert hit_chance_of("chaser")(view) == hits


@pytest.mark.parametrize(
    "variant",
    [
        {**BANK, "seats": 12, "matta": "whole", "ties": "push", "bank_passes": "on_reale", "rounds": 4},
        {**BANK, "seats": 3, "chips": 25, "bet_after_first_card": True, "rank_by": "wins", "reale_pays": 9},
        {**POINTS, "seats": 6, "exact_points": 1000, "rounds": 6},
        {**POINTS, "seats": 3, "rounds": 60, "exact_points": 7.5, "extra_play": "none"},
    ],
)
def test_they_play_unusual_tables_without_a_fault(club, variant):
    paths = [NASH, INFERRER, CHASER] * (variant["seats"] // 3)
    run = club.league(
        [{"path": str(path), "name": f"bot-{n}"} for n, path in enumerate(paths)], {"v": variant}, deals=5
    )
    assert [row["faults"] for row in run.standings().values()] == [0] * variant["seats"]


@pytest.mark.parametrize("path", [NASH / "bot.py", INFERRER, CHASER])
def test_they_use_only_the_standard_library_and_the_view(path):
    nodes = list(ast.walk(ast.parse(path.read_bytes())))
    modules = [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
    modules += [node.module for node in nodes if isinstance(node, ast.ImportFrom)]
    assert set(modules) <= sys.stdlib_module_names
    assert not [node.attr for node in nodes if isinstance(node, ast.Attribute) and node.attr.startswith("_")]


def test_nash_says_when_it_has_no_table_and_is_perfect_once_it_has(club):
    """Having seen its card, a player should bet the most on a good one."""
    rule, folder = {"bet_after_first_card": True, "bank_stands_at": 5, "matta": "none"}, club.folder / "copy"
    shutil.copytree(NASH, folder)
    variants = [Variant("usual", make_rules()), Variant("late", make_rules(**rule))]
    (notice,) = missing_tables([take_snapshot(folder), take_snapshot(INFERRER)], variants)
    assert notice.startswith("copy has no table for the rules of late,")
    solve(rule=rule, variant="bank", tables=folder / "tables")
    assert missing_tables([take_snapshot(folder)], variants) == []
    result = analyze(folder, rule=rule)
    assert result.loss < 0.001 and result.mean_bet == pytest.approx(result.best_bet) and result.mean_bet > 20


def test_nash_bets_the_most_where_the_player_has_the_edge(club):
    shutil.copytree(NASH, club.folder / "nash")
    solve(rule={"bank_stands_at": 1}, variant="bank", tables=club.folder / "nash" / "tables")
    bet = runpy.run_path(club.folder / "nash" / "bot.py")["bet"]
    assert (bet(situation(bank_stands_at=1)), bet(situation())) == (100, 10)


def test_a_table_is_the_same_whichever_processor_multiplies_the_matrices(tmp_path):
    """Under these rules, learning blows up a difference in the last digit to tenths of a chance."""
    rules = next(rules for rules in SHIPPED.values() if rules.show_exact)
    code = f"from arena import Rules; from arena.solver.tables import table_text; print(table_text({rules!r}), end='')"
    oldest = os.environ | {"OPENBLAS_CORETYPE": "Nehalem", "XDG_CACHE_HOME": str(tmp_path)}
    assert subprocess.check_output([sys.executable, "-c", code], env=oldest, text=True) == table_text(rules)
