"""Who may see what, for every route and every role, and in their own language."""

import copy
import csv
import io
import re
import zipfile
from urllib.parse import urlencode, urlsplit

import pytest

import arena
from arena.runner.house import HOUSE_BOTS
from tests.made_up import MADE_UP, unmarked_on
from tests.support import Club
from tests.web.sample import MARKUP, play_sample
from tests.web.sites import SECRET, SEED, LocalSite, Visitor, as_file, body_of
from tests.web.walk import fill_out, walk

ENTRANTS, STAFF, ORGANISER = "ana ben", "Assistant Teacher", "Teacher"
ANYONE, MEMBERS, ANA = f"stranger {ENTRANTS} {STAFF}", f"{ENTRANTS} {STAFF}", f"ana {STAFF}"
PAIR = urlencode({"variant": "v", "bot": "ben", "rival": "ana"})
BOARD = ["", "variant/?variant=v", "head-to-head/?variant=v", "bot/?bot=ben", f"games/?{PAIR}", "projector/"]
ALLOWED = {
    "GET /assets/site.css": ANYONE,
    "GET /login/": ANYONE,
    "GET /join/": ANYONE,
    "GET /": MEMBERS,
    "POST /logout/": ANYONE,
    "POST /language/?next=/join/": ANYONE,
    "GET /welcome/4/made-up/": "",
    "GET /first/made-up/": "",
    "GET /guest/made-up/": "",
    "GET /play/": MEMBERS,
    **{f"GET /play/{{game}}/{page}": "ana" for page in ("", "state", "review")},
    f"GET /play/{'0' * 20}/hint": "",
    f"POST /play/{'0' * 20}/move": "",
    f"POST /play/{'0' * 20}/leave": MEMBERS,
    "GET /account/": MEMBERS,
    "GET /rules/": MEMBERS,
    "GET /queue/": MEMBERS,
    "GET /team/": ENTRANTS,
    "GET /bot/": ENTRANTS,
    "GET /editor/": ENTRANTS,
    "GET /chart/": MEMBERS,
    "GET /practice/": ENTRANTS,
    "GET /versions/3/": ANA,
    "GET /versions/3/file/": ANA,
    "GET /versions/3/feedback/": ANA,
    "POST /versions/3/choose/": "ana",
    "GET /result/": "",
    **{f"GET /ladder/{page}": MEMBERS for page in BOARD},
    **{f"GET /run-{{practice}}/{page}": ANA for page in BOARD},
    **{f"GET /run-{{closing}}/{page}": STAFF for page in [*BOARD, "report/"]},
    "GET /course/": MEMBERS,
    "GET /course/feedback/{closing}/1/": STAFF,
    **{f"GET /organiser/{page}": STAFF for page in ("", "closing/", "people/", "people/1/", "log/", "marks.csv")},
    **{f"GET /organiser/closing/{{closing}}/{page}": STAFF for page in ("grades.csv", "run.zip", "marks/")},
    "POST /organiser/closing/{closing}/marks/": STAFF,
    "POST /organiser/people/1/extend/": STAFF,
    "GET /organiser/people/invitations.csv": ORGANISER,
    **{
        f"{method} /organiser/{page}/": ORGANISER
        for method in ("GET", "POST")
        for page in (
            *("settings", "hand-ins", "assignment", "assignment/new", "assignment/delete", "closing/{closing}/delete"),
            *("people/4/delete", "accounts/{helper}/rename", "accounts/{helper}/remove"),
        )
    },
    **{
        f"POST /organiser/{page}/": ORGANISER
        for page in (
            *(
                "backup",
                "join-code",
                "guests",
                "freeze",
                "league",
                "jobs/1/retry",
                "closing",
                "closing/{closing}/publish",
                "people",
            ),
            *("people/roster", "people/1/withdraw", "people/1/upload", "people/1/rename", "accounts/{helper}/reset"),
        )
    },
    **{f"GET /organiser/cup/{run}/": STAFF for run in ("ladder", "run-{closing}")},
    "POST /organiser/cup/ladder/": ORGANISER,
    "GET /organiser/cup/ladder/show/": STAFF,
    "GET /api/docs": ANYONE,
    "GET /api/openapi.json": ANYONE,
    "GET /api/": "",
    "GET /api/standings": MEMBERS,
    "GET /api/assignments": MEMBERS,
    "GET /api/result": "",
    "GET /api/me": MEMBERS,
    "GET /api/queue": MEMBERS,
    "GET /api/versions": ENTRANTS,
    "POST /api/versions": ENTRANTS,
    "GET /api/versions/3": ANA,
    "POST /api/versions/3/choose": "ana",
    "POST /api/practice": "ana",
    "GET /api/practice/{practice}": ANA,
}


