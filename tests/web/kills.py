"""Kills a site or its worker at random moments while entrants upload, and says what came of it."""

import random
import sqlite3
import threading
import time
from contextlib import closing, suppress
from typing import NamedTuple

import httpx

from tests.support import stands_at
from tests.web.sites import ServedSite, stands, write_league

_MOST_SECONDS = 3


class Outcome(NamedTuple):
    acknowledged: int
    lost: int
    unchecked: int
    is_same_ladder: bool


def survive_kills(club, kills, seed):
    write_league(club)
    rng, acknowledged = random.Random(seed), []
    with ServedSite(club) as served:
        tokens = {name: served.invite(name)["token"] for name in ("ana", "ben")}

        def upload(name, source):
            with suppress(httpx.HTTPError, ValueError):
                acknowledged.append((name, served.api("versions", tokens[name], source)["id"]))

        for number in range(kills):
            name = list(tokens)[number % 2]
            upload(name, f"# {number}\n{stands(rng.choice([3, 4, 5, 6]))}")
            time.sleep(rng.uniform(0, _MOST_SECONDS))
            victim = served.worker() if number % 3 else None
            in_flight = threading.Thread(target=upload, args=(name, f"# {number} again\n{stands(4.5)}"))
            in_flight.start()
            time.sleep(rng.uniform(0, 0.03))
            if victim:
                victim.kill()
            else:
                served.kill()
            in_flight.join()
            if not victim:
                served.start()
        ladder = served.settled(tokens["ana"], 60 + 20 * kills)
        versions = {name: served.api("versions", token) for name, token in tokens.items()}
    kept = {(name, each["id"]) for name, listed in versions.items() for each in listed}
    latest = [club.write(f"{name}.py", _upload_of(club, listed[0]["id"])) for name, listed in versions.items()]
    plain = club.play(write_league(club, [stands_at(3, "low"), stands_at(5, "fair"), *latest]))
    return Outcome(
        acknowledged=len(acknowledged),
        lost=len(set(acknowledged) - kept),
        unchecked=sum(each["state"] != "accepted" for listed in versions.values() for each in listed),
        is_same_ladder=ladder == plain.results,
    )


def _upload_of(club, version):
    with closing(sqlite3.connect(club.folder / "site" / "site.sqlite")) as database:
        return database.execute("SELECT upload FROM web_versionfiles WHERE version_id = ?", [version]).fetchone()[0]
