"""A released site opens whole in every later release. Never make tests/fixtures/site/v1.zip again."""

import sqlite3
from contextlib import closing

import pytest

from arena.errors import ArenaError
from tests.web.sites import PASSWORD, LocalSite, Visitor, stands, unpack_stored_site


@pytest.fixture
def stored(club):
    expected = unpack_stored_site(club)
    return LocalSite(club), expected


def log_in(name, expected):
    visitor = Visitor()
    visitor.post("/login/", name=name, password=PASSWORD)
    visitor.token = expected["tokens"][name]
    return visitor


def holds(now, then):
    """A later release may add keys."""
    if isinstance(then, dict):
        return all(key in now and holds(now[key], value) for key, value in then.items())
    if isinstance(then, list):
        return len(now) == len(then) and all(map(holds, now, then))
    return now == then


@pytest.mark.quick
def test_it_answers_as_it_did(stored):
    _, expected = stored
    ana, teacher = log_in("ana", expected), log_in("Teacher", expected)
    for path, answer in expected["api"].items():
        assert holds(ana.api(path), answer), path
    assert ana.get("/versions/3/file/") == stands(4)
    assert teacher.get(expected["grades_path"]) == expected["grades"]


def test_its_pages_open_and_its_queue_goes_on(stored):
    site, expected = stored
    for name, paths in expected["pages"].items():
        visitor = log_in(name, expected)
        for path in paths:
            visitor.get(path)
    assert site.work() == ["check", "ladder"]
    assert {"ana", "ben", "dan"} < set(visitor.ladder())


@pytest.mark.quick
def test_a_database_from_a_later_release_is_refused(stored):
    site, _ = stored
    with closing(sqlite3.connect(site.folder / "site.sqlite")) as database, database:
        database.execute(
            "INSERT INTO django_migrations (app, name, applied) VALUES ('web', '9999_later', '2099-01-01')"
        )
    with pytest.raises(ArenaError, match="from a newer arena"):
        LocalSite(site.club)


@pytest.mark.quick
def test_the_models_have_their_migrations(site):
    from django.core.management import call_command

    call_command("makemigrations", "web", check=True, dry_run=True, verbosity=0)  # It exits if one is missing.
