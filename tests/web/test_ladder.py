import io
import re
import shutil
import sqlite3
import zipfile
from contextlib import closing

import pytest

import arena
from tests.support import BANK, POINTS, stands_at
from tests.web.sites import BROKEN, SECRET, SEED, stands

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


def plain_run(club, sources, variants):
    bots = [
        stands_at(3, "low"),
        stands_at(5, "fair"),
        *(club.write(f"{name}.py", text) for name, text in sources.items()),
    ]
    return club.play(club.config(bots, variants, name="Cup", seed=SEED), jobs=1).results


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


def test_a_frozen_ladder_takes_no_one_in_but_lets_the_deleted_go(site):
    ana, ben, teacher = site.member("ana-to-forget"), site.member("ben"), site.organiser()
    ana.upload(f"# {SECRET}\n{stands(4)}")
    site.work()
    teacher.post("/organiser/freeze/", on="1")
    ben.upload(stands(6))
    site.work()
    assert set(ben.ladder()) == {"ana-to-forget", "low", "fair"}
    ben.post("/practice/", version=ben.api("versions")[0]["id"], rival="ana-to-forget", variant="v")
    site.work()

    teacher.post(f"/organiser/people/{ana.account.entrant_id}/delete/")
    site.work()
    assert set(ben.ladder()) == {"deleted entrant", "low", "fair"}
    ana.api("me", 401)
    kept = b"".join(bytes(path) + (path.read_bytes() if path.is_file() else b"") for path in site.folder.rglob("*"))
    assert SECRET.encode() not in kept and b"ana-to-forget" not in kept

    teacher.post("/organiser/freeze/")
    site.work()
    assert set(ben.ladder()) == {"ben", "low", "fair"}
    teacher.post(f"/organiser/people/{ben.account.entrant_id}/withdraw/", on="1")
    site.work()
    assert set(ben.ladder()) == {"low", "fair"}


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
