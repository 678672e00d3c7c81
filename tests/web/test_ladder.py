import io
import json
import math
import re
import shutil
import sqlite3
import threading
import time
import zipfile
from contextlib import closing
from itertools import combinations
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect

import arena
from arena.league.store import Store
from tests.support import BANK, POINTS, stands_at, wait_until
from tests.web.sites import BROKEN, SECRET, SEED, ServedSite, enter_unchecked, fails_when, stands, write_league

SHORT = POINTS | {"rounds": 2}


@pytest.fixture
def played(monkeypatch):
    """The names at each match that is really played."""
    from arena.league.workers.executors import _PoolWorkers

    tables, submit = [], _PoolWorkers.submit

    def watch(workers, specs):
        tables.extend({bot.name for bot in spec.seating} for spec in specs)
        return submit(workers, specs)

    monkeypatch.setattr(_PoolWorkers, "submit", watch)
    return tables


def plain_run(club, sources, variants, **top):
    bots = [
        stands_at(3, "low"),
        stands_at(5, "fair"),
        *({"name": name, "path": str(club.write(f"{name}/bot.py", text))} for name, text in sources.items()),
    ]
    return club.play(club.config(bots, variants, name="Cup", seed=SEED, **top), jobs=1).results


def stored_matches(site):
    (folder,) = (site.folder / "runs").glob("[0-9]*")
    with closing(sqlite3.connect(folder / "run.sqlite")) as database:
        return database.execute("SELECT count(*) FROM matches").fetchone()[0]


def test_it_plays_only_what_is_new_and_equals_a_plain_run(site, played):
    heads_up = {"v": SHORT, "b": BANK | {"rounds": 2}}
    site.read_league(variants=heads_up | {"sampled": SHORT | {"max_tables": 2}}, final={"places": 1})
    ana, ben = site.member("Ana Ruiz"), site.member("ben")
    assert ana.api("standings")["complete"] is False
    first = ana.upload(stands(4), "mine.py")
    ben.upload(stands(6))
    site.work()
    played.clear()
    ana.upload(stands(2))
    assert site.work() == ["check", "ladder"]
    assert len(played) == 3 * 2 * 2 and all("Ana Ruiz" in table for table in played)
    assert stored_matches(site) == 6 * 2 * 2
    assert "Played only in the closing run: sampled" in ben.get("/ladder/")

    assert ana.api(f"versions/{first['id']}/choose", method="post")["is_playing"]
    assert ana.api("standings")["complete"] is False
    site.work()
    assert ben.api("standings") == plain_run(site.club, {"Ana Ruiz": stands(4), "ben": stands(6)}, heads_up)
    history = ben.get("/ladder/bot/", bot="Ana Ruiz").partition("History")[2].partition("Head to head")[0]
    assert re.findall(r"<td>(\d)</td>", history) == ["1", "2", "1"]


def test_a_refused_upload_leaves_the_bot_in_place(site):
    ana, archive = site.member("ana"), io.BytesIO()
    with zipfile.ZipFile(archive, "w") as zipped:
        zipped.writestr("team/main.py", "from helper import play")
        zipped.writestr("team/helper.py", stands(4))
    ana.upload(archive.getvalue(), "team.zip")
    site.work()
    before = ana.api("standings")
    for source, name in ((BROKEN, "bot.py"), ("%PDF", "essay.pdf"), (b"PK\x03\x04", "cut.zip")):
        ana.upload(source, name)
    assert site.work() == ["check"] * 3
    cut, essay, broken, good = ana.api("versions")
    assert [each["state"] for each in (cut, essay, broken, good)] == ["refused"] * 3 + ["accepted"]
    assert good["is_playing"] and ana.api("standings") == before and "ana" in ana.ladder()
    assert "essay.pdf" in essay["reason"] and str(site.folder) not in essay["reason"] + cut["reason"]
    assert SECRET in ana.get(f"/versions/{broken['id']}/").partition("<h2>Code")[0]


def status(site, visitor):
    from arena.web.contest.board import bot_status, current_ladder

    entrant = visitor.account.entrant
    return bot_status(current_ladder(site.assignment), entrant, entrant.playing_in(site.assignment).pk)


def test_bots_that_fail_are_out_as_in_a_plain_run_and_are_told(site):
    site.read_league(deals=120)
    sources = {"ana": stands(4), "ben": fails_when("self.game > 16"), "eva": f"raise SystemExit('{SECRET}')\n"}
    visitors = {name: site.member(name) for name in sources}
    for name, source in sources.items():
        enter_unchecked(site, visitors[name], source)
    assert status(site, visitors["ben"]).is_to_come
    site.work()
    assert site.organiser().api("standings") == plain_run(site.club, sources, {"v": SHORT}, deals=120)
    ana, ben, eva = (status(site, visitor) for visitor in visitors.values())
    assert not ana.out and not ben.is_to_come and SECRET in ben.out[0].reason and "cannot start" in eva.out[0].reason
    enter_unchecked(site, visitors["ben"], stands(5))
    assert status(site, visitors["ben"]).is_to_come and not status(site, visitors["ben"]).out


