import ast
import subprocess
import sys
from statistics import fmean

import numpy as np
import pytest

import arena
from arena import simulate, situation
from arena.game.moves import IllegalAnswer, read_bet, read_move
from tests.support import ROOT


def test_the_public_names_stay():
    released = {"HIT", "STAND", "Card", "Rules", "Seat", "View", "make_rules", "simulate", "situation", "total"}
    assert released <= set(arena.__all__) <= set(dir(arena))


def test_importing_arena_imports_nothing_heavy():
    """Nor does a view, or a game's facts."""
    code = (
        "import sys, arena; view = arena.situation('4c'); view.seats, view.max_bet, view.rules.facts.largest_swing; "
        "print(sorted({'numpy', 'click', 'yaml', 'zmq'} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "[]\n"


def test_the_game_package_itself_holds_no_code():
    assert [type(node) for node in ast.parse((ROOT / "arena/game/__init__.py").read_bytes()).body] == [ast.Expr]


def test_the_view_of_a_bank():
    view = situation("4c Jb", rivals=["? 3c", "6s 5s"], is_bank=True, round=3, bets=[20, 30, 0], params={"x": 1})
    assert (view.game, view.total, view.seat, view.dealer, view.is_bank) == ("bank", 4.5, 2, 2, True)
    assert (view.round, view.rounds, view.is_extra_play, view.rank_by, view.params) == (3, 10, False, "score", {"x": 1})
    assert [([*map(str, s.cards)], s.hidden, s.status, s.bet, s.score) for s in view.seats] == [
        (["3c"], 1, "stood", 20, 500),
        (["6s", "5s"], 0, "bust", 30, 500),
        (["4c", "Jb"], 0, "playing", 0, 500),
    ]
    assert len(view.unseen) == 35
    assert view.bust_chance == (3 + 3 + 3 + 4) / 35


def test_the_matta_counts_a_half_towards_a_bust():
    view = situation("Kd")
    (card,) = view.cards
    assert (card.rank, card.suit, card.value, card.is_matta, str(card)) == ("K", "d", 0.5, True, "Kd")
    assert (view.total, view.bust_chance) == (7, 0)
    assert not situation("Kd", game="points").cards[0].is_matta


def test_a_short_stack_before_the_deal():
    view = situation(scores=[35, 965])
    assert (view.cards, view.total, view.min_bet, view.max_bet, len(view.unseen)) == ((), 0, 10, 35, 40)


def test_a_round_that_is_over():
    view = situation("Jc 7s", rivals=["6b"], ask="round_over", bets=[20, 0])
    assert [(seat.total, seat.gain, seat.score) for seat in view.seats] == [(7.5, 40, 540), (6, -40, 460)]


def test_the_rng_follows_the_seed():
    assert situation("4c", seed=1).rng.random() == situation("5c", seed=1).rng.random() != situation().rng.random()


@pytest.mark.parametrize(
    ("cards", "options", "message"),
    [
        ("8c", {}, "'8c' is not a card"),
        ("4c", {"rivals": ["? 4c"]}, "4c is on the table twice"),
        ("4c", {"game": "points", "is_bank": True}, "no bank"),
        ("4c", {"mata": "none"}, "Did you mean 'matta'"),
        ("4c", {"scores": [1]}, "each of the 2 seats"),
        ("7c 7s 1c", {}, "was bust before"),
        ("4c", {"rivals": ["?", "?"], "seats": 2}, "do not fit"),
        ("4c", {"rivals": "? 3d"}, "rivals is a list"),
        ("4c", {"rules": "points"}, "must come from make_rules"),
        ("4c", {"rank_by": "win"}, "'score' or 'wins'"),
        ("", {"scores": [5, 995]}, "would sit out"),
        ("4c", {"seat": 2}, "seat must be from 0 to 1"),
        ("4c", {"seat": 1, "dealer": 1}, "I sit in seat 0"),
        ("4c", {"round": 11}, "round must be from 1 to 10"),
    ],
)
def test_an_impossible_situation_is_explained(cards, options, message):
    with pytest.raises(ValueError, match=message):
        situation(cards, **options)


def test_simulating_a_whole_round_gives_its_exact_value():
    assert fmean(simulate(situation(bank_stands_at=5), rounds=50_000)) == pytest.approx(-1.2490, abs=0.17)


def test_simulating_one_more_card():
    """Of the 39 unseen cards, 12 are figures and 4 are aces; the rest bust a 6."""
    view = situation("6c", game="points", extra_play="none")
    assert set(simulate(view, "stand")) == {6}
    assert fmean(simulate(view, "hit", rounds=20_000)) == pytest.approx((12 * 6.5 + 4 * 7) / 39, abs=0.08)


def test_hidden_cards_fit_what_the_table_shows():
    """A player who drew a 7 and is still in must have had a figure, and so a reale."""
    assert set(simulate(situation("7c", rivals=["? 7s"], is_bank=True), "stand")) == {-20}


def standing_at(total):
    return lambda view: "hit" if view.total < total else "stand"


def test_a_rival_that_stood_holds_a_hand_that_it_stands_on():
    view = situation("3c", rivals=["?"], is_bank=True)
    assert set(simulate(view, "stand")) == {-10}
    # From 3 up, it holds one of three 3s, which tie, or one of sixteen higher cards, or the matta.
    gains = simulate(view, "stand", rivals=standing_at(3), rounds=10_000)
    assert gains.count(10) / 10_000 == pytest.approx(3 / 20, abs=0.012)


def test_a_rival_that_drew_holds_a_card_that_it_draws_to():
    """It drew a 3 and stopped, so it has a 2, a 3 or a 4: a bank's 6 beats the four 2s and the three 3s."""
    gains = simulate(situation("6c", rivals=["? 3d"], is_bank=True), "stand", rounds=10_000)
    assert gains.count(10) / 10_000 == pytest.approx(7 / 11, abs=0.015)


@pytest.mark.parametrize(
    ("shown", "wins_from", "loses_up_to"),
    [
        ("? Jc", "5s Js", "4s"),  # It stood on 4½, or drew on 5.
        ("? 5d 1c", "6s Js", "6s"),  # It drew on 5½, rather than on 6.
    ],
)
def test_where_no_card_agrees_with_the_rivals_play_the_nearest_are_taken(shown, wins_from, loses_up_to):
    assert set(simulate(situation(wins_from, rivals=[shown], is_bank=True), "stand")) == {10}
    assert set(simulate(situation(loses_up_to, rivals=[shown], is_bank=True), "stand")) == {-10}


def test_a_rival_that_tosses_for_its_move_is_weighed_by_its_chances():
    """It stands on a 7, and on a quarter of its 1s."""

    def rival(view):
        return "stand" if view.total == 7 or (view.total == 1 and view.rng.random() < 0.25) else "hit"

    gains = simulate(situation("3c", rivals=["?"], is_bank=True, matta="none"), "stand", rivals=rival, rounds=10_000)
    assert gains.count(10) / 10_000 == pytest.approx(1 / 5, abs=0.025)


def test_rivals_that_all_need_the_same_few_cards_take_the_nearest():
    """Only four 7s are left for five rivals that stand on nothing less, so one has a 6."""
    view = situation("6c", rivals=["?"] * 5, is_bank=True, matta="none")
    assert set(simulate(view, "stand", rivals=standing_at(7), rounds=50)) == {-30}


def test_a_rival_is_asked_about_the_table_as_it_lay_in_its_turn():
    seen = []
    view = situation("4c 1s", rivals=["? 2d", "? 3s"], is_bank=True)
    simulate(view, "stand", rivals=lambda view: seen.append(view) or "stand")
    tables = {tuple((seat.status, len(seat.cards), seat.hidden) for seat in view.seats) for view in seen}
    waiting, stood = ("waiting", 0, 1), ("stood", 1, 1)
    turns = [("playing", size, 0) for size in (1, 2)]
    assert tables == {(turn, waiting, waiting) for turn in turns} | {(stood, turn, waiting) for turn in turns}


def test_a_bot_may_simulate_rivals_that_play_as_it_does():
    def play(view):
        return max(["stand", "hit"], key=lambda move: sum(simulate(view, move, rivals=play, rounds=10)))

    assert play(situation("Jc", rivals=["?"], is_bank=True)) == "hit"


@pytest.mark.parametrize(
    ("view", "arguments", "message"),
    [
        ("3c", {}, "view must be"),
        (situation("3c"), {"rivals": ["?"]}, "rivals must be one function"),
        (situation("3c"), {"rivals": []}, "rivals must be one function"),
        (situation("3c"), {"policy": "stand"}, "policy must be one function"),
        (situation("3c"), {"policy": dict}, "policy must be one function"),
        (situation("3c"), {"policy": lambda view: None}, "policy returned None"),
        (situation("3c"), {"rounds": 2.5}, "rounds must be"),
        (situation("3c"), {"rounds": None}, "rounds must be"),
        (situation("3c"), {"move": "draw"}, "move must be"),
        (situation("3c", rivals=["?"], is_bank=True, bank_stands_at=5), {"move": "stand"}, "not my turn"),
        (situation("3c", rivals=["? 7s 1s"], is_bank=True), {}, "No face-down card fits"),
    ],
)
def test_a_wrong_argument_of_simulate_is_named(view, arguments, message):
    with pytest.raises(ValueError, match=message):
        simulate(view, **arguments)


def test_a_simulated_seat_sees_only_its_own_view():
    seen = []
    simulate(situation("6c"), "stand", rivals=lambda view: seen.append(view) or "stand", rounds=20)
    assert {(view.is_bank, view.seats[0].hidden, view.seats[0].cards) for view in seen} == {(True, 1, ())}


def test_under_show_exact_a_card_that_is_still_down_makes_no_seven_and_a_half():
    """Only a figure fits under a 6½, for an ace would have been turned up."""
    view = situation("7c", rivals=["? 6s Js"], is_bank=True, matta="none", show_exact=True)
    assert set(simulate(view, "stand")) == {10}
    assert set(simulate(situation("7c", rivals=["1d 6s Js"], is_bank=True, exact_pays=3), "stand")) == {-30}


@pytest.mark.parametrize("answer", [np.where(True, "hit", "stand"), np.array(["hit"]), np.str_("hit")])
def test_a_move_may_come_in_an_array(answer):
    assert read_move(answer) == "hit"


@pytest.mark.parametrize("answer", [np.array(20), np.array([[20.0]]), np.int8(20), np.float32(20)])
def test_a_bet_may_come_in_an_array(answer):
    assert (bet := read_bet(answer, 10, 100)) == 20 and type(bet) is int


@pytest.mark.parametrize("answer", [np.array(True), np.array([20, 20]), np.array([]), np.array(20.5), np.array("20")])
def test_other_arrays_are_illegal(answer):
    with pytest.raises(IllegalAnswer, match="array"):
        read_move(answer)
    with pytest.raises(IllegalAnswer, match="array"):
        read_bet(answer, 1, 100)


def test_simulate_tries_a_bet():
    least, most = (arena.simulate(arena.situation(seats=3), bet=bet, rounds=50) for bet in (None, 70))
    assert most == [7 * gain for gain in least] and {10, -10} <= set(least)
    with pytest.raises(ValueError, match="from 10 to 100, not 101"):
        arena.simulate(arena.situation(), bet=101)
    with pytest.raises(ValueError, match="leave `bet` out"):
        arena.simulate(arena.situation("3c"), bet=10)
