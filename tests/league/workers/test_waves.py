"""No chain of live processes leads from a match to another with the same cards."""

import math
import sys
import threading
import time
from collections import Counter
from concurrent.futures import Future
from functools import partial
from itertools import repeat
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

import arena
from arena.league.schedule.dispatch import play_matches
from arena.league.workers.inline import InlineWorkers, play_inline
from arena.league.workers.waves import SideJobs, side_jobs, waves
from tests import lab
from tests.support import FIXTURES, POINTS, stands_at, wait_until


def blocks(count, seats, deals=2000):
    return [
        SimpleNamespace(deck_key=block, rotation=turn, deals=deals) for block in range(count) for turn in range(seats)
    ]


@pytest.mark.quick
@given(st.integers(0, 90), st.integers(2, 5), st.integers(1, 9), st.none() | st.integers(1, 5))
def test_a_wave_has_no_cards_twice_and_the_jobs_leave_the_order_alone(count, seats, jobs, at_a_time):
    specs, sizes = blocks(count, seats), at_a_time and repeat(at_a_time)
    found = list(waves(specs, jobs, sizes))
    assert all(len({spec.deck_key for spec in wave}) == len(wave) > 0 for wave in found)
    played = [spec for wave in found for spec in wave]
    assert sorted(played, key=lambda spec: (spec.deck_key, spec.rotation)) == specs
    assert played == [spec for wave in waves(specs, 1, sizes) for spec in wave]


@pytest.mark.quick
@pytest.mark.parametrize("seats", [2, 3, 4])
@pytest.mark.parametrize("count", range(2, 16))
def test_two_jobs_take_no_more_turns_than_they_would_without_waves(count, seats):
    assert sum(math.ceil(len(wave) / 2) for wave in waves(blocks(count, seats), 2)) == math.ceil(count * seats / 2)


@pytest.mark.quick
def test_a_class_has_few_waves_and_soon_has_whole_blocks():
    assert [len(wave) for wave in waves(blocks(120, 2, deals=100), 2)] == [32, 120, 88]


@pytest.fixture
def gossip(club):
    """League entries for bots that tell each other their cards, and what they made of each match."""
    if sys.platform == "win32":
        pytest.skip("the bot needs flock")

    def entry(name):
        return {"path": str(FIXTURES / "raw/gossip.py"), "name": name, "params": {"folder": str(club.folder)}}

    return SimpleNamespace(entry=entry, verdicts=lambda: Counter((club.folder / "verdicts").read_text().split()))


@pytest.mark.parametrize(("bots", "seats", "jobs", "matches"), [(2, 2, 2, 2), (6, 2, 2, 30), (4, 3, 3, 12)])
def test_in_a_league_no_bot_hears_of_its_cards(club, gossip, bots, seats, jobs, matches):
    variants = {"v": {**POINTS, "seats": seats}}
    club.play(club.config([gossip.entry(f"g{n}") for n in range(bots)], variants, sandbox="off"), jobs=jobs)
    assert gossip.verdicts() == {"new": matches}


def test_the_bots_do_hear_where_a_process_spans_the_waves(club, gossip):
    import fcntl

    (club.folder / "told").touch()
    with (club.folder / "alive").open("w") as alive:
        fcntl.flock(alive, fcntl.LOCK_SH)
        club.play(club.config(map(gossip.entry, "ab"), {"v": POINTS}, sandbox="off"), jobs=1)
    assert gossip.verdicts() == {"new": 1, "known": 1}


def test_nor_in_a_duel_a_sweep_or_a_grade(club, gossip):
    config = club.config(map(gossip.entry, "ab"), {"v": POINTS}, sandbox="off")
    arena.duel("a", "b", config=config, max_deals=100, margin=0, jobs=3)
    assert gossip.verdicts() == {"new": 10}
    arena.sweep("a", "unused=1,2", against="b", config=config, deals=40, jobs=3)
    assert gossip.verdicts() == {"new": 18}
    config = club.config([gossip.entry("a"), stands_at(4), stands_at(5)], {"v": POINTS}, sandbox="off")
    arena.grade(config, baselines="at-4,at-5", out=club.folder / "grades", max_deals=20, match_deals=5, jobs=3)
    assert gossip.verdicts().keys() == {"new"}


