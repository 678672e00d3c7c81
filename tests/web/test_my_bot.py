"""What an entrant does with their bot, and what they are told of it."""

import errno
import io
import json
import re
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from pathlib import Path

import httpx
import pytest
from django.utils import timezone

import arena
from arena.errors import ArenaError
from tests.support import POINTS, stands_at
from tests.web.sites import (
    PASSWORD,
    SECRET,
    LocalSite,
    Visitor,
    as_file,
    enter_unchecked,
    fails_when,
    stands,
    unpack_stored_site,
)


def numbers(visitor):
    return [version["number"] for version in visitor.api("versions")]


def playing(visitor):
    return visitor.api("assignments")[0]["playing"]


@pytest.mark.quick
def test_a_form_that_is_sent_twice_is_one_action(site):
    from arena.web.models import SiteRun

    site.set(uploads_a_day=4)
    ana, teacher = site.member("ana"), site.organiser()

    def send(visitor, path, page, source, **fields):
        data = {"csrfmiddlewaretoken": page, "source": source, "file": as_file(source), **fields}
        return visitor.client.post(path, data).url

    with ThreadPoolExecutor() as clicks:
        assert set(clicks.map(lambda _: send(ana, "/bot/", "a", stands(4)), "12")) == {"/versions/1/"}
    assert send(ana, "/bot/", "b", stands(4)) == "/versions/2/"  # From a new page, it is meant.
    assert send(ana, "/bot/", "b", stands(5)) == "/versions/3/"
    assert {send(ana, "/editor/", "c", stands(6)) for _ in "12"} == {"/versions/4/"}  # It is the last of the quota.
    assert {send(teacher, "/organiser/people/1/upload/", "d", stands(6)) for _ in "12"} == {"/versions/5/"}
    assert numbers(ana) == [5, 4, 3, 2, 1] and ana.get("/versions/1/file/") == stands(4)
    site.pass_checks()
    assert len({send(ana, "/practice/", "e", "", version=1, rival="low", variant="v") for _ in "12"}) == 1
    assert SiteRun.objects.filter(kind="practice").count() == 1


@pytest.mark.quick
@pytest.mark.parametrize(("chosen", "button"), [(1, "Play this"), (2, "Keep this")])
def test_the_last_choice_holds_against_an_upload_that_is_being_checked(site, chosen, button):
    ana = site.member("ana")
    for total in (3, 4):
        enter_unchecked(site, ana, stands(total))
    ana.upload(stands(5))
    page = ana.get("/bot/")
    assert "takes over if it passes" in page and re.search(f'/versions/{chosen}/choose/".*>{button}<', page)
    assert "that choice holds" in ana.post(f"/versions/{chosen}/choose/")
    site.set(deadline=timezone.now() - timedelta(seconds=1))
    site.pass_checks()
    assert playing(ana) == chosen and ana.api("versions/3")["state"] == "accepted"
    site.set(deadline=None)
    enter_unchecked(site, ana, stands(6))
    assert playing(ana) == 4


@pytest.mark.quick
def test_the_editor_opens_the_version_that_plays(site):
    ana = site.member("ana")
    for total in (3, 4):
        enter_unchecked(site, ana, stands(total))
    ana.post("/versions/1/choose/")
    ana.upload("broken", "bot.txt")
    site.pass_checks()
    page = ana.get("/editor/")
    assert "view.total &lt; 3" in page and "Edit version 3, which was refused" in page


def test_my_bot_says_what_is_to_come_and_why_a_bot_is_out(site):
    site.read_league(deals=60)
    ana, ben = site.member("ana"), site.member("ben")
    ben.post("/team/", action="join", code=ana.account.entrant.team_code)
    enter_unchecked(site, ana, stands(4))
    enter_unchecked(site, ben, fails_when("self.game > 16"))
    page = ana.get("/bot/")
    assert "Its rank is still to come" in page and "its feedback is still to come" in page
    assert re.findall(r", by (\w+)<", page) == ["ben", "ana"]
    site.work()
    page = ana.get("/bot/")
    assert "Version 2 is out<" in page and "is playing" not in page and "to come" not in page
    assert SECRET in page and "disqualified in v" in ana.get("/versions/2/")
    page = ana.post("/versions/1/choose/")
    assert "Version 1 is playing" in page and "Its rank is still to come" in page and SECRET not in page


@pytest.mark.quick
def test_my_bot_says_that_a_rank_is_provisional(club):
    from arena.web.contest.board import current_ladder

    unpack_stored_site(club)
    ladder, ana = current_ladder(LocalSite(club).assignment), Visitor()
    assert "provisional" not in ana.post("/login/", name="ana", password=PASSWORD)
    ladder.board, ladder.digest = json.dumps(json.loads(ladder.board) | {"provisional": ["ana"]}), "changed"
    ladder.save()
    assert "provisional</span> Its rank may still move far" in ana.get("/bot/")


