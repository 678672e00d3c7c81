"""A job reads its league file once, and takes one snapshot of each bot."""

from collections import Counter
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
}


class ReadyToPlay(Exception):
    pass


@pytest.mark.quick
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
    monkeypatch.setattr(snapshot, "read_files", counted(snapshot.read_files))
    monkeypatch.setattr(Job, "check_sandbox", stop)
    with pytest.raises(ReadyToPlay):
        JOBS[job](club.config(["class/*"], {"v": POINTS}))
    assert {"league", "a", "b", "c"} <= reads.keys()
    assert set(reads.values()) == {1}
