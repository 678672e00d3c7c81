"""Quick seeded versions of benchmarks/luck.py."""

import pytest

from tests.game.luck import trials
from tests.lab import GAMES, Lab, stands_at, variant


@pytest.mark.parametrize("game", GAMES)
def test_variance_heads_up_is_25_times_lower(game):
    assert trials.variance_ratios(game, seats=2, deals=2000)[1] >= 25


@pytest.mark.parametrize("seats", [4, pytest.param(8, marks=pytest.mark.slow)])
@pytest.mark.parametrize("game", GAMES)
def test_it_beats_rotation_alone_at_larger_tables(game, seats):
    rotated, ours = trials.variance_ratios(game, seats, deals=200)
    assert ours > 3 * rotated


@pytest.mark.parametrize(
    ("game", "betting", "times"), [("points", {}, 8), ("bank", {}, 8), ("bank", {"bet": trials.bets_the_most}, 4)]
)
@pytest.mark.slow
def test_by_wins_it_leaves_a_fraction_of_what_rotation_does(game, betting, times):
    rotated, ours = trials.variance_ratios(game, 2, 2000, "wins", **betting)
    assert ours >= times * rotated


@pytest.mark.parametrize("rank_by", ["score", "wins"])
@pytest.mark.parametrize("case", trials.bias_cases())
@pytest.mark.slow
def test_adjusted_and_raw_means_agree(case, rank_by):
    assert trials.largest_bias(case, 1200, rank_by) < 3.5


@pytest.mark.parametrize("game", GAMES)
def test_by_wins_a_game_still_has_one_win_to_share(game):
    raw, adjusted = trials.scores(trials.five_against_four(seats=4), game, 100, "wins", seats=4)
    assert abs(adjusted.sum(axis=2) - 1).max() < 1e-4
    assert adjusted.var() < raw.var() / 3


@pytest.mark.slow
def test_by_wins_the_intervals_cover():
    assert trials.coverage_by_wins("bank", intervals=100, deals=40) >= 0.88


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
