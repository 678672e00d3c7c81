"""Points Django at a league folder's site, and makes or upgrades its database. Call it before importing a model."""

import importlib.util
import os
import secrets
from pathlib import Path
from urllib.parse import urlsplit

from arena.errors import ArenaError, UsageError
from arena.league.folder import locked

SITE, RUNS, SCRATCH = "site", "runs", "scratch"
DEFAULT_CONFIG = Path("configs", "league.yaml")
_EXTRA = ("django", "django_ace", "ninja", "waitress", "whitenoise")


def require_extra() -> None:
    if not all(map(importlib.util.find_spec, _EXTRA)):
        raise UsageError(
            "The site needs the extra sette-arena[serve]. In arena's checkout, run: pip install '.[serve]'"
        )


def league_file(league_folder: Path, config: Path | None) -> Path:
    require_extra()
    if config is None and not (league_folder / DEFAULT_CONFIG).is_file():
        raise UsageError(f"There is no {league_folder / DEFAULT_CONFIG}. Make one with `arena init`, or use --config.")
    return config or league_folder / DEFAULT_CONFIG


def check_is_league(league_folder: Path) -> None:
    """So that a command in the wrong folder does not start a second site there."""
    require_extra()
    if not any((league_folder / path).exists() for path in (SITE, DEFAULT_CONFIG)):
        raise UsageError(f"{league_folder.absolute()} has no site. Give --dir the folder that `arena serve` has.")


def open_site(league_folder: Path, url: str | None = None, host: str = "127.0.0.1") -> None:
    folder = make_folder(league_folder)
    os.environ["ARENA_SITE_FOLDER"] = str(folder)
    os.environ["ARENA_SITE_URL"] = _checked_url(url) if url else ""
    os.environ["ARENA_SITE_ANY_HOST"] = "" if _is_loopback(host) else "1"
    start_django()
    migrate()


def make_folder(league_folder: Path) -> Path:
    folder = league_folder.absolute() / SITE
    if not league_folder.is_dir():
        raise UsageError(f"{league_folder} is not a folder. Make a league folder with `arena init`.")
    held = {path.name for path in folder.glob("*")}
    if held and not held & {SCRATCH, "site.sqlite"}:
        raise UsageError(f"{folder} is not a contest's, and arena never overwrites. Move it, or use another folder.")
    folder.mkdir(mode=0o700, exist_ok=True)
    for part in (SCRATCH, RUNS):
        (folder / part).mkdir(exist_ok=True)
    with locked(folder / SCRATCH):
        if not (folder / "secret.key").exists():
            draft = folder / SCRATCH / "secret.key"
            draft.write_text(secrets.token_urlsafe(50), "ascii")
            draft.rename(folder / "secret.key")
    return folder


def start_django() -> None:
    import django

    os.environ["DJANGO_SETTINGS_MODULE"] = "arena.web.settings"
    django.setup()


def migrate() -> None:
    """A database from a later release is left as it is."""
    from django.conf import settings
    from django.db import DatabaseError, connection
    from django.db.migrations.executor import MigrationExecutor

    from arena.web.models import Contest

    database = connection.settings_dict["NAME"]
    try:
        with locked(settings.SITE_FOLDER / SCRATCH):
            executor = MigrationExecutor(connection)
            loader = executor.loader
            if any(key[0] == "web" and key not in loader.disk_migrations for key in loader.applied_migrations):
                raise ArenaError(f"{database} is from a newer arena. Upgrade arena to open it.")
            if executor.migration_plan(latest := loader.graph.leaf_nodes()):
                executor.migrate(latest)
            Contest.objects.get_or_create(pk=1)
    except DatabaseError as error:
        raise ArenaError(f"Cannot use {database}: {error}.") from error


def _checked_url(url: str) -> str:
    try:
        parts = urlsplit(url)
        if parts.scheme in ("http", "https") and parts.hostname and parts.path in ("", "/") and parts.port != 0:
            return f"{parts.scheme}://{parts.netloc}"
    except ValueError:
        pass
    raise UsageError(f"--url takes an address with no path, such as https://arena.example.org, and not {url!r}.")


def _is_loopback(host: str) -> bool:
    return host in ("localhost", "127.0.0.1", "::1")
