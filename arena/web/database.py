"""Points Django at a league folder's site, and makes or upgrades its database. Call it before importing a model."""

import os
from pathlib import Path
from urllib.parse import urlsplit

from arena.errors import ArenaError, UsageError
from arena.language import tr
from arena.league.folder import locked
from arena.web.folder import SCRATCH, make_folder


def open_site(
    league_folder: Path, url: str | None = None, host: str = "127.0.0.1", *, is_local_table: bool = False
) -> None:
    folder = make_folder(league_folder)
    os.environ["ARENA_SITE_FOLDER"] = str(folder)
    os.environ["ARENA_SITE_URL"] = _checked_url(url) if url else ""
    os.environ["ARENA_SITE_ANY_HOST"] = "" if _is_loopback(host) else "1"
    os.environ["ARENA_SITE_LOCAL_TABLE"] = "1" if is_local_table else ""
    start_django()
    migrate()


def start_django() -> None:
    import django

    os.environ["DJANGO_SETTINGS_MODULE"] = "arena.web.settings"
    django.setup()


def migrate() -> None:
    """A database from a later release is left as it is."""
    from django.conf import settings
    from django.db import DatabaseError, connection
    from django.db.migrations.executor import MigrationExecutor

    from arena.web.models import Assignment, Contest

    database = connection.settings_dict["NAME"]
    try:
        with locked(settings.SITE_FOLDER / SCRATCH):
            executor = MigrationExecutor(connection)
            loader = executor.loader
            if any(key[0] == "web" and key not in loader.disk_migrations for key in loader.applied_migrations):
                raise ArenaError(tr("{path} is from a newer arena. Upgrade arena to open it.", path=database))
            if executor.migration_plan(latest := loader.graph.leaf_nodes()):
                executor.migrate(latest)
            Contest.objects.get_or_create(pk=1)
            if not Assignment.objects.exists():
                Assignment.objects.create()
    except DatabaseError as error:
        raise ArenaError(tr("Cannot use {path}: {error}.", path=database, error=error)) from error


def _checked_url(url: str) -> str:
    try:
        parts = urlsplit(url)
        if parts.scheme in ("http", "https") and parts.hostname and parts.path in ("", "/") and parts.port != 0:
            return f"{parts.scheme}://{parts.netloc}"
    except ValueError:
        pass
    raise UsageError(
        tr("--url takes an address with no path, such as https://arena.example.org, and not {url!r}.", url=url)
    )


def _is_loopback(host: str) -> bool:
    return host in ("localhost", "127.0.0.1", "::1")
