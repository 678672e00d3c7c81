import os
import shutil

import pytest

from arena.runner import sandbox
from arena.web.database import open_site
from tests.web.sites import QUICK_HASHERS, LocalSite


@pytest.fixture(scope="session", autouse=True)
def empty_database(tmp_path_factory):
    """Starts Django, and leaves no setting in the environment for the commands that tests run."""
    if lack := sandbox.check("auto"):
        pytest.skip(lack)
    folder = tmp_path_factory.mktemp("django")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(os, "environ", dict(os.environ))
        open_site(folder)
    os.environ["DJANGO_ALLOW_ASYNC_UNSAFE"] = "1"  # Playwright leaves an event loop in the tests' thread.
    from django.conf import settings
    from django.db import connections

    settings.PASSWORD_HASHERS = QUICK_HASHERS
    connections.close_all()
    return folder / "site" / "site.sqlite"


@pytest.fixture
def site(club, empty_database):
    """With two house bots, one variant, and no account."""
    (club.folder / "site").mkdir()
    shutil.copy(empty_database, club.folder / "site")
    return LocalSite(club).read_league()


@pytest.fixture
def person(browser):
    """A browser of one's own. The test fails if a page throws, breaks its policy, or asks another host."""
    trouble, contexts = [], []

    def person(served, **options):
        contexts.append(context := browser.new_context(base_url=served.url, **options))
        page = context.new_page()
        page.on("pageerror", trouble.append)
        page.on("dialog", trouble.append)
        page.on("console", lambda message: "Content Security Policy" in message.text and trouble.append(message.text))
        page.on("request", lambda request: request.url.startswith((served.url, "data:")) or trouble.append(request))
        return page

    yield person
    for context in contexts:
        context.close()
    assert trouble == []
