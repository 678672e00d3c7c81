"""What an upload costs a small and a large site, also beside a slow bot; their disk; and the pages' speed meanwhile."""

import argparse
import http.client
import random
import statistics
import tempfile
import threading
import time
from pathlib import Path
from urllib.parse import urlencode

from arena.web.database import open_site
from benchmarks.site_field import HEADS_UP, fill_site
from tests.support import Club
from tests.web.sites import ServedSite, enter_unchecked, stands

PAUSE = 1, 3
"""The least and most seconds between one person's pages."""
SLOW = """import time


def play(view):
    end = time.thread_time() + 0.017
    while time.thread_time() < end:
        pass
    return "hit" if view.total < 5 else "stand"
"""


def upload(served, site, visitor):
    """Seconds until it has been checked and has a rank that is not provisional."""
    from arena.web.contest.board import bot_status, current_ladder

    started, sent = time.monotonic(), served.api("versions", visitor.token, stands(4.5))
    while (state := served.api(f"versions/{sent['id']}", visitor.token)["state"]) == "waiting":
        time.sleep(0.1)
    assert state == "accepted"
    while True:
        status = bot_status(current_ladder(site.assignment), visitor.account.entrant, sent["id"])
        if not (status.is_to_come or status.is_provisional):
            assert status.place
            return time.monotonic() - started
        time.sleep(0.1)


def upload_alone(served, site, visitors):
    """The mean of some uploads, each to a site that has nothing else to do."""
    seconds = []
    for visitor in visitors:
        seconds.append(upload(served, site, visitor))
        assert served.settled(visitor.token, 600)["complete"]
    return statistics.fmean(seconds)


def browse(served, visitor, pairs, stop, seconds):
    rng, connection = random.Random(visitor.account.name), http.client.HTTPConnection("127.0.0.1", served.port)
    cookie = {"Cookie": f"sessionid={visitor.client.cookies['sessionid'].value}"}
    while not stop.wait(rng.uniform(*PAUSE)):
        query = urlencode(dict(zip(("variant", "bot", "rival"), rng.choice(pairs), strict=True)))
        pages = ["/ladder/", "/bot/", "/queue/", "/editor/", "/practice/"]
        pages += [f"/ladder/{page}/?{query}" for page in ("variant", "head-to-head", "bot", "games")]
        started = time.monotonic()
        connection.request("GET", rng.choice(pages), headers=cookie)
        with connection.getresponse() as response:
            response.read()
        seconds.append(time.monotonic() - started if response.status == 200 else float("inf"))


def upload_while_browsing(served, site, visitors, people, least_seconds):
    stop, seconds, variants = threading.Event(), [], served.api("standings", visitors[0].token)["variants"]
    pairs = [
        (name, bot, rival) for name in HEADS_UP for bot, met in variants[name]["crosstable"].items() for rival in met
    ]
    browsers = [
        threading.Thread(target=browse, args=(served, each, pairs, stop, seconds)) for each in visitors[:people]
    ]
    for browser in browsers:
        browser.start()
    try:
        ranked = upload(served, site, visitors[-1])
        time.sleep(max(3, least_seconds - ranked))  # The pages of the new board count too.
    finally:
        stop.set()
    for browser in browsers:
        browser.join()
    cuts = statistics.quantiles(seconds, n=20)
    print(
        f"  with {len(browsers)} people browsing: ranked in {ranked:.1f} s; of {len(seconds):,} pages, half took under "
        f"{cuts[9]:.3f} s, 95% under {cuts[18]:.3f} s (goal: 0.5), all {max(seconds):.3f} s"
    )


def upload_beside_a_slow_bot(served, site, visitors, usual):
    """The slow bot's own check is left out, since it takes half a minute and holds up no one."""
    enter_unchecked(site, visitors[-2], SLOW)
    time.sleep(1)
    ranked = upload(served, site, visitors[-1])
    assert visitors[-2].account.name in served.api("standings", visitors[0].token)["provisional"]
    print(f"  beside a bot that takes 17 ms a move: {ranked:.1f} s, {ranked / usual:.2f} times as long (goal: 2)")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--entrants", type=int, nargs=2, default=[30, 300], metavar=("FEW", "MANY"))
    parser.add_argument("--uploads", type=int, default=2)
    parser.add_argument("--people", type=int, default=100)
    parser.add_argument("--seconds", type=float, default=20, help="how long they browse at least")
    options, few = parser.parse_args(), None
    with tempfile.TemporaryDirectory() as root:
        open_site(Path(root))
        for size in options.entrants:
            club = Club(Path(tempfile.mkdtemp(dir=root)))
            site, visitors = fill_site(club, [f"entrant {number}" for number in range(size)])
            with ServedSite(club) as served:
                served.settled(visitors[0].token, 600)
                ranked = upload_alone(served, site, visitors[: options.uploads])
                disk = sum(path.stat().st_size for path in site.folder.rglob("*") if path.is_file()) / 2**20
                ratio = f", {ranked / few:.2f} times as long (goal: 2)" if few else ""
                print(f"{size} entrants: ranked in {ranked:.1f} s{ratio}; {disk:.0f} MB, {disk / size:.2f} for each")
                if few:
                    upload_while_browsing(served, site, visitors, options.people, options.seconds)
                else:
                    upload_beside_a_slow_bot(served, site, visitors, few := ranked)


if __name__ == "__main__":
    main()
