"""What each kind of job does: a check, feedback, the ladder, a practice match and the closing run."""

import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import msgspec
from django.conf import settings
from django.db import transaction
from django.utils import timezone
from msgspec import structs

from arena.classroom.assessment import Grade
from arena.classroom.files import Refusal
from arena.classroom.handin import read_handin
from arena.coach.check import CheckedStep, CheckResult, check_bot
from arena.errors import ArenaError
from arena.league.config.choice import conditions_of
from arena.league.config.file import check_playable, new_seed
from arena.league.job import Notice, Progress
from arena.league.model import League
from arena.league.ranking.overall import LeagueResult
from arena.league.results import Run
from arena.league.trust import placeless
from arena.runner.bot import Bot
from arena.web.contest import queue
from arena.web.contest.board import board_of, current_ladder, stored_fields
from arena.web.contest.league_file import (
    bot_of,
    league_with,
    playing_bots,
    playing_entries,
    site_job,
    usual_baselines,
)
from arena.web.contest.runs import (
    GRADES,
    feedback_page,
    holds_run,
    jobs_beside_a_site,
    ladder_league,
    league_digest,
    play_into,
    practice_league,
    stored_league,
    write_grades,
)
from arena.web.contest.uploads import set_playing
from arena.web.folder import SCRATCH
from arena.web.models import Assignment, Entrant, Entry, QueuedJob, SiteRun, Version, VersionFiles, house_league

_REPORT_SECONDS = 1
_LADDER = SiteRun.Kind.LADDER


@dataclass(slots=True)
class RunningJob:
    """A job that the worker has taken from the queue, and the cores or the cluster that it may play on."""

    queued: QueuedJob
    jobs: int | None = None
    cluster: str | None = None
    _reported: float = 0

    def play(self, run: SiteRun, league: League, earlier: Path | None = None) -> LeagueResult:
        jobs = 1 if run.kind == SiteRun.Kind.PRACTICE else self.jobs or jobs_beside_a_site(league)
        with site_job(self.report) as job:
            return play_into(job, run.folder, league, jobs=jobs, cluster=self.cluster, earlier=earlier)

    def report(self, event: Notice | Progress) -> None:
        if isinstance(event, Progress) and time.monotonic() > self._reported + _REPORT_SECONDS:
            self._reported = time.monotonic()
            queue.advance(self.queued, event.share)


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
    """It plays, unless this is a retry and a later version has passed meanwhile."""
    version = Version.objects.get(pk=version.pk)  # During the check, it may have gone to a team with its author.
    VersionFiles.objects.filter(pk=version.pk).update(bot=msgspec.msgpack.encode(structs.replace(bot, name="")))
    later = version.entrant.versions_in(version.assignment).filter(number__gt=version.number)
    if not later.filter(state=Version.State.ACCEPTED).exists():
        set_playing(version)
    version.assignment.jobs.create(kind=QueuedJob.Kind.FEEDBACK, entrant=version.entrant, version=version)


def write_feedback(running: RunningJob) -> None:
    version = running.queued.version
    assert version
    bot, steps = bot_of(version.pk), msgspec.convert(version.steps, list[CheckedStep])
    league = league_with(version.assignment, [bot])
    check = CheckResult(bot=bot.name, passed=True, steps=steps, warnings=version.warnings)
    with site_job() as job, job.workers(league, 1, running.cluster) as workers:
        page = feedback_page(workers, league, bot, check, usual_baselines(version.assignment))
    VersionFiles.objects.filter(pk=version.pk).update(feedback=page)
    Version.objects.filter(pk=version.pk).update(has_feedback=True)


