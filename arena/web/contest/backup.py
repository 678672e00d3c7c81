"""A backup of a site that may be running: one zip that, unpacked, is a league folder with the site as it was."""

import json
import os
import re
import shutil
import sqlite3
import tempfile
import zipfile
from collections.abc import Iterable
from contextlib import closing, suppress
from pathlib import Path
from typing import IO

from django.conf import settings
from msgspec import structs

from arena.errors import ArenaError, UsageError
from arena.language import tr
from arena.league.config.resolved import write_resolved
from arena.league.folder import locked
from arena.league.job import explained
from arena.league.model import League
from arena.runner.snapshot import SKIPPED, STORE_FILE
from arena.web.contest.runs import contest_league, holds_run, league_digest
from arena.web.folder import DATABASE, DEFAULT_CONFIG, RUNS, SCRATCH, SECRET_KEY, SITE, steady
from arena.web.models import Assignment, SiteRun, house_league

_USUAL_FOLDERS = ("configs", "bots")


def save_backup(out: Path) -> None:
    """The file appears whole or not at all, and only its owner can read it."""
    if os.path.lexists(out):
        raise UsageError(tr("{path} exists, and arena never overwrites. Use another --out.", path=out))
    if not out.parent.is_dir():
        raise UsageError(tr("There is no folder {folder}.", folder=out.parent))
    with explained(), tempfile.TemporaryDirectory(prefix=".backup-", dir=out.parent) as folder:
        with (draft := Path(folder, out.name)).open("wb") as file:
            draft.chmod(0o600)
            write_backup(file)
            file.flush()
            os.fsync(file.fileno())
        draft.rename(out)


def write_backup(file: IO[bytes]) -> None:
    site: Path = settings.SITE_FOLDER
    with explained(), tempfile.TemporaryDirectory(dir=site / SCRATCH) as name, locked(copy := Path(name)):
        (copy / SITE / RUNS).mkdir(parents=True)
        (copy / SITE).chmod(0o700)
        shutil.copy(site / SECRET_KEY, copy / SITE)
        with steady(site):
            _copy_database(site / DATABASE, copy / SITE / DATABASE)
            _copy_runs(site / RUNS, copy / SITE)
        _copy_files(site.parent, copy, (site.parent / each for each in _USUAL_FOLDERS))
        for assignment in Assignment.objects.all():
            _copy_league(assignment, site.parent, copy)
        with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1, strict_timestamps=False) as zipped:
            for path in sorted(copy.rglob("*")):
                zipped.write(path, path.relative_to(copy))


def _copy_database(source: Path, target: Path) -> None:
    """It is one moment's, and holds no free page. SQLite's backup call would start again at every write."""
    try:
        with closing(sqlite3.connect(source, timeout=60)) as database:
            database.execute("VACUUM INTO ?", [str(target)])
    except sqlite3.Error as error:
        raise ArenaError(tr("Cannot copy {path}: {error}.", path=source, error=error)) from error


def _copy_runs(runs: Path, copy: Path) -> None:
    """Those of the copied database. Of a run that is still played, its store is all that it needs to go on."""
    with closing(sqlite3.connect(copy / DATABASE)) as database:
        rows = database.execute("SELECT id, kind, finished, entrants FROM web_siterun").fetchall()
    for pk, kind, finished, entrants in rows:
        folder, target = runs / str(pk), copy / RUNS / str(pk)
        if finished and kind != SiteRun.Kind.LADDER:
            if folder.is_dir():
                shutil.copytree(folder, target, symlinks=True)
        elif holds_run(folder) and (kind == SiteRun.Kind.LADDER or json.loads(entrants)):
            target.mkdir()
            _copy_database(folder / STORE_FILE, target / STORE_FILE)


def _copy_league(assignment: Assignment, folder: Path, copy: Path) -> None:
    """Its league file and house bots. Where those would not give the league that the site has, that is written out."""
    source, config = assignment.config_path, copy / (assignment.config or DEFAULT_CONFIG)
    with suppress(ArenaError):
        places = [Path(bot.place) for bot in contest_league(source, assignment.seed).bots if bot.place]
        _copy_files(folder, copy, [source, *places])
    if config.exists() and assignment.is_over and Assignment.objects.count() > 1:
        return  # No start reads the file for it, and another assignment may play that file now.
    league = house_league(assignment)
    with suppress(ArenaError):
        found = contest_league(config, assignment.seed)
        is_inside = all(Path(bot.place).is_relative_to(copy.resolve()) for bot in found.bots)
        if is_inside and _essence(found) == _essence(league):
            return
    config.parent.mkdir(parents=True, exist_ok=True)
    if config.exists():
        config.replace(config.with_name(f"{config.name}.original"))
    write_resolved(league, config.parent, file=config.name, snapshots=f"house-bots-{assignment.pk}")
    if league.seed == assignment.seed:  # The database has it. In the file, it would be that of all who play the file.
        config.write_text(re.sub(r"(?m)^seed: .*\n", "", config.read_text("utf-8"), count=1), "utf-8")


def _essence(league: League) -> str:
    """Less what depends on the machine, and on the folder."""
    bots = tuple(structs.replace(bot, place="", snapshot="") for bot in league.bots)
    return league_digest(structs.replace(league, bots=bots, sandbox="off" if league.sandbox == "off" else "auto"))


def _copy_files(folder: Path, copy: Path, paths: Iterable[Path]) -> None:
    """Those of these files and folders that are within the league folder, and not there yet."""

    def left_out(parent: str, names: list[str]) -> list[str]:
        return [name for name in names if name in SKIPPED or name.startswith(".backup-")]

    for path in (path.resolve() for path in paths):
        if folder.resolve() in path.parents and not (target := copy / path.relative_to(folder.resolve())).exists():
            target.parent.mkdir(parents=True, exist_ok=True)
            if path.is_dir():
                shutil.copytree(path, target, ignore=left_out, ignore_dangling_symlinks=True)
            elif path.is_file():
                shutil.copy(path, target)
