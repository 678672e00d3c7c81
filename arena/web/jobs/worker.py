"""The process that does the queued jobs, each in a thread. Bots run in processes of their own, as in any league."""

import logging
import os
import shutil
import threading
import time
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext, suppress
from typing import NoReturn

from django.conf import settings
from django.db import connection

from arena.errors import ArenaError
from arena.league.folder import locked
from arena.league.workers.waves import side_jobs
from arena.runner.system import program
from arena.web.contest import queue
from arena.web.contest.cups import play_cup
from arena.web.contest.forget import empty_log
from arena.web.folder import RUNS, SCRATCH, try_steady
from arena.web.jobs.tasks import (
    RunningJob,
    check_upload,
    play_closing,
    play_ladder,
    play_practice,
    write_feedback,
    write_reviews,
)
from arena.web.models import QueuedJob, SiteRun

_POLL_SECONDS = 0.1
_SWEEP_SECONDS = 2
_NICENESS = 3
_TASKS: dict[str, Callable[[RunningJob], None]] = {
    QueuedJob.Kind.CHECK: check_upload,
    QueuedJob.Kind.FEEDBACK: write_feedback,
    QueuedJob.Kind.LADDER: play_ladder,
    QueuedJob.Kind.PRACTICE: play_practice,
    QueuedJob.Kind.CLOSING: play_closing,
    QueuedJob.Kind.CUP: lambda running: play_cup(running.queued, running.cluster),
}
_log = logging.getLogger(__name__)


def run_worker(jobs: int | None, cluster: str | None) -> NoReturn:
    """It ends when its standard input closes, so that it never outlives the server, however that ends."""
    threading.Thread(target=_end_with_input, daemon=True).start()
    program.step_back(_NICENESS)  # Pages come first. A bot is not charged for the time that it waits for a core.
    with locked(settings.SITE_FOLDER / RUNS):
        queue.recover()
        for left in (settings.SITE_FOLDER / SCRATCH).glob("tmp*"):
            with suppress(OSError), program.try_lock(left) as is_left:  # A backup locks its own.
                if is_left:
                    shutil.rmtree(left)
        while True:
            for _ in range(round(_SWEEP_SECONDS / _POLL_SECONDS)):
                while queued := queue.start_next():
                    threading.Thread(target=_in_thread, args=[RunningJob(queued, jobs, cluster)], daemon=True).start()
                time.sleep(_POLL_SECONDS)
            remove_orphan_runs()


def run_job(running: RunningJob) -> None:
    try:
        with _as_side_job(running.queued):
            _TASKS[running.queued.kind](running)
        if running.queued.kind == QueuedJob.Kind.PRACTICE:
            write_reviews(running)  # No bot runs for this, so no ladder or closing run has to wait for it.
    except Exception as error:
        if not isinstance(error, ArenaError) and QueuedJob.objects.filter(pk=running.queued.pk).exists():
            _log.exception("Job %d failed.", running.queued.pk)
        queue.fail(running.queued, str(error) if isinstance(error, ArenaError) else repr(error))
    else:
        queue.finish(running.queued)
    if running.queued.kind == QueuedJob.Kind.LADDER:
        empty_log()  # Each board that was replaced is in it.


def _as_side_job(queued: QueuedJob) -> AbstractContextManager[None]:
    """An entrant's own job must not carry cards from one match of a ladder, or of a closing run, to the next."""
    if queued.entrant is None:
        return nullcontext()
    bots = {queued.entrant.name}
    if queued.run and queued.run.rival_version_id:
        bots.add(queued.run.rival)
    return side_jobs.playing(bots)


def remove_orphan_runs() -> None:
    """Remove the folders of runs that are gone. A run's row is made before its folder, and so is looked for after."""
    folders = list((settings.SITE_FOLDER / RUNS).glob("[0-9]*"))
    kept = set(map(str, SiteRun.objects.values_list("pk", flat=True)))
    if orphans := [folder for folder in folders if folder.name not in kept]:
        with try_steady(settings.SITE_FOLDER) as is_free:
            for folder in orphans if is_free else ():
                shutil.rmtree(folder, ignore_errors=True)


def _in_thread(running: RunningJob) -> None:
    try:
        run_job(running)
    except BaseException:  # Not even the failure could be noted, as on a full disk. The next worker queues it again.
        _log.exception("The worker stops.")
        os._exit(1)
    connection.close()


def _end_with_input() -> None:
    os.read(0, 1)
    os._exit(0)
