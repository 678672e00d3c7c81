"""Kills a site or its worker at random moments, during uploads and closing runs, and says what came of it."""

import random
import sqlite3
import threading
import time
from contextlib import closing, suppress
from typing import NamedTuple

import httpx

import arena
from tests.support import stands_at, wait_until
from tests.web.sites import PASSWORD, ServedSite, stands, write_league

_MOST_SECONDS = 3


class Outcome(NamedTuple):
    acknowledged: int
    lost: int
    unchecked: int
    is_same_ladder: bool
    kills_in_closing: int
    is_same_closing: bool
    """Every closing run finished, with its grades, and the last equals a plain run of its config."""


def survive_kills(club, kills, seed):
    write_league(club)
    rng, acknowledged = random.Random(seed), []
    with ServedSite(club) as served:
        tokens = {name: served.invite(name)["token"] for name in ("ana", "ben")}
        teacher, in_closing = _logged_in(served, served.invite("Teacher", "--organiser")["link"]), 0

        def upload(name, source):
            with suppress(httpx.HTTPError, ValueError):
                acknowledged.append((name, served.api("versions", tokens[name], source)["id"]))

        for number in range(kills):
            name = list(tokens)[number % 2]
            upload(name, f"# {number}\n{stands(rng.choice([3, 4, 5, 6]))}")
            if 2 * number >= kills:
                _have_a_closing_run_going(club, teacher)
            time.sleep(rng.uniform(0, _MOST_SECONDS))
            victim = served.worker() if number % 3 else None
            in_flight = threading.Thread(target=upload, args=(name, f"# {number} again\n{stands(4.5)}"))
            in_flight.start()
            time.sleep(rng.uniform(0, 0.03))
            in_closing += _closing_job(club) == "running"
            if victim:
                victim.kill()
            else:
                served.kill()
            in_flight.join()
            if not victim:
                served.start()
        ladder = served.settled(tokens["ana"], 60 + 20 * kills)
        versions = {name: served.api("versions", token) for name, token in tokens.items()}
        closings = [pk for (pk,) in _rows(club, "SELECT id FROM web_siterun WHERE kind = 'closing' ORDER BY id")]
        have_grades = all(teacher.get(f"/organiser/closing/{pk}/grades.csv").status_code == 200 for pk in closings)
        teacher.close()
    last = club.folder / "site" / "runs" / str(closings[-1])
    kept = {(name, each["id"]) for name, listed in versions.items() for each in listed}
    latest = [club.write(f"{name}.py", _upload_of(club, listed[0]["id"])) for name, listed in versions.items()]
    plain = club.play(write_league(club, [stands_at(3, "low"), stands_at(5, "fair"), *latest]))
    return Outcome(
        acknowledged=len(acknowledged),
        lost=len(set(acknowledged) - kept),
        unchecked=sum(each["state"] != "accepted" for listed in versions.values() for each in listed),
        is_same_ladder=ladder == plain.results,
        kills_in_closing=in_closing,
        is_same_closing=have_grades and arena.open_run(last).results() == club.play(last / "config.yaml").results,
    )


def _have_a_closing_run_going(club, teacher):
    """It waits for the checks of earlier uploads."""
    if _closing_job(club) in (None, "done"):
        _post(teacher, "/organiser/closing/", baseline="low")
    wait_until(lambda: time.sleep(0.1) or _closing_job(club) != "queued", 300)


def _closing_job(club):
    states = _rows(club, "SELECT state FROM web_queuedjob WHERE kind = 'closing' ORDER BY id")
    return states[-1][0] if states else None


def _logged_in(served, link):
    client = httpx.Client(base_url=served.url, verify=False, timeout=60, headers={"Connection": "close"})
    client.get(link)
    _post(client, link, password=PASSWORD)
    return client


def _post(client, path, **data):
    response = client.post(path, data=data | {"csrfmiddlewaretoken": client.cookies["csrftoken"]})
    assert response.status_code == 302, response.text


def _upload_of(club, version):
    return _rows(club, "SELECT upload FROM web_versionfiles WHERE version_id = ?", version)[0][0]


def _rows(club, query, *values):
    with closing(sqlite3.connect(club.folder / "site" / "site.sqlite", timeout=60)) as database:
        return database.execute(query, values).fetchall()
