import numpy as np
import pytest

from arena import make_rules
from arena.game.solver.bank import PlayerStrategy, bank_round
from arena.game.solver.equilibrium import solve_bank
from arena.game.solver.points import PointsRound, PointsStrategy


@pytest.mark.slow
def test_house_rules_have_an_equilibrium_that_no_threshold_beats():
    solution = solve_bank(make_rules(matta="none", ties="push", reale_pays=3, reale_wins_ties=True))
    game = solution.game
    assert solution.exploitability < 5e-5
    for total in np.arange(0.5, 8, 0.5):
        assert game.value(game.player_standing_at(total), solution.bank) < solution.value + 1e-4
        assert game.value(solution.player, game.bank_standing_at(total)) > solution.value - 1e-4


@pytest.mark.slow
def test_a_player_who_bets_after_its_first_card_bluffs():
    solution = solve_bank(make_rules(matta="none", bet_after_first_card=True))
    *low_cards, _, _, _, seven, _ = solution.player.stakes[1] / 10
    assert solution.exploitability < 1e-4
    assert seven == pytest.approx(1, abs=0.01)
    assert 0.005 < max(low_cards) < 0.5
    assert solution.value > solve_bank(make_rules(matta="none")).value + 0.1


def test_options_that_act_between_rounds_share_a_solution():
    other = make_rules(matta="none", seats=5, rounds=3, chips=40, min_bet=2, bank_passes="never", deck="french")
    assert solve_bank(other) is solve_bank(make_rules(matta="none"))


def test_every_way_to_end_a_turn_adds_up_to_certainty():
    game = bank_round(make_rules(matta="whole"))
    never_draws = game.player_stands(game.player_standing_at(0.5))
    assert (never_draws[:, 0] * game.chances[game.shown.hands]).sum() == pytest.approx(1)
    bank_stands = game.bank_turn.stands(game.bank_standing_at(1))  # No card busts a figure.
    assert (bank_stands * game.bank_chances(never_draws)).sum() == pytest.approx(1)


def test_the_costs_of_a_strategys_mistakes_add_up_to_its_loss():
    rng = np.random.default_rng(1)
    game = bank_round(make_rules())
    player = PlayerStrategy(game.stakes(), game.player_turn.legal(rng.random(game.player_shape)))
    bank = game.bank_turn.legal(rng.random(game.bank_shape))
    gain = game.gain(player, bank)
    as_player = game.player_turn.costs(game.player_prospects(bank), player.draws)
    as_bank = game.bank_turn.costs(game.bank_prospects(player), bank)
    assert as_player.min() >= 0 and as_bank.min() >= 0
    assert as_player.sum() == pytest.approx(game.gain(game.best_player(bank), bank) - gain)
    assert as_bank.sum() == pytest.approx(gain - game.gain(player, game.best_bank(player)))


@pytest.mark.parametrize("extra_play", ["chain", "once", "none"])
def test_the_costs_add_up_in_the_points_game_too(extra_play):
    game = PointsRound(make_rules("points", extra_play=extra_play))
    best, strategy = game.best(), PointsStrategy(game.standing_at(6).draws, game.standing_at(2).draws)
    in_round = game.turn.costs(game.prospects(best.extra_draws, is_extra_play=False), strategy.draws)
    in_extra = game.turn.costs(
        game.prospects(best.extra_draws, is_extra_play=True), strategy.extra_draws, game.extra_plays(strategy)
    )
    assert in_round.sum() + in_extra.sum() == pytest.approx(game.value(best) - game.value(strategy))
