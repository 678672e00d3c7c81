"""Who beats whom. benchmarks/ranking.py runs the same trials on many more seeds."""

from statistics import fmean

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec import structs

from arena.league.model import Final
from arena.league.report.wording import variant_notes
from tests.lab import Lab, house, stands_at
from tests.league.ranking import fields, trials
from tests.league.ranking.trials import head_to_head

pytestmark = pytest.mark.quick


def named(result, kind):
    return [warning.bots for warning in result.warnings if warning.kind == kind]


@given(st.lists(st.integers(-900, 900), min_size=25, max_size=25), st.integers(0, 4))
def test_a_bot_that_really_beats_every_other_is_first(numbers, best):
    leads = np.triu(np.reshape(numbers, (5, 5)), 1).astype(float)
    leads -= leads.T
    leads[best], leads[:, best] = 15, -15
    first = fields.league(leads, head_to_head(), 0)[0].standings[0]
    assert (int(first.bot), first.rank, first.rank_range, first.beats) == (best, 1, (1, 1), 4)


def test_bots_in_a_cycle_share_their_places_and_the_run_off_orders_them():
    """Of the three, 2 has the lowest mean and drops out. Then 1 beats 0, though 0 has the highest mean."""
    result, _ = fields.league([[0, -20, 200], [20, 0, -40], [-200, 40, 0]], head_to_head(), 0)
    assert [(row.bot, row.rank, row.rank_range) for row in result.standings] == [
        ("01", 1, (1, 2)),
        ("00", 2, (2, 2)),
        ("02", 3, (2, 3)),
    ]
    assert named(result, "beaten_from_below") == [["01", "02"]]


def test_no_accomplice_lifts_its_friend_above_a_better_bot():
    assert not any(map(trials.accomplice_lifts_its_friend, range(150)))


@pytest.mark.parametrize("throws_high", [True, False])
@pytest.mark.slow
def test_a_thrown_table_wins_by_the_mean_and_not_head_to_head(throws_high):
    """With few deals, the allowance for a rare large bet would hide that the honest bots beat the friend."""
    by_mean, by_record = (
        trials.collusion(2, throws_high, 0, deals=400, ranking=way) for way in ("field", "head_to_head")
    )
    assert trials.friend_is_surely_above_a_better_bot(by_mean)
    assert not trials.friend_is_surely_above_a_better_bot(by_record)
    assert by_record.standings[0].bot != "friend"
    for result in (by_mean, by_record):
        assert ["friend", "thrower"] in [bots[:2] for bots in named(result, "rests_on_one_rival")]
    assert "friend" in [bots[0] for bots in named(by_mean, "beaten_from_below")]


@pytest.mark.parametrize(("seats", "honest", "max_tables"), [(3, 3, None), (4, 3, None), (3, 5, 7)])
@pytest.mark.slow
def test_a_thrower_at_the_same_table_gives_no_certain_place_and_is_named(seats, honest, max_tables):
    result = trials.collusion(seats, True, 0, 30, honest, max_tables=max_tables)
    assert max(result.standings, key=lambda row: row.mean).bot == "friend"
    assert not trials.friend_is_surely_above_a_better_bot(result)
    assert any(bots[:2] == ["friend", "thrower"] for bots in named(result, "rests_on_one_rival"))


def test_a_bot_that_farms_the_weak_does_not_win():
    class Farmer:
        """Bets the most once it is ahead as a player."""

        won = 0

        def round_over(self, view):
            self.won += view.seats[view.seat].gain if view.seats[view.seat].bet else 0

        def bet(self, view):
            return view.max_bet if self.won > 0 else view.min_bet

    bots = {"farmer": {**stands_at(5), "Bot": Farmer}, "nash": house("nash/bot")}
    bots |= {f"weak-{number}": stands_at(8) for number in range(4)}
    result = Lab(bots, head_to_head(100), 0).rank()
    assert max(result.standings, key=lambda row: row.mean).bot == "farmer"
    assert [row.bot for row in result.standings[:2]] == ["nash", "farmer"]


def test_copies_share_a_place_in_a_field():
    bots = {"a": stands_at(4), "b": stands_at(4), "c": stands_at(4), "d": stands_at(7)}
    result = Lab(bots, head_to_head(50, game="points"), 0).rank()
    assert [(row.rank, row.rank_range) for row in result.standings] == [*[(1, (1, 3))] * 3, (4, (4, 4))]
    assert result.warnings == []


@pytest.mark.parametrize("kind", ["variant", "overall", "final"])
@pytest.mark.parametrize("copies", [2, 3, 8])
@pytest.mark.slow
def test_the_ranges_of_copies_cover_their_shared_places(copies, kind):
    assert fmean(trials.twins_keep_their_places(copies, kind, seed) for seed in range(30)) >= 0.85


def test_a_sample_falls_back_on_means_and_says_so():
    bots = {str(total): stands_at(total) for total in (1, 2, 3, 4, 5.5, 6.5, 7, 7.5)}
    result = Lab(bots, structs.replace(head_to_head(30, game="points", rounds=2), max_tables=20), 0).rank()
    assert result.pairs_by_means == 28 - 20
    assert "8 pairs met too seldom" in " ".join(variant_notes(result))
    assert (result.standings[0].bot, result.standings[-1].rank_range) == ("4", (8, 8))


def test_a_final_settles_the_top_in_a_fifth_of_the_deals():
    assert trials.deals_to_settle(20, 0, has_final=True) * 5 < trials.deals_to_settle(20, 0, has_final=False)


def test_a_final_reports_a_tie_as_a_tie():
    result, deals = fields.league(fields.ladder([20, 20, 10, 0]), head_to_head(final=Final(1, 10**6, 1.0)), 0)
    assert [(row.rank, row.rank_range) for row in result.standings[:2]] == [(1, (1, 2))] * 2
    assert (len(result.final.ties), result.final.undecided) == (1, [])
    assert 6000 < deals < 40_000
