"""The choice of language on the site, and its forms and its log in that language."""

import re
from html import unescape

import pytest

from tests.made_up import MADE_UP, unmarked_on
from tests.web.sites import PASSWORD, Visitor, as_file, import_roster

ROLES = list(enumerate(["entrant", "assistant", "organiser"]))
SWITCHES = ("join-code", "guests", "freeze", "people/1/withdraw")


def language_of(page):
    return re.search(r'<html lang="(\w+)"', page)[1]


def choose(visitor, page, language):
    """Presses that button of the page's own form."""
    assert f'name="language" value="{language}"' in page
    address, token = re.search(r'action="([^"]*)" class="languages".*\n.*value="(\w+)"', page).groups()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(visitor.client.handler, "enforce_csrf_checks", True)
        return visitor.client.post(unescape(address), {"language": language, "csrfmiddlewaretoken": token}, follow=True)


def reading(visitor, language):
    visitor.client.defaults["HTTP_ACCEPT_LANGUAGE"] = language
    return visitor


def test_a_stranger_chooses_before_logging_in(site):
    stranger = reading(site.stranger, "it-IT,it;q=0.9")
    page = stranger.get("/join/", code="A&B")
    assert language_of(page) == "it" and 'name="language" value=""' not in page
    assert re.findall(r'translate="no"[^>]*>(\w+)</button>', page) == ["English", "Español", "Italiano", "Русский"]
    chosen = choose(stranger, page, "es")
    assert chosen.redirect_chain == [("/join/?code=A%26B", 302)] and "Inscríbete en el concurso" in chosen.text
    assert language_of(stranger.get("/login/")) == "es"
    assert language_of(choose(stranger, chosen.text, "").text) == "it"


def test_an_accounts_choice_follows_it_and_leaves_with_it(site):
    ana = reading(site.member("ana"), "it")
    site.organiser().post("/organiser/assignment/new/", name="Week 2", weight=1)
    assert choose(ana, ana.get("/a/2/rules/"), "es").redirect_chain == [("/a/2/rules/", 302)]
    elsewhere = reading(Visitor(), "en")
    page = elsewhere.post("/login/", name="ana", password=PASSWORD)
    assert language_of(page) == "es" and language_of(ana.post("/logout/")) == "it"
    assert language_of(choose(elsewhere, page, "").text) == "en"


@pytest.mark.parametrize("wanted", ["//example.org/", "https://example.org/", "/\\example.org", "login", ""])
def test_it_returns_to_no_other_host(site, wanted):
    assert site.stranger.client.post("/language/", {"language": "es"}, query_params={"next": wanted}).url == "/"


def test_it_takes_only_a_language_that_the_site_speaks(site):
    assert "does not speak that language" in site.member("ana").post("/language/", 400, language="xx")


def test_after_a_refused_form_it_returns_to_a_page_that_opens(site):
    teacher, _ = site.organiser(), site.member("ana")
    for address, status in [("/organiser/people/1/rename/", 400), ("/organiser/people/roster/", 400)]:
        assert choose(teacher, teacher.post(address, status), "en").status_code == 200


def test_a_forms_errors_address_the_reader_as_the_site_does(site):
    site.set(join_code="AAAAA-BBBBB")
    page = reading(site.stranger, "es").post("/join/", 400, name="a" * 81, password="1234")
    for error in ("Rellena este campo.", "Puede tener 80 caracteres.", "demasiado corta", "Elige una más difícil"):
        assert error in page
    page = reading(site.member("ana"), "it").post("/bot/", 400, file=as_file(""))
    assert "Questo file è vuoto." in page


@pytest.mark.parametrize("typed", ["1.000", "1,000", "2,5"])
def test_a_whole_number_with_a_separator_is_refused_and_never_misread(site, typed):
    page = reading(site.organiser(), "es").post("/organiser/assignment/", 400, name="Cup", weight=typed)
    assert "Escribe un número entero, sin punto ni coma." in page and site.assignment.weight == 1


def test_a_mark_is_read_and_offered_again_with_a_decimal_comma(site):
    teacher = reading(site.organiser(), "it")
    teacher.post("/organiser/closing/", baseline=["low", "fair"], **{"mark low": "4,5", "mark fair": "7.25"})
    assert site.assignment.runs.get(kind="closing").marks == {"low": 4.5, "fair": 7.25}
    assert 'value="7,25"' in teacher.get("/organiser/closing/")


def test_what_the_staff_do_is_told_and_logged_in_the_readers_language(site):
    teacher, ana = reading(site.organiser(), MADE_UP), reading(site.member("ana"), MADE_UP)
    settings = {"title": "Cup", "audience": "anyone", "time_zone": "UTC", "deadline": "2099-01-01T10:00"}
    settings |= {"uploads_a_day": 2000, "practices_a_day": 1, "upload_mb": 5, "team_size": 2, "class_at_table": "on"}
    pages = [
        teacher.post("/organiser/settings/", 400, **settings | {"team_size": 99, "audience": "?", "deadline": "?"}),
        teacher.post("/organiser/settings/", **settings),
        *(teacher.post("/organiser/people/", action="invite", name=f"ben {n}", role=role) for n, role in ROLES),
        teacher.post("/organiser/people/", 409, action="invite", name="ana"),
        import_roster(teacher, "name,id\ndan,17\n"),
        *(teacher.post(f"/organiser/{what}/", on=on) for what in SWITCHES for on in ("1", "")),
        *(teacher.post("/organiser/people/1/extend/", until=until) for until in ("2099-02-01T10:00", "")),
        teacher.post("/organiser/people/1/extend/", 400, until="2098-02-01T10:00"),
        teacher.post("/organiser/people/2/rename/", name="eva"),
        teacher.post("/organiser/accounts/3/reset/"),
        teacher.post("/organiser/accounts/3/remove/"),
        teacher.post("/organiser/accounts/1/reset/", 400),
        teacher.post("/organiser/league/"),
        teacher.post("/organiser/closing/", baseline=["low"]),
        ana.post("/team/", 404, action="join", code="?"),
        ana.post("/team/", action="name", team="eva"),
        ana.post("/account/", action="token"),
        ana.post("/account/", action="password", old=PASSWORD, new="another-long-one"),
        reading(site.stranger, MADE_UP).post("/login/", 400, name="ana", password="?"),
        teacher.get("/organiser/log/"),
    ]
    names = ("Teacher", "Cup", "ana", "ben", "dan", "eva", "low", "fair", "UTC")
    assert {word for page in pages for word in unmarked_on(page, *names)} == set()
    log = reading(teacher, "es").get("/organiser/log/")
    assert "subidas al día: 50 → 2.000" in log and "Quien tenga una cuenta → Cualquiera, sin iniciar sesión" in log
    assert "Invitó a ben 1 como ayudante." in log and "Eliminó la cuenta y los datos de una persona eliminada." in log


def test_a_request_too_large_for_any_site_is_refused_in_the_browsers_language():
    from waitress.adjustments import Adjustments

    from arena.web.no_room import Channel

    parser = Channel.parser_class(Adjustments(max_request_body_size=10))
    parser.received(b"POST /bot/ HTTP/1.1\r\nAccept-Language: es-ES\r\nContent-Length: 11\r\n\r\n")
    assert parser.error.body == "Es demasiado grande. No se puede subir nada de más de 100 MB."
