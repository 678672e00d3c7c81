"""A run stored by any release must open in this one. Never regenerate a stored run: add one for a new version."""

import json
import shutil
import sqlite3
from contextlib import closing
from functools import partial

import pytest

import arena
from arena.league.config.resolved import write_resolved
from arena.league.store import VERSION, Store
from tests.support import BANK, FIXTURES, HOUSE, Run, stands_at

STORED = FIXTURES / "stored"
VERSIONS = range(1, VERSION + 1)


def copy_of(club, version):
    (club.folder / "run").mkdir()
    return shutil.copy(STORED / f"v{version}" / "run.sqlite", club.folder / "run" / "run.sqlite")


def holds(found, expected):
    """Later releases may add keys. Today's intervals also allow for rare stakes, where those once had a warning."""
    if isinstance(expected, dict):
        if expected.get("low") is not None:
            if not found["low"] - 1e-6 <= expected["low"] <= expected["high"] <= found["high"] + 1e-6:
                return False
            expected = {key: value for key, value in expected.items() if key not in ("low", "high")}
        if "behind" in expected:
            if found["games"] < expected["games"]:
                return False
            expected = expected | {"games": found["games"]}
        if "warnings" in expected:
            expected = expected | {"warnings": [w for w in expected["warnings"] if w["kind"] != "unsafe_interval"]}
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
    assert run.results["sandbox"] == ("full" if version >= 3 else None)
    run.stored.report()
    assert path.read_bytes() == (expected / "run.sqlite").read_bytes()


@pytest.mark.parametrize("version", VERSIONS)
def test_the_same_seed_still_plays_a_stored_run_card_for_card(club, version):
    stored = Run(club, copy_of(club, version).parent)
    with Store(stored.folder) as store:
        write_resolved(store.league_with_files(), stored.folder)
    again = club.play("run/config.yaml")
    assert again.export() == stored.export()
    if version >= 2:  # If this fails, the same match now has another record: change ENGINE.
        assert holds(again.results, stored.results | {"sandbox": again.results["sandbox"]})


def unfinished(club, version):
    path = copy_of(club, version)
    execute(path, "DELETE FROM matches WHERE rowid = (SELECT max(rowid) FROM matches WHERE variant = 'points')")
    execute(path, "UPDATE plans SET plan = json_set(plan, '$.complete', json('false')) WHERE variant = 'points'")
    return path


def is_refused_and_left_alone(club, path):
    before, config = path.read_bytes(), club.config([stands_at(4), stands_at(5)])
    for job in (
        partial(arena.resume, path.parent),
        partial(arena.run, config, reuse=path.parent, out=club.folder / "new"),
    ):
        with pytest.raises(arena.ArenaError, match="neither resumed nor reused") as refusal:
            job()
        assert refusal.value.exit_status == 1
    assert not arena.open_run(path.parent).results()["complete"]
    return path.read_bytes() == before and not (club.folder / "new").exists()


def test_an_unfinished_run_of_version_1_only_opens(club):
    assert is_refused_and_left_alone(club, unfinished(club, 1))


def test_an_unfinished_run_of_version_2_resumes_and_is_reused(club):
    path = unfinished(club, 2)
    club.arena("resume", "run")
    resumed = Run(club, path.parent)
    assert holds(resumed.results, json.loads((STORED / "v2/results.json").read_text()))
    assert resumed.results["sandbox"] is None
    reused = club.play("run/config.yaml", reuse=path.parent)
    assert "reused" in reused.stderr
    assert "reused 0 of" not in reused.stderr


def test_a_raised_engine_has_new_keys_and_the_same_cards_and_goes_on_only_with_its_own_runs(club):
    raised = {"mishap": "import arena.league.match as engine; engine.ENGINE = str(int(engine.ENGINE) + 1)"}
    assert (
        "neither resumed nor reused"
        in club.arena("resume", unfinished(club, VERSION).parent, status=1, **raised).stderr
    )
    config = club.config([stands_at(4), stands_at(5)])
    now, then = club.play(config), club.run(config, **raised)
    assert now.games().keys().isdisjoint(then.games())
    assert now.results == then.results
    club.arena("resume", then.folder, **raised)
    execute(then.folder / "run.sqlite", "UPDATE plans SET plan = json_set(plan, '$.complete', json('false'))")
    assert is_refused_and_left_alone(club, then.folder / "run.sqlite")


def test_matches_that_nash_played_without_its_table_are_not_taken_for_new_ones(club):
    config = club.config([HOUSE / "nash", stands_at(4), stands_at(5)], {"v": {**BANK, "bank_stands_at": 6}})
    tableless = """
        import arena.runner.house as house
        house.lacks_table = lambda bot, rules: False
    """
    old = club.run(config, mishap=tableless)
    execute(old.folder / "run.sqlite", """UPDATE matches SET seats = replace(seats, '"sandbox"', '"unknown"')""")
    assert "nash played v without the table" in club.arena("resume", old.folder, status=1).stderr
    assert "reused 2 of 6" in club.play(config, reuse=old.folder).stderr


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


READERS = {
    "results": lambda folder: arena.open_run(folder).results(),
    "export": lambda folder: list(arena.open_run(folder).export()),
    "resume": arena.resume,
}


@pytest.mark.quick
@pytest.mark.parametrize("reader", READERS)
@pytest.mark.parametrize("damage", DAMAGE)
def test_a_run_that_cannot_be_read_is_explained_and_left_alone(club, damage, reader):
    path = copy_of(club, VERSION)
    spoil, message = DAMAGE[damage]
    spoil(path)
    before = path.read_bytes()
    with pytest.raises(arena.ArenaError, match=message) as refusal:
        READERS[reader](path.parent)
    assert refusal.value.exit_status == 1
    assert path.read_bytes() == before
    assert list(path.parent.iterdir()) == [path]
