"""Which matches are played side by side, and how many are played ahead."""

from itertools import islice

import pytest

import arena
from arena.league.match import MatchRecord
from arena.league.model import League
from arena.league.schedule.dispatch import Dispatcher, play_matches
from arena.league.schedule.matches import Schedule, specs_of_deals
from arena.league.workers.inline import InlineWorkers, inline_bot
from arena.league.workers.waves import waves
from arena.runner.bot import Bot, Conditions, SeatRecord
from tests import lab
from tests.support import stands_at


class Roomy(InlineWorkers):
    """It notes the groups, and plays nothing."""

    def __init__(self, seconds=None, jobs=1):
        super().__init__(processes_at_once=16)
        self.jobs, self.seconds, self.groups = jobs, seconds or {}, []

    def submit(self, specs):
        self.groups.append(specs)
        return self.call(lambda: [*map(self.record, specs)])

    def record(self, spec):
        seats = [SeatRecord(bot.name, seconds=self.seconds.get(bot.name, 0.0)) for bot in spec.seating]
        return MatchRecord(spec.key, "v", spec.table_id, spec.first_deal, spec.deals, spec.rotation, seats)


def field(files, functions=0):
    own = [inline_bot(lab.wavering, f"own{n:02}") for n in range(functions)]
    return (*(Bot(f"bot{n:02}", f"bot{n:02}", "") for n in range(files)), *own)


def groups(bots=12, deals=3, seconds=None, jobs=1, functions=0, debug=False):
    variant, workers, kept = lab.variant("bank", deals, rounds=1), Roomy(seconds, jobs), set()
    specs = list(Schedule(League("l", "1", field(bots, functions), (variant,)), variant, Conditions(debug=debug)))
    dispatcher = Dispatcher(workers, kept.__contains__, lambda matches: kept.update(match.key for match in matches))
    given = [spec.key for wave in waves(specs, jobs) for spec, _ in dispatcher.play_wave(wave, len(specs))]
    assert sorted(given) == sorted(kept) == sorted(spec.key for spec in specs)
    assert sum(map(len, workers.groups)) == len(specs)
    return workers.groups


def one_table(blocks):
    return list(specs_of_deals("1", lab.variant("bank", 100), Conditions(), field(2), range(100 * blocks)))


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


@pytest.mark.quick
def test_functions_take_up_no_room_for_processes_and_a_debugger_gets_one_match():
    assert max(map(len, groups(bots=0, functions=16, deals=50))) == 2000 // 50
    mixed = groups(bots=6, functions=10)
    assert max(sum(bot.name.startswith("bot") for spec in group for bot in spec.seating) for group in mixed) == 16
    assert max(map(len, groups(bots=3, functions=9, debug=True))) == 1


@pytest.mark.quick
@pytest.mark.parametrize("may_stop_early", [False, True])
@pytest.mark.parametrize("jobs", [1, 2])
def test_one_tables_matches_are_played_side_by_side_and_given_in_order(jobs, may_stop_early):
    specs, workers = one_table(200), Roomy(jobs=jobs)
    matches = play_matches(specs, workers, may_stop_early=may_stop_early)
    assert [match.key for match in matches] == [spec.key for spec in specs]
    assert max(map(len, workers.groups)) == 8
    assert len(workers.groups) < len(specs) / 3
    assert all(len({spec.deck_key for spec in group}) == len(group) for group in workers.groups)


@pytest.mark.quick
def test_a_caller_that_stops_early_has_had_little_played_in_vain():
    specs = one_table(100)
    for blocks in range(1, 60):
        workers = Roomy()
        assert len(list(islice(play_matches(specs, workers, may_stop_early=True), 2 * blocks))) == 2 * blocks
        assert sum(map(len, workers.groups)) <= 2 * blocks * (1 if blocks < 4 else 1.5)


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
        found.append(arena.open_run(club.folder / str(megabytes)).results())
    assert found[0] == found[1]
