"""Interruptions and reuse: each must end with the results of one unbroken local run."""

import random
import signal

import pytest

import arena
from tests import stops
from tests.support import BANK, HOUSE, POINTS, Club, Run, stands_at, wait_until


@pytest.fixture(scope="module")
def unbroken(tmp_path_factory):
    club = Club(tmp_path_factory.mktemp("unbroken"))
    config = stops.league(club)
    return club, config, club.run(config)


@pytest.mark.parametrize("seed", [0, pytest.param(1, marks=pytest.mark.slow)])
@pytest.mark.parametrize("number", stops.SIGNALS)
def test_a_stopped_run_leaves_nothing_and_resumes(unbroken, number, seed):
    stops.stop_and_resume(*unbroken, number, random.Random(f"{number} {seed}"))


def test_partial_standings_say_so_and_use_whole_rotations(club):
    config = club.config([stands_at(5, name) for name in "abc"], {"v": {**POINTS, "seats": 3}}, deals=40_000)
    stops.stop_midway(club, config, club.folder / "out", signal.SIGKILL, matches=9, delay=0)
    rows = Run(club, club.folder / "out").standings().values()
    assert len({(row["games"], row["raw_total"]) for row in rows}) == 1
    assert "partial" in arena.open_run(club.folder / "out").text()


def test_the_snapshot_plays_whatever_happens_to_the_file(club):
    bot = club.write("mine.py", "def play(view): return 'stand'")
    config = club.config([bot, *map(stands_at, (3, 4, 5, 6))], deals=200)
    whole = club.run(config)
    stops.stop_midway(club, config, club.folder / "out", signal.SIGTERM, matches=1, delay=0)
    bot.write_text("broken")
    config.unlink()
    club.arena("resume", "out")
    assert Run(club, club.folder / "out").results == whole.results


def test_two_processes_cannot_write_one_run(club):
    config = club.config([stands_at(4), stands_at(5)], deals=10**7)
    first = club.start("run", config, "--out", "out", "--jobs", 1)
    try:
        wait_until(lambda: stops.stored_matches(club.folder / "out") >= 2)
        assert "Another arena is writing" in club.arena("resume", "out", status=1).stderr
        assert not Run(club, club.folder / "out").results["complete"]
    finally:
        first.terminate()
        _, errors = first.communicate()
    assert "200,000,000 rounds, on 1 job: roughly" in errors


def test_reuse_plays_only_the_new_and_changed_bots(club):
    variants = {"v": BANK, "sampled": {**POINTS, "seats": 3, "max_tables": 5}}
    first = club.league(map(stands_at, (3, 4, 5, 6)), variants, seed="the first seed")
    bots = [*map(stands_at, (3, 4, 5)), stands_at(7, "at-6"), HOUSE / "random.py"]
    grown = club.run(club.config(bots, variants, seed=None), "--reuse", first.folder)
    full = club.league(bots, variants, seed="the first seed")
    assert "v: reused 6 of 20 matches." in grown.stderr
    assert "sampled: reused " in grown.stderr
    assert (grown.results, grown.export()) == (full.results, full.export())
    assert "Drop one" in club.arena("run", "league.yaml", "--reuse", first.folder, "--seed", 2, status=2).stderr


def test_a_run_without_a_clock_is_not_reused(club):
    config = club.config([stands_at(4), stands_at(5)], deals=1)
    debugged = club.run(config, "--debug")
    assert "with --debug" in club.arena("run", config, "--reuse", debugged.folder, status=1).stderr
