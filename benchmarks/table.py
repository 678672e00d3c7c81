"""Many people at the site's table at once, while bots are uploaded; and the refusals past its limits."""

import argparse
import http.client
import json
import random
import statistics
import tempfile
import threading
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.parse import urlencode

import psutil

from arena.web.database import open_site
from benchmarks.site_field import fill_site
from tests.support import Club
from tests.web.sites import ServedSite, stands

PAUSE = 0.5, 2.5
"""The least and most seconds between one person's moves."""
GAMES = (
    {},
    {"players": 5, "rounds": 5},
    {"game": "points", "seats": 4},
    {"rival": "own", "rounds": 5},
    {"players": 2, "rival": "house:nash"},
)
HINTS = 0.1
_CSRF = "x" * 32


class Person:
    def __init__(self, served, visitor, seconds):
        self.visitor, self.seconds, self.rng = visitor, seconds, random.Random(visitor.account.name)
        self._connection = http.client.HTTPConnection("127.0.0.1", served.port)
        self._headers = {
            "Cookie": f"sessionid={visitor.client.cookies['sessionid'].value}; csrftoken={_CSRF}",
            "X-CSRFToken": _CSRF,
            "Content-Type": "application/x-www-form-urlencoded",
        }

    def send(self, path, form=None):
        """Returns the status, and the address to go to or the body."""
        self._connection.request("GET" if form is None else "POST", path, form and urlencode(form), self._headers)
        with self._connection.getresponse() as response:
            body = response.read()
        return response.status, response.getheader("Location") or body

    def state(self, game, path, form=None):
        """As the page does, it asks again for as long as a bot is waited for."""
        while True:
            status, body = self.send(game + path, form)
            assert status == 200, body
            if not (now := json.loads(body))["waiting"]:
                return now
            path, form = f"state?after={now['next']}", None
            time.sleep(0.3)

    def play(self, form, stop):
        if form.get("rival") == "own":
            form = form | {"rival": f"bot:{self.visitor.account.entrant_id}"}
        while not stop.wait(self.rng.uniform(0, 2 * PAUSE[1])):
            began = time.monotonic()
            status, game = self.send("/play/", form)
            assert status == 303, game
            now = self.state(game, "state")
            self.seconds["new games"].append(time.monotonic() - began)
            while not now["over"] and not stop.wait(self.rng.uniform(*PAUSE)):
                if self.rng.random() < HINTS:
                    assert self.send(game + "hint")[0] == 200
                ask, began = now["ask"], time.monotonic()
                answer = ask["min"] if ask["kind"] == "bet" else "hit" if ask["bust_chance"] < 0.4 else "stand"
                now = self.state(game, "move", {"turn": now["turn"], "answer": answer})
                self.seconds["moves"].append(time.monotonic() - began)
                assert not now["notes"], now["notes"]
            if now["over"]:
                assert self.send(game + "review")[0] == 200


def check_upload(served, visitor):
    began, sent = time.monotonic(), served.api("versions", visitor.token, stands(4.5))
    while (state := served.api(f"versions/{sent['id']}", visitor.token)["state"]) == "waiting":
        time.sleep(0.25)
    assert state == "accepted"
    return time.monotonic() - began


def all_play(served, people, uploaders, duration):
    stop, server = threading.Event(), psutil.Process(served.process.pid)
    used = sum(server.cpu_times()[:2])
    with ThreadPoolExecutor(len(people)) as threads:
        playing = [threads.submit(each.play, GAMES[n % len(GAMES)], stop) for n, each in enumerate(people)]
        try:
            end, checks = time.monotonic() + duration, []
            for visitor in uploaders:
                time.sleep(duration / (len(uploaders) + 2))
                checks.append(check_upload(served, visitor))
            time.sleep(max(0, end - time.monotonic()))
        finally:
            stop.set()
    for each in playing:
        each.result()
    seconds, used = people[0].seconds, sum(server.cpu_times()[:2]) - used
    for name, goal in (("moves", " (goal: 0.3)"), ("new games", "")):
        cuts = statistics.quantiles(seconds[name], n=20, method="inclusive")
        print(
            f"{len(people)} people, {len(seconds[name]):,} {name}: half took under {cuts[9]:.3f} s, "
            f"95% under {cuts[18]:.3f} s{goal}, all {max(seconds[name]):.3f} s"
        )
    print(f"The server used {1000 * used / len(seconds['moves']):.0f} ms of CPU for each move, all else included.")
    print(f"Uploads were checked meanwhile in {', '.join(f'{each:.1f}' for each in checks)} s.")


def refusals(people):
    def until_refused(tries):
        for person, path, form in tries:
            began = time.monotonic()
            if (status := person.send(path, form)[0]) >= 400:
                return f"{status} in {time.monotonic() - began:.3f} s"
        return "nothing: there are too few people"

    print(f"Past the last table: {until_refused((each, '/play/', {}) for each in people * 2)}")
    game = f"/play/{'0' * 20}/leave"
    print(f"Past one person's rate: {until_refused([(people[0], game, {})] * 1000)}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--people", type=int, default=40)
    parser.add_argument("--seconds", type=float, default=20)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as root:
        open_site(Path(root))
        club = Club(Path(tempfile.mkdtemp(dir=root)))
        _, visitors = fill_site(club, [f"entrant {number}" for number in range(options.people)])
        with ServedSite(club) as served:
            served.settled(visitors[0].token, 600)
            seconds = defaultdict(list)
            people = [Person(served, visitor, seconds) for visitor in visitors]
            all_play(served, people, visitors[:2], options.seconds)
            refusals(people)


if __name__ == "__main__":
    main()
