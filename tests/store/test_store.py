"""A run stored by any release must open in this one. Never regenerate a stored run: add one for a new version."""

import json
import shutil
import sqlite3
from contextlib import closing

import pytest

from arena.store.database import VERSION
from tests.support import FIXTURES, Run

STORED = FIXTURES / "stored"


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


@pytest.mark.parametrize("version", range(1, VERSION + 1))
def test_a_stored_run_opens_whole_and_unchanged(club, version):
    path, expected = copy_of(club, version), STORED / f"v{version}"
    run = Run(club, path.parent)
    assert holds(run.results, json.loads((expected / "results.json").read_text()))
    assert holds(run.export(), [json.loads(line) for line in (expected / "export.jsonl").read_text().splitlines()])
    club.arena("report", "run")
    assert path.read_bytes() == (expected / "run.sqlite").read_bytes()


def test_this_engine_still_plays_the_stored_run_card_for_card(club):
    """If this fails, the same match now has another record: change ENGINE, so that none is reused."""
    stored = Run(club, copy_of(club, VERSION).parent)
    club.arena("resume", "run")
    again = club.run("run/config.yaml")
    assert again.export() == stored.export()
    assert holds(again.results, stored.results)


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
