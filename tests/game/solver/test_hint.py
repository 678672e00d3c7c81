import numpy as np
import pytest

import arena
from arena import situation
from arena.game.solver.hint import best_bet, hint


def test_points_hint_counts_the_cards_on_the_table():
    alone = hint(situation("7c", game="points", extra_play="none"))
    assert (alone.move, alone.stand_value) == ("stand", pytest.approx(7))
    assert alone.hit_value == pytest.approx(10 * 12 / 39)
    assert alone.text == "Stand: hitting averages 3.08 points, standing 7.00."
    counted = hint(situation("7c", rivals=["? Jc Js Kd"], game="points", extra_play="none"))
    assert counted.hit_value == pytest.approx(10 * 9 / 36)


def test_points_hint_knows_that_a_last_extra_play_earns_no_other():
    in_round, in_extra = (
        hint(situation("7c", game="points", extra_play="once", is_extra_play=extra)) for extra in (False, True)
    )
    assert in_extra.hit_value == pytest.approx(10 * 12 / 39)
    assert in_round.hit_value == pytest.approx((10 + 4.886165) * 12 / 39)


@pytest.mark.parametrize("move", ["hit", "stand"])
def test_a_players_values_agree_with_the_referees_rules(move):
    view = situation("6c", bank_stands_at=5)
    gains = np.array(arena.simulate(view, move, policy=lambda view: "stand", rounds=20_000)) / view.min_bet
    assert getattr(hint(view), f"{move}_value") == pytest.approx(gains.mean(), abs=4 * gains.std() / len(gains) ** 0.5)


def test_the_bank_draws_when_it_is_surely_beaten():
    advice = hint(situation("7c", rivals=["? 7s"], is_bank=True))
    assert (advice.move, advice.hit_chance) == ("hit", 1)
    assert advice.stand_value == pytest.approx(-2)
    assert advice.hit_value == pytest.approx(-2 + 3 * 11 / 37)  # The rival holds one of the twelve figures.


def test_the_bank_is_advised_against_a_seven_and_a_half_that_is_turned_up():
    view = situation("7c", rivals=["6s 1c Jb"], is_bank=True, matta="none", exact_pays=2, show_exact=True)
    advice = hint(view)
    assert (advice.move, advice.stand_value) == ("hit", pytest.approx(-2))
    assert advice.hit_value == pytest.approx(-2 + 3 * 11 / 36)


def test_a_mixed_move_is_one_of_two_equal_values():
    advice = hint(situation("4c"))
    assert 0.1 < advice.hit_chance < 0.9
    assert advice.hit_value == pytest.approx(advice.stand_value, abs=1e-3)
    assert advice.text.startswith(f"Hit {advice.hit_chance:.0%} of the time")


def test_the_bank_has_a_hint_for_cards_that_best_play_never_shows():
    assert hint(situation("5c", rivals=["? 6s Jc Js"], is_bank=True)).move == "hit"


def test_by_wins_it_draws_on_seven_where_only_seven_and_a_half_will_do():
    last = {"game": "points", "extra_play": "none", "rounds": 2, "round": 2, "scores": [9, 0], "rivals": ["? 7s 2c"]}
    assert hint(situation("7c", **last)).move == "stand"
    advice = hint(situation("7c", **last, rank_by="wins"))
    assert (advice.move, advice.hit_value) == ("hit", pytest.approx(12 / 37, abs=0.01))
    assert advice.text.endswith("of games, standing 0.0%.")


def test_by_wins_the_last_bet_is_just_enough_to_pass_the_rival():
    view = situation(rank_by="wins", rounds=2, round=2, bank_stands_at=5, scores=[470, 530])
    assert best_bet(view).text.startswith("Bet 31: ")
    assert best_bet(situation()) is None


@pytest.mark.parametrize(
    "view",
    [
        situation(),
        situation("4c", ask="bet", bet_after_first_card=True),
        situation("4c", seats=3),
        situation("4c", rank_by="wins", rounds=101),
        situation("4c", game="points", seats=3, rank_by="wins"),
        situation("7c Js"),
        situation("4c", rivals=["5s"], ask="round_over"),
        situation("4c", rivals=["?"], is_bank=True, bank_stands_at=5),
    ],
)
def test_no_hint_where_the_solver_has_nothing_to_say(view):
    assert hint(view) is None
