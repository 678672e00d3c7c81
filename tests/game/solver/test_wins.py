"""The chance of winning a whole game: against reference values, a case worked out by hand, and the real referee."""

from dataclasses import replace

import numpy as np
import pytest

from arena import make_rules, situation
from arena.game.rules.cards import DECK, parse_card
from arena.game.solver.wins import _best_play, best_play, can_solve, chances, standing_at
from tests.game.luck.trials import scores
from tests.lab import stands_at

PLAIN_POINTS = make_rules("points", extra_play="none")
SHORT_POINTS = make_rules("points", rounds=2)
FIXED_BANK = make_rules(rounds=2, bank_stands_at=5)


def test_the_reference_values():
    four, bank = standing_at(PLAIN_POINTS, 4), make_rules()
    assert chances(PLAIN_POINTS, four, standing_at(PLAIN_POINTS, 5)).start == pytest.approx(0.416470, abs=1e-6)
    assert chances(PLAIN_POINTS, four).start == pytest.approx(0.521689, abs=5e-5)  # Which also reads the cards' order.
    assert chances(bank, standing_at(bank, 5, bet=10), standing_at(bank, 5)).start == pytest.approx(0.771179, abs=1e-6)


def test_a_game_small_enough_to_work_out_by_hand():
    """No one draws, so the higher card wins, and a tie goes to the bank. The rival always bets 10.

    Of the 40 × 39 deals, 12 × 11 + 7 × 4 × 3 = 216 are ties, and the player wins half of the others.
    """
    rules, win = make_rules(rounds=2, matta="none"), (1560 - 216) / 2 / 1560
    table = chances(rules, standing_at(rules, 0.5, bet=10), standing_at(rules, 0.5))
    # Betting first, I bet over 10, and that round decides. Or I bet 10, and may share: which is a half.
    assert table.at(1, 0, is_dealer=False) == pytest.approx(max(win, 0.5))
    # Betting last: if I am 10 up, a bet of 10 at worst shares. If I am 10 down, I must bet more and win.
    assert table.at(1, 0, is_dealer=True) == pytest.approx((1 - win) * (win + (1 - win) / 2) + win * win)
    options = table.options(situation(rules=rules, round=2, scores=[490, 510]))
    assert (options.best, options.cost(10)) == (11, pytest.approx(win / 2))


def chases(round, leads):
    return np.where(leads < 0, 60, 10 + round)


@pytest.mark.parametrize(
    "options",
    [
        {"game": "points", "rounds": 2, "exact_points": 12},
        {"game": "points", "rounds": 2, "extra_play": "once"},
        {"game": "bank", "rounds": 4, "chips": 50, "bank_passes": "on_exact", "ties": "push", "exact_pays": 3},
        {"game": "bank", "rounds": 3, "chips": 30, "bank_passes": "never", "bet_after_first_card": True},
    ],
)
def test_the_referee_agrees(options):
    def bet(view):
        return min(view.max_bet, int(chases(view.round, view.seats[view.seat].score - view.rules.chips)))

    rules = make_rules(**options)
    exact = chances(rules, standing_at(rules, 3, bet=10), replace(standing_at(rules, 6), bets=chases)).start
    bots = {"mine": {**stands_at(6), "bet": bet}, "rival": stands_at(3)}
    shares = scores(bots, deals=4000, rank_by="wins", **options)[1][..., 0].mean(axis=1)
    assert shares.mean() == pytest.approx(exact, abs=3.5 * shares.std() / len(shares) ** 0.5)


def test_the_best_reply_reads_a_bet_that_tells_of_the_first_card():
    rules = make_rules(rounds=1, matta="none", bet_after_first_card=True)
    on_a_seven = np.where(np.arange(9) == 7, 100, 10)[None, :, None]
    rival = replace(standing_at(rules, 5), bets=lambda round, leads: on_a_seven.repeat(len(leads), axis=0))
    told, untold = chances(rules, rival), chances(rules, standing_at(rules, 5))
    assert told.at(1, 0, is_dealer=True) > untold.at(1, 0, is_dealer=True) + 0.005
    views = [situation("6c", rivals=["?"], is_bank=True, bets=[bet, 0], rules=rules) for bet in (10, 100)]
    assert [told.options(view).best for view in views] == ["stand", "hit"]


@pytest.mark.parametrize(
    ("rules", "most"),
    [
        (FIXED_BANK, 0.50001),
        pytest.param(SHORT_POINTS, 0.503, marks=pytest.mark.slow),
        pytest.param(make_rules(), 0.501, marks=pytest.mark.slow),
    ],
)
def test_best_play_can_hardly_be_exploited(rules, most):
    assert 0.4999 < chances(rules, best_play(rules).rival).start < most


@pytest.mark.parametrize("rules", [FIXED_BANK, SHORT_POINTS])
def test_the_luck_of_a_card_averages_zero(rules):
    table, (two, ace, four) = best_play(rules), map(parse_card, ["2c", "1c", "4c"])

    def luck(first, second, number):
        drawn = table.cards(2, -4, False, 10, first, second)[number]
        return drawn.after - drawn.before

    of_first = [luck([two, card], [], 1) for card in DECK if card != two]
    of_second = [luck([two, four], [ace, card], 3) for card in DECK if card not in (two, four, ace)]
    assert max(of_first) > 0.1 and np.mean(of_first) == pytest.approx(0, abs=1e-9)
    assert max(of_second) > 0.01 and np.mean(of_second) == pytest.approx(0, abs=1e-9)


@pytest.mark.parametrize("rules", [FIXED_BANK, SHORT_POINTS])
def test_a_solution_comes_back_from_the_cache(rules, monkeypatch):
    view = situation("4c", rules=rules, round=2, scores=[rules.starting_score] * 2)
    first = best_play(rules)
    _best_play.cache_clear()
    monkeypatch.delattr("arena.game.solver.wins.table.Chances._fill")
    assert best_play(rules).options(view) == first.options(view)


def test_what_is_too_large_is_refused():
    assert not can_solve(make_rules(seats=3))
    with pytest.raises(ValueError, match="at most 100 rounds"):
        best_play(make_rules(rounds=101))
