import re
from datetime import UTC, datetime, timedelta

import numpy
import pytest
from django.utils import timezone

import arena
from arena.errors import ArenaError
from tests.web.sites import as_file, stands

pytestmark = pytest.mark.quick


def test_the_quota_runs_over_24_hours(site, monkeypatch):
    site.set(uploads_a_day=2)
    ana, ben, start = site.member("ana"), site.member("ben"), timezone.now()
    assert [ana.upload(stands(4))["number"] for _ in range(2)] == [1, 2]
    assert "2 uploads in 24 hours" in ana.upload(stands(4), status=429)["detail"]
    assert "2 uploads in 24 hours" in ana.post("/bot/", 429, file=as_file(stands(4)))
    assert "# my work" in ana.post("/editor/", 429, source="# my work")
    ben.upload(stands(4))
    monkeypatch.setattr(timezone, "now", lambda: start + timedelta(hours=24, minutes=1))
    assert ana.upload(stands(4))["number"] == 3


def test_the_size_of_an_upload_is_limited(site):
    site.set(upload_mb=1)
    ana = site.member("ana")
    ana.upload(b"#" * 2**20)
    for size in (2**20 + 1, 2**21):
        assert "may have 1 MB" in ana.upload(b"#" * size, status=413)["detail"]
        assert "may have 1 MB" in ana.post("/bot/", 413, file=as_file(b"#" * size))
    assert "empty" in ana.upload(b"", status=400)["detail"]
    assert len(ana.api("versions")) == 1


def test_the_deadline_is_set_and_shown_in_its_zone(site, monkeypatch):
    ana, teacher = site.member("ana"), site.organiser()
    settings = {"title": "Cup", "audience": "members", "time_zone": "Europe/Rome", "upload_mb": 1, "team_size": 1}
    settings |= {"uploads_a_day": 5, "practices_a_day": 5}
    teacher.post("/organiser/settings/", 400, **settings, deadline="2037-03-29T02:30")  # The clocks skip that hour.
    teacher.post("/organiser/settings/", 400, **settings | {"time_zone": "Mars/Olympus"})
    teacher.post("/organiser/settings/", **settings, deadline="2037-07-03T18:00")
    assert "Fri 3 Jul 2037, 18:00 CEST (Europe/Rome)" in ana.get("/bot/")
    assert 'value="2037-07-03T18:00"' in teacher.get("/organiser/settings/")
    deadline = datetime(2037, 7, 3, 16, tzinfo=UTC)
    monkeypatch.setattr(timezone, "now", lambda: deadline)
    sent = ana.upload(stands(4))
    monkeypatch.setattr(timezone, "now", lambda: deadline + timedelta(seconds=1))
    assert "passed on Fri 3 Jul 2037, 18:00 CEST" in ana.upload(stands(4), status=403)["detail"]
    assert "deadline" in ana.api(f"versions/{sent['id']}/choose", 403, "post")["detail"]


def test_uploads_need_the_full_sandbox_unless_they_are_trusted(site, monkeypatch):
    from arena.runner.bot import Bot
    from arena.web.contest.league_file import league_with

    def lacking(mode):
        if mode == "required":
            raise ArenaError("no Landlock")
        return "no Landlock"

    ana = site.member("ana")
    assert league_with(site.assignment, [Bot("ana", "", "")]).sandbox == "required"
    monkeypatch.setattr("arena.runner.sandbox.check", lacking)
    assert "lacks the full sandbox" in ana.upload(stands(4), status=403)["detail"]
    site.read_league(sandbox="off")
    assert "turns the sandbox off" in ana.upload(stands(4), status=403)["detail"]
    assert "--trust-uploads" in site.organiser().get("/organiser/")
    site.set(trusts_uploads=True)
    ana.upload(stands(4))


def test_the_league_files_own_bots_need_the_sandbox_or_a_yes(site, monkeypatch):
    from arena.web.contest.league_file import read_league_files
    from arena.web.models import house_league

    config = site.club.config([site.club.write("theirs.py", stands(4))], file="theirs.yaml")
    read_league_files(config)
    assert house_league(site.assignment).sandbox == "required"
    monkeypatch.setattr("arena.runner.sandbox.landlock_abi", lambda: 0)
    with pytest.raises(ArenaError, match="The code of theirs"):
        read_league_files(config)
    read_league_files(config, trust_bots=True)
    assert house_league(site.assignment).sandbox == "auto"


@pytest.mark.parametrize("name", ["../../x.py", "é" * 300 + ".py", '<b>"x".py'])
def test_any_file_name_is_kept_harmless(site, name):
    ana = site.member("ana")
    sent = ana.upload(stands(4), name)
    assert sent["file_name"].endswith(".py") and "/" not in sent["file_name"] and len(sent["file_name"].encode()) <= 200
    assert '<b>"x' not in ana.get(f"/versions/{sent['id']}/") + ana.get("/bot/")


def test_only_a_checked_version_can_play_or_practise(site):
    ana = site.member("ana")
    ana.api("practice", 409, "post", data={"rival": "low"}, content_type="application/json")
    sent = ana.upload(stands(4))
    ana.api(f"versions/{sent['id']}/choose", 409, "post")
    assert "has not passed" in ana.post("/practice/", 409, version=sent["id"], rival="low", variant="v")


def test_the_editor_starts_from_the_starter_and_then_from_the_last_version(site):
    ana = site.member("ana")
    assert "view.total &lt; 5" in ana.get("/editor/")
    ana.post("/editor/", source="# first </textarea>\r\n")
    ana.upload("# second".encode("utf-16"))
    assert "# second</textarea>" in ana.get("/editor/")
    assert "# first &lt;/textarea&gt;\n<" in ana.get("/editor/", **{"from": 1})
    ana.upload(b"PK", "team.zip")
    assert "cannot be edited here" in ana.get("/editor/")


def test_the_reference_has_the_whole_view_and_the_hosts_libraries(site):
    page = site.member("ana").get("/rules/")
    for id, kind in (("view", arena.View), ("seat", arena.Seat)):
        terms = dict(
            re.findall("<dt[^>]*>(.*?)</dt><dd>(.+?)</dd>", page.partition(f'id="{id}"')[2].partition("</dl>")[0])
        )
        public = {name for name in dir(kind) if not name.startswith("_")}
        assert set(terms) == public - {"params"}  # An upload has none.
    assert "<code>waiting</code>" in terms["status"] and ">is_matta</dt>" in page
    assert f"numpy {numpy.__version__}" in page
