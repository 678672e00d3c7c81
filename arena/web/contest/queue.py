"""The jobs that wait in the database, and which may start. A job may be cut off at any moment, and done again."""

import math
from collections import Counter
from datetime import timedelta

from django.db import transaction
from django.db.models import F
from django.utils import timezone

from arena.language import tr_kept
from arena.web.models import Assignment, QueuedJob

Kind, State = QueuedJob.Kind, QueuedJob.State
AT_ONCE = {Kind.CHECK: 4, Kind.FEEDBACK: 2, Kind.PRACTICE: 2, Kind.CLOSING: 1, Kind.CUP: 1}
"""Each kind has places of its own, and an entrant takes one of a kind at most. So no bot holds up another's check.

Each assignment's ladder has a place too.
"""
LONG = timedelta(seconds=30)
"""An entrant's job that has run for longer gives up its place, as long as a kind has no more than twice its number."""
MOST_FAILURES = 3
MOST_STARTS = 30
"""Past this, the job is taken to be what kills the worker."""
PAUSE = timedelta(seconds=2)
_unranked: dict[int, set[int]] = {}
"""By a running ladder's job: the entrants whose feedback waits, since it would hold up their rank."""


@transaction.atomic
def ladder_changed(assignment: Assignment) -> None:
    """If the ladder is being played, that job takes the change over."""
    Assignment.objects.filter(pk=assignment.pk).update(revision=F("revision") + 1)
    if not assignment.jobs.filter(kind=Kind.LADDER, state=State.QUEUED).exists():
        assignment.jobs.create(kind=Kind.LADDER)


@transaction.atomic
def absorb(job: QueuedJob, revision: int) -> None:
    """A running ladder has come to this revision, so no other job is needed for it, or for any that failed."""
    if Assignment.objects.filter(pk=job.assignment_id, revision=revision).exists():
        ladders = QueuedJob.objects.filter(assignment=job.assignment_id, kind=Kind.LADDER)
        ladders.filter(state__in=(State.QUEUED, State.FAILED)).exclude(pk=job.pk).delete()


def hold_feedback(ladder: QueuedJob, entrants: set[int]) -> None:
    _unranked[ladder.pk] = entrants


def start_next() -> QueuedJob | None:
    """Only the one worker calls this. A running job's `not_before` is when it started."""
    waiting, now = list(QueuedJob.objects.filter(state__in=(State.QUEUED, State.RUNNING))), timezone.now()
    running = [job for job in waiting if job.state == State.RUNNING]
    taken, busy = Counter(job.kind for job in running), set(map(_place, running))
    fresh = Counter(job.kind for job in running if not job.entrant_id or now < job.not_before + LONG)
    for job in waiting:
        place, most = _place(job), AT_ONCE.get(Kind(job.kind), math.inf)
        if place in busy or fresh[job.kind] >= most or taken[job.kind] >= 2 * most:
            continue
        busy.add(place)  # An entrant's jobs keep their order, also while the first waits to be tried again.
        if job.not_before <= now and not _awaits_another(job, waiting):
            _unranked.pop(job.pk, None)
            _update(job, state=State.RUNNING, starts=F("starts") + 1, share=0, not_before=now)
            return job
    return None


def _place(job: QueuedJob) -> tuple[str, int | None]:
    return job.kind, job.assignment_id if job.kind == Kind.LADDER else job.entrant_id


def _awaits_another(job: QueuedJob, waiting: list[QueuedJob]) -> bool:
    others = (other for other in waiting if other.assignment_id == job.assignment_id)
    if job.kind == Kind.CLOSING:
        return any(other.kind == Kind.CHECK and other.pk < job.pk for other in others)
    if job.kind == Kind.FEEDBACK:  # Until a ladder has said whom it is ranking, that may be anyone.
        ladders = (other for other in others if other.kind == Kind.LADDER)
        return any(job.entrant_id in _unranked.get(ladder.pk, [job.entrant_id]) for ladder in ladders)
    return False


def advance(job: QueuedJob, share: float) -> None:
    _update(job, share=share)


def finish(job: QueuedJob) -> None:
    _unranked.pop(job.pk, None)
    _update(job, state=State.DONE, finished=timezone.now(), error="")
    if job.kind == Kind.LADDER:  # It has done the work of any that failed before it.
        QueuedJob.objects.filter(assignment=job.assignment_id, kind=Kind.LADDER, state=State.FAILED).delete()


def fail(job: QueuedJob, error: str) -> None:
    """What went wrong may have been passing, such as a referee that was killed."""
    failures = job.failures + 1
    if failures < MOST_FAILURES:
        _update(job, state=State.QUEUED, failures=failures, error=error, not_before=timezone.now() + PAUSE * failures)
    else:
        _update(job, state=State.FAILED, failures=failures, error=error, finished=timezone.now())


@transaction.atomic
def retry(job: QueuedJob) -> None:
    """By `save`, so that the tables hear of a closing run."""
    for failed in QueuedJob.objects.filter(pk=job.pk, state=State.FAILED):
        failed.state, failed.starts, failed.failures, failed.error, failed.finished = State.QUEUED, 0, 0, "", None
        failed.save()


@transaction.atomic
def recover() -> None:
    """When a worker starts, whatever is marked as running was cut off."""
    cut_off = QueuedJob.objects.filter(state=State.RUNNING)
    error = tr_kept("The worker died {times:d} times during this job. Is the machine out of memory?", times=MOST_STARTS)
    cut_off.filter(starts__gte=MOST_STARTS).update(state=State.FAILED, error=error, finished=timezone.now())
    cut_off.update(state=State.QUEUED)


def _update(job: QueuedJob, **fields: object) -> None:
    """Not `save`, which would bring back a job whose entrant was deleted."""
    QueuedJob.objects.filter(pk=job.pk).update(**fields)
