"""Quick seeded versions of benchmarks/luck.py."""

import pytest

from tests.lab import GAMES, Lab, stands_at, variant
from tests.luck import trials


@pytest.mark.parametrize("game", GAMES)
def test_variance_heads_up_is_25_times_lower(game):
    assert trials.variance_ratios(game, seats=2, deals=2000)[1] >= 25


@pytest.mark.parametrize("seats", [4, 8])
@pytest.mark.parametrize("game", GAMES)
def test_it_beats_rotation_alone_at_larger_tables(game, seats):
    rotated, ours = trials.variance_ratios(game, seats, deals=200)
    assert ours > 3 * rotated


@pytest.mark.parametrize("case", trials.bias_cases())
def test_adjusted_and_raw_means_agree(case):
    assert trials.largest_bias(case, deals=3000) < 3.5


def test_the_skill_of_betting_on_a_good_first_card_is_kept():
    sharp = {**stands_at(5), "bet": lambda view: view.max_bet if view.total == 7 else view.min_bet}
    result = Lab({"sharp": sharp, "flat": stands_at(5)}, variant("bank", 2000, bet_after_first_card=True), 0)
    best = result.rank().standings[0]
    assert best.bot == "sharp"
    assert best.low > 15
    assert best.mean == pytest.approx(best.raw_mean, abs=4)


def test_luck_conserves_chips():
    bots = {str(total): stands_at(total) for total in (3, 5, 7)}
    raw, adjusted = Lab(bots, variant("bank", 50, seats=3), 0).scores()
    assert abs(adjusted.sum(axis=2)).max() < 1e-3 < abs(adjusted - raw).mean()
