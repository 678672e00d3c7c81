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
