"""The real commands, over real sockets."""

import json
import os
import re
import signal
import socket
import subprocess
import sys
import urllib.error
import urllib.request

import psutil
import pytest

import arena
from tests.support import ROOT, wait_until
from tests.web.kills import survive_kills
from tests.web.sites import BROKEN, SECRET, ServedSite, stands, write_league

NO_EXTRA = "import sys; sys.modules.update(django=None, ninja=None, waitress=None, whitenoise=None)"


def submit(served, bot, token, status=0, **options):
    return served.club.arena(
        "submit", bot, "--server", served.url, env={"ARENA_TOKEN": token}, status=status, **options
    )


def test_from_an_invitation_to_the_ladder(club, monkeypatch):
    write_league(club, limits={"start_seconds": 60})
    club.write("team/bot.py", "from helper import play")
    club.write("team/helper.py", stands(4))
    with ServedSite(club) as served:
        ana, ben = served.invite("Ana Ruiz"), served.invite("ben")
        assert set(ana) == {"name", "link", "token"} and ana["link"].startswith(f"{served.url}/welcome/")
        assert f"{served.url}/first/" in served.output
        assert "has an account already" in club.arena("invite", "BEN", status=2).stderr
        assert "Another `arena serve`" in club.arena("serve", "--port", 0, status=1).stderr

        # While ben's bot hangs as it loads, and another of his waits behind it, ana's is checked and played.
        for _ in range(2):
            served.api("versions", ben["token"], "import time\ntime.sleep(600)")
        done = submit(served, "team", ana["token"], mishap=NO_EXTRA)
        assert "  ok  " in done.stdout and done.stdout.endswith("Submitted as version 1.\n")
        failed = submit(served, club.write("broken.py", BROKEN), ana["token"], 1)
        assert SECRET in failed.stdout and "Ana Ruiz fails the check" in failed.stderr
        wait_until(lambda: "Ana Ruiz" in json.dumps(served.api("standings", ana["token"])["overall"]))
        assert [each["state"] for each in served.api("versions", ben["token"])] == ["waiting"] * 2

        monkeypatch.setenv("ARENA_TOKEN", ana["token"])
        assert arena.submit(club.write("año 2.py", stands(5)), server=served.url) == 3
        assert served.api("versions", ana["token"])[0]["file_name"] == "año 2.py"
        monkeypatch.setenv("ARENA_TOKEN", "arena_made-up")
        with pytest.raises(arena.ArenaError, match="does not know the token"):
            arena.submit(club.folder / "team", server=served.url)
        family = psutil.Process(served.process.pid).children(recursive=True)
        served.process.send_signal(signal.SIGINT)
        assert served.process.wait(20) == 130 and "Traceback" not in served.output
        wait_until(lambda: not any(each.is_running() and each.status() != "zombie" for each in family))


@pytest.mark.slow
def test_killing_the_site_or_its_worker_loses_nothing(club):
    outcome = survive_kills(club, kills=4, seed=1)
    assert (outcome.lost, outcome.unchecked, outcome.is_same_ladder) == (0, 0, True) and outcome.acknowledged >= 4
    assert outcome.is_same_closing and outcome.kills_in_closing


@pytest.mark.parametrize("command", [["serve"], ["invite", "ana"]])
def test_without_the_extra_it_says_what_to_install(club, command):
    assert "pip install '.[serve]'" in club.arena(*command, status=2, mishap=NO_EXTRA).stderr
    assert command[0] in club.arena("--help", mishap=NO_EXTRA).stdout
    assert list(club.folder.iterdir()) == []


def test_it_does_not_start_on_what_it_cannot_serve(club):
    assert "arena init" in club.arena("serve", status=2).stderr
    assert "has no site" in club.arena("invite", "ana", status=2).stderr
    write_league(club)
    assert "no path" in club.arena("serve", "--url", "https://localhost/contest", status=2).stderr
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "already in use" in club.arena("serve", "--port", taken.getsockname()[1], status=1).stderr
    club.write("other/site/index.html", "mine")
    assert "never overwrites" in club.arena("invite", "ana", "--dir", "other", status=2).stderr


@pytest.mark.quick
def test_the_example_proxy_lets_every_allowed_upload_through_and_compresses_what_is_served(site):
    from arena.web.models import MOST_UPLOAD_MB

    example = (ROOT / "docs/how-to/deploy.md").read_text("utf-8")
    assert int(re.search(r"client_max_body_size (\d+)m;", example)[1]) > MOST_UPLOAD_MB
    for path in ("/assets/site.js", "/assets/site.css", "/static/django_ace/widget.js", "/api/openapi.json"):
        kind = site.stranger.client.get(path)["Content-Type"].partition(";")[0]
        assert kind in re.search(r"gzip_types (.*);", example)[1].split()


def test_behind_a_proxy_it_passes_djangos_deployment_check(club):
    write_league(club, [])
    with ServedSite(club, "--url", "https://arena.test") as served:
        assert "https://arena.test/first/" in served.output
        request = urllib.request.Request(f"{served.url}/login/", headers={"Host": "arena.test"})
        with urllib.request.urlopen(request) as response:
            assert "Secure" in response.headers["Set-Cookie"] and response.headers["Strict-Transport-Security"]
        with pytest.raises(urllib.error.HTTPError, match="400"):
            urllib.request.urlopen(urllib.request.Request(f"{served.url}/login/", headers={"Host": "other.test"}))
    variables = {"DJANGO_ALLOW_ASYNC_UNSAFE": ""}  # Only these tests set it.
    variables |= {"ARENA_SITE_FOLDER": str(club.folder / "site"), "ARENA_SITE_URL": "https://arena.test"}
    command = [sys.executable, "-m", "django", "check", "--deploy", "--settings", "arena.web.settings"]
    done = subprocess.run(command, env=os.environ | variables, capture_output=True, text=True, check=True)
    assert done.stdout == "System check identified no issues (0 silenced).\n"
