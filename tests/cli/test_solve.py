import json
import os
import runpy
import shutil
from pathlib import Path

import pytest

import arena
from arena import situation
from tests.support import BANK, HOUSE, POINTS, ROOT


def solve(**options):
    return arena.solve(**options).to_dict()


def by_command(club, *args, **options):
    return json.loads(club.arena("solve", *args, "--format", "json", **options).stdout)


def test_the_default_is_the_bank_game_at_equilibrium(club):
    result = solve()
    assert result["value"] == -result["bank_edge"] == pytest.approx(-0.1485, abs=0.0002)
    assert result["exploitability"] < 1e-5
    assert {row["stand_at"]: round(row["worst_value"], 5) for row in result["thresholds"]}[5] == -0.18672
    player, bank = result["charts"]
    assert (player["rows"]["matta"], player["rows"]["7"]) == ({"matta": 1}, {"7": 0})
    assert (bank["rows"]["7"]["7"], bank["rows"]["0"]["7"]) == (1, 0)

    done = club.arena("solve")
    assert "the bank's edge is 14.8" in done.stdout and "ignores the order" in " ".join(done.stdout.split())
    assert max(map(len, done.stdout.split("\n"))) <= 80
    assert "siete-y-medio" in done.stderr


def test_the_points_game():
    result = solve(variant="siete-y-medio")
    assert (round(result["value"], 6), result["bank_edge"]) == (5.187924, None)
    assert result["charts"][0]["rows"] == {"any": {f"{n / 2:g}": int(n < 8) for n in range(1, 15)}}
    assert "5.187924 points a round" in str(arena.solve(variant="siete-y-medio"))


def test_a_variant_of_a_config_and_a_changed_rule(club):
    config = club.config([], {"first": POINTS, "fixed\x1b[2J": {**BANK, "bank_stands_at": 5}})
    result = arena.solve(config=config, variant="fixed\x1b[2J")
    assert round(result.value, 5) == -0.08458
    chosen = "--config", config, "--variant", "fixed\x1b[2J"
    changed = by_command(club, *chosen, "--rule", "matta=Whole", "--rule", "reale_wins_ties=true")
    assert round(100 * changed["value"], 2) == -11.45  # Published by the BrisMaster project.
    text = str(result)
    assert "\x1b" not in text and "The bank:" not in text


@pytest.mark.parametrize(
    ("variant", "options"),
    [
        ({"rank_by": "wins", "rounds": 101}, "--rule rounds=100"),
        ({"seats": 4}, "--rule seats=2"),
        ({"rank_by": "wins", "seats": 4, "rounds": 2}, "--rule seats=2"),
    ],
)
def test_a_variant_that_is_not_solved_gets_no_figures_and_is_told_the_nearest_that_is(club, variant, options):
    config = club.config([], {"v": {**BANK, "bank_stands_at": 5, **variant}})
    result = arena.solve(config=config)
    assert (result.value, result.bank_edge, result.charts, result.thresholds) == (None, None, [], [])
    assert " ".join(str(result).split()).endswith(f"add {options}.") and options in result._repr_html_()
    with pytest.raises(arena.ArenaError, match="no best play"):
        result.policy(situation("4c"))


def test_by_wins_it_shows_how_to_bet_and_draw_and_says_what_is_exact():
    result = arena.solve(rule={"rank_by": "wins", "rounds": 2, "bank_stands_at": 5})
    whole = result.to_dict()["whole_game"]
    chances, bets, draws = whole["charts"]
    assert (result.value, whole["method"], whole["rounds_left"]) == (None, "exact", [2, 1])
    assert [bets["rows"][lead][1] for lead in ("50", "0", "-50", "-100")] == [None, 10, 26, 51]
    assert (chances["rows"]["50"][1], draws["rows"]["50"][1], draws["shows"]) == (1, None, "stands_at")
    assert "are exact" in " ".join(str(result).split()) and "What to bet" in result._repr_html_()

    points = arena.solve(variant={**POINTS, "rank_by": "wins", "rounds": 2})
    as_dealer = points.whole_game.charts[-1].rows
    assert as_dealer["4"][1] < as_dealer["0"][1] < as_dealer["-4"][1]
    assert "not exact" in " ".join(str(points).split())


