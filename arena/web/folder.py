"""Where a site lies in its league folder. Nothing here needs Django, so it can also say that Django is missing."""

import importlib.util
import secrets
from pathlib import Path

from arena.errors import UsageError
from arena.league.folder import locked

SITE, RUNS, SCRATCH = "site", "runs", "scratch"
DEFAULT_CONFIG = Path("configs", "league.yaml")
_EXTRA = ("django", "django_ace", "ninja", "waitress", "whitenoise")


def league_file(league_folder: Path, config: Path | None) -> Path:
    _require_extra()
    if config is None and not (league_folder / DEFAULT_CONFIG).is_file():
        raise UsageError(f"There is no {league_folder / DEFAULT_CONFIG}. Make one with `arena init`, or use --config.")
    return config or league_folder / DEFAULT_CONFIG


def check_is_league(league_folder: Path) -> None:
    """So that a command in the wrong folder does not start a second site there."""
    _require_extra()
    if not any((league_folder / path).exists() for path in (SITE, DEFAULT_CONFIG)):
        raise UsageError(f"{league_folder.absolute()} has no site. Give --dir the folder that `arena serve` has.")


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


def _require_extra() -> None:
    if not all(map(importlib.util.find_spec, _EXTRA)):
        raise UsageError(
            "The site needs the extra sette-arena[serve]. In arena's checkout, run: pip install '.[serve]'"
        )