def update_ladder(running: RunningJob) -> None:
    assignment = running.queued.assignment
    last = current_ladder(assignment)
    # Whatever changes from here on raises the revision again, and queues another job.
    entries = list(playing_entries(assignment))
    if assignment.frozen_at and last and holds_run(last.folder):
        league, ids = _frozen(last)
    else:
        league = ladder_league(league_with(assignment, playing_bots(entries)))
        ids = {each.entrant.name: each.entrant_id for each in entries}
    digest = league_digest(league)
    if last and (last.digest, last.entrants) == (digest, ids) and holds_run(last.folder):
        SiteRun.objects.filter(pk=last.pk).update(revision=assignment.revision)
        return
    run, _ = assignment.runs.get_or_create(kind=_LADDER, digest=digest, finished=None)
    result = running.play(run, league, earlier=last.folder if last else None)
    played = {variant.name for variant in league.variants}
    fields = stored_fields(result, [each.name for each in house_league(assignment).variants if each.name not in played])
    with transaction.atomic():
        if last and not assignment.frozen_at and Assignment.objects.get(pk=assignment.pk).frozen_at:
            return
        assignment.runs.filter(kind=_LADDER).exclude(pk=run.pk).delete()
        SiteRun.objects.filter(pk=run.pk).update(
            finished=timezone.now(), revision=assignment.revision, entrants=ids, **fields
        )
        if not assignment.frozen_at:
            _note_placings(SiteRun.objects.get(pk=run.pk), entries)


def _frozen(last: SiteRun) -> tuple[League, dict[str, int]]:
    """The same ladder, less the entrants who were withdrawn or deleted since."""
    present = set(Entrant.objects.filter(is_withdrawn=False).values_list("pk", flat=True))
    ids = {name: pk for name, pk in last.entrants.items() if pk in present}
    league = stored_league(last.folder)
    bots = tuple(bot for bot in league.bots if bot.name in ids or bot.name not in last.entrants)
    return ladder_league(structs.replace(league, bots=bots)), ids


def _note_placings(run: SiteRun, entries: list[Entry]) -> None:
    board, present = board_of(run), set(Entrant.objects.values_list("pk", flat=True))
    for entry in entries:
        if entry.entrant_id in present and entry.playing and (place := board.place_of(entry.entrant.name)):
            now = {"version": entry.playing.number, "rank": place.rank, "best": place.best, "worst": place.worst}
            if run.assignment.placings.filter(entrant=entry.entrant).values(*now).first() != now:
                run.assignment.placings.create(entrant=entry.entrant, bots=len(board.overall), **now)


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
        raise ArenaError("The league file no longer has this rival or this variant.")
    result = running.play(run, practice_league(league, run.variant, bot, rival))
    SiteRun.objects.filter(pk=run.pk).update(finished=timezone.now(), entrants=entrants, **stored_fields(result))


def play_closing(running: RunningJob) -> None:
    if (run := running.queued.run) is None:
        return
    row = SiteRun.objects.filter(pk=run.pk)
    entries = list(playing_entries(run.assignment))
    league = structs.replace(league_with(run.assignment, playing_bots(entries)), seed=new_seed())
    if not holds_run(run.folder):
        check_playable(league, str(run.assignment.config_path))
        row.update(entrants={each.entrant.name: each.entrant_id for each in entries})
    result = running.play(run, league)
    if run.baselines:
        _grade(running, row.get())
    stored = Run(run.folder)
    stored.report()
    stored.report(public=True)
    row.update(finished=timezone.now(), **stored_fields(result))


def _grade(running: RunningJob, run: SiteRun) -> None:
    league = stored_league(run.folder)
    if gone := set(run.baselines) - {bot.name for bot in league.bots}:
        raise ArenaError(f"The league file no longer has the baseline {min(gone)!r}. Start another closing run.")
    names = {pk: name for name, pk in run.entrants.items()}
    rows = [_row(each, names.get(each.pk)) for each in Entrant.objects.prefetch_related("members")]
    with site_job(running.report) as job, job.workers(league, running.jobs, running.cluster) as workers:
        write_grades(job, workers, league, run.baselines, rows, run.folder / GRADES)


def _row(entrant: Entrant, bot: str | None) -> Grade:
    """A team's has all its members' names and ids."""
    members = entrant.members.all()
    row = Grade(
        bot=bot or entrant.name,
        name="; ".join(member.name for member in members),
        id="; ".join(member.roster_id for member in members if member.roster_id),
    )
    if bot:
        return row
    if entrant.is_withdrawn:
        return structs.replace(row, status="not graded", reason="Withdrawn by the organiser.")
    if entrant.versions.exists():
        return structs.replace(row, status="refused", reason="No upload had passed the check when the run began.")
    return structs.replace(row, status="missing", reason="Nothing was uploaded.")