def test_the_picture_fits_a_terminal_whatever_the_bets():
    rule = {"rank_by": "wins", "bank_stands_at": 5, "rounds": 4, "chips": 10**9, "max_bet": 10**8}
    text = str(arena.solve(rule=rule))
    assert max(map(len, text.split("\n"))) <= 80 and "interpolated" in text and "are exact" not in text


def test_the_policy_is_that_of_the_rules_that_were_solved():
    behind = situation("7c", rivals=["? 7s 2c"], game="points", round=2, scores=[9, 0])
    variant = {**POINTS, "rounds": 2}
    assert [arena.solve(variant={**variant, "rank_by": by}).policy(behind) for by in ("score", "wins")] == [0, 1]
    policy = arena.solve().policy
    assert policy(situation("4c")) == pytest.approx(0.69, abs=0.02)
    assert arena.solve(rule="bank_stands_at=6").policy(situation("5c", rivals=["?"], is_bank=True)) == 1
    for view, words in (behind, "does not fit"), (situation(), "no choice"):
        with pytest.raises(arena.ArenaError, match=words):
            policy(view)


def test_bets_that_follow_the_first_card():
    rules = ["bet_after_first_card=true", "bank_stands_at=5"]
    result = solve(rule=rules)
    assert [card for card, chance in result["high_bets"].items() if chance] == ["0.5", "6", "7", "matta"]
    assert result["mean_bet"] == pytest.approx(10 + 90 * 20 / 40)
    assert "the player's edge" in " ".join(str(arena.solve(rule=rules)).split())


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"rule": "mata=none"}, "Did you mean 'matta'"),
        ({"rule": "matta"}, "KEY=VALUE"),
        ({"rule": "reale_pays=1.5"}, "whole number"),
        ({"rule": "game=points"}, "--variant"),
        ({"rule": "rank_by=luck"}, "wins"),
        ({"rule": "exact_points=12"}, "points game"),
        ({"variant": "sete-e-mezzo"}, "sette-e-mezzo"),
        ({"config": "missing.yaml"}, "missing.yaml"),
    ],
)
def test_a_mistake_is_explained(options, words):
    with pytest.raises(arena.ArenaError, match=words) as refusal:
        arena.solve(**options)
    assert refusal.value.exit_status == 2


def test_the_cache_is_used_and_mended(club):
    env = {"XDG_CACHE_HOME": str(club.folder / "cache")}
    first = by_command(club, "--rule", "matta=none", env=env)
    (path,) = Path(env["XDG_CACHE_HOME"], "sette-arena").iterdir()
    os.utime(path, (1, 1))
    assert by_command(club, "--rule", "matta=none", env=env) == first
    assert path.stat().st_mtime == 1
    path.write_bytes(path.read_bytes()[:100])
    assert by_command(club, "--rule", "matta=none", env=env) == first
    assert path.stat().st_size > 100


def test_nash_plays_from_the_tables_written_for_a_config(club):
    bot = shutil.copytree(HOUSE / "nash", club.folder / "nash")
    prize, low_bank = {**POINTS, "exact_points": 100}, {**BANK, "bank_stands_at": 2.5, "reale_wins_ties": True}
    views = [situation("7c", **prize), situation("3c", **low_bank)]

    def moves():
        return [*map(runpy.run_path(str(bot / "bot.py"))["play"], views)]

    done = club.arena("solve", "--config", club.config([], {"a": prize, "b": low_bank}), "--tables", bot / "tables")
    assert len(done.stdout.splitlines()) == 2
    assert all((bot / "tables" / f"{name}.json").is_file() for name in ("points-100-chain", "bank-any-bank-2w-2.5"))
    assert moves()[0] == "hit"
    assert runpy.run_path(str(bot / "bot.py"))["table_for"](views[1].rules).keys() == {"player", "bet"}


@pytest.mark.slow
def test_the_docs_show_the_bets_that_it_prints():
    page = (ROOT / "docs/explanation/strategy.md").read_text(encoding="utf-8")
    bets = page.split("```text\n")[2].partition("```")[0]
    assert "What to bet" in bets and bets in str(arena.solve(rule="rank_by=wins"))


def test_the_docs_show_the_charts_that_it_prints():
    page = (ROOT / "docs/explanation/strategy.md").read_text(encoding="utf-8")
    charts = page.partition("```text\n")[2].partition("```")[0]
    assert "The player" in charts and charts in str(arena.solve())
