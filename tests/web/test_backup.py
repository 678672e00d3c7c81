import io
import re
import shutil
import threading
import zipfile

import pytest

from tests.support import HOUSE, POINTS, Club
from tests.web.sites import LocalSite, enter_unchecked, stands, write_league

PAIR = "variant=v&bot=ana&rival=timid"
BOARD = ["", "variant/?variant=v", "head-to-head/?variant=v", "bot/?bot=ana", f"games/?{PAIR}", "projector/"]


def restore(archive, folder):
    """As `arena serve` starts it."""
    from arena.web.contest.league_file import read_league_files

    with zipfile.ZipFile(archive) as zipped:
        zipped.extractall(folder)
    site = LocalSite(Club(folder))
    read_league_files(folder / "configs" / "league.yaml")
    return site


def pages(visitor, paths):
    return {path: re.sub(r'csrfmiddlewaretoken" value="\w+"', "", visitor.get(path)) for path in paths}


def test_a_backup_taken_during_uploads_restores_the_same_pages(site, tmp_path_factory):
    from django.db import connection

    from arena.web.models import SiteRun

    (site.club.folder / "bots").mkdir()
    shutil.copy(HOUSE / "timid.py", site.club.folder / "bots")
    site.read_league(["../bots/*"]).set(uploads_a_day=10_000)
    ana, ben, teacher = site.member("ana"), site.member("ben"), site.organiser()
    enter_unchecked(site, ana, stands(4))
    teacher.post("/organiser/closing/", baseline=["timid"])
    site.work()
    run = SiteRun.objects.get(kind="closing").pk
    paths = [f"/{slug}/{page}" for slug in ("ladder", f"run-{run}") for page in BOARD]
    paths += [f"/run-{run}/report/", f"/organiser/closing/{run}/grades.csv", "/rules/"]
    open_pages = pages(teacher, paths)
    write_league(site.club, variants={"in mid-edit": POINTS | {"seats": 0}})
    by_button = io.BytesIO(b"".join(teacher.client.post("/organiser/backup/").streaming_content))

    site.read_league(["../bots/*"])
    teacher.post("/organiser/freeze/", on="1")
    enter_unchecked(site, ana, stands(6))
    site.work()
    frozen_pages, stop, sent = pages(teacher, paths), threading.Event(), []

    def keep_uploading():
        while not stop.wait(0.1):
            sent.append(ben.upload(f"# {len(sent)}\n{stands(3)}"))
        connection.close()

    out, uploader = site.club.folder / "copy.zip", threading.Thread(target=keep_uploading)
    uploader.start()
    try:
        assert "keep it private" in site.club.arena("backup", "--out", out).stdout
    finally:
        stop.set()
        uploader.join()
    assert out.stat().st_mode & 0o077 == 0

    restored = restore(out, tmp_path_factory.mktemp("frozen"))
    assert (restored.club.folder / "configs/league.yaml").read_text() == write_league(
        site.club, ["../bots/*"]
    ).read_text()
    kept = ben.api("versions")
    assert 0 < len(kept) <= len(sent) and ben.get(f"/versions/{kept[0]['id']}/file/").endswith(stands(3))
    restored.assignment.jobs.filter(kind="check").delete()
    restored.work()
    assert pages(teacher, paths) == frozen_pages
    assert teacher.client.get(f"/organiser/closing/{run}/run.zip").status_code == 200

    restored = restore(by_button, tmp_path_factory.mktemp("open"))
    restored.work()
    assert pages(teacher, paths) == open_pages
    assert "in mid-edit" in (restored.club.folder / "configs/league.yaml.original").read_text()


def test_it_makes_no_site_and_overwrites_nothing(site, tmp_path_factory):
    from arena.errors import UsageError
    from arena.web.contest.backup import save_backup
    from arena.web.folder import check_has_site

    with pytest.raises(UsageError, match="has no site"):
        check_has_site(tmp_path_factory.mktemp("empty"))
    with pytest.raises(UsageError, match="never overwrites"):
        save_backup(site.club.write("mine.zip", "mine"))


def test_a_league_file_that_was_rewritten_for_a_later_week_is_kept(site):
    from django.utils import timezone

    from arena.web.contest.backup import write_backup

    site.set(deadline=timezone.now())
    written = write_league(site.club, [], {"later": POINTS}).read_bytes()
    site.organiser().post("/organiser/assignment/new/", name="Week 2", weight=1)
    write_backup(file := io.BytesIO())
    with zipfile.ZipFile(file) as zipped:
        assert zipped.read("configs/league.yaml") == written


def test_assignments_that_play_one_file_are_restored_with_their_own_seeds(site, tmp_path_factory):
    from arena.web.contest.backup import write_backup
    from arena.web.contest.league_file import read_league_files
    from arena.web.models import Assignment, house_league

    config = write_league(site.club)  # Its bots are outside the league folder, so the backup writes the league out.
    config.write_text(written := re.sub("(?m)^seed: .*\n", "", config.read_text()))
    read_league_files(config)
    site.organiser().post("/organiser/assignment/new/", name="Week 2", weight=1)
    seeds = [house_league(each).seed for each in Assignment.objects.all()]
    write_backup(file := io.BytesIO())
    restored = restore(file, tmp_path_factory.mktemp("restored"))
    assert [house_league(each).seed for each in Assignment.objects.all()] == seeds and len(set(seeds)) == 2
    assert (restored.club.folder / "configs/league.yaml.original").read_text() == written
