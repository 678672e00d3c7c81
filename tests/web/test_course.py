"""Several assignments, extensions, teams that change, and hand-ins from a platform. No bot plays here."""

import io
import re
import zipfile
from datetime import timedelta

import pytest
from django.utils import timezone

from tests.classroom.importers import Canvas, Moodle
from tests.support import BANK, stands_at
from tests.web.sites import as_file, import_roster, stands

pytestmark = pytest.mark.quick
WEEK_2 = "?assignment=week+2"


def in_hours(hours):
    return f"{timezone.now() + timedelta(hours=hours):%Y-%m-%dT%H:%M}"


def add_week_2(site, teacher, status=200, **fields):
    """Week 1's deadline has just passed."""
    site.set(deadline=timezone.now() - timedelta(hours=1))
    site.club.config([stands_at(4, "mid")], {"b": BANK | {"rounds": 2}}, file="configs/two.yaml")
    form = {"name": "Week 2", "first": "Week 1", "config": "configs/two.yaml", "deadline": in_hours(24), "weight": 3}
    return teacher.post("/organiser/assignment/new/", status, **form | fields)


def files(visitor, query=""):
    return [(each["number"], each["file_name"], each["is_playing"]) for each in visitor.api(f"versions{query}")]


def zipped(members):
    with zipfile.ZipFile(archive := io.BytesIO(), "w") as opened:
        for path, text in members.items():
            opened.writestr(path, text)
    return as_file(archive.getvalue(), "download.zip")


def test_a_single_contest_shows_nothing_of_a_course(site):
    ana = site.member("ana")
    assert ana.client.get("/bot/").status_code == 200
    assert "assignment" not in ana.get("/bot/").lower() and "/a/1/" not in site.organiser().get("/organiser/")


def test_each_assignment_has_its_own_league_deadline_and_versions(site):
    ana, teacher = site.member("ana"), site.organiser()
    first = ana.upload(stands(4), "one.py")
    site.pass_checks()
    add_week_2(site, teacher)
    assert [
        (each["name"], each["is_open"], each["is_current"], each["playing"]) for each in ana.api("assignments")
    ] == [
        ("Week 1", False, False, 1),
        ("Week 2", True, True, None),
    ]
    assert ana.upload(stands(5), "two.py")["assignment"] == "Week 2"
    assert files(ana) == files(ana, WEEK_2) == [(1, "two.py", False)]
    assert files(ana, "?assignment=1") == [(1, "one.py", True)]
    assert "The site has: Week 1, Week 2" in ana.api("me?assignment=Week+3", 404)["detail"]
    assert "<b>v</b>" in ana.get("/a/1/rules/") and "<b>b</b>" in ana.get("/rules/")
    assert 'href="/a/1/bot/"' in ana.get(f"/a/2/versions/{first['id']}/")
    ana.get("/a/3/bot/", 404)
    site.set(deadline=timezone.now() - timedelta(hours=1))
    assert ana.api("me")["assignment"] == "Week 2"


def test_a_form_that_is_sent_too_late_does_not_go_to_the_next_assignment(site):
    ana = site.member("ana")
    add_week_2(site, site.organiser())
    site.set(deadline=None)
    address = ana.client.get("/bot/").url
    site.assignment.__class__.objects.filter(pk=1).update(deadline=timezone.now())
    assert "The deadline passed" in ana.post(address, 403, file=as_file(stands(4)))
    assert files(ana, WEEK_2) == []


def test_an_assignment_that_cannot_be_is_not_added(site):
    ana, teacher = site.member("ana"), site.organiser()
    site.club.write("configs/bad.yaml", "variants: {v: {game: poker}}")
    assert "poker" in add_week_2(site, teacher, 400, config="configs/bad.yaml")
    assert "valid choice" in add_week_2(site, teacher, 400, config="/etc/passwd")
    assert "already" in add_week_2(site, teacher, 409, name="WEEK 1")
    assert [each["name"] for each in ana.api("assignments")] == ["Cup"]
    teacher.post("/organiser/assignment/delete/", 409, id=1)