def test_a_bot_that_takes_17_ms_a_move_delays_only_its_own_rank(site, monkeypatch):
    from django.db import connection

    from arena.league.workers.executors import _PoolWorkers
    from arena.web.contest import queue
    from arena.web.jobs import worker
    from arena.web.jobs.tasks import RunningJob

    lives, submit = [], _PoolWorkers.submit

    def watch(workers, specs):
        lives.append(life := SimpleNamespace(specs=specs, began=time.monotonic(), ended=math.inf))
        future = submit(workers, specs)
        future.add_done_callback(lambda _: setattr(life, "ended", time.monotonic()))
        return future

    def play(job):
        worker.run_job(RunningJob(job, jobs=1))
        connection.close()

    site.read_league([stands_at(total) for total in (3, 4, 5)], deals=100).work()
    monkeypatch.setattr(_PoolWorkers, "submit", watch)
    slow, quick, teacher = site.member("slow"), site.member("quick"), site.organiser()
    enter_unchecked(site, slow, "import time\n" + stands(5).replace("    return", "    time.sleep(0.017)\n    return"))
    ladder = threading.Thread(target=play, args=[queue.start_next()], daemon=True)
    ladder.start()
    try:
        wait_until(lambda: lives)
        enter_unchecked(site, quick, stands(4))
        wait_until(lambda: not time.sleep(0.2) and (now := status(site, quick)).place and not now.is_provisional, 120)
        assert status(site, slow).is_provisional and quick.api("standings")["provisional"] == ["slow"]
        wait_until(lambda: not time.sleep(0.2) and status(site, slow).place, 120)
        assert re.findall(r">(\w+)</a> <span [^>]*>provisional", quick.get("/ladder/")) == ["slow"]
        assert quick.api("standings")["complete"] is False
    finally:
        teacher.post(f"/organiser/people/{slow.account.entrant_id}/withdraw/", on="1")
        ladder.join(120)
    assert quick.api("standings")["complete"] and "slow" not in quick.ladder()

    def names(life):
        return {bot.name for spec in life.specs for bot in spec.seating}

    assert any("slow" in names(a) and a.began < b.began < a.ended for a, b in combinations(lives, 2))
    for first, second in combinations(lives, 2):
        for spec in (spec for spec in first.specs if spec.deck_key in {each.deck_key for each in second.specs}):
            for bot in spec.seating:
                its = [life for life in lives if bot.name in names(life)]
                ends = (life.ended for life in its if first.ended <= life.ended <= second.began)
                assert any(not any(life.began < end < life.ended for life in its) for end in ends)


def test_a_frozen_ladder_is_a_stored_fact_but_lets_the_deleted_go(site):
    ana, ben, teacher = site.member("ana-to-forget"), site.member("ben"), site.organiser()
    enter_unchecked(site, ana, f"# {SECRET}\n{stands(4)}")
    site.work()
    teacher.post("/organiser/freeze/", on="1")
    site.work()
    frozen = ben.api("standings")
    enter_unchecked(site, ben, stands(6))
    for change in ({"on": "1"}, {}):
        teacher.post(f"/organiser/people/{ana.account.entrant_id}/withdraw/", **change)
        site.work()
        assert ben.api("standings") == frozen
    site.read_league(deals=10).work()
    assert ben.api("standings") == frozen and status(site, ben).is_to_come
    assert "show here once it is unfrozen" in ben.get("/ladder/")

    teacher.post(f"/organiser/people/{ana.account.entrant_id}/delete/")
    site.work()
    frozen = json.loads(json.dumps(frozen).replace("ana-to-forget", "deleted entrant"))
    assert ben.api("standings")["overall"] == frozen["overall"]
    assert 'id="viewer"' in ben.get("/ladder/games/", variant="v", bot="low", rival="deleted entrant")
    assert not traces(site, "ana-to-forget")

    teacher.post("/organiser/freeze/")
    site.work()
    assert set(ben.ladder()) == {"ben", "low", "fair"} and stored_matches(site) == 3 * 2


def traces(site, name):
    """The files that hold the name, or the bot's secret, also in a stored snapshot."""
    found = []
    for path in site.folder.rglob("*"):
        data = bytes(path) + (path.read_bytes() if path.is_file() else b"")
        if path.name == "run.sqlite":
            with Store(path.parent) as store:
                archives = [zipfile.ZipFile(io.BytesIO(bot.archive)) for bot in store.league_with_files().bots]
            data += b"".join(archive.read(file) for archive in archives for file in archive.namelist())
        if name.encode() in data or SECRET.encode() in data:
            found.append(path)
    return found