@pytest.fixture(scope="module")
def sample(tmp_path_factory, empty_database):
    from arena.web.models import Mark, SiteRun

    site = LocalSite(Club(tmp_path_factory.mktemp("sample")))
    site.people = play_sample(site) | {"stranger": site.stranger}
    site.ids = {kind: SiteRun.objects.filter(kind=kind).last().pk for kind in ("practice", "closing")}
    SiteRun.objects.filter(kind="closing").update(marks={"low": 10})  # To play for real marks would take long.
    Mark.objects.update(value=5)
    site.people["Assistant"] = site.member("Assistant", "assistant")
    site.ids["helper"] = site.member("Helper", "organiser").account.pk
    site.ids["game"] = site.people["ana"].client.post("/play/").url.split("/")[2]
    return site


@pytest.fixture(autouse=True)
def undone(sample):
    from django.db import transaction

    with transaction.atomic():
        yield
        transaction.set_rollback(True)


def ask(site, who, request):
    """What the visitor gets, with a cookie or with a token as the route takes it; None if they are refused."""
    from django.db import transaction

    (method, path), visitor = request.format(**site.ids).split(), site.people[who]
    options = {"follow": True}
    if path.startswith("/api/") and visitor.token:
        options["headers"] = {"Authorization": f"Bearer {visitor.token}"}
    if request == "POST /api/versions":
        options["data"] = {"file": as_file("#")}
    if request == "POST /api/practice":
        options |= {"data": {"rival": "low", "version": 3}, "content_type": "application/json"}
    if request == "POST /organiser/assignment/delete/":
        options["data"] = {"id": 1}
    with transaction.atomic(), pytest.MonkeyPatch.context() as patch:
        patch.setattr("arena.web.contest.deletion.delete_person", lambda account: None)  # Files have no rollback.
        patch.setattr(visitor.client, "cookies", copy.deepcopy(visitor.client.cookies))
        response = getattr(visitor.client, method.lower())(path, **options)
        transaction.set_rollback(True)
    was_sent_to_login = response.request["PATH_INFO"] == "/login/" and path not in ("/login/", "/logout/")
    # A form that is sent empty is wrong, but only whoever may send it is told so.
    wrong = (400, 409) if request.startswith("POST /organiser/") else ()
    assert response.status_code in (200, 202, 401, 403, 404, *wrong), f"{who}: {request}"
    return (
        None
        if response.status_code in (401, 403, 404) or was_sent_to_login
        else body_of(response).decode(errors="replace")
    )


def allowed(site, request):
    return " ".join(who for who in ANYONE.split() if ask(site, who, request) is not None)


def test_every_route_is_in_the_table(sample):
    from django.urls import resolve

    from arena.web.urls import urlpatterns

    *pages, api = urlpatterns
    routes = {str(page.pattern) for page in pages} | {f"api/{each.pattern}" for each in api.url_patterns}
    assert {resolve(request.format(**sample.ids).split()[1].split("?")[0]).route for request in ALLOWED} == routes


def test_each_role_gets_what_the_table_says(sample):
    assert {request: allowed(sample, request) for request in ALLOWED} == ALLOWED


@pytest.mark.parametrize(("audience", "readers"), [("anyone", ANYONE), ("organisers", STAFF)])
def test_the_organiser_says_who_sees_the_ladder(sample, audience, readers):
    sample.set(audience=audience)
    changed = {request: readers for request in ALLOWED if " /ladder/" in request or "standings" in request}
    if audience == "anyone":
        changed |= {"GET /": ANYONE, "GET /rules/": ANYONE, "GET /course/": ANYONE, "GET /api/assignments": ANYONE}
    assert {request: allowed(sample, request) for request in ALLOWED} == ALLOWED | changed
    assert ("on the ladder" in sample.people["ana"].get("/bot/")) == (audience == "anyone")


def test_publishing_opens_the_result_and_nothing_else_of_it(sample):
    sample.set(audience="organisers")
    sample.people["Teacher"].post(f"/organiser/closing/{sample.ids['closing']}/publish/", on="1")
    for request in (each for each in ALLOWED if "closing" in each or "result" in each):
        opened = ANA if "/course/" in request else MEMBERS
        assert allowed(sample, request) == (ALLOWED[request] if "organiser" in request else opened), request


def test_an_assistant_sees_no_link_that_would_let_them_take_an_account(sample):
    for role in ("organiser", "entrant"):
        sample.people["Teacher"].post("/organiser/people/", action="invite", name=f"new {role}", role=role)
    for request in ("GET /organiser/people/", "GET /organiser/people/5/"):
        assert "/welcome/" in ask(sample, "Teacher", request) and "/welcome/" not in ask(sample, "Assistant", request)


def test_an_assignments_address_opens_nothing_more(sample):
    sample.people["Teacher"].post("/organiser/assignment/new/", name="Week 2", weight=1)
    requests = [request for request in ALLOWED if re.search("organiser|versions/3|run-", request)]
    for request in requests:
        assert ask(sample, "ben", request.replace(" /", " /a/2/")) is None, request


def test_the_api_takes_no_cookie_and_no_wrong_token(sample):
    assert sample.people["ana"].client.get("/api/standings").status_code == 401
    sample.set(audience="anyone")
    guesser = Visitor()
    guesser.token = "arena_made-up"
    guesser.api("standings", 401)


