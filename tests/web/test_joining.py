import re
from datetime import timedelta

import pytest
from django.utils import timezone

from tests.web.sites import PASSWORD, Visitor, stands

pytestmark = pytest.mark.quick


def link_in(page):
    return re.search(r'value="http://localhost(/welcome/[^"]+)"', page)[1]


def team_code(visitor):
    return re.search(r'class="code">(.*?)<', visitor.get("/team/"))[1]


def test_the_first_link_makes_one_organiser(site):
    from arena.web.accounts.people import first_path

    path, teacher = first_path(), Visitor()
    site.stranger.get("/first/made-up/", 404)
    assert "Make a join code" in teacher.post(path, name="Ms Rossi", password=PASSWORD)
    site.stranger.post(path, 404, name="Mallory", password=PASSWORD)
    assert first_path() is None


def test_an_invitation_works_once(site):
    link = link_in(site.organiser().post("/organiser/people/", action="invite", name="Ana García"))
    ana = Visitor()
    assert "Welcome, Ana García" in ana.get(link)
    assert "too common" in ana.post(link, 400, password="password")
    assert "No bot is playing yet" in ana.post(link, password=PASSWORD)
    assert "has been used" in site.stranger.post(link, 404, password="another-password")
    assert "Logged in as Ana García" in Visitor().post("/login/", name=" ana  GARCI\u0301A", password=PASSWORD)


def test_joining_takes_the_code_however_it_is_typed(site):
    teacher = site.organiser()
    site.stranger.post("/join/", 403, code="-", name="ana", password=PASSWORD)
    code = re.search(r'class="code">(.*?)<', teacher.post("/organiser/join-code/", on="1"))[1]
    assert "not the join code" in site.stranger.post("/join/", 403, code="ÀÀÀ", name="ana", password=PASSWORD)
    assert "Logged in as ana" in Visitor().post(
        "/join/", code=code.lower().replace("-", " "), name="ana", password=PASSWORD
    )
    teacher.post("/organiser/join-code/")
    site.stranger.post("/join/", 403, code=code, name="ben", password=PASSWORD)


@pytest.mark.parametrize("name", ["ANA", "ａna", "Fair", "Teacher"])  # noqa: RUF001
def test_a_name_cannot_pass_for_another(site, name):
    site.member("ana")
    assert "is taken" in site.organiser().post("/organiser/people/", 409, action="invite", name=name)


@pytest.mark.parametrize("name", ["../x", "a\\b", "_ana", ".ana", "a\u206ab", "a\x1b[2J", "x" * 81, " "])
def test_a_name_must_suit_a_bot(site, name):
    site.organiser().post("/organiser/people/", 400, action="invite", name=name)


def test_guessing_a_password_is_cut_off(site):
    ana, _ = site.member("ana"), site.member("ben")
    for _ in range(12):
        Visitor().post("/login/", name="ana", password=PASSWORD)
    for _ in range(10):
        assert "do not match" in site.stranger.post("/login/", 400, name="ana", password="wrong")
    assert "Wait 5 minutes" in site.stranger.post("/login/", 429, name="Ana", password=PASSWORD)
    site.stranger.post("/login/", name="ben", password=PASSWORD)
    link = link_in(site.organiser().post(f"/organiser/accounts/{ana.account.pk}/reset/"))
    Visitor().post(link, password="a-new-password")
    Visitor().post("/login/", name="ana", password="a-new-password")


def test_a_double_click_on_a_way_in_is_one_action_and_succeeds(site):
    from arena.web.accounts.people import first_path
    from arena.web.models import Account

    site.set(join_code="AAAAA-BBBBB")
    first, teacher = first_path(), Visitor()
    for _ in range(2):
        assert "Logged in as Ms Rossi" in teacher.post(first, name="Ms Rossi", password=PASSWORD)
    link = link_in(teacher.post("/organiser/people/", action="invite", name="ben"))
    for _ in range(2):
        assert "Logged in as ana" in Visitor().post("/join/", code="AAAAA-BBBBB", name="ana", password=PASSWORD)
        assert "Logged in as ben" in Visitor().post(link, password=PASSWORD)
    assert "is taken" in Visitor().post("/join/", 409, code="AAAAA-BBBBB", name="ana", password="not-her-password")
    assert Account.objects.count() == 3
    teacher.client.handler.enforce_csrf_checks = True  # The first answer has changed the cookie.
    assert "Logged in as Ms Rossi" in teacher.post(first, name="Ms Rossi", password=PASSWORD)


