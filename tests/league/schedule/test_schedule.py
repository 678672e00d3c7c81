import math
import random
from collections import Counter
from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from arena import make_rules
from arena.league.model import League, Variant
from arena.league.schedule.matches import Schedule
from arena.league.schedule.sampling import balanced_tables, sample_size
from arena.runner.bot import Bot, Conditions

pytestmark = pytest.mark.quick


def schedule(names, seats=2, deals=10, seed="s", **options):
    variant = Variant("v", make_rules(seats=seats), deals, **options)
    league = League("l", seed, tuple(Bot(name, f"print of {name}", "") for name in names), (variant,))
    return list(Schedule(league, variant, Conditions()))


def test_every_table_plays_every_deal_in_every_rotation():
    sittings = Counter()
    for spec in schedule("abcde", seats=3, deals=3001):
        table = frozenset(bot.name for bot in spec.seating)
        for seat, bot in enumerate(spec.seating):
            sittings[table, seat, bot.name] += spec.deals
    assert len(sittings) == math.comb(5, 3) * 3 * 3
    assert set(sittings.values()) == {3001}


def test_only_rotations_share_cards_and_nothing_shares_an_rng():
    specs = schedule("abcd", seats=3, deals=3001)
    assert set(Counter(spec.deck_key for spec in specs).values()) == {3}
    assert len({key for spec in specs for key in spec.rng_keys}) == 3 * len(specs)


def test_listing_order_and_other_entrants_change_no_match():
    keys = [spec.key for spec in schedule("abc")]
    assert keys == [spec.key for spec in schedule("cab")]
    assert set(keys) < {spec.key for spec in schedule("abcd")}
    assert not set(keys) & {spec.key for spec in schedule("abc", seed="t")}


@given(st.integers(2, 12), st.integers(1, 28), st.integers(1, 120), st.integers(0, 99))
def test_a_sample_seats_every_bot_equally_often(seats, spare, most, seed):
    bots = seats + spare
    most = min(most, math.comb(bots, seats))
    tables = balanced_tables(bots, seats, most, random.Random(seed))
    assert 0 < len(set(tables)) == len(tables) <= sample_size(bots, seats, most)
    assert {len(set(table)) for table in tables} == {seats}
    sittings = Counter(bot for table in tables for bot in table)
    assert [sittings[bot] for bot in range(bots)] == [len(tables) * seats // bots] * bots


@pytest.mark.parametrize(("bots", "seats", "most"), [(9, 4, 20), (12, 3, 40), (30, 4, 500), (40, 8, 500), (20, 2, 60)])
def test_a_sample_brings_every_pair_together_about_equally_often(bots, seats, most):
    tables = balanced_tables(bots, seats, most, random.Random(0))
    met = Counter(pair for table in tables for pair in combinations(table, 2))
    times = [met[pair] for pair in combinations(range(bots), 2)]
    assert most - bots < len(tables) <= most
    assert max(times) - min(times) <= 2 + min(times) // 10