def test_a_restart_leaves_a_closed_assignments_league_as_it_was(site):
    teacher = site.organiser()
    add_week_2(site, teacher)
    site.read_league(variants={"later": BANK})
    assert "<b>v</b>" in teacher.get("/a/1/rules/")
    teacher.post("/a/1/organiser/assignment/delete/", id=1)
    site.read_league()
    assert "<b>b</b>" in teacher.get("/rules/")


def test_an_assistant_grants_one_entrant_an_extension_and_the_log_says_so(site):
    ana, ben, teacher = site.member("ana"), site.member("ben"), site.organiser()
    helper, page = site.member("Helper", "assistant"), f"/a/1/organiser/people/{ana.account.entrant_id}/"
    add_week_2(site, teacher)
    assert "must end after the deadline" in helper.post(f"{page}extend/", 400, until=in_hours(-2))
    helper.post(f"{page}extend/", until=in_hours(2))
    assert [each.upload(stands(4))["assignment"] for each in (ana, ben)] == ["Week 1", "Week 2"]
    assert "Your extension" in ana.get("/bot/") and "may still upload: ana" in teacher.get("/a/1/organiser/closing/")
    helper.post(f"{page}extend/", until="")
    assert "deadline passed" in ana.api("me?assignment=1")["refusal"]
    teacher.post("/a/2/organiser/assignment/", name="Week 2", config="configs/two.yaml", weight=5)
    log = re.sub(r"\s+", " ", re.sub("<[^>]*>", "", helper.get("/organiser/log/")))
    lines = ["Teacher · Week 2 Changed", "weight: 3 → 5", "Helper · Week 1 Took back the extension of ana", "Gave ana"]
    assert re.search(".*".join([*lines, "Teacher · Week 2 Added the assignment"]), log)


def test_the_organiser_uploads_for_someone_after_the_deadline(site):
    ana, teacher = site.member("ana"), site.organiser()
    site.set(deadline=timezone.now(), uploads_a_day=1)
    teacher.post(f"/organiser/people/{ana.account.entrant_id}/upload/", file=as_file(stands(4), "mailed.py"))
    site.pass_checks()
    assert files(ana) == [(1, "mailed.py", True)] and ana.api("me")["uploads_left"] == 1


def test_friends_who_have_uploaded_team_up_and_keep_their_own_past_weeks(site):
    ana, ben, teacher = site.member("ana"), site.member("ben"), site.organiser()
    alone = [each.upload(stands(4), f"{each.account.name}1.py") for each in (ana, ben)]
    site.pass_checks()
    add_week_2(site, teacher)
    ana.upload("%PDF", "essay.pdf")
    ben.upload(stands(5), "ben2.py")
    site.pass_checks()
    for _ in range(2):
        assert "You are in the team" in ben.post("/a/2/team/", action="join", code=ana.account.entrant.team_code)
    assert files(ana) == files(ben) == [(2, "ben2.py", True), (1, "essay.pdf", False)]
    assert [files(each, "?assignment=1") for each in (ana, ben)] == [[(1, "ana1.py", True)], [(1, "ben1.py", True)]]
    ben.api(f"versions/{alone[0]['id']}", 404), ana.api(f"versions/{alone[1]['id']}", 404)
    assert "2 entrants" in teacher.get("/a/1/organiser/people/") and "1 entrant<" in teacher.get(
        "/a/2/organiser/people/"
    )


