"""What each kind of job does: a check, feedback, the ladder, a practice match and the closing run."""

import shutil
import tempfile
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import msgspec
from django.conf import settings
from django.db import transaction
from django.utils import timezone
from msgspec import structs

from arena.classroom.files import Refusal
from arena.classroom.handin import read_handin
from arena.coach.check import CheckedStep, CheckResult, check_bot
from arena.errors import ArenaError
from arena.language import tr_kept
from arena.league.config.choice import conditions_of
from arena.league.config.file import check_playable, new_seed
from arena.league.job import Notice, Progress
from arena.league.trust import placeless
from arena.runner.bot import Bot
from arena.web.contest import queue
from arena.web.contest.board import stored_fields
from arena.web.contest.feedback import feedback_facts
from arena.web.contest.league_file import (
    bot_of,
    league_with,
    playing_bots,
    playing_entries,
    site_job,
    usual_baselines,
)
from arena.web.contest.marks import grade_run
from arena.web.contest.reviews import review_practice
from arena.web.contest.runs import (
    holds_run,
    jobs_beside_a_site,
    play_into,
    practice_league,
    stored_league,
    write_reports,
)
from arena.web.contest.uploads import set_playing
from arena.web.folder import SCRATCH
from arena.web.jobs.beside import beside_ladders
from arena.web.jobs.ladder import update_ladder
from arena.web.models import QueuedJob, SiteRun, Version, VersionFiles

_REPORT_SECONDS = 1


@dataclass(slots=True)
class RunningJob:
    """A job that the worker has taken from the queue, and the cores or the cluster that it may play on."""

    queued: QueuedJob
    jobs: int | None = None
    cluster: str | None = None
    _reported: float = 0

    def report(self, event: Notice | Progress) -> bool:
        """Whether it was time to note the progress."""
        if not isinstance(event, Progress) or time.monotonic() < self._reported + _REPORT_SECONDS:
            return False
        self._reported = time.monotonic()
        queue.advance(self.queued, event.share)
        return True


def check_upload(running: RunningJob) -> None:
    version = running.queued.version
    assert version
    if version.state != Version.State.WAITING:
        return
    row, steps = Version.objects.filter(pk=version.pk), []

    def show(step: CheckedStep) -> None:
        steps.append(msgspec.to_builtins(step))
        row.update(steps=steps)

    try:
        bot, notes = _unpack(version)
    except Refusal as refusal:
        row.update(state=Version.State.REFUSED, reason=str(refusal))
        return
    league = structs.replace(league_with(version.assignment, [bot]), seed=new_seed())
    with site_job() as job:
        job.check_sandbox(league)
        check = check_bot(bot, league, conditions=conditions_of(league), with_its_variants=True, on_step=show)
    with transaction.atomic():
        state = Version.State.ACCEPTED if check.passed else Version.State.REFUSED
        if row.update(state=state, warnings=[*notes, *check.warnings]) and check.passed:
            accept(version, bot)


def _unpack(version: Version) -> tuple[Bot, list[str]]:
    with tempfile.TemporaryDirectory(dir=settings.SITE_FOLDER / SCRATCH) as folder:
        path = Path(folder, version.file_name)
        path.write_bytes(version.files.upload)
        bot, notes = read_handin(path, version.entrant.name)
    return placeless(bot), notes


def accept(version: Version, bot: Bot) -> None:
    """It plays, unless another has been chosen since it was sent, or a later one has passed."""
    version = Version.objects.get(pk=version.pk)  # During the check, it may have gone to a team with its author.
    VersionFiles.objects.filter(pk=version.pk).update(bot=msgspec.msgpack.encode(structs.replace(bot, name="")))
    later = version.entrant.versions_in(version.assignment).filter(number__gt=version.number)
    is_replaced = version.is_passed_over or later.filter(state=Version.State.ACCEPTED).exists()
    if not (is_replaced and version.entrant.playing_in(version.assignment)):
        set_playing(version)
    version.assignment.jobs.create(kind=QueuedJob.Kind.FEEDBACK, entrant=version.entrant, version=version)


