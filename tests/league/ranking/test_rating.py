"""The default ranking. benchmarks/ranking.py runs the same trials on many more seeds."""

import math
from statistics import fmean

import numpy as np
import pytest
from msgspec import structs

from arena.league.model import Disqualification, Final, Plan
from arena.league.ranking.overall import overall
from arena.league.ranking.standings import rank_variant
from arena.league.ranking.tally import Tally
from tests.lab import GAMES, Lab, house, stands_at
from tests.league.ranking import fields, trials
from tests.league.ranking.trials import rated

pytestmark = pytest.mark.quick


def exactly(leads, chosen=None, planned=None, deals=100):
    """`leads` has a lead for each pair that met, the same in every deal."""
    names = sorted({bot for pair in leads for bot in pair})
    tally, possible = Tally(chosen or rated(), names), math.comb(len(names), 2)
    for pair, lead in leads.items():
        tally.add_scores(pair, 0, np.tile([lead / 2, -lead / 2], (deals, 1)))
    return rank_variant(tally, Plan("v", tuple(names), tuple(map(str, range(planned or len(leads)))), possible, 0))


def ratings(rows):
    return {row.bot: row.rating for row in rows}


def test_a_rating_is_the_average_of_capped_leads():
    """tanh(1) is 0.761594, and tanh(½) is 0.462117."""
    result = exactly({"ab": 10, "ac": 900, "bc": -5})
    assert ratings(result.standings) == pytest.approx({"a": 0.940399, "c": 0.365529, "b": 0.194072}, abs=1e-6)
    assert [row.bot for row in result.standings] == ["a", "c", "b"]


@pytest.mark.parametrize(
    ("chosen", "cap"), [(rated(game="points"), 2.4), (structs.replace(rated(), rank_by="wins"), 0.2)]
)
def test_the_cap_is_in_the_variants_own_unit(chosen, cap):
    assert exactly({"ab": cap}, chosen).standings[0].rating == pytest.approx(0.880797)


def test_pairs_that_never_met_are_filled_in_by_least_squares():
    """a scores 0.2 over b, and b 0.2 over c. So a is taken to score 0.4 over c."""
    lead = 10 * math.atanh(0.2)
    result = exactly({"ab": lead, "bc": lead})
    assert ratings(result.standings) == pytest.approx({"a": 0.65, "b": 0.5, "c": 0.35})
    assert [row.rank_range for row in result.standings] == [(1, 3)] * 3


def test_bots_that_no_tables_join_are_not_put_in_order():
    apart = {f"{a}{b}": 50 for group in ("abcdefgh", "ijklmnop") for a in group for b in group if a < b}
    found = {row.bot: row.rank_range for row in exactly(apart).standings}
    assert found["a"][1] >= 9 and found["p"][0] <= 8


def test_a_field_of_three_claims_only_what_its_direct_leads_show():
    """a has the far higher rating, by the table that c threw, and b really beats it."""
    result = exactly({"ab": -2, "ac": 900, "bc": 0})
    assert [(row.bot, row.rank_range) for row in result.standings[:2]] == [("a", (1, 2)), ("b", (1, 3))]
    assert ("rests_on_one_rival", [*"acb"]) in [(warning.kind, warning.bots) for warning in result.warnings]


@pytest.mark.parametrize("ranking", ["rating", "head_to_head", "field"])
@pytest.mark.parametrize(("deals", "planned"), [(100, 6), (3, 3)])
def test_an_unfinished_run_claims_nothing_without_an_interval(ranking, deals, planned):
    result = exactly({"ab": 50, "ac": 50, "ad": 50}, structs.replace(rated(), ranking=ranking), planned, deals)
    assert [row.low for row in result.standings] == [None] * 4
    assert not any(lead.is_real for leads in result.leads.values() for lead in leads.values())
    assert {row.rank_range for row in result.standings} == {(1, 4)}


def test_the_overall_rating_is_the_mean_and_a_disqualification_counts_nothing():
    first = exactly({"ab": 10, "ac": 900, "bc": -5})
    second = exactly({"bc": 900})
    second = structs.replace(second, disqualified=(Disqualification("a", "v", ""),))
    rows = overall([first, second], 3)
    assert ratings(rows) == pytest.approx({"b": 0.597036, "a": 0.470199, "c": 0.182765}, abs=1e-6)
    assert [row.bot for row in rows] == ["b", "a", "c"]