@pytest.mark.parametrize("has_uploaded", [False, True])
def test_an_extension_comes_along_into_a_team(site, has_uploaded):
    ana, ben = site.member("ana"), site.member("ben")
    site.set(deadline=timezone.now() + timedelta(hours=1))
    site.organiser().post(f"/organiser/people/{ben.account.entrant_id}/extend/", until=in_hours(48))
    if has_uploaded:
        ben.upload(stands(4))
    extended = ben.api("me")["deadline"]
    ben.post("/team/", action="join", code=ana.account.entrant.team_code)
    assert (ben.api("me")["bot"], ben.api("me")["deadline"]) == ("ana", extended)


def test_the_same_bytes_are_flagged_but_not_the_starter(site):
    from arena.coach.init import STARTER

    ana, ben, eva, dan = map(site.member, ("ana", "ben", "eva", "dan"))
    for visitor, source in ((ana, stands(4)), (ben, stands(4)), (ben, stands(5)), (eva, STARTER), (dan, STARTER)):
        visitor.upload(source)
    eva.upload(stands(6)), eva.upload(stands(6))
    assert re.findall("Same file as (.*?)<", site.organiser().get("/organiser/people/")) == ["ben", "ana"]


CLASS = {"a1@x.org": "Ana Ruiz", "a2@x.org": "Ana Ruiz", "ben@x.org": "Ben Gil", "eva@x.org": "Eva Sol"}


def enrolled(site, teacher):
    from arena.web.models import Account
    from tests.web.sites import Visitor

    import_roster(teacher, "name,email\n" + "".join(f"{name},{email}\n" for email, name in CLASS.items()))
    return {each.person.email: Visitor(each) for each in Account.objects.exclude(entrant=None)}


def test_a_download_goes_to_the_right_people_or_to_no_one(site):
    teacher = site.organiser()
    people, moodle = enrolled(site, teacher), Moodle(CLASS | {"new@x.org": "Zoe Paz"}, 11)
    sent = {moodle.path(email, f"{email[:2]}.py"): f"# {email}" for email in ("a1@x.org", "a2@x.org", "new@x.org")}
    sent |= {moodle.path("ben@x.org", name): stands(4) for name in ("bot.py", "notes.txt")}
    page = teacher.post("/organiser/hand-ins/", download=zipped(sent))
    assert "Not taken: 3" in page and "nothing says which" in page and "Zoe Paz (15) has no account" in page
    page = teacher.post("/organiser/hand-ins/", download=zipped(sent), roster=as_file(moodle.sheet(), "sheet.csv"))
    assert "Not taken: 1" in page and page.count("as before") == 1
    got = {email: [name for _, name, _ in files(visitor)] for email, visitor in people.items()}
    assert got == {"a1@x.org": ["a1.py"], "a2@x.org": ["a2.py"], "ben@x.org": ["hand-in.zip"], "eva@x.org": []}
    teacher.post(f"/organiser/people/{people['eva@x.org'].account.entrant_id}/withdraw/", on="1")
    assert "is withdrawn" in teacher.post(
        "/organiser/hand-ins/", download=zipped({moodle.path("eva@x.org", "a.py"): "#"})
    )
    assert str(site.folder) not in teacher.post("/organiser/hand-ins/", 400, download=as_file("text", "download.zip"))


def test_a_platforms_groups_hold_for_that_assignment_alone(site):
    teacher = site.organiser()
    people = enrolled(site, teacher)
    add_week_2(site, teacher)
    groups = {"a1@x.org": ("Red", 7), "ben@x.org": ("Red", 7), "a2@x.org": ("Blue", 8), "eva@x.org": ("Blue", 8)}
    canvas = Canvas(CLASS, {email: number for number, email in enumerate(CLASS, 101)}, 9000, groups=groups)
    sent = {canvas.path("ben@x.org", "red.py"): stands(4), canvas.path("a2@x.org", "blue.py", late=True): stands(5)}
    teacher.post(f"/a/1/organiser/people/{people['ben@x.org'].account.entrant_id}/extend/", until=in_hours(2))
    for _ in range(2):
        page = teacher.post("/a/1/organiser/hand-ins/", download=zipped(sent), roster=as_file(canvas.group_list()))
        assert "Taken: 2" in page and page.count(">late<") == 1
    for email, (group, _) in groups.items():
        assert people[email].api("assignments")[0]["is_open"] == (group == "Red")
        assert files(people[email], "?assignment=1") == [(1, f"{group.lower()}.py", False)]
        assert [people[email].api(f"me{query}")["bot"] == group for query in ("?assignment=1", WEEK_2)] == [True, False]


