"""Plays a practice match, or the closing run."""

from django.utils import timezone
from msgspec import structs

from arena.coach.grade import Grade
from arena.config.league import check_playable, new_seed
from arena.errors import ArenaError
from arena.service.assessing import write_grades
from arena.service.contest import holds_run, practice_league, stored_league
from arena.service.stored import Run
from arena.web.board import stored_fields
from arena.web.league import bot_of, league_with, playing_bots, playing_entrants, site_job
from arena.web.models import Contest, Entrant, SiteRun
from arena.web.work import Work

GRADES = "grades"
"""Its folder within a closing run's."""


def play_practice(work: Work) -> None:
    if (run := work.queued.run) is None:
        return
    assert run.version
    bot, entrants = bot_of(run.version.pk), {run.version.entrant.name: run.version.entrant_id}
    league = league_with([bot])
    rival = next((each for each in league.bots if each.name == run.rival), None)
    if run.rival_version:
        rival, entrants[run.rival] = bot_of(run.rival_version.pk), run.rival_version.entrant_id
    if rival is None or all(variant.name != run.variant for variant in league.variants):
        raise ArenaError("The league file no longer has this rival or this variant.")
    result = work.play(run, practice_league(league, run.variant, bot, rival))
    SiteRun.objects.filter(pk=run.pk).update(finished=timezone.now(), entrants=entrants, **stored_fields(result))


def play_closing(work: Work) -> None:
    if (run := work.queued.run) is None:
        return
    row = SiteRun.objects.filter(pk=run.pk)
    entrants = list(playing_entrants())
    league = structs.replace(league_with(playing_bots(entrants)), seed=new_seed())
    if not holds_run(run.folder):
        check_playable(league, Contest.objects.get().config)
        row.update(entrants={each.name: each.pk for each in entrants})
    result = work.play(run, league)
    if run.baselines:
        _grade(work, row.get())
    stored = Run(run.folder)
    stored.report()
    stored.report(public=True)
    row.update(finished=timezone.now(), **stored_fields(result))


def _grade(work: Work, run: SiteRun) -> None:
    league = stored_league(run.folder)
    if gone := set(run.baselines) - {bot.name for bot in league.bots}:
        raise ArenaError(f"The league file no longer has the baseline {min(gone)!r}. Start another closing run.")
    names = {pk: name for name, pk in run.entrants.items()}
    rows = [_row(each, names.get(each.pk)) for each in Entrant.objects.prefetch_related("members")]
    with site_job(work.report) as job, job.workers(league, work.jobs, work.cluster) as workers:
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
