"""A small contest that has been through everything, from joining to a published result."""

from tests.support import POINTS
from tests.web.sites import BROKEN, SECRET, fails_when, stands

MARKUP = "<img src=x onerror=alert(1)> & 'Eva'"
"""An entrant's name. Her bot is disqualified, and ben's has a few faults."""


def play_sample(site):
    """Returns its people. Versions 1 to 4 are ben's, Eva's, and ana's two; dan has none."""
    site.read_league(
        variants={"v": POINTS | {"rounds": 2}, "three": POINTS | {"seats": 3, "rounds": 3, "max_tables": 3}}, deals=60
    )
    site.set(time_zone="Europe/Rome", join_code="AAAAA-BBBBB")
    people = {name: site.member(name) for name in ("ana", "ben", MARKUP, "dan")} | {"Teacher": site.organiser()}
    ana, ben, eva, _, teacher = people.values()
    ben.upload(fails_when("self.game == 30"))
    eva.upload(fails_when("self.game > 16"))
    ana.upload(stands(4), "mine.py")
    ana.upload(BROKEN.replace(SECRET, "<script>alert(2)</script>"))
    site.work("feedback")
    for rival in ("ben", MARKUP):
        ana.post("/practice/", version=3, rival=rival, variant="v")
    teacher.post("/organiser/cup/ladder/", variant="v", size=8, games=2)
    teacher.post("/organiser/closing/", baseline=["low"])
    site.work()
    return people
