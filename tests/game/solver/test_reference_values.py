"""The solver against figures that were worked out apart from it."""

from collections import Counter
from functools import cache

import numpy as np
import pytest

from arena import make_rules
from arena.game.solver.bank import bank_round
from arena.game.solver.equilibrium import solve_bank
from arena.game.solver.points import PointsRound

POINTS = {
    "chain": (5.075743, 5.187924, 4.983943),
    "once": (5.063986, 5.170372, 4.960261),
    "none": (4.831461, 4.886165, 4.640385),
}
BANK = {
    "any": (-0.13162, -0.12490, -0.14612),
    "whole": (-0.14057, -0.13741, -0.16235),
    "none": (-0.13682, -0.14459, -0.18461),
}


@pytest.mark.parametrize("extra_play", POINTS)
def test_points_for_standing_at_three_four_and_five(extra_play):
    game = PointsRound(make_rules("points", extra_play=extra_play))
    assert tuple(round(game.value(game.standing_at(total)), 6) for total in (3, 4, 5)) == POINTS[extra_play]


@pytest.mark.parametrize("extra_play", POINTS)
def test_standing_at_four_is_best_in_the_points_game(extra_play):
    game = PointsRound(make_rules("points", extra_play=extra_play))
    assert round(game.value(game.best()), 6) == POINTS[extra_play][1]
    assert np.array_equal(game.best().draws, game.standing_at(4).draws)


@pytest.mark.parametrize("matta", BANK)
def test_gain_against_a_bank_that_stands_at_five(matta):
    game = bank_round(make_rules(matta=matta, bank_stands_at=5))
    values = [game.value(game.player_standing_at(total), game.bank_standing_at(5)) for total in (4, 5, 6)]
    assert tuple(round(value, 5) for value in values) == BANK[matta]


@pytest.mark.parametrize("show_exact", [False, True])
def test_gain_when_any_seven_and_a_half_pays_double(show_exact):
    game = bank_round(make_rules(matta="none", exact_pays=2, show_exact=show_exact, bank_stands_at=5))
    values = [game.value(game.player_standing_at(total), game.bank_standing_at(5)) for total in (4, 5, 6)]
    assert [round(value, 5) for value in values] == [-0.11132, -0.10905, -0.13718]


def test_best_reply_to_a_bank_that_stands_at_five():
    solution = solve_bank(make_rules(bank_stands_at=5))
    assert round(solution.value, 5) == -0.08458
    assert solution.exploitability == 0


def test_a_free_banks_best_reply_with_and_without_the_order_of_the_cards():
    game = bank_round(make_rules())
    player = game.player_standing_at(5)
    assert round(game.value(player, game.best_bank(player)), 5) == -0.18672
    assert round(game.gain_if_bank_reads_order(player), 5) == -0.18678


def test_equilibrium_with_a_free_bank():
    solution = solve_bank(make_rules())
    assert solution.value == pytest.approx(-0.1485, abs=0.0002)
    assert solution.exploitability < 1e-5 < solution.exploitability_with_order < 1e-3


def test_the_figures_that_brismaster_publishes():
    """From the BrisMaster project: github.com/motthz/BrisMaster, bench/SETTEMEZZO.md."""
    solution = solve_bank(make_rules(matta="whole", reale_wins_ties=True, bank_stands_at=5))
    game = solution.game
    assert round(100 * game.value(game.player_standing_at(5), solution.bank), 2) == -13.29
    assert round(100 * solution.value, 2) == -11.45


# What follows is the rule book again, as a plain recursion that shares no code with the product.
DECK = Counter({0.5: 11, "king": 1, **dict.fromkeys(range(1, 8), 4)})
MATTA = {"any": [n / 2 for n in range(1, 15)], "whole": [0.5, *range(1, 8)], "none": [0.5]}


def total(hand, matta):
    plain = sum(card for card in hand if card != "king")
    totals = [plain + value for value in MATTA[matta]] if "king" in hand else [plain]
    return max((each for each in totals if each <= 7.5), default=8)


def draws(hand, gone=()):
    left = DECK - Counter(hand + gone)
    return [(count / left.total(), tuple(sorted((*hand, card), key=str))) for card, count in left.items()]


