import itertools
import random
from statistics import fmean

import numpy as np
import pytest
from scipy import stats

from arena import make_rules
from arena.league.model import Variant
from arena.league.ranking.means import Field
from arena.league.ranking.statistics import FIRST_LOOK, Moments, TableScores, critical, holm, margin_of_error, two_sided
from arena.league.schedule.sampling import balanced_tables
from tests.lab import GAMES, Lab, stands_at
from tests.league.ranking import trials

pytestmark = pytest.mark.quick


@pytest.mark.parametrize("degrees", [3, 4, 7, 30, 199, 200, 201, 5000])
def test_students_t_matches_scipy(degrees):
    assert critical(degrees) == pytest.approx(stats.t.isf(0.025, degrees), rel=1e-4)
    for t in (0.1, 2, 4.5):
        assert two_sided(t, degrees) == pytest.approx(2 * stats.t.sf(t, degrees), rel=1e-3)


def test_holm_stops_at_the_first_failure():
    assert holm([0.04, 0.001, 0.03, 0.016]) == [False, True, False, True]


def moments_of(*parts):
    moments = Moments(parts[0].shape[1])
    for part in parts:
        moments.add(part)
    return moments


def test_moments_add_up_block_by_block():
    rows = np.random.default_rng(0).normal(1e9, 1, (100, 3))
    assert moments_of(rows[:1], rows[1:60], rows[60:]).covariance == pytest.approx(np.cov(rows.T), abs=1e-5)


def test_one_table_gives_the_textbook_interval():
    rows = np.random.default_rng(0).normal(size=(12, 2))
    field = Field(2, [TableScores([0, 1], moments_of(rows))], 1)
    assert field.of(0).interval() == pytest.approx(stats.ttest_1samp(rows[:, 0], 0).confidence_interval())
    assert field.gap(0, 1).chance_if_zero() == pytest.approx(stats.ttest_rel(*rows.T).pvalue)


@pytest.mark.slow
def test_a_samples_interval_covers_the_mean_of_the_whole_round_robin():
    """The tables differ far more than the deals do, so an interval that forgot the sampling would miss."""
    rng = np.random.default_rng(0)
    truth = {table: rng.normal(0, 5, 3) for table in itertools.combinations(range(10), 3)}
    exact = fmean(means[0] for table, means in truth.items() if table[0] == 0)
    covered = []
    for seed in range(300):
        sample = balanced_tables(10, 3, 30, random.Random(seed))
        tables = [TableScores(table, moments_of(rng.normal(truth[table], 1, (20, 3)))) for table in sample]
        low, high = Field(10, tables, len(truth)).of(0).interval()
        covered.append(low <= exact <= high)
    assert 0.92 <= fmean(covered) <= 0.99


@pytest.mark.parametrize(("bots", "fixed", "most"), [(9, 0, 18), (14, 0, 28), (14, 1, 26)])
def test_a_balanced_sample_cancels_what_each_bot_gives_its_table(bots, fixed, most):
    """Each bot adds up to 100 to its table-mates' scores. The errors claimed must be near the real ones."""
    rng = np.random.default_rng(0)
    gifts, seats = rng.uniform(0, 100, bots), 4
    every = [table for table in itertools.combinations(range(bots), seats) if not fixed or table[-1] == bots - 1]
    truth = {table: gifts[[*table]].sum() - seats * gifts[[*table]] + rng.normal(0, 1, seats) for table in every}
    exact = [fmean(means[table.index(bot)] for table, means in truth.items() if bot in table) for bot in range(bots)]
    found = []
    for seed in range(60):
        free = balanced_tables(bots - fixed, seats - fixed, most, random.Random(seed))
        sample = [(*table, *[bots - 1] * fixed) for table in free]
        tables = [TableScores(table, moments_of(rng.normal(truth[table], 1, (20, seats)))) for table in sample]
        found += zip(map(Field(bots, tables, len(every)).of, range(bots)), exact, strict=True)
    assert fmean(mine.interval()[0] <= true <= mine.interval()[1] for mine, true in found) >= 0.93
    assert fmean(mine.variance for mine, _ in found) < 1.5 * fmean((mine.mean - true) ** 2 for mine, true in found)


def test_the_duels_interval_survives_a_look_after_every_deal():
    deals = np.arange(1, 20_001)
    margins = np.array([margin_of_error(n, 1.0) for n in deals])
    walks = np.random.default_rng(0).normal(size=(400, len(deals))).cumsum(axis=1) / deals
    assert 0.005 < (abs(walks) > margins)[:, FIRST_LOOK:].any(axis=1).mean() <= 0.05


@pytest.mark.parametrize("game", GAMES)
@pytest.mark.slow
def test_intervals_cover_the_exact_value(game):
    assert 0.89 <= fmean(trials.covers(game, seed) for seed in range(120)) < 1


@pytest.mark.parametrize("game", GAMES)
@pytest.mark.slow
def test_twins_are_seldom_told_apart(game):
    assert sum(trials.league_tells_twins_apart(game, seed) for seed in range(100)) <= 11
    assert sum(trials.duel_tells_twins_apart(game, seed, 800) for seed in range(30)) <= 2


@pytest.mark.slow
def test_a_default_duel_finds_standing_at_four_better():
    assert all(trials.duel_finds_four_better(seed) for seed in range(20))


def test_rank_ranges_span_the_bots_that_cannot_be_told_apart():
    bots = {"a": stands_at(4), "b": stands_at(4), "c": stands_at(5), "d": stands_at(7)}
    result = Lab(bots, Variant("v", make_rules("points"), 50), 0).rank()
    assert [row.rank_range for row in result.standings] == [(1, 2), (1, 2), (3, 3), (4, 4)]
    assert [result.leads["a"][other].is_real for other in "bcd"] == [False, True, True]
    assert {result.more_games.ahead, result.more_games.behind} == {"a", "b"}


def test_a_share_of_wins_and_its_luck_add_up_to_the_games_won():
    result = Lab({"a": stands_at(4), "b": stands_at(7)}, Variant("v", make_rules("points"), 50, "wins"), 0).rank()
    assert [row.mean + (row.luck or 0) for row in result.standings] == [
        pytest.approx(row.wins / 100) for row in result.standings
    ]


def test_too_few_deals_give_no_interval_and_no_claim():
    result = Lab({"a": stands_at(4), "b": stands_at(7)}, Variant("v", make_rules("points"), 2), 0).rank()
    assert [(row.low, row.high, row.rank_range) for row in result.standings] == [(None, None, (1, 2))] * 2
