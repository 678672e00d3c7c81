"""A run stored by any release must open in this one. Never regenerate a stored run: add one for a new version."""

import json
import shutil
import sqlite3
from contextlib import closing

import pytest

from arena.store.file import VERSION
from tests.support import FIXTURES, Run

STORED = FIXTURES / "stored"
VERSIONS = range(1, VERSION + 1)


def copy_of(club, version):
    (club.folder / "run").mkdir()
    return shutil.copy(STORED / f"v{version}" / "run.sqlite", club.folder / "run" / "run.sqlite")


def holds(found, expected):
    """Later releases may add keys."""
    if isinstance(expected, dict):
        return all(holds(found[key], value) for key, value in expected.items())
    if isinstance(expected, list):
        return len(found) == len(expected) and all(map(holds, found, expected))
    return found == (pytest.approx(expected, abs=1e-6) if isinstance(expected, float) else expected)


@pytest.mark.parametrize("version", VERSIONS)
def test_a_stored_run_opens_whole_and_unchanged(club, version):
    path, expected = copy_of(club, version), STORED / f"v{version}"
    run = Run(club, path.parent)
    assert holds(run.results, json.loads((expected / "results.json").read_text()))
    assert holds(run.export(), [json.loads(line) for line in (expected / "export.jsonl").read_text().splitlines()])
    club.arena("report", "run")
    assert path.read_bytes() == (expected / "run.sqlite").read_bytes()


@pytest.mark.parametrize("version", VERSIONS)
def test_the_same_seed_still_plays_a_stored_run_card_for_card(club, version):
    stored = Run(club, copy_of(club, version).parent)
    club.arena("resume", "run")
    again = club.play("run/config.yaml")
    assert again.export() == stored.export()
    if version == VERSION:  # If this fails, the same match now has another record: change ENGINE.
        assert holds(again.results, stored.results)


def unfinished(club, variant):
    path = copy_of(club, 1)
    execute(path, f"DELETE FROM matches WHERE rowid = (SELECT max(rowid) FROM matches WHERE variant = '{variant}')")
    execute(path, f"UPDATE plans SET plan = json_set(plan, '$.complete', json('false')) WHERE variant = '{variant}'")
    return path


def test_an_unfinished_run_of_version_1_resumes(club):
    path = unfinished(club, "points")
    club.arena("resume", "run")
    assert holds(Run(club, path.parent).results, json.loads((STORED / "v1/results.json").read_text()))


def test_one_that_was_ranking_raw_wins_is_refused_and_left_alone(club):
    path = unfinished(club, "wins")
    before = path.read_bytes()
    assert "took no luck out of wins" in club.arena("resume", "run", status=1).stderr
    assert path.read_bytes() == before


def test_reusing_version_1_equals_a_full_run(club):
    path = copy_of(club, 1)
    club.arena("resume", "run")
    reused = club.play("run/config.yaml", reuse=path.parent)
    assert reused.results == club.play("run/config.yaml").results
    assert "wins: reused 0 of" in reused.stderr
    assert "points: reused 0 of" not in reused.stderr


def execute(path, statement):
    with closing(sqlite3.connect(path, isolation_level=None)) as db:
        db.execute(statement)


DAMAGE = {
    "newer": (lambda path: execute(path, f"PRAGMA user_version = {VERSION + 1}"), "from a newer arena"),
    "foreign": (lambda path: execute(path, "PRAGMA application_id = 0"), "not written by arena"),
    "empty": (lambda path: path.write_bytes(b""), "damaged"),
    "cut": (lambda path: path.write_bytes(path.read_bytes()[:9000]), "damaged"),
    "no table": (lambda path: execute(path, "DROP TABLE plans"), "damaged"),
    "bad json": (lambda path: execute(path, "UPDATE matches SET seats = '[1'"), "damaged"),
    "bad blob": (lambda path: execute(path, "UPDATE matches SET results = x'00ff'"), "damaged"),
}


@pytest.mark.parametrize("command", ["results", "export", "resume"])
@pytest.mark.parametrize("damage", DAMAGE)
def test_a_run_that_cannot_be_read_is_explained_and_left_alone(club, damage, command):
    path = copy_of(club, VERSION)
    spoil, message = DAMAGE[damage]
    spoil(path)
    before = path.read_bytes()
    assert message in club.arena(command, "run", status=1).stderr
    assert path.read_bytes() == before
    assert list(path.parent.iterdir()) == [path]