def best_by_first_card(rules):
    """The chance of each first card, and the best gain on it against the fixed bank."""

    @cache
    def standing(mine, banks):
        ours, theirs = total(mine, rules.matta), total(banks, rules.matta)
        if theirs < rules.bank_stands_at:
            return sum(chance * standing(mine, more) for chance, more in draws(banks, mine))
        my_reale, its_reale = ours == 7.5 and len(mine) == 2, theirs == 7.5 and len(banks) == 2
        if rules.reale_wins_ties:
            ours, theirs = ours + my_reale / 10, theirs + its_reale / 10
        if theirs == 8 or ours > theirs:
            return max(rules.reale_pays * my_reale, rules.exact_pays * (ours >= 7.5), 1)
        return 0 if ours == theirs and rules.ties == "push" else -1

    @cache
    def best(mine):
        held = total(mine, rules.matta)
        if held >= 7.5:
            return standing(mine, ()) if held == 7.5 else -1
        return max(standing(mine, ()), sum(chance * best(more) for chance, more in draws(mine)))

    return [(chance, best(first)) for chance, first in draws(())]


@pytest.mark.parametrize(
    "options",
    [
        {"ties": "push", "reale_pays": 3, "bank_stands_at": 3.5},
        {"ties": "push", "reale_wins_ties": True, "matta": "whole", "bank_stands_at": 3},
        {"reale_pays": 1, "matta": "none", "bank_stands_at": 2.5},
        {"exact_pays": 3, "show_exact": True, "bank_stands_at": 3},
    ],
)
def test_house_rules_agree_with_a_plain_recursion(options):
    rules = make_rules(**options)
    firsts = best_by_first_card(rules)
    assert solve_bank(rules).value == pytest.approx(sum(chance * gain for chance, gain in firsts), abs=1e-12)

    # Having seen its card, the player bets all that it may on a winner: here its 70 chips, not the limit of 100.
    bets = [(chance * (70 if gain > 0 else 10), gain) for chance, gain in firsts]
    per_chip = sum(bet * gain for bet, gain in bets) / sum(bet for bet, _ in bets)
    assert solve_bank(make_rules(bet_after_first_card=True, chips=70, **options)).value == pytest.approx(per_chip)


@pytest.mark.parametrize(("extra_play", "plays"), [("none", 1), ("once", 2), ("chain", 20)])
def test_a_large_prize_for_seven_and_a_half_agrees_with_a_plain_recursion(extra_play, plays):
    @cache
    def best(hand, more_plays):
        held = total(hand, "none")
        if held >= 7.5:
            return 0 if held > 7.5 else 40 + (best((), more_plays - 1) if more_plays else 0)
        return max(held, sum(chance * best(more, more_plays) for chance, more in draws(hand)))

    game = PointsRound(make_rules("points", exact_points=40, extra_play=extra_play))
    for more_plays in range(plays):  # From the last play backwards, which keeps the recursion shallow.
        expected = best((), more_plays)
    assert game.value(game.best()) == pytest.approx(expected, abs=1e-9)
    assert expected > game.value(game.standing_at(4)) + 0.5


@pytest.mark.parametrize("show_exact", [False, True])
def test_a_free_bank_uses_a_seven_and_a_half_that_it_is_shown(show_exact):
    """The player draws exactly one card, so the bank's best reply is small enough for a plain recursion."""
    rules = make_rules(matta="none", exact_pays=3, show_exact=show_exact)
    alike, value = {}, 0
    for first_chance, first in draws(()):
        for chance, hand in draws(first):
            if total(hand, "none") > 7.5:
                value -= first_chance * chance
                continue
            (face_up,) = (Counter(hand) - Counter(first)).elements()
            seen = hand if show_exact and total(hand, "none") == 7.5 else face_up
            alike.setdefault(seen, []).append((first_chance * chance, hand))

    @cache
    def then(hand, banks):
        """The chance that the bank gets these cards, in one order."""
        left = DECK - Counter(hand + banks[:-1])
        return then(hand, banks[:-1]) * left[banks[-1]] / left.total() if banks else 1

    @cache
    def least(seen, banks):
        theirs = total(banks, "none")
        ours = [(chance * then(hand, banks), total(hand, "none")) for chance, hand in alike[seen]]
        standing = sum(chance * (-1 if held <= theirs < 8 else 3 if held == 7.5 else 1) for chance, held in ours)
        if theirs >= 7.5:
            return standing
        drawing = sum(least(seen, more) for _, more in draws(banks))
        return min(standing, drawing) if banks else drawing

    value += sum(least(seen, ()) for seen in alike)
    game = bank_round(rules)
    player = game.player_standing_at(7.5)
    player.draws[1:] = 0
    assert game.value(player, game.best_bank(player)) == pytest.approx(value, abs=1e-12)
    assert game.gain_if_bank_reads_order(player) == pytest.approx(value, abs=1e-12)
