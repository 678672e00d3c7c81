"""A job reads its league file once, and takes one snapshot of each bot."""

from collections import Counter
from contextlib import suppress
from pathlib import Path

import pytest

import arena
from arena.league.config import file as league_file
from arena.league.job import Job
from arena.runner import snapshot
from tests.support import POINTS

JOBS = {
    "run": lambda config: arena.run(config, gauntlet="timid"),
    "grade": lambda config: arena.grade(config, baselines="random,timid,a", out="out"),
    "duel": lambda config: arena.duel("a", "b", config=config),
    "sweep": lambda config: arena.sweep("a", "x=1,2", against="b", config=config),
    "check": lambda config: arena.check("a", config=config),
    "analyze": lambda config: arena.analyze("a", against="b", config=config),
    "play": lambda config: arena.play("a", config=config, ask=input, say=print),
    "solve": lambda config: arena.solve(config=config, tables="tables"),
    "submit": lambda config: arena.submit("class/a.py", config=config),
    "intake": lambda config: arena.intake("class", config=config),
}


class ReadyToPlay(Exception):
    pass


@pytest.mark.parametrize("job", JOBS)
def test_before_any_play_the_file_and_each_bot_are_read_once(club, monkeypatch, job):
    def counted(read):
        return lambda path, *args, **options: reads.update([Path(path).stem]) or read(path, *args, **options)

    def stop(*args, **options):
        raise ReadyToPlay

    reads = Counter()
    for name in "abc":
        club.write(f"class/{name}.py", "def play(view): return 'stand'")
    monkeypatch.chdir(club.folder)
    monkeypatch.setattr(league_file, "read_document", counted(league_file.read_document))
    monkeypatch.setattr(snapshot, "place_of", counted(snapshot.place_of))  # Each snapshot asks it once.
    monkeypatch.setattr(Job, "check_sandbox", stop)
    with suppress(ReadyToPlay):
        JOBS[job](club.config(["class/*"], {"v": POINTS}))
    assert reads["league"] == 1
    assert job in ("solve", "submit", "intake") or [reads[name] for name in "abc"] == [1, 1, 1]
    assert reads["timid"] <= 1