def test_closing_runs_forget_the_deleted_and_keep_the_others_ranks(site, monkeypatch):
    from arena.web.jobs import tasks
    from arena.web.models import SiteRun

    site.read_league([stands_at(3, "low")], deals=40)
    ana, ben, teacher = site.member("ana-to-forget"), site.member("ben"), site.organiser()
    enter_unchecked(site, ana, fails_when("self.game == 30"))
    enter_unchecked(site, ben, stands(6))
    teacher.post("/organiser/closing/")
    site.work()
    first = SiteRun.objects.get(kind="closing")
    before = json.dumps(arena.open_run(first.folder).overall())
    assert len(traces(site, "ana-to-forget")) > 5

    def delete_midway(*_):
        monkeypatch.undo()
        teacher.post(f"/organiser/people/{ana.account.entrant_id}/delete/")

    monkeypatch.setattr(tasks, "write_reports", delete_midway)
    teacher.post("/organiser/closing/")
    site.work()
    assert not traces(site, "ana-to-forget")
    assert json.dumps(arena.open_run(first.folder).overall()) == before.replace("ana-to-forget", "deleted entrant")
    assert all("deleted entrant" in teacher.get(f"/run-{first.pk}/{page}") for page in ("", "report/"))
    second = SiteRun.objects.filter(kind="closing").first()
    assert second.finished and {row["bot"] for row in arena.open_run(second.folder).overall()} == {"ben", "low"}


def test_a_database_restored_alone_gets_its_ladder_back(site):
    ana = site.member("ana")
    ana.upload(stands(4))
    site.work()
    before, games = ana.api("standings"), {"variant": "v", "bot": "ana", "rival": "low"}
    for folder in site.folder.glob("runs/*/"):
        shutil.rmtree(folder)
    assert str(site.folder) not in ana.get("/ladder/games/", 409, **games)
    site.read_league().work()
    assert ana.api("standings") == before and 'id="viewer"' in ana.get("/ladder/games/", **games)


def test_a_league_with_no_house_bots_starts_empty(site):
    site.read_league([])
    ana = site.member("ana")
    site.work()
    assert ana.api("standings")["variants"] == {} and "Nothing to rank yet" in ana.get("/ladder/")


def test_where_no_variant_can_be_on_the_ladder_the_pages_say_so(site):
    site.read_league([stands_at(total) for total in (3, 4, 5, 6)], {"v": SHORT | {"max_tables": 4}})
    enter_unchecked(site, ana := site.member("ana"), stands(4))
    site.work()
    for page in (ana.get("/ladder/"), ana.get("/ladder/projector/")):
        assert "There will be no ladder" in page and "Up to date" not in page
    assert status(site, ana).has_no_variant and not status(site, ana).is_to_come


def test_the_projector_says_when_the_server_has_stopped(club, browser):
    write_league(club, [])
    with ServedSite(club) as served, browser.new_context(base_url=served.url) as context:
        with closing(sqlite3.connect(club.folder / "site" / "site.sqlite")) as database, database:
            database.execute("UPDATE web_contest SET audience = 'anyone'")
        page = context.new_page()
        page.goto("/ladder/projector/")
        expect(page.get_by_text("Up to date")).to_be_visible(timeout=120_000)
        served.kill()
        expect(page.get_by_text("The site does not answer")).to_be_visible(timeout=120_000)
        expect(page.get_by_text("Up to date")).to_be_hidden()


def test_practice_is_on_new_cards_and_within_a_quota(site):
    site.read_league(variants={"v": SHORT, "three": POINTS | {"seats": 3, "rounds": 3, "max_tables": 1}})
    site.set(practices_a_day=3)
    ana = site.member("ana")
    ana.upload(stands(4))
    site.work()

    def ask(status=202, **order):
        return ana.api("practice", status, "post", data={"rival": "low"} | order, content_type="application/json")

    ask(404, rival="nobody"), ask(404, variant="poker")
    asked = [ask(), ask(), ask(variant="three")]
    assert "3 practice matches in 24 hours" in ask(429)["detail"]
    assert site.work() == ["practice"] * 3
    one, two, three = (ana.api(f"practice/{each['id']}")["results"]["variants"] for each in asked)
    assert one["v"]["crosstable"] != two["v"]["crosstable"] and len(three["three"]["standings"]) == 3
    assert 'id="viewer"' in ana.get(f"/run-{asked[2]['id']}/")
    assert len({arena.open_run(folder).export().__next__()["deal_id"] for folder in site.folder.glob("runs/*/")}) == 4


def test_a_bot_cannot_read_the_sites_files(site):
    ana = site.member("ana")
    paths = [site.folder / "site.sqlite", site.folder / "secret.key", site.club.folder / "configs" / "league.yaml"]
    assert all(path.is_file() for path in paths)
    ana.upload(
        f"import os\nread = [key for key in os.environ if 'ARENA_SITE' in key]\nfor path in {[*map(str, paths)]}:\n"
        "    try:\n        open(path, 'rb').read()\n        read.append(path)\n    except PermissionError:\n"
        "        pass\nraise RuntimeError(f'read {read}')\n"
    )
    site.work()
    assert "RuntimeError: read []" in ana.api("versions")[0]["steps"][0]["fault"]["message"]