def write_feedback(running: RunningJob) -> None:
    version = running.queued.version
    assert version
    bot, steps = bot_of(version.pk), msgspec.convert(version.steps, list[CheckedStep])
    league = league_with(version.assignment, [bot])
    check = CheckResult(bot=bot.name, passed=True, steps=steps, warnings=version.warnings)
    with site_job() as job, job.workers(league, 1, running.cluster) as workers:
        facts = feedback_facts(workers, league, bot, check, usual_baselines(version.assignment))
    VersionFiles.objects.filter(pk=version.pk).update(feedback=facts)
    Version.objects.filter(pk=version.pk).update(has_feedback=True)


def play_ladder(running: RunningJob) -> None:
    update_ladder(running.queued, running.jobs, running.cluster)


def play_practice(running: RunningJob) -> None:
    if (run := running.queued.run) is None:
        return
    assert run.version
    bot, entrants = bot_of(run.version.pk), {run.version.entrant.name: run.version.entrant_id}
    league = league_with(run.assignment, [bot])
    rival = next((each for each in league.bots if each.name == run.rival), None)
    if run.rival_version:
        rival, entrants[run.rival] = bot_of(run.rival_version.pk), run.rival_version.entrant_id
    if rival is None or all(variant.name != run.variant for variant in league.variants):
        raise ArenaError(tr_kept("The league file no longer has this rival or this variant."))
    league = practice_league(league, run.variant, bot, rival)
    with site_job(running.report) as job, job.workers(league, 1, running.cluster) as workers:
        result = play_into(job, run.folder, league, workers)
    SiteRun.objects.filter(pk=run.pk).update(finished=timezone.now(), entrants=entrants, **stored_fields(result))


def write_reviews(running: RunningJob) -> None:
    """Of a practice match that has been played, and is on show already."""
    if run := SiteRun.objects.filter(pk=running.queued.run_id or 0).exclude(finished=None).first():
        assert run.version
        league = stored_league(run.folder)
        with site_job() as job, job.workers(league, 1, running.cluster) as workers:
            review_practice(workers, run, league.variants[0], run.version.entrant.name)


class _StartAgain(Exception):
    """One of a closing run's entrants was deleted or renamed meanwhile."""


def play_closing(running: RunningJob) -> None:
    while run := SiteRun.objects.filter(pk=running.queued.run_id or 0, finished=None).first():
        try:
            with suppress(_StartAgain):
                _close(running, run)
        finally:
            if SiteRun.objects.filter(pk=run.pk, entrants={}, finished=None).exists():
                shutil.rmtree(run.folder, ignore_errors=True)


def _close(running: RunningJob, run: SiteRun) -> None:
    row = SiteRun.objects.filter(pk=run.pk)
    if run.entrants and holds_run(run.folder):
        league = stored_league(run.folder)
    else:
        shutil.rmtree(run.folder, ignore_errors=True)
        with transaction.atomic():
            entries = list(playing_entries(run.assignment))
            league = structs.replace(league_with(run.assignment, playing_bots(entries)), seed=new_seed())
            check_playable(league, str(run.assignment.config_path))
            run.entrants = {each.entrant.name: each.entrant_id for each in entries}
            row.update(entrants=run.entrants)

    def check_unchanged() -> None:
        if row.values_list("entrants", flat=True).first() != run.entrants:
            raise _StartAgain

    def report(event: Notice | Progress) -> None:
        if running.report(event):
            check_unchanged()

    jobs = running.jobs or jobs_beside_a_site(league)
    with (
        site_job(report) as job,
        job.workers(league, jobs, running.cluster) as own,
        beside_ladders(own, league) as workers,
    ):
        result = play_into(job, run.folder, league, workers)
        if run.baselines:
            grade_run(job, workers, run)
    write_reports(run.folder)
    with transaction.atomic():
        check_unchanged()
        row.update(finished=timezone.now(), **stored_fields(result))
