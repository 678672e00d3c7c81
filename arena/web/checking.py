"""Checks an upload, and writes its feedback page."""

import tempfile
from pathlib import Path

import msgspec
from django.conf import settings
from django.db import transaction
from msgspec import structs

from arena.coach.check import Check, CheckedStep, check_bot
from arena.config.choice import conditions_of
from arena.config.league import new_seed
from arena.handins.bot import read_handin
from arena.handins.members import Refusal
from arena.model.bot import Bot
from arena.service.assessing import feedback_page
from arena.service.trust import placeless
from arena.web import queue
from arena.web.league import bot_of, league_with, site_job, usual_baselines
from arena.web.models import Entrant, QueuedJob, Version, VersionFiles
from arena.web.opening import SCRATCH
from arena.web.work import Work


def check_upload(work: Work) -> None:
    version = work.queued.version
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
    league = structs.replace(league_with([bot]), seed=new_seed())
    with site_job() as job:
        job.check_sandbox(league)
        check = check_bot(bot, league, True, conditions_of(league), show)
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
    """It plays, unless this is a retry and a later version has passed meanwhile."""
    VersionFiles.objects.filter(pk=version.pk).update(bot=msgspec.msgpack.encode(bot))
    if not version.entrant.versions.filter(number__gt=version.number, state=Version.State.ACCEPTED).exists():
        Entrant.objects.filter(pk=version.entrant_id).update(playing=version)
        queue.ladder_changed()
    QueuedJob.objects.create(kind=QueuedJob.Kind.FEEDBACK, entrant=version.entrant, version=version)


def write_feedback(work: Work) -> None:
    version = work.queued.version
    assert version
    bot, steps = bot_of(version.pk), msgspec.convert(version.steps, list[CheckedStep])
    league, check = league_with([bot]), Check(bot=bot.name, passed=True, steps=steps, warnings=version.warnings)
    with site_job() as job, job.workers(league, 1, work.cluster) as workers:
        page = feedback_page(workers, league, bot, check, usual_baselines())
    VersionFiles.objects.filter(pk=version.pk).update(feedback=page)
    Version.objects.filter(pk=version.pk).update(has_feedback=True)
