"""The site leads with the rating, and knows a name in any spelling."""

import re

from tests.support import POINTS, stands_at
from tests.test_names import APART, NAME, NO_BREAK
from tests.web.sites import stands


def test_every_page_of_the_ladder_has_the_rating_of_the_api(site):
    site.read_league([stands_at(1, "low"), stands_at(5, "fair")], {NAME: POINTS, "w": POINTS | {"rounds": 2}})
    member = site.member(NO_BREAK)
    member.upload(stands(4))
    site.work()
    results = member.api("standings")
    overall = {row["bot"]: f"{row['rating']:.1%}" for row in results["overall"]}
    in_variant = {row["bot"]: f"{row['rating']:.1%}" for row in results["variants"][NAME]["standings"]}
    for page, expected in [
        (member.get("/ladder/"), [*overall.values()]),
        (member.get("/ladder/projector/"), [*overall.values()]),
        (member.get("/ladder/variant/", variant=APART), [*in_variant.values()]),
        (member.get("/ladder/bot/", bot=APART), [overall[NAME], in_variant[NAME]]),
        (member.get("/bot/"), [overall[NAME]]),
    ]:
        assert re.findall(r">(\d+\.\d%)", page)[: len(expected)] == expected
        assert "100% for a clear win" in page
    order = {"rival": "low", "variant": APART}
    assert member.api("practice", 202, "post", data=order, content_type="application/json")["state"] == "queued"


def test_under_another_ranking_no_rating_seems_to_set_the_order(site):
    site.read_league(ranking="head_to_head")
    site.work()
    member = site.member("ana")
    assert "mean rank" in member.get("/ladder/")
    assert "<th>record</th><th>mean</th>" in member.get("/ladder/variant/", variant="v")
    assert not any("rating" in member.get(path) for path in ("/ladder/", "/ladder/projector/", "/ladder/bot/?bot=low"))