def test_a_run_in_which_nothing_was_played_has_no_ranks():
    plan = Plan("v", ("a",), (), 0, 0, (Disqualification("b", "v", ""),), complete=True)
    assert overall([rank_variant(Tally(rated(), ["a"]), plan)] * 2, 2) == []


def test_a_farmer_stays_below_nash():
    class Farmer:
        won = 0

        def round_over(self, view):
            mine = view.seats[view.seat]
            self.won += mine.gain / mine.bet if mine.bet else 0

        def bet(self, view):
            return view.max_bet if self.won > 0 else view.min_bet

    bots = {"farmer": {**stands_at(5), "Bot": Farmer}, "nash": house("nash/bot"), "random": house("random")}
    result = Lab(bots | {str(total): stands_at(total) for total in (1, 1.5, 2)}, rated(), 0).rank()
    assert max(result.standings, key=lambda row: row.mean).bot == "farmer"
    assert [row.bot for row in result.standings[:2]] == ["nash", "farmer"]


def test_a_final_decides_among_its_bots_by_their_own_tables():
    """1 beats 0, which takes a little more from the weak bots, and so has the higher rating."""
    leads = fields.ladder([16, 15, 0, 0, -9, -9])
    leads[0, 1], leads[1, 0] = -0.4, 0.4
    leads[0, 2:], leads[2:, 0] = 30, -30
    result, deals = fields.league(leads, rated(final=Final(1, 10**6, 0)), 0)
    assert [(row.bot, row.rank_range) for row in result.standings[:2]] == [("01", (1, 1)), ("00", (2, 2))]
    assert result.standings[0].rating < result.standings[1].rating
    assert result.final.undecided == []
    assert sum(row.games for row in result.standings[2:]) == 4 * 5 * 200 < deals


@pytest.mark.slow
def test_a_class_of_forty_is_told_apart():
    assert trials.class_is_told_apart(0) >= 0.45


@pytest.mark.parametrize(("bots", "seats", "most"), [(2, 2, None), (8, 2, None), (20, 2, 80), (9, 4, 27)])
@pytest.mark.slow
def test_copies_are_seldom_put_in_order(bots, seats, most):
    assert sum(trials.copies_are_put_in_order(bots, seats, most, seed) for seed in range(60)) <= 3


@pytest.mark.parametrize("kind", ["variant", "overall", "final"])
@pytest.mark.slow
def test_the_ranges_of_copies_cover_their_shared_places(kind):
    assert sum(not trials.twins_keep_their_places(3, kind, seed, "rating") for seed in range(40)) <= 2


@pytest.mark.parametrize("wildness", [1, 10])
@pytest.mark.parametrize(("bots", "seats", "most"), [(8, 2, None), (20, 2, 100), (9, 4, 27)])
@pytest.mark.slow
def test_ranges_hold_the_long_run_ranks(bots, seats, most, wildness):
    found = [trials.ranges_hold(bots, seats, most, wildness, seed) for seed in range(40)]
    ranges, intervals, apart = np.mean(found, axis=0)
    assert ranges >= 0.95 and intervals >= 0.93
    assert wildness > 1 or apart > 0.02


@pytest.mark.parametrize(("bots", "seats"), [(4, 2), (5, 3), (6, 4), (12, 2), (40, 2), (40, 4)])
@pytest.mark.slow
def test_no_accomplice_lifts_its_friend_above_a_better_bot(bots, seats):
    assert not any(trials.friend_passes_a_better_bot(bots, seats, seed) for seed in range(200 // bots))


@pytest.mark.parametrize("seats", [2, 3, 4])
@pytest.mark.slow
def test_nor_does_a_real_thrower(seats):
    result = trials.collusion(seats, True, 0, 30, honest=seats, ranking="rating")
    assert max(result.standings, key=lambda row: row.mean).bot == "friend"
    assert not trials.friend_is_surely_above_a_better_bot(result)


@pytest.mark.parametrize("max_bet", [100, 10_000])
@pytest.mark.slow
def test_intervals_cover_with_rare_large_bets(max_bet):
    assert fmean(trials.rare_bets_are_covered(max_bet, seed) for seed in range(60)) >= 0.93


@pytest.mark.parametrize("game", GAMES)
def test_ordinary_bots_intervals_are_hardly_wider_for_it(game):
    assert 1 < trials.widening(game, (4, 5), 0) <= 1.2
