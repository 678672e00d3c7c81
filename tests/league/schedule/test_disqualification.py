"""Who is disqualified. The scheduler, store and referee are the real ones, and the bots play in this process."""

import tempfile
from copy import copy
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec import structs

from arena.league.job import Job, Notice
from arena.league.model import League
from arena.league.ranking.overall import rank_league
from arena.league.run import LeagueProgress
from arena.league.schedule.scheduler import Scheduler
from arena.league.store import Store
from arena.league.workers.inline import InlineWorkers, inline_bot, play_inline
from arena.runner.bot import Conditions
from arena.runner.snapshot import take_snapshot
from tests.lab import stands_at, variant
from tests.support import HOUSE
from tests.support import stands_at as entry

PLAYED = {}
FILES = take_snapshot(HOUSE / "timid.py")


def in_this_process(spec):
    return tuple(inline_bot(stands_at(4)["play"], bot.name) for bot in spec.seating)


class Troubled(InlineWorkers):
    """`troubles[bot][rival]` is what goes wrong when they meet: a crash, or faults on that share of its decisions."""

    def __init__(self, troubles):
        super().__init__()
        self.troubles = troubles
        self.played = []

    def submit(self, specs):
        return self.call(lambda: [*map(self.play, specs)])

    def play(self, spec):
        PLAYED[spec.key] = PLAYED.get(spec.key) or play_inline(structs.replace(spec, seating=in_this_process(spec)))
        record = structs.replace(PLAYED[spec.key], seats=[*map(copy, PLAYED[spec.key].seats)])
        self.played.append({bot.name for bot in spec.seating})
        for seat in record.seats:
            found = [self.troubles.get(seat.bot, {}).get(rival.bot) for rival in record.seats]
            seat.decisions, seat.seconds = 1000, 0.0
            seat.fault_counts = (
                {"error": n} if (n := max([0, *(round(1000 * f) for f in found if f not in (None, "crash"))])) else {}
            )
            if "crash" in found:
                seat.disqualified_for, record.results = "3 crashes in one match", b""
        return record


def play(names, troubles, seats=2, **scheduling):
    bots = tuple(structs.replace(FILES, name=name, fingerprint=name) for name in sorted(names))
    chosen = structs.replace(variant("points", 4, seats=seats, rounds=seats), **scheduling)
    league, events, workers = League("l", "1", bots, (chosen,)), [], Troubled(troubles)
    with tempfile.TemporaryDirectory() as folder, Store.create(Path(folder), league, "") as store:
        store._query("PRAGMA synchronous = OFF")
        Scheduler(league, Conditions(), store, workers, LeagueProgress(league, Job(events.append))).play()
        (result,) = rank_league(store).variants
    return SimpleNamespace(
        out={each.bot for each in result.plan.disqualified}, result=result, events=events, played=workers.played
    )


@pytest.mark.quick
@pytest.mark.parametrize("bad", ["crash", 1.0])
@pytest.mark.parametrize(
    ("troubles", "out"),
    [
        ({"a": "b", "b": "c"}, "b"),
        ({"c": "b", "b": "a"}, "b"),
        ({"a": "b", "b": "c", "c": "d"}, "ac"),
        ({"a": "b", "b": "a"}, "ab"),
        ({"a": "b", "b": "a", "c": "a"}, "ab"),
        ({"a": "b", "b": "ad"}, "b"),
        ({"a": "b", "b": "c", "c": "a"}, "abc"),
    ],
)
def test_a_bot_is_judged_on_the_matches_that_count(troubles, out, bad):
    assert play("abcde", {bot: dict.fromkeys(rivals, bad) for bot, rivals in troubles.items()}).out == set(out)


@pytest.mark.quick
@pytest.mark.parametrize("rival", ["a", "z"])
@pytest.mark.parametrize(("share", "out"), [(0.24, set()), (0.26, {"m"})])
def test_the_share_is_of_all_five_tables_wherever_the_bad_one_comes(rival, share, out):
    assert play([rival, *"mnopq"], {"m": {rival: share}}).out == out


@pytest.mark.quick
def test_a_bot_comes_back_if_the_rival_that_put_it_out_goes_later():
    """b's share passes 5% only once c is gone, and with it b's clean matches."""
    played = play("abcde", {"a": {"b": "crash"}, "b": {"d": 0.17}, "c": {"e": "crash"}})
    assert played.out == {"b", "c"}


@pytest.mark.quick
def test_a_bot_that_always_crashes_costs_two_tables():
    played = play("abcdefgz", {"z": dict.fromkeys("abcdefg", "crash")})
    assert played.out == {"z"}
    assert sum("z" in table for table in played.played) <= 4


@pytest.mark.quick
def test_a_sample_is_planned_again_once_for_all_who_go_out():
    names = "abcdefxyz"
    played = play(names, {bot: dict.fromkeys(names, 1.0) for bot in "xyz"}, seats=3, max_tables=12)
    assert played.out == set("xyz")
    assert sum("planned again" in str(event) for event in played.events if isinstance(event, Notice)) == 1
    last = [event for event in played.events if not isinstance(event, Notice)][-1]
    assert last.done == last.total == len(played.played) <= 2 * 36


TROUBLE = st.dictionaries(st.sampled_from("abcde"), st.sampled_from(["crash", 0.04, 0.12, 0.17, 0.3, 1.0]), max_size=4)


@pytest.mark.quick
@given(
    st.dictionaries(st.sampled_from("abcde"), TROUBLE, max_size=4), st.permutations("vwxyz"), st.sampled_from([2, 3])
)
def test_names_and_order_change_no_disqualification(troubles, others, seats):
    troubles = {bot: {rival: bad for rival, bad in its.items() if rival != bot} for bot, its in troubles.items()}
    new = dict(zip("abcde", others, strict=True))
    renamed = {new[bot]: {new[rival]: bad for rival, bad in its.items()} for bot, its in troubles.items()}
    first = play("abcde", troubles, seats)
    assert {new[bot] for bot in first.out} == play(others, renamed, seats).out
    if len(staying := set("abcde") - first.out) >= seats:
        without = play(staying, troubles, seats)
        assert (without.out, without.result.standings) == (set(), first.result.standings)


def test_real_bots_that_fault_only_against_one_that_is_out_stay_in(club):
    club.write("picky.py", "def play(view):\n    assert all(s.bet != 13 for s in view.seats)\n    return 'stand'")
    odd = """
        import os
        def bet(view): return 13
        def play(view): return os._exit(1) if any(s.bet == 100 for s in view.seats) else "stand"
    """
    club.write("odd.py", odd)
    staying, rich = ["picky.py", HOUSE / "bold.py", entry(5)], {"v": {"game": "bank", "chips": 100_000}}
    run = club.league([*staying, "odd.py"], rich)
    assert set(run.reasons()) == {"odd"}
    assert run.results["variants"] == club.league(staying, rich).results["variants"]