def test_whoever_joins_after_the_deadline_is_told_that_it_is_closed(site):
    site.set(join_code="AAAAA-BBBBB", deadline=timezone.now() - timedelta(seconds=1))
    assert "uploads are closed" in site.stranger.get("/join/")
    page = site.stranger.post("/join/", code="AAAAA-BBBBB", name="ana", password=PASSWORD)
    assert "The contest is closed" in page and "Open the editor" not in page


def test_guessing_a_code_is_cut_off(site, monkeypatch):
    monkeypatch.setattr("arena.web.accounts.views._FOR_AN_ADDRESS", 3)
    site.set(join_code="AAAAA-BBBBB")
    for _ in range(3):
        site.stranger.post("/join/", 403, code="CCCCC", name="ana", password=PASSWORD)
    site.stranger.post("/join/", 429, code="AAAAA-BBBBB", name="ana", password=PASSWORD)


@pytest.mark.parametrize(("wanted", "reached"), [("/queue/", "/queue/"), ("//example.org/", "/"), ("logout", "/")])
def test_a_login_leads_only_to_the_site(site, wanted, reached):
    site.member("ana")
    assert site.stranger.client.post(f"/login/?next={wanted}", {"name": "ana", "password": PASSWORD}).url == reached


def test_a_reset_ends_every_way_in(site):
    ana, teacher = site.member("ana"), site.organiser()
    first = link_in(teacher.post(f"/organiser/accounts/{ana.account.pk}/reset/"))
    second = link_in(teacher.post(f"/organiser/accounts/{ana.account.pk}/reset/"))
    assert "Logged in" not in ana.get("/bot/")
    ana.api("me", 401)
    ana.post("/login/", 400, name="ana", password=PASSWORD)
    ana.get(first, 404)
    assert "Logged in as ana" in ana.post(second, password="a-new-password")
    teacher.post(f"/organiser/accounts/{teacher.account.pk}/reset/", 400)


def test_a_new_token_replaces_the_old_and_is_not_stored(site):
    ana = site.member("ana")
    token = re.search(r"ARENA_TOKEN=(\S+)", ana.post("/account/", action="token"))[1]
    ana.api("me", 401)
    ana.token = token
    assert ana.api("me")["name"] == "ana"
    assert token not in ana.get("/account/")
    assert not any(token.encode() in file.read_bytes() for file in site.folder.glob("site.sqlite*"))


def test_changing_a_password_needs_the_old_one_and_ends_the_token(site):
    ana = site.member("ana")
    ana.post("/account/", 400, action="password", old="wrong", new="a-new-password")
    ana.api("me")
    assert "token no longer works" in ana.post("/account/", action="password", old=PASSWORD, new="a-new-password")
    ana.api("me", 401)
    Visitor().post("/login/", name="ana", password="a-new-password")


def test_a_team_shares_one_bot(site):
    site.set(team_size=2)
    ana, ben, eva = map(site.member, ("ana", "ben", "eva"))
    ana.post("/team/", 409, action="name", team="BEN")
    ana.post("/team/", action="name", team="The Kings")
    ana.post("/team/", action="name", team="Ana")
    ana.post("/team/", action="name", team="The Kings")
    code = team_code(ana)
    ben.post("/team/", 404, action="join", code="AAAAA")
    ben.post("/team/", action="join", code=code)
    assert "is full" in eva.post("/team/", 409, action="join", code=code)
    sent = ben.upload(stands(4))
    assert (sent["bot"], ana.api("versions")[0]["id"]) == ("The Kings", sent["id"])
    assert "cannot change" in ana.post("/team/", 409, action="name", team="The Queens")
    teacher = site.organiser()
    assert "2 entrants" in teacher.get("/organiser/people/")
    teacher.post(f"/organiser/accounts/{ben.account.pk}/remove/")
    eva.post("/team/", 404, action="join", code=code)


def test_joining_a_team_loses_no_upload_and_ends_at_the_deadline(site):
    ana, ben, eva = map(site.member, ("ana", "ben", "eva"))
    code = team_code(ana)
    ana.upload(stands(3)), ben.upload(stands(4))
    ben.post("/team/", action="join", code=code)
    assert [each["bot"] for each in ben.api("versions")] == ["ana", "ana"]
    assert "must join you" in ben.post("/team/", 409, action="join", code=team_code(eva))
    site.set(deadline=timezone.now() - timedelta(seconds=1))
    eva.post("/team/", 403, action="join", code=code)


def test_a_form_from_another_site_is_refused(site):
    teacher = site.organiser()
    teacher.client.handler.enforce_csrf_checks = True
    assert "out of date" in teacher.post("/organiser/freeze/", 403, on="1")


def test_a_mark_that_turns_the_text_around_is_no_part_of_a_name(site):
    assert site.member("a\u202eb").account.name == "ab"
