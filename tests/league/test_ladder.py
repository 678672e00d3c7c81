"""A ladder's tables, without processes. tests/web/test_ladder.py plays them in lanes."""

from collections import Counter

import numpy as np
import pytest
from msgspec import structs

from arena.league.ladder.tables import Ladder, ladder_league, ladder_tables
from arena.league.match import ENGINE
from arena.league.model import League
from arena.league.ranking import rating
from arena.league.ranking.evidence import rating_evidence
from arena.league.store import Store
from arena.runner.snapshot import take_snapshot
from tests import lab
from tests.league.ranking import trials
from tests.support import HOUSE

pytestmark = pytest.mark.quick
VARIANT = trials.rated(deals=5, game="points", rounds=2)
NAMES = [f"bot {number}" for number in range(200)]


@pytest.mark.parametrize("seats", [2, 3])
def test_in_a_large_field_a_bot_has_few_tables_and_a_newcomer_changes_few(seats):
    variant = trials.rated(seats=seats)
    before, after = (set(ladder_tables("seed", variant, NAMES[:bots])) for bots in (199, 200))
    tables_each = Counter(name for table in after for name in table)
    assert len(tables_each) == 200 and 24 <= min(tables_each.values()) <= max(tables_each.values()) <= 32
    assert all(NAMES[199] in table for table in after - before) and len(before - after) <= 32
    assert after != set(ladder_tables("other seed", variant, NAMES))
    assert len(ladder_tables("seed", VARIANT, NAMES[:40])) == 780


def test_with_200_entrants_an_upload_plays_32_tables_at_most_and_the_store_does_not_grow(tmp_path):
    record = next(lab.Lab({name: lab.stands_at(4) for name in "ab"}, VARIANT, 0).blocks())[0]
    bot, ladder = take_snapshot(HOUSE / "threshold.py"), Ladder()

    def update(fingerprints):
        """One real match stands in for all. Returns how many were asked for."""
        bots = tuple(structs.replace(bot, name=name, fingerprint=mark) for name, mark in fingerprints.items())
        ladder.follow(store, ladder_league(League("L", "seed", bots, (VARIANT,))))
        specs = [spec for table in ladder.lacking() for spec in ladder.specs(table)]
        ladder.keep(store, map(stand_in, specs))
        ladder.save(store, result := ladder.rank(store))
        assert result.complete and len(result.overall) == len(fingerprints)
        return len(specs)

    def stand_in(spec):
        seats = [structs.replace(seat, bot=each.name) for seat, each in zip(record.seats, spec.seating, strict=True)]
        return structs.replace(record, key=spec.key, table_id=spec.table_id, rotation=spec.rotation, seats=seats)

    with Store.create(tmp_path, League("L", "seed", (), (VARIANT,)), ENGINE) as store:
        field = {name: name for name in NAMES}
        assert (matches := update(field)) <= 200 * 32
        assert 48 <= update(field | {NAMES[7]: "changed"}) <= 64
        assert sum(1 for _ in store.all_seats()) == matches
        assert {each.fingerprint for each in store.league.bots} == {*NAMES, "changed"} - {NAMES[7]}


@pytest.fixture(scope="module")
def large():
    return trials.on_a_ladder("class", 80, seed=0)


def test_a_downdate_gives_the_ratings_of_a_new_fit_and_claims_no_more(large, monkeypatch):
    ratings, bots = large.ratings, range(80)
    for third in (0, 41, 79):
        others = np.arange(80) != third
        assert ratings.downdate(third).ratings[others] == pytest.approx(ratings.without(third).ratings[others])
    claimed = rating_evidence(ratings, bots).real
    monkeypatch.setattr(rating.Ratings, "downdate", lambda *_: None)
    refitted = rating_evidence(ratings, bots).real
    assert len(claimed - refitted) <= 0.01 * len(claimed) and len(claimed) >= 0.9 * len(refitted) > 0


def test_a_large_ladders_ranges_hold_the_ranks_of_a_full_round_robin(large):
    in_the_long_run, played_once, apart, _ = trials.ladder_agrees("class", 80, 0, large)
    assert in_the_long_run and played_once and apart > 0.1
