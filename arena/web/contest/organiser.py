"""What an organiser may do to the contest and its entrants."""

from collections import Counter
from dataclasses import dataclass
from http import HTTPStatus
from pathlib import Path

from django.db import transaction
from django.utils import timezone

from arena.classroom.roster import read_roster
from arena.league.config.file import check_playable
from arena.web.accounts.people import create_account, is_taken, name_key
from arena.web.contest import queue
from arena.web.contest.forget import forget_entrant
from arena.web.contest.league_file import league_with, playing_bots, playing_entries
from arena.web.denial import Denial
from arena.web.models import LONGEST_NAME, Account, Assignment, Entrant, QueuedJob, SiteRun


@dataclass(frozen=True, slots=True)
class RosterImport:
    added: list[str]
    known: list[str]
    refused: list[str]
    """Why, for each row that could not be an account."""


@transaction.atomic
def import_roster(path: Path) -> RosterImport:
    """It can be repeated with a longer roster. Namesakes are told apart by their ids, or else by a number."""
    outcome, seen = RosterImport([], [], []), Counter[str]()
    for person in read_roster(path):
        name = person.name or person.id
        seen[name_key(name)] += 1
        if not person.id and (repeats := seen[name_key(name)]) > 1:
            name = _marked(name, str(repeats))
        namesakes = Account.objects.filter(key=name_key(name), entrant__isnull=False)
        by_id = Account.objects.filter(listed_as__id=person.id).first() if person.id else None
        if known := by_id or (namesakes.filter(listed_as={}) if person.id else namesakes).first():
            Account.objects.filter(pk=known.pk, listed_as={}).update(listed_as={"id": person.id})
            outcome.known.append(known.name)
            continue
        try:
            name = _marked(name, person.id) if person.id and is_taken(name) else name
            outcome.added.append((made := create_account(name)).name)
            Account.objects.filter(pk=made.pk).update(listed_as={"id": person.id})
        except Denial as denial:
            outcome.refused.append(f"{name}: {denial}")
    return outcome


@transaction.atomic
def set_withdrawn(entrant: Entrant, *, is_withdrawn: bool) -> None:
    Entrant.objects.filter(pk=entrant.pk).update(is_withdrawn=is_withdrawn)
    for assignment in Assignment.objects.all():
        queue.ladder_changed(assignment)


@transaction.atomic
def delete_entrant(entrant: Entrant) -> None:
    """With its accounts, uploads, feedback and practice matches. The worker then removes those runs' folders."""
    forget_entrant(entrant)
    entrant.delete()
    for assignment in Assignment.objects.all():
        queue.ladder_changed(assignment)


def closing_runs_of(entrant: Entrant) -> list[SiteRun]:
    return [run for run in SiteRun.objects.filter(kind=SiteRun.Kind.CLOSING) if entrant.pk in run.entrants.values()]


@transaction.atomic
def set_frozen(assignment: Assignment, *, is_frozen: bool) -> None:
    Assignment.objects.filter(pk=assignment.pk).update(frozen_at=timezone.now() if is_frozen else None)
    queue.ladder_changed(assignment)


@transaction.atomic
def start_closing(assignment: Assignment, baselines: list[str]) -> SiteRun:
    if assignment.jobs.filter(kind=QueuedJob.Kind.CLOSING, finished=None, run__isnull=False).exists():
        raise Denial("A closing run is under way already.", HTTPStatus.CONFLICT)
    if not assignment.jobs.filter(kind=QueuedJob.Kind.CHECK, finished=None).exists():
        check_playable(
            league_with(assignment, playing_bots(list(playing_entries(assignment)))), assignment.config_path.name
        )
    run = assignment.runs.create(kind=SiteRun.Kind.CLOSING, baselines=baselines)
    assignment.jobs.create(kind=QueuedJob.Kind.CLOSING, run=run)
    return run


@transaction.atomic
def set_published(run: SiteRun, *, is_published: bool) -> None:
    """One closing run at most is an assignment's result."""
    if run.finished is None:
        raise Denial("That run has not finished.", HTTPStatus.CONFLICT)
    if is_published:
        run.assignment.runs.update(is_published=False)
    SiteRun.objects.filter(pk=run.pk).update(is_published=is_published)


def _marked(name: str, mark: str) -> str:
    return f"{name[: LONGEST_NAME - len(mark) - 3]} ({mark})"
