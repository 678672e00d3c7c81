"""Finding, claiming and locking a run's folder."""

import itertools
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from arena.errors import ArenaError, UsageError, cause_of
from arena.language import tr
from arena.runner.snapshot import STORE_FILE
from arena.runner.system import program
from arena.text import file_name

RESULTS = Path("results")
CONFIG_FILE, SNAPSHOTS, LOGS, REPORT_FILE = "config.yaml", "snapshots", "logs", "report.html"
GRADES_FILE, GAMES = "grades.json", "games"
"""In a folder of grades. Its games are stored as a run's are, but apart, since they make no league."""
_LOCK_PATIENCE = 2.0
"""The workers of a resume that was just killed hold its lock for a moment longer."""


def latest_run() -> Path:
    runs = list(RESULTS.glob(f"*/{STORE_FILE}"))
    if not runs:
        raise UsageError(
            tr("There is no run in {folder}/. Name a run's folder, or start one with `arena run`.", folder=RESULTS)
        )
    return max(runs, key=lambda path: (path.stat().st_mtime_ns, path)).parent


def with_games(folder: Path) -> Path:
    """Where the games of a run, or of a folder of grades, are stored."""
    is_of_grades = not (folder / STORE_FILE).exists() and (folder / GAMES / STORE_FILE).is_file()
    return folder / GAMES if is_of_grades else folder


@contextmanager
def new_run(league_name: str, out: Path | None) -> Iterator[Path]:
    """A folder that holds no run, locked for as long as the block lasts."""
    try:
        folder = out or _unused_folder(league_name)
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise ArenaError(
            tr("Cannot make the folder {folder}: {reason}.", folder=error.filename, reason=cause_of(error))
        ) from error
    with locked(folder):
        if os.path.lexists(folder / STORE_FILE):
            raise UsageError(
                tr("{folder} already holds a run, and arena never overwrites. Use another --out.", folder=folder)
            )
        for name in (CONFIG_FILE, SNAPSHOTS, LOGS, REPORT_FILE):
            if os.path.lexists(folder / name):
                raise UsageError(
                    tr(
                        "{folder} already holds {file}, and arena never overwrites. Use another --out.",
                        folder=folder,
                        file=name,
                    )
                )
        yield folder


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """The right to write a run. The kernel takes it back when the process ends, however it ends."""
    give_up = time.monotonic() + _LOCK_PATIENCE
    while True:
        with program.try_lock(folder) as has_it:
            if has_it:
                yield
                return
        if time.monotonic() > give_up:
            raise ArenaError(tr("Another arena is writing {folder}. Wait for it to end, or stop it.", folder=folder))
        time.sleep(0.05)


def _unused_folder(league_name: str) -> Path:
    is_plain = len(league_name) < 50 and all(c.isalnum() or c in " ._-" for c in league_name)
    name = league_name if is_plain and league_name[0].isalnum() else file_name(league_name)
    stem = f"{name}-{time.strftime('%Y%m%d-%H%M%S')}"
    RESULTS.mkdir(exist_ok=True)
    for attempt in itertools.count(1):
        folder = RESULTS / (stem if attempt == 1 else f"{stem}-{attempt}")
        try:
            folder.mkdir()
        except FileExistsError:
            continue
        break
    return folder