def test_no_one_else_reads_a_bots_text_and_no_entrant_a_seed(sample):
    from arena.web.contest.runs import stored_league

    sample.set(audience="anyone")
    teacher, ids = sample.people["Teacher"], sample.ids
    teacher.post(f"/organiser/closing/{ids['closing']}/publish/", on="1")
    seeds = {stored_league(folder).seed for folder in sample.folder.glob("runs/*/")}
    assert SEED in seeds and len(seeds) == 4
    eva = urlencode({"bot": MARKUP})
    requests = [request for request in ALLOWED if request.startswith("GET")]
    requests += [
        f"GET /ladder/bot/?{eva}",
        f"GET /run-{ids['practice'] + 1}/",
        f"GET /api/practice/{ids['practice'] + 1}",
    ]
    for who in ("stranger", "ana", "dan"):
        for request in requests:
            page = ask(sample, who, request) or ""
            assert not any(secret in page for secret in (SECRET, "self.game", *seeds)), f"{who}: {request}"
    assert "too many faults" in ask(sample, "ana", "GET /ladder/")
    for who, request in [(MARKUP, "/ladder/"), (MARKUP, "/api/standings"), ("ben", f"/ladder/games/?{PAIR}")]:
        assert SECRET in ask(sample, who, f"GET {request}") and SECRET in ask(sample, "Teacher", f"GET {request}")


def test_names_and_errors_stay_text(sample):
    requests = [request for request in ALLOWED if re.match("GET (?!/api|.*(csv|zip|file/))", request)]
    requests += ["GET /versions/4/", "GET /versions/2/", "GET /versions/2/feedback/", "GET /organiser/people/3/"]
    pages = [ask(sample, who, request) or "" for who in ("ana", MARKUP, "Teacher") for request in requests]
    assert not any("<img src=x" in page or "<script>alert" in page for page in pages)
    assert sum("&lt;img src=x" in page for page in pages) > 20


def test_the_closing_run_downloads_whole_with_its_grades(sample, tmp_path):
    teacher, path = sample.people["Teacher"], f"/organiser/closing/{sample.ids['closing']}"
    grades = {
        row["bot"]: row["status"]
        for row in csv.DictReader(io.StringIO(teacher.get(f"{path}/grades.csv").lstrip("\ufeff")))
    }
    assert grades == {"ana": "graded", "ben": "graded", MARKUP: "disqualified", "dan": "missing"}
    with zipfile.ZipFile(io.BytesIO(body_of(teacher.client.get(f"{path}/run.zip")))) as zipped:
        zipped.extractall(tmp_path)
    (folder,) = tmp_path.iterdir()
    teacher.post(f"{path}/publish/", on="1")
    results = arena.open_run(folder).results()
    assert results == teacher.api("result") and list(results["variants"]) == ["v", "three"]
    assert SEED not in (folder / "config.yaml").read_text()


def test_no_page_has_text_that_is_not_marked_for_translation(sample):
    names = [
        *sample.people,
        *HOUSE_BOTS,
        "Helper",
        "Luz",
        "low",
        "fair",
        "three",
        "Cup",
        "Week",
        "Europe/Rome",
        "CET",
        "CEST",
    ]
    code = ("mine.py", "bot.py", "play:", "RuntimeError", SECRET, "<script>alert(2)</script>")
    found = {}
    for page in walk(sample, fill_out(sample), MADE_UP):
        assert f'<html lang="{MADE_UP}"' in page.html, page.address
        html = re.sub(r"view = arena\.situation\(.*\)|\b[JNK][dcsb]\b", "", page.html)  # A fault's cards, as code.
        if words := unmarked_on(html, *names, *code):
            found.setdefault(page.route, set()).update(words)
    assert found == {}


def test_in_spanish_no_page_is_wider_than_a_phone(sample, browser):
    shown, wide = {}, []
    for page in walk(sample, fill_out(sample), "es"):
        if page.status == 200 and "/a/2/" not in page.address:
            shown.setdefault(page.address, page.html)
    assets = {name: sample.stranger.client.get(f"/assets/{name}") for name in ("site.css", "play.css", "chart.css")}

    def answer(route):
        """The pages as the server draws them. Those that a script draws have their own tests."""
        parts = urlsplit(route.request.url)
        if route.request.is_navigation_request():
            route.fulfill(body=shown[address], content_type="text/html; charset=utf-8")
        elif route.request.resource_type == "stylesheet" and parts.path.startswith("/assets/"):
            route.fulfill(body=body_of(assets[parts.path.removeprefix("/assets/")]), content_type="text/css")
        else:
            route.abort()

    with browser.new_context(viewport={"width": 360, "height": 740}) as context:
        context.route("**/*", answer)
        phone = context.new_page()
        for address in shown:
            phone.goto(f"http://localhost{address}")
            if phone.evaluate("document.documentElement.scrollWidth") > 360:
                wide.append(address)
    assert len(shown) > 50 and wide == []
