"""What one upload costs a contest site: the time to its check and to the ladder, and the pages' speed meanwhile."""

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
from tests.web.sites import ServedSite, stands

PAUSE = 1, 3
"""The least and most seconds between one person's pages."""


def upload(served, visitor, total):
    """Seconds until it is checked, and until it is on the ladder."""
    started, sent = time.monotonic(), served.api("versions", visitor.token, stands(total))
    while (state := served.api(f"versions/{sent['id']}", visitor.token)["state"]) == "waiting":
        time.sleep(0.2)
    assert state == "accepted"
    checked = time.monotonic() - started
    while any(job["kind"] == "ladder" for job in served.api("queue", visitor.token)):
        time.sleep(0.2)
    ranked = time.monotonic() - started
    assert served.settled(visitor.token)["complete"]
    return checked, ranked


def browse(served, visitor, names, stop, seconds):
    rng, connection = random.Random(visitor.account.name), http.client.HTTPConnection("127.0.0.1", served.port)
    cookie = {"Cookie": f"sessionid={visitor.client.cookies['sessionid'].value}"}
    while not stop.wait(rng.uniform(*PAUSE)):
        bot, rival = rng.sample(names, 2)
        query = urlencode({"variant": rng.choice(list(HEADS_UP)), "bot": bot, "rival": rival})
        pages = ["/ladder/", "/bot/", "/queue/", "/editor/", "/practice/"]
        pages += [f"/ladder/{page}/?{query}" for page in ("variant", "head-to-head", "bot", "games")]
        started = time.monotonic()
        connection.request("GET", rng.choice(pages), headers=cookie)
        with connection.getresponse() as response:
            response.read()
        seconds.append(time.monotonic() - started if response.status == 200 else float("inf"))


def upload_while_browsing(served, visitors, people):
    stop, seconds, names = threading.Event(), [], [visitor.account.name for visitor in visitors]
    browsers = [
        threading.Thread(target=browse, args=(served, each, names, stop, seconds)) for each in visitors[:people]
    ]
    for browser in browsers:
        browser.start()
    try:
        checked, ranked = upload(served, visitors[1], 5.5)
    finally:
        stop.set()
    for browser in browsers:
        browser.join()
    cuts = statistics.quantiles(seconds, n=20)
    print(
        f"  with {len(browsers)} people browsing: checked in {checked:.1f} s, on the ladder in {ranked:.1f} s; of "
        f"{len(seconds):,} pages, half took under {cuts[9]:.3f} s, 95% under {cuts[18]:.3f} s, all {max(seconds):.3f} s"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--entrants", type=int, nargs="+", default=[30, 60, 120])
    parser.add_argument("--browse-at", type=int, default=60, help="the number of entrants at which people browse")
    parser.add_argument("--people", type=int, default=50)
    options, before = parser.parse_args(), None
    with tempfile.TemporaryDirectory() as root:
        open_site(Path(root))
        for size in options.entrants:
            club = Club(Path(tempfile.mkdtemp(dir=root)))
            _, visitors = fill_site(club, [f"entrant {number}" for number in range(size)])
            with ServedSite(club) as served:
                served.settled(visitors[0].token)
                checked, ranked = upload(served, visitors[0], 4.5)
                ratio = f", {ranked / before[1]:.2f} times as long as with {before[0]}" if before else ""
                print(
                    f"{size} entrants: checked in {checked:.1f} s, on the ladder in {ranked:.1f} s{ratio}", flush=True
                )
                before = size, ranked
                if size == options.browse_at:
                    upload_while_browsing(served, visitors, options.people)


if __name__ == "__main__":
    main()