@pytest.mark.quick
def test_feedback_that_the_first_release_stored_shows_whole_with_a_way_back(club):
    from arena.web.models import VersionFiles

    unpack_stored_site(club)
    LocalSite(club)
    ana, stored = Visitor(), VersionFiles.objects.get(pk=3).feedback
    ana.post("/login/", name="ana", password=PASSWORD)
    link = '<p><a class="back-link" href="../">← Back to the site</a></p>'
    before, after = ana.get("/versions/3/feedback/").split(link)
    assert before + after == stored


def test_a_practice_reviews_ones_own_decisions_and_the_ladder_none(site, monkeypatch):
    from arena.league.workers.waves import side_jobs
    from arena.web.contest.reviews import review_practice

    def review(*args):
        assert not side_jobs.holds() and "decisions is still to come" in ana.get("/run-1/")
        review_practice(*args)

    monkeypatch.setattr("arena.web.jobs.tasks.review_practice", review)
    site.read_league([stands_at(1, "timid")], {"v": POINTS | {"rounds": 2}})
    ana = site.member("ana")
    ana.post("/practice/", version=enter_unchecked(site, ana, stands(7.5)), rival="timid", variant="v")
    site.work()

    def games(path, **query):
        return json.loads(re.search(r'id="games">(.*?)</script>', ana.get(path, **query))[1])

    moves = set()
    for game in games("/run-1/"):
        decisions = [step["decision"] for scene in game["scenes"] for step in scene["steps"] if "decision" in step]
        assert {game["bots"][decision["seat"]] for decision in decisions} == {"ana"}
        moves |= {(decision["did"], decision["better"]) for decision in decisions}
    assert moves == {("hit", "hit"), ("hit", "stand")}
    on_ladder = json.dumps(games("/ladder/games/", variant="v", bot="ana", rival="timid"))
    assert '"scenes"' in on_ladder and '"decision"' not in on_ladder and '"review"' not in on_ladder


# No room


class FullFile(io.BytesIO):
    name = "full"

    def write(self, data):
        raise OSError(errno.ENOSPC, "No space left on device")


@pytest.mark.quick
def test_a_full_disk_is_named_and_costs_no_upload(site, monkeypatch):
    from django.db import connection

    ana = site.member("ana")
    ana.client.raise_request_exception = False
    connection.cursor().execute("PRAGMA max_page_count = 1")  # SQLite takes that as its present size.
    assert "disk is full" in ana.post("/bot/", 507, file=as_file("#" * 10**5))
    assert "disk is full" in ana.upload("#" * 10**5, status=507)["detail"]
    connection.close()
    monkeypatch.setattr("django.core.files.temp.NamedTemporaryFile", lambda **_: FullFile())
    assert "disk is full" in ana.post("/bot/", 507, file=as_file("#" * 3 * 2**20))
    assert ana.api("me")["uploads_left"] == 50 and ana.upload(stands(4))["number"] == 1


@pytest.mark.quick
def test_the_server_names_what_it_has_no_room_for(club, monkeypatch):
    from waitress.server import create_server

    from arena.web.no_room import Channel

    def echo(request, answer):
        answer("200 OK", [])
        return [request["wsgi.input"].read() or b'{"name": "ana", "upload_mb": 20, "refusal": null}']

    monkeypatch.setattr("waitress.buffers.TempfileBasedBuffer.newfile", lambda self: FullFile())
    server = create_server(echo, host="127.0.0.1", port=0, max_request_body_size=2**23, threads=1)
    server.channel_class = Channel
    (thread := threading.Thread(target=server.run, daemon=True)).start()
    with httpx.Client(base_url=f"http://127.0.0.1:{server.effective_port}", verify=False) as client:
        full, small, large = (client.post("/", content=b"#" * size) for size in (2**22, 3, 2**23))
        monkeypatch.setenv("ARENA_TOKEN", "made-up")
        club.write("bot.py", "#" * 2**20)
        with pytest.raises(ArenaError, match="is full, so the bot was not saved"):
            arena.submit(club.folder / "bot.py", server=str(client.base_url))
    server.trigger.pull_trigger(server.close)
    thread.join()
    assert (full.status_code, small.text, large.status_code) == (507, "###", 413)
    assert "disk is full" in full.text and "more than 100 MB" in large.text


@pytest.mark.quick
def test_the_example_proxy_lets_through_all_that_the_site_takes():
    from arena.web.no_room import MOST_REQUEST_MB

    example = (Path(__file__).parents[2] / "docs/how-to/deploy.md").read_text("utf-8")
    assert int(re.search(r"client_max_body_size (\d+)m;", example)[1]) == MOST_REQUEST_MB > 100 + 1
    assert {"text/javascript", "application/json"} <= set(re.search("gzip_types (.*);", example)[1].split())
