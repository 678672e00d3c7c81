"""Which matches are played side by side."""

import tempfile
from pathlib import Path

import pytest

from arena.league.schedule.dispatch import MatchSupply
from arena.league.store import Store
from arena.league.workers.inline import InlineWorkers
from tests import lab
from tests.support import stands_at


class Roomy(InlineWorkers):
    def __init__(self, seconds, jobs):
        super().__init__()
        self.bots_at_once, self.jobs, self.seconds, self.groups = 16, jobs, seconds, []

    def submit(self, specs):
        self.groups.append(specs)
        future = super().submit(specs)
        for seat in (seat for match in future.result() for seat in match.seats):
            seat.seconds = self.seconds.get(seat.bot, 0.0)
        return future


def groups(bots=12, deals=3, seconds=None, jobs=1):
    field = lab.Lab({f"bot{n:02}": lab.stands_at(4) for n in range(bots)}, lab.variant("bank", deals, rounds=1), 1)
    specs, workers = list(field.schedule), Roomy(seconds or {}, jobs)
    league = lab.League("l", "1", (), (field.variant,))
    with tempfile.TemporaryDirectory() as folder, Store.create(Path(folder), league, "") as store:
        supplied = MatchSupply(store, workers, None, []).in_waves(specs, lambda spec: True, len(specs))
        assert sorted(spec.key for spec, _ in supplied) == sorted(spec.key for spec in specs)
        assert all(store.has(spec.key) for spec in specs)
    assert sum(map(len, workers.groups)) == len(specs)
    return workers.groups


def seats_of(bot, group):
    return sum(each.name == bot for spec in group for each in spec.seating)


@pytest.mark.quick
def test_quick_bots_fill_the_groups_and_no_group_has_the_same_cards_twice():
    found = groups()
    assert max(map(len, found)) == 8
    assert len(found) < 24
    assert all(len({spec.deck_key for spec in group}) == len(group) for group in found)


@pytest.mark.quick
@pytest.mark.parametrize("slow", ["bot00", "bot05"])
def test_a_slow_bot_shares_a_group_only_at_its_first_table(slow):
    its = [group for group in groups(seconds={slow: 2.0}) if seats_of(slow, group)]
    assert [seats_of(slow, group) for group in its] == [1] * 22
    assert [len(group) for group in its[2:]] == [1] * 20


@pytest.mark.quick
@pytest.mark.parametrize(("options", "most"), [({"bots": 5, "deals": 700}, 2), ({"jobs": 11}, 3), ({"jobs": 40}, 1)])
def test_groups_stay_small_for_long_matches_and_for_many_jobs(options, most):
    assert max(map(len, groups(**options))) == most


def test_a_league_comes_out_the_same_whether_or_not_memory_allows_groups(club):
    """One bot draws on the global generator, and so depends on the very order of its requests."""
    erratic = club.write("erratic.py", "import random\ndef play(view): return random.choice(['hit', 'stand'])")
    config = club.config([erratic, *(stands_at(total) for total in (3, 4, 5, 6))], deals=20, limits={"memory_mb": 200})
    announce = """
        from arena.runner import machine
        from arena.league.workers.executors import _PoolWorkers as Pool

        machine.usable_memory = lambda: {} * 2**20
        submit, Pool.submit = Pool.submit, lambda self, specs: print("group of", len(specs)) or submit(self, specs)
    """
    found = []
    for megabytes, most in ((700, 1), (1700, 4)):
        said = club.arena("run", config, "--jobs", 1, "--out", megabytes, mishap=announce.format(megabytes)).stdout
        assert max(int(line.split()[-1]) for line in said.splitlines() if line.startswith("group of")) == most
        found.append(club.arena("results", megabytes, "--format", "json").stdout)
    assert found[0] == found[1]
