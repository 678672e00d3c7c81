"""Where a site lies in its league folder. Nothing here needs Django, so it can also say that Django is missing."""

import importlib.util
import secrets
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

from arena.errors import UsageError
from arena.language import tr
from arena.league.folder import locked
from arena.runner.system import program

SITE, RUNS, SCRATCH = "site", "runs", "scratch"
DATABASE, SECRET_KEY = "site.sqlite", "secret.key"
DEFAULT_CONFIG = Path("configs", "league.yaml")
_STEADY = f"{SCRATCH}/steady"
_EXTRA = ("django", "django_ace", "ninja", "segno", "waitress", "whitenoise")


def league_file(league_folder: Path, config: Path | None) -> Path:
    require_extra()
    if config is None and not (league_folder / DEFAULT_CONFIG).is_file():
        raise UsageError(
            tr("There is no {path}. Make one with `arena init`, or use --config.", path=league_folder / DEFAULT_CONFIG)
        )
    return config or league_folder / DEFAULT_CONFIG


def check_is_league(league_folder: Path) -> None:
    """So that a command in the wrong folder does not start a second site there."""
    require_extra()
    if not any((league_folder / path).exists() for path in (SITE, DEFAULT_CONFIG)):
        raise UsageError(
            tr("{folder} has no site. Give --dir the folder that `arena serve` has.", folder=league_folder.absolute())
        )


def check_has_site(league_folder: Path) -> None:
    require_extra()
    if not (league_folder / SITE / DATABASE).is_file():
        raise UsageError(
            tr("{folder} has no site. Name the folder that `arena serve` has.", folder=league_folder.absolute())
        )


def make_folder(league_folder: Path) -> Path:
    folder = league_folder.absolute() / SITE
    if not league_folder.is_dir():
        raise UsageError(tr("{path} is not a folder. Make a league folder with `arena init`.", path=league_folder))
    held = {path.name for path in folder.glob("*")}
    if held and not held & {SCRATCH, DATABASE}:
        raise UsageError(
            tr(
                "{folder} is not a contest's, and arena never overwrites. Move it, or use another folder.",
                folder=folder,
            )
        )
    folder.mkdir(mode=0o700, exist_ok=True)
    if SCRATCH not in held:  # An unpacked backup may have lost its mode.
        folder.chmod(0o700)
    for part in (SCRATCH, RUNS, _STEADY):
        (folder / part).mkdir(exist_ok=True)
    with locked(folder / SCRATCH):
        if not (folder / SECRET_KEY).exists():
            draft = folder / SCRATCH / SECRET_KEY
            draft.write_text(secrets.token_urlsafe(50), "ascii")
            draft.rename(folder / SECRET_KEY)
    return folder


def try_steady(site: Path) -> AbstractContextManager[bool]:
    """Whether the block may change or remove what finished runs have stored. If so, no one else does meanwhile.

    A backup holds this, so that its runs fit its database. Take it within a transaction, and never the other way.
    """
    return program.try_lock(site / _STEADY)


@contextmanager
def steady(site: Path) -> Iterator[None]:
    """The same, once it can be had."""
    while True:
        with try_steady(site) as has_it:
            if has_it:
                yield
                return
        time.sleep(0.05)


def require_extra() -> None:
    if not all(map(importlib.util.find_spec, _EXTRA)):
        raise UsageError(
            tr("This command needs the extra sette-arena[serve]. In arena's checkout, run: pip install '.[serve]'")
        )
