import subprocess
import sys
from statistics import fmean

import numpy as np
import pytest

import arena
from arena import simulate, situation
from arena.api.moves import IllegalAnswer, read_bet, read_move


def test_the_public_names_stay():
    released = {"HIT", "STAND", "Card", "Rules", "Seat", "View", "make_rules", "simulate", "situation", "total"}
    assert released <= set(arena.__all__) <= set(dir(arena))


def test_importing_arena_imports_nothing_heavy():
    code = "import sys, arena; print(sorted({'numpy', 'click', 'yaml', 'zmq'} & set(sys.modules)))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "[]\n"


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