def test_an_upload_that_the_site_failed_to_check_gets_no_mark_of_zero(site):
    from arena.web.contest.marks import _blank_rows

    site.member("ana").upload(stands(4))
    site.member("bo").upload("def play(")
    site.assignment.versions.filter(entrant__name="bo").update(state="refused")
    rows = _blank_rows(site.assignment.runs.create(kind="closing"), {})
    assert {account.name: row.status for account, row in rows.items()} == {"ana": "not graded", "bo": "refused"}
    assert {account.name: row.excused for account, row in rows.items()} == {"ana": True, "bo": False}


def test_a_file_that_is_imported_again_after_another_plays_again(site):
    teacher = site.organiser()
    ben, moodle = enrolled(site, teacher)["ben@x.org"], Moodle(CLASS, 11)

    def take(name, total):
        page = teacher.post("/organiser/hand-ins/", download=zipped({moodle.path("ben@x.org", name): stands(total)}))
        site.pass_checks()
        return page

    take("a.py", 4), take("b.py", 5)
    assert "The same file as version 1, which version 2 had replaced." in take("a.py", 4)
    assert files(ben) == [(3, "a.py", True), (2, "b.py", False), (1, "a.py", False)]
    ben.upload(stands(6), "own.py")
    site.pass_checks()
    assert "Version 4 goes on playing." in take("a.py", 4)
    assert files(ben)[0] == (4, "own.py", True)


def test_a_withdrawn_person_is_out_of_their_groups_too(site):
    from arena.web.contest.league_file import playing_entries
    from arena.web.contest.marks import _blank_rows

    teacher = site.organiser()
    people = enrolled(site, teacher)
    ben, eva = people["ben@x.org"], people["eva@x.org"]
    add_week_2(site, teacher)
    site.set(deadline=None)
    moodle = Moodle(CLASS, 11, groups=dict.fromkeys(("ben@x.org", "eva@x.org"), ("Red", 7)))

    def take(total):
        sent = zipped({moodle.path("ben@x.org", "bot.py"): stands(total)})
        return teacher.post("/a/1/organiser/hand-ins/", download=sent, roster=as_file(moodle.sheet()))

    def withdraw(visitor, on="1"):
        teacher.post(f"/a/2/organiser/people/{visitor.account.entrant_id}/withdraw/", on=on)
        names = {each.entrant.name: each.entrant_id for each in playing_entries(site.assignment)}
        rows = _blank_rows(site.assignment.runs.create(kind="closing", entrants=names), {"Red": "code"})
        return list(names), [rows[each.account].status for each in (ben, eva)]

    take(4)
    site.pass_checks()
    assert withdraw(ben) == (["Red"], ["not graded", "graded"])
    version = ben.api("versions")[0]["id"]
    for refusal in (
        ben.upload(stands(5), status=403),
        ben.api(f"versions/{version}/choose", 403, "post"),
        ben.api("practice", 403, "post", data={"rival": "low"}, content_type="application/json"),
    ):
        assert "has withdrawn you" in refusal["detail"]
    assert "Ben Gil is withdrawn" in take(5)
    assert (eva.upload(stands(6))["bot"], ben.api("me")["bot"]) == ("Red", "Red")
    assert withdraw(eva) == ([], ["not graded", "not graded"])
    assert "Version 1 is withdrawn" in eva.get("/a/1/bot/")
    assert withdraw(ben, on="") == (["Red"], ["graded", "not graded"])
