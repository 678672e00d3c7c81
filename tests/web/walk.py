"""A walk over every page of the sample site. It goes by the table of routes, so a new one cannot be forgotten."""

import itertools
from datetime import timedelta
from types import SimpleNamespace
from urllib.parse import urlencode

READERS = ("ana", "Teacher", "stranger")
QUERY = urlencode({"variant": "v", "bot": "ben", "rival": "ana"})
NO_PAGES = {
    "assets/<name>",
    "versions/<id:pk>/file/",
    "play/<game:key>/state",
    "play/<game:key>/hint",
    "organiser/marks.csv",
    "organiser/people/invitations.csv",
    "organiser/closing/<id:pk>/grades.csv",
    "organiser/closing/<id:pk>/run.zip",
    "first/<key>/",
    "guest/<code>/",
}
"""These give a file or JSON, or else refuse a link that is not in use."""


def fill_out(site):
    """Adds a deadline, an extension, a published result, and a second assignment. Returns the values of the routes."""
    from django.utils import timezone

    from arena.web.accounts.people import create_account, invitation_path

    teacher, practice, closing = site.people["Teacher"], site.ids["practice"], site.ids["closing"]
    site.set(deadline=timezone.now() + timedelta(days=3), guest_code="CCCCC-DDDDD")
    teacher.post(f"/organiser/closing/{closing}/publish/", on="1")
    teacher.post("/organiser/people/2/extend/", until="2099-01-01T10:00")
    teacher.post("/organiser/assignment/new/", name="Week 2", weight=2)
    return {
        "<run:slug>": ["ladder", f"run-{practice}", f"run-{closing}"],
        "cup/<run:slug>": ["cup/ladder", f"cup/run-{closing}"],
        "versions/<id:pk>": [f"versions/{pk}" for pk in (1, 3, 4)],
        "closing/<id:pk>": [f"closing/{closing}"],
        "feedback/<id:pk>/<id:person>": [f"feedback/{closing}/1"],
        "people/<id:pk>": ["people/1", "people/2"],
        "accounts/<id:pk>": ["accounts/1"],
        "jobs/<id:pk>": ["jobs/1"],
        "welcome/<id:pk>/<key>": [invitation_path(create_account("Luz")).strip("/")],
        "first/<key>": ["first/used"],
        "guest/<code>": ["guest/used"],
        "<game:key>": [site.ids["game"]],
        "<name>": ["site.css"],
    }


def addresses(route, values):
    """In the first assignment, which has been through everything, and in the second, which is empty."""
    if "<" not in route:
        return [f"/a/1/{route}", f"/a/2/{route}"]
    place = max((each for each in values if each in route), key=len)
    filled = [f"/a/1/{route.replace(place, value)}" for value in values[place]]
    if route.startswith("<run:slug>"):
        return [f"{each}?{QUERY}" for each in filled] + [f"/a/2/{route.replace(place, 'ladder')}"]
    return filled


def walk(site, values, language):
    """Each page that a route gives to each reader, refusals included. The API's reference is in English."""
    from arena.web.urls import urlpatterns

    *pages, _api = urlpatterns
    for route in (str(each.pattern) for each in pages):
        statuses = set()
        for who, address in itertools.product(READERS, addresses(route, values)):
            client, headers = site.people[who].client, {"Accept-Language": language}
            response = client.get(address, headers=headers)
            if response.status_code == 302 and not response.url.startswith(
                ("/login/?", "/a/1/login/?", "/a/2/login/?")
            ):
                response = client.get(response.url, follow=True, headers=headers)
            statuses.add(status := response.status_code)
            if status not in (302, 405) and response["Content-Type"].startswith("text/html"):
                yield SimpleNamespace(route=route, who=who, address=address, status=status, html=response.text)
            if status == 405:
                break
        assert statuses & {200, 405} or route in NO_PAGES, f"The sample has nothing to show at {route}"
