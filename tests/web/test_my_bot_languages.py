"""One stored check, read in several languages: on its page, in the API, and by `arena submit`."""

import html
import re

import httpx
import pytest

import arena
from arena.language import speaking
from tests.made_up import MADE_UP, unmarked_on
from tests.web.sites import LocalSite, Visitor, as_file, enter_unchecked, stands, unpack_stored_site

SILENT = "def play(view):\n    pass\n"
OWN = ("ana", "Cup", "bot.py", "bot.zip", "low", "fair", "arena", "UTC", "English", "Español", "Italiano")


def reading(visitor, language):
    visitor.client.defaults["HTTP_ACCEPT_LANGUAGE"] = language
    return visitor


def test_each_reader_of_a_check_has_it_in_their_own_language(site):
    ana, teacher = reading(site.member("ana"), "es"), reading(site.organiser(), "it")
    failed, refused = ana.upload(SILENT)["id"], ana.upload(b"Rar!", "bot.zip")["id"]
    assert "Hay 1 comprobación antes en la cola." in ana.get(f"/versions/{refused}/")
    site.work()
    spanish, italian = (html.unescape(reader.get(f"/versions/{failed}/")) for reader in (ana, teacher))
    assert "play ha devuelto None." in spanish and "Da una de las respuestas permitidas" in spanish
    assert "La situación: play: juego a puntos, ronda 1," in spanish and "la variante v" in spanish
    assert "play ha restituito None." in italian and "Dai una delle risposte ammesse" in italian
    assert "bot.zip è un archivio RAR" in teacher.get(f"/versions/{refused}/")
    in_spanish = ana.api("versions")
    assert in_spanish == reading(ana, "en").api("versions")
    assert in_spanish[1]["steps"][0]["fault"]["message"].startswith("play returned None.")

    call = in_spanish[1]["steps"][0]["call"]
    for page in (f"/versions/{failed}/", f"/versions/{refused}/", "/bot/", "/practice/"):
        text = html.unescape(reading(ana, MADE_UP).get(page)).replace(f"view = {call}", "")
        assert unmarked_on(re.sub(r"\b[JNK][bcds]\b", "", text), *OWN, "None", "play", "RAR") == []


@pytest.mark.quick
def test_the_pages_of_a_bot_that_waits_for_its_jobs_have_no_unmarked_text(site):
    ana = reading(site.member("ana"), MADE_UP)
    pages = [ana.get("/bot/")]
    version = enter_unchecked(site, ana, stands(4))
    ana.upload(stands(5))
    pages.append(ana.post("/practice/", version=version, rival="low", variant="v"))
    pages += map(ana.get, ("/bot/", "/versions/1/", "/versions/2/", "/practice/", "/editor/?from=1"))
    assert [unmarked_on(page, *OWN) for page in pages] == [[]] * len(pages)
    assert "es pedir carta" in reading(ana, "es").get("/editor/?from=starter")


@pytest.mark.quick
@pytest.mark.parametrize("migration", [1, 2])
def test_a_check_that_an_earlier_release_stored_is_translated_too(club, migration):
    from arena.web.models import Version

    unpack_stored_site(club, migration)
    teacher = reading(LocalSite(club).member("Nueva", "organiser"), "es")
    checked = [version for version in Version.objects.all() if version.steps]
    assert checked
    for version in checked:
        page = teacher.get(f"/versions/{version.pk}/")
        assert "the variant" not in page and ("la variante" in page or "al cargar el bot" in page)


def test_submit_prints_the_sites_answers_in_its_own_language(site, club, monkeypatch):
    site.set(uploads_a_day=1)
    ana, client = site.member("ana"), Visitor().client

    def request(method, url, headers, files, **_):
        """The site is in this process, and does its jobs between two requests."""
        site.work()
        data = {"file": as_file(files["file"][1], files["file"][0])} if files else None
        answer = getattr(client, method.lower())(url.removeprefix("http://localhost"), data, headers=headers)
        return httpx.Response(answer.status_code, content=answer.content)

    monkeypatch.setattr(httpx, "request", request)
    monkeypatch.setenv("ARENA_TOKEN", ana.token)
    bot = club.write("bot.py", SILENT)
    with speaking("it"):
        with pytest.raises(arena.ArenaError, match=r"ana non supera la verifica\.") as failure:
            arena.submit(bot, server="http://localhost")
        assert "risposta non valida: play ha restituito None." in failure.value.__notes__[0]
        with pytest.raises(arena.ArenaError, match=r"Hai già fatto 1 caricamento, il massimo in 24 ore\. Potrai"):
            arena.submit(bot, server="http://localhost")
        with pytest.raises(arena.ArenaError, match="Nessun compito si chiama 'x'"):
            arena.submit(bot, server="http://localhost", assignment="x")
