"""A released site opens whole in every later release. Never make the samples in tests/fixtures/site again."""

import importlib
import json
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


@pytest.mark.quick
def test_a_frozen_and_closed_contest_with_a_team_is_one_assignment(club):
    expected = unpack_stored_site(club, 2)
    LocalSite(club)
    ana, eva, teacher = (log_in(name, expected) for name in ("Ana Ruiz", "eva", "Teacher"))
    for path, answer in expected["api"].items():
        assert holds(ana.api(path), answer), path
    only = {"name": "Cup", "deadline": "2026-12-01T17:00:00Z", "is_open": False, "playing": 1}
    assert holds(ana.api("assignments"), [only]) and eva.api("me")["bot"] == "ben"
    assert "frozen" in ana.get("/ladder/") and "History" in ana.get("/ladder/bot/", bot="ben")
    assert teacher.get(expected["grades_path"]) == expected["grades"]


@pytest.mark.quick
def test_its_facts_give_what_it_had_stored_as_text(club):
    unpack_stored_site(club)
    with closing(sqlite3.connect(club.folder / "site" / "site.sqlite")) as database:
        stored = database.execute("SELECT id, results, board FROM web_siterun WHERE finished IS NOT NULL").fetchall()
    teacher = LocalSite(club).member("Second teacher", role="organiser").account
    from arena.web.contest.board import board_of, results_for
    from arena.web.models import SiteRun

    assert len(stored) == 4
    for pk, results, board in stored:
        run, then = SiteRun.objects.get(pk=pk), json.loads(board)
        assert holds(results_for(run, teacher), json.loads(results))
        now = board_of(run)
        assert (now.later, [place.ranks for place in now.overall]) == (
            then["later"],
            [p["ranks"] for p in then["overall"]],
        )
        for variant, was in zip(now.variants, then["variants"], strict=True):
            assert [variant.summary, variant.rules, variant.warnings] == [was["summary"], was["rules"], was["warnings"]]
            for row in was["rows"]:
                cells = variant.cells_of(row["bot"])
                assert [cells["rank"], cells["mean"], cells["interval"]] == [row["rank"], *row["cells"][:2]]
                leads = [variant.lead(row["bot"], rival) for rival in variant.bots]
                assert [lead and list(lead) for lead in leads] == row["leads"]
        assert "a game" not in run.board and "Mean is" not in run.board


@pytest.mark.quick
@pytest.mark.parametrize(
    ("said", "hopeless"),
    [
        (["Still undecided when the final ended: a with b and a with bo."], []),
        (["More deals cannot decide a with b and a with bo. That takes more tables."], [["a", "b"], ["a", "bo"]]),
        (["Still undecided when the final ended: a with bo.", "More deals cannot decide a with b."], [["a", "b"]]),
    ],
)
def test_facts_that_only_its_sentences_held_are_read_back(club, said, hopeless):
    unpack_stored_site(club)
    with closing(sqlite3.connect(club.folder / "site" / "site.sqlite")) as database:
        results, board = map(json.loads, database.execute("SELECT results, board FROM web_siterun").fetchone())
    board["variants"][0]["notes"] = ["A balanced sample of 5 of the 10 tables is played (max_tables: 6).", *said]
    results["variants"][board["variants"][0]["name"]]["final"] = {"undecided": [["a", "b"], ["a", "bo"]]}
    facts_of = importlib.import_module("arena.web.migrations.0002_store_facts").facts_of
    first = facts_of(results, board)["league"]["variants"][0]
    assert (first["variant"]["max_tables"], first["final"]["hopeless"]) == (6, hopeless)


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