@pytest.mark.quick
def test_the_next_caller_waits_for_the_matches_that_the_last_one_left():
    """As in a sweep, where one value is disqualified and the next has the same cards."""

    class Lazy(InlineWorkers):
        """A match goes on until its outcome is asked for. Only the oldest ever looks done."""

        def room(self):
            return 3

        def submit(self, specs):
            assert {spec.deck_key for spec in specs}.isdisjoint(s.deck_key for some in under_way.values() for s in some)
            under_way[future := Future()] = specs
            future.set_running_or_notify_cancel()
            if len(under_way) == 1:
                future.set_result(None)
            return future

        def outcome(self, future):
            matches = [*map(play_inline, under_way.pop(future))]
            if (oldest := next(iter(under_way), None)) and not oldest.done():
                oldest.set_result(None)
            return matches

    field = lab.Lab({name: lab.stands_at(4) for name in "abcd"}, lab.variant("points", 2, rounds=2), 1)
    specs, workers, under_way = list(field.schedule), Lazy(), {}
    workers.jobs = 2
    first = play_matches(specs, workers)
    next(first)
    first.close()
    assert under_way
    assert [match.key for match in play_matches(specs, workers)] == [spec.key for spec in specs]


def in_thread(call):
    thread = threading.Thread(target=call, daemon=True)
    thread.start()
    return thread


def side_job(jobs, bots):
    """It is done in a thread, until `end` is set."""
    job = SimpleNamespace(began=threading.Event(), end=threading.Event())

    def do():
        with jobs.playing(set(bots)):
            job.began.set()
            jobs.outwait(set(bots))  # As a practice match does.
            job.end.wait(60)

    in_thread(do)
    return job


@pytest.mark.quick
def test_a_league_waits_for_its_own_bots_side_jobs_and_no_chain_of_them_holds_it_up():
    jobs = SideJobs()
    first = side_job(jobs, "a")
    assert first.began.wait(60)
    jobs.outwait({"b"})
    league = in_thread(partial(jobs.outwait, {"a", "b"}))
    wait_until(lambda: jobs._awaited)
    second, other = side_job(jobs, "a"), side_job(jobs, "b")
    assert other.began.wait(60)
    assert league.is_alive()
    assert not second.began.wait(0.05)
    first.end.set()
    league.join(60)
    assert not league.is_alive()
    assert second.began.wait(60)
    second.end.set()
    other.end.set()


@pytest.mark.quick
def test_cards_come_again_only_once_each_bot_at_the_table_has_had_no_process():
    jobs = SideJobs()
    assert jobs.try_hold([("ab", b"first"), ("ac", b"other")])
    assert not jobs.try_hold([("ab", b"first")])
    assert jobs.try_hold([("bs", b"slow")])
    jobs.release({*"abc"})
    assert jobs.may_deal("ac", b"other") and not jobs.may_deal("ab", b"first")
    jobs.hold({"b"})  # This process may have heard from the one that now ends.
    jobs.release({*"bs"})
    assert not jobs.may_deal("ab", b"first")
    jobs.release({"b"})
    assert jobs.may_deal("ab", b"first")
    with jobs.playing({"a"}, alone=True):
        assert not jobs.may_deal("ab", b"new") and jobs.may_deal("bc", b"new")


def test_a_side_job_does_not_span_a_leagues_waves(club, gossip):
    job = side_job(side_jobs, "a")
    assert job.began.wait(60)
    league = in_thread(partial(club.play, club.config([*map(gossip.entry, "ab"), stands_at(5)], sandbox="off")))
    try:
        wait_until(lambda: side_jobs._awaited)
        first_wave = gossip.verdicts().total()
        time.sleep(0.2)
        assert gossip.verdicts().total() == first_wave < 4
    finally:
        job.end.set()
        league.join(60)
    assert gossip.verdicts() == {"new": 4}
