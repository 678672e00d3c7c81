"""Stops a league midway, and looks at what is left."""

import io
import os
import signal
import sqlite3
import tempfile
import time
from contextlib import closing, suppress
from pathlib import Path

import psutil

from tests.support import BANK, HOUSE, POINTS, Run, stands_at, wait_until

SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGKILL)


def league(club, deals=150):
    club.write("broken.py", "import os\ndef play(view): os._exit(1)")
    bots = [HOUSE / "random.py", HOUSE / "counter.py", stands_at(4), stands_at(5), "broken.py"]
    return club.config(bots, {"bank": BANK, "points": {**POINTS, "seats": 3, "rounds": 3}}, deals=deals)


def stored_matches(folder):
    if not (folder / "run.sqlite").exists():
        return -1
    with closing(sqlite3.connect(folder / "run.sqlite", timeout=30)) as db:
        return db.execute("SELECT count(*) FROM matches").fetchone()[0]


def leftovers(temp):
    """Every process of a run names its temporary folder, or is the child of one that does."""
    found = list(temp.iterdir())
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            if str(temp) in " ".join([*process.cmdline(), process.cwd(), process.environ().get("TMPDIR", "")]):
                found.append(process)
    return found


def stop_midway(club, config, folder, number, matches, delay):
    """Signal a run `delay` seconds after it has stored `matches`. Ctrl-C goes to the whole process group."""
    with tempfile.TemporaryDirectory() as temp:
        process = club.start("run", config, "--out", folder, env={"TMPDIR": temp}, start_new_session=True)
        wait_until(lambda: stored_matches(folder) >= matches)
        time.sleep(delay)
        family = psutil.Process(process.pid).children(recursive=True)
        (os.killpg if number == signal.SIGINT else os.kill)(process.pid, number)
        _, errors = process.communicate(timeout=60)
        wait_until(lambda: not leftovers(Path(temp)) and not any(map(is_alive, family)), seconds=10)
    assert "Traceback" not in errors, errors
    assert number == signal.SIGKILL or errors.endswith("\nInterrupted.\n"), errors  # Not ended by the deadline.
    return process.returncode


def is_alive(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def stop_and_resume(club, config, whole, number, rng):
    folder = Path(tempfile.mkdtemp(dir=club.folder))
    matches = rng.randrange(stored_matches(whole.folder) * 2 // 3)
    status = stop_midway(club, config, folder, number, matches, rng.random() / 20)
    assert status == (-number if number == signal.SIGKILL else 130)
    partial = Run(club, folder)
    assert not partial.results["complete"]
    assert set(partial.reasons()) <= {"broken"}
    assert not any(row["faults"] for name in ("bank", "points") for row in partial.standings(name).values())
    club.arena("resume", folder)
    resumed = Run(club, folder)
    assert resumed.results == whole.results
    assert exported(resumed) == exported(whole)


def exported(run):
    run.stored.write_export(file := io.BytesIO())
    return file.getvalue()
