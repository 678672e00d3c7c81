"""Every option is provided for, wherever the rules go. A new one fails here until it is."""

import runpy
from functools import cache
from pathlib import Path

import msgspec
import numpy as np
import pytest

from arena import Rules, make_rules
from arena.game.rules.deck import ShuffledDeck
from arena.game.rules.game import new_games, play_rounds
from arena.game.rules.options import DECLARED, OPTIONS
from arena.game.solver.bank import bank_round
from arena.game.solver.points import PointsRound
from arena.game.solver.tables import table_name
from arena.game.wording import describe_rules, rule_sentences
from arena.league.model import Variant
from arena.league.schedule.matches import block_specs
from arena.runner.bot import Bot, Conditions
from tests.support import HOUSE, ROOT

pytestmark = pytest.mark.quick

ANOTHER_VALUE = {
    "seats": 3,
    "rounds": 6,
    "deck": "french",
    "exact_points": 20,
    "extra_play": "once",
    "chips": 300,
    "min_bet": 5,
    "max_bet": 50,
    "matta": "whole",
    "ties": "push",
    "reale_pays": 3,
    "reale_wins_ties": True,
    "bank_passes": "never",
    "bank_stands_at": 5,
    "bet_after_first_card": True,
    "exact_pays": 2,
    "show_exact": True,
}
CASES = [(game, name) for game, names in OPTIONS.items() for name in names if name != "game"]
OF_PLAY = [(game, name) for game, name in CASES if DECLARED[name].changes_play]
OTHERS = [case for case in CASES if case not in OF_PLAY]


def both(game, name):
    """The usual rules, and those with this option changed. A game with no matta is the quickest to work out."""
    usual = {"matta": "none"} if game == "bank" else {}
    return make_rules(game, **usual), make_rules(game, **usual | {name: ANOTHER_VALUE[name]})


def key_of(rules):
    bots = [Bot(name, name, "") for name in "ab"]
    return next(block_specs("seed", Variant("v", rules), Conditions(), bots, 0, 10)).key


@pytest.mark.parametrize(
    ("options", "key", "table"),
    [
        ({}, "6a34f6d12f7b0ed6", "bank-any-bank-2-free"),
        ({"game": "points"}, "604c5d893305199c", "points-10-chain"),
        ({"game": "points", "exact_points": 7.5, "extra_play": "once"}, "2cd4d85e26085c7f", "points-7.5-once"),
        (
            {"matta": "none", "exact_pays": 2, "show_exact": True},
            "516289410220fce5",
            "bank-none-bank-2-free-exact-2-shown",
        ),
        (
            {"ties": "push", "reale_wins_ties": True, "bank_stands_at": 4.5, "show_exact": True}
            | {"bet_after_first_card": True, "chips": 70},
            "1a32f4a316bb326e",
            "bank-any-push-2w-4.5-shown-bets-10-70",
        ),
    ],
)
def test_the_keys_of_stored_matches_and_the_names_of_tables_never_change(options, key, table):
    rules = make_rules(**options)
    assert (key_of(rules)[:16], table_name(rules)) == (key, f"{table}.json")


@pytest.mark.parametrize(("game", "name"), CASES)
def test_an_option_is_in_the_key_the_words_the_docs_and_what_a_bot_is_told(game, name):
    usual, changed = both(game, name)
    assert key_of(changed) != key_of(usual)
    assert rule_sentences(changed) != rule_sentences(usual) and all(rule_sentences(changed))
    assert describe_rules(changed) != describe_rules(usual)
    assert f"`{name}`" in (ROOT / "docs/reference/rules.md").read_text("utf-8")
    assert msgspec.json.decode(msgspec.json.encode(changed), type=Rules) == changed
    assert make_rules(**{option: str(value) for option, value in changed.options().items()}) == changed


@cache
def solvers_value(rules):
    if rules.game == "points":
        game = PointsRound(rules)
        return game.value(game.best())
    game = bank_round(rules)
    player = game.player_standing_at(5)
    return game.value(player, game.best_bank(player))


@pytest.mark.parametrize(("game", "name"), OF_PLAY)
def test_the_solver_allows_for_an_option_that_changes_play(game, name):
    usual, changed = both(game, name)
    assert solvers_value(changed) != pytest.approx(solvers_value(usual), abs=1e-9)
    assert table_name(changed) != table_name(usual)


@pytest.mark.parametrize(("game", "name"), CASES)
def test_nash_asks_for_the_table_that_arena_gives_it(game, name, monkeypatch):
    table_for, rules = runpy.run_path(str(HOUSE / "nash" / "bot.py"))["table_for"], both(game, name)[1]
    monkeypatch.setattr(Path, "exists", lambda path: True)
    monkeypatch.setattr(Path, "read_bytes", lambda path: msgspec.json.encode(path.name))
    asked_for = table_for(rules)
    monkeypatch.undo()
    assert asked_for == table_name(rules)


def first_round(rules):
    """All that the seats were shown at their moves, and what they gained, at bets of 10."""
    state, shown = new_games(rules, ShuffledDeck([b"options"], 2000, rules)), []

    def hits(games):
        shown.append(state.table.shown.tobytes())
        return state.table.totals[state.hand[games]] < 12

    settled = next(play_rounds(state, lambda games: np.full(len(games), 10), hits))
    return shown, settled.gains.tolist()


@pytest.mark.parametrize(("game", "name"), [case for case in OTHERS if case[1] != "seats"])
def test_an_option_that_the_solver_is_not_given_changes_no_round(game, name):
    usual, changed = both(game, name)
    assert first_round(changed) == first_round(usual)
