"""What the staff may do to assignments, entrants and closing runs."""

from datetime import datetime
from http import HTTPStatus
from pathlib import Path

from django.conf import settings
from django.db import transaction
from django.utils import timezone

from arena.language import tr
from arena.league.config.file import check_playable
from arena.web.accounts.people import name_key
from arena.web.contest import queue
from arena.web.contest.league_file import league_with, playing_bots, playing_entries, read_league_file
from arena.web.denial import Denial
from arena.web.folder import DEFAULT_CONFIG
from arena.web.models import Assignment, Contest, Entrant, QueuedJob, SiteRun
from arena.web.templating import moment_text

MOST_ASSIGNMENTS = 50

# Assignments


def league_files(contest: Contest) -> dict[str, str]:
    """What an assignment may play: by its `config`, the name to show. The site's own file comes first."""
    home, own = settings.SITE_FOLDER.parent, Path(contest.config)
    paths = sorted(path for path in (home / DEFAULT_CONFIG.parent).glob("*.y*ml") if path.resolve() != own.resolve())
    names = [path.relative_to(home).as_posix() for path in paths]
    return {"": own.relative_to(home).as_posix() if own.is_relative_to(home) else own.name} | {n: n for n in names}


@transaction.atomic
def save_assignment(assignment: Assignment, fields: dict[str, object]) -> None:
    """A new one, or a change. A league file that cannot be read changes nothing."""
    is_new, config = assignment.pk is None, assignment.config
    others = Assignment.objects.exclude(pk=assignment.pk)
    if any(name_key(other.name) == name_key(str(fields["name"])) for other in others):
        raise Denial(tr("An assignment is named {name!r} already.", name=fields["name"]), HTTPStatus.CONFLICT)
    if others.count() >= MOST_ASSIGNMENTS:
        raise Denial(tr("A site takes at most {most} assignments.", most=MOST_ASSIGNMENTS), HTTPStatus.CONFLICT)
    for name, value in fields.items():
        setattr(assignment, name, value)
    assignment.save(update_fields=None if is_new else fields)  # Not all, which would write back an old revision.
    if is_new or assignment.config != config:
        read_league_file(assignment)


@transaction.atomic
def delete_assignment(assignment: Assignment) -> None:
    """With its versions and runs. The worker then removes those runs' folders."""
    if Assignment.objects.count() == 1:
        raise Denial(tr("That is the site's only assignment."), HTTPStatus.CONFLICT)
    for membership in assignment.memberships.select_related("account"):
        membership.account.former_entrants.add(membership.entrant_id)
    assignment.delete()


@transaction.atomic
def set_frozen(assignment: Assignment, *, is_frozen: bool) -> None:
    rows = Assignment.objects.filter(pk=assignment.pk, frozen_at__isnull=is_frozen)
    rows.update(frozen_at=timezone.now() if is_frozen else None)
    queue.ladder_changed(assignment)


# Entrants


@transaction.atomic
def set_withdrawn(entrant: Entrant, *, is_withdrawn: bool) -> None:
    Entrant.objects.filter(pk=entrant.pk).update(is_withdrawn=is_withdrawn)
    for assignment in Assignment.objects.all():
        queue.ladder_changed(assignment)


def extend(assignment: Assignment, entrant: Entrant, until: datetime | None) -> None:
    """None takes the extension back."""
    if until and assignment.deadline is None:
        raise Denial(tr("There is no deadline to extend."), HTTPStatus.CONFLICT)
    if until and assignment.deadline and until <= assignment.deadline:
        raise Denial(
            tr("An extension must end after the deadline, which is {moment}.", moment=moment_text(assignment.deadline))
        )
    assignment.entries.update_or_create(entrant=entrant, defaults={"extended_to": until})


# Closing runs


@transaction.atomic
def start_closing(assignment: Assignment, baselines: list[str], marks: dict[str, float]) -> SiteRun:
    """With `marks`, those are the baselines."""
    if assignment.jobs.filter(kind=QueuedJob.Kind.CLOSING, finished=None, run__isnull=False).exists():
        raise Denial(tr("A closing run is under way already."), HTTPStatus.CONFLICT)
    if not assignment.jobs.filter(kind=QueuedJob.Kind.CHECK, finished=None).exists():
        league = league_with(assignment, playing_bots(list(playing_entries(assignment))))
        check_playable(league, assignment.config_path.name)
    run = assignment.runs.create(kind=SiteRun.Kind.CLOSING, baselines=list(marks) or baselines, marks=marks)
    assignment.jobs.create(kind=QueuedJob.Kind.CLOSING, run=run)
    return run


@transaction.atomic
def set_published(run: SiteRun, *, is_published: bool) -> None:
    """One closing run at most is an assignment's result."""
    if run.finished is None:
        raise Denial(tr("That run has not finished."), HTTPStatus.CONFLICT)
    if is_published:
        run.assignment.runs.update(is_published=False)
    SiteRun.objects.filter(pk=run.pk).update(is_published=is_published)
