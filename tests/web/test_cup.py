"""The organiser's cup."""

import json
import re

import pytest

from tests.made_up import MADE_UP, unmarked_on
from tests.support import POINTS
from tests.web.sites import SECRET, SEED, enter_unchecked, fails_when, stands

CUP, NAME = "/organiser/cup/ladder/", "Zuleika Quist"


@pytest.fixture
def teacher(site):
    """Of a ladder with two entrants and two house bots. One entrant's bot prints, and fails in its first game."""
    site.read_league(deals=60)
    site.entrants = {name: site.member(name) for name in ("ana", NAME)}
    enter_unchecked(site, site.entrants["ana"], fails_when("self.game == 1"))
    enter_unchecked(site, site.entrants[NAME], stands(4))
    site.work()
    return site.organiser()


def hold(site, teacher, page=CUP, **options):
    teacher.post(page, **{"variant": "v", "size": 8, "games": 2} | options)
    assert [job["kind"] for job in teacher.api("queue")] == ["cup"]
    assert "being played" in teacher.get(f"{page}show/") and site.work() == ["cup"]
    shown = teacher.get(f"{page}show/")
    assert SECRET not in shown and SEED not in shown
    return json.loads(re.search(r'json" id="cup">(.*?)</script>', shown)[1])


def test_a_frozen_ladders_cup_is_that_of_before_the_freeze_and_forgets_a_deleted_entrant(site, teacher):
    from arena.web.models import Cup, Entrant

    before = hold(site, teacher)
    assert before["cup"]["seeds"] == [row["bot"] for row in teacher.api("standings")["variants"]["v"]["standings"]]
    for language in (MADE_UP, "en"):
        shown = teacher.client.get(f"{CUP}show/", headers={"Accept-Language": language}).text
        assert f'<html lang="{language}">' in shown
        assert ("bracket" in unmarked_on(shown)) == (language == "en")
    Cup.objects.update(page="<!doctype html>As an earlier release kept it.")
    assert "As an earlier release kept it." in teacher.get(f"{CUP}show/")
    teacher.post("/organiser/freeze/", on="1")
    enter_unchecked(site, site.entrants[NAME], stands(1))
    enter_unchecked(site, site.member("late"), stands(4.5))
    site.work()
    assert hold(site, teacher) == before

    teacher.post(f"/organiser/people/{Entrant.objects.get(name=NAME).pk}/delete/")
    assert not Cup.objects.exists()
    assert not any(NAME.encode() in file.read_bytes() for file in site.folder.glob("site.sqlite*"))
    site.work()
    assert hold(site, teacher)["cup"]["seeds"] == [bot for bot in before["cup"]["seeds"] if bot != NAME]


def test_a_pair_that_never_met_plays_in_the_job(site, teacher):
    from arena.web.models import SiteRun

    site.read_league(variants={"v": POINTS | {"rounds": 2, "max_tables": 4}}, deals=2)
    teacher.post("/organiser/closing/")
    site.work()
    page = f"/organiser/cup/{SiteRun.objects.get(kind='closing').slug}/"
    assert "not published" in teacher.get(page)
    teacher.post(page, 400, variant="v", size=1, games=3)
    ties = [tie for ties in hold(site, teacher, page, games=6)["cup"]["rounds"] for tie in ties]
    assert len(ties) == 3 and all(tie["new_games"] >= 2 or tie["decided_by"] == "forfeit" for tie in ties)


def test_a_cup_shows_no_version_that_the_ladder_has_not_published(site, teacher, monkeypatch):
    from arena.web.models import Cup, QueuedJob

    def cut_off(*_):
        raise OSError("The standings are in the store, and not yet on the board.")

    monkeypatch.setattr("arena.web.jobs.ladder._note_placings", cut_off)
    enter_unchecked(site, site.entrants[NAME], stands(1))
    site.work("failures")
    teacher.post("/organiser/freeze/", on="1")
    teacher.post(CUP, variant="v", size=8, games=2)
    site.work("failures")
    assert Cup.objects.get().page == ""
    assert "standings have changed" in QueuedJob.objects.get(kind="cup").error
