"""The jobs that wait in the database, and which may start. A job may be cut off at any moment, and done again."""

from collections import Counter
from datetime import timedelta

from django.db import transaction
from django.db.models import F
from django.utils import timezone

from arena.web.models import Assignment, QueuedJob

Kind, State = QueuedJob.Kind, QueuedJob.State
AT_ONCE = {Kind.CHECK: 4, Kind.FEEDBACK: 2, Kind.LADDER: 1, Kind.PRACTICE: 2, Kind.CLOSING: 1}
"""Each kind has places of its own, and an entrant takes one of a kind at most. So no bot holds up another's check."""
MOST_FAILURES = 3
MOST_STARTS = 30
"""Past this, the job is taken to be what kills the worker."""
PAUSE = timedelta(seconds=2)


@transaction.atomic
def ladder_changed(assignment: Assignment) -> None:
    """Changes that come while a ladder is being played share the next one."""
    Assignment.objects.filter(pk=assignment.pk).update(revision=F("revision") + 1)
    if not assignment.jobs.filter(kind=Kind.LADDER, state=State.QUEUED).exists():
        assignment.jobs.create(kind=Kind.LADDER)


def start_next() -> QueuedJob | None:
    """Only the one worker calls this."""
    waiting = list(QueuedJob.objects.filter(state__in=(State.QUEUED, State.RUNNING)))
    running = [job for job in waiting if job.state == State.RUNNING]
    taken, busy = Counter(job.kind for job in running), set(map(_place, running))
    for job in waiting:
        place = _place(job)
        if place in busy or taken[job.kind] >= AT_ONCE[Kind(job.kind)]:
            continue
        busy.add(place)  # An entrant's jobs keep their order, also while the first waits to be tried again.
        awaits_check = job.kind == Kind.CLOSING and any(j.kind == Kind.CHECK and j.pk < job.pk for j in waiting)
        if job.not_before <= timezone.now() and not awaits_check:
            _update(job, state=State.RUNNING, starts=F("starts") + 1, share=0)
            return job
    return None


def _place(job: QueuedJob) -> tuple[str, int | None]:
    """The ladder and a closing run take turns: a bot in the one could carry cards between the waves of the other."""
    return Kind.LADDER if job.kind == Kind.CLOSING else job.kind, job.entrant_id


def advance(job: QueuedJob, share: float) -> None:
    _update(job, share=share)


def finish(job: QueuedJob) -> None:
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


def retry(job: QueuedJob) -> None:
    QueuedJob.objects.filter(pk=job.pk, state=State.FAILED).update(
        state=State.QUEUED, starts=0, failures=0, error="", finished=None
    )


@transaction.atomic
def recover() -> None:
    """When a worker starts, whatever is marked as running was cut off."""
    cut_off = QueuedJob.objects.filter(state=State.RUNNING)
    error = f"The worker died {MOST_STARTS} times during this job. Is the machine out of memory?"
    cut_off.filter(starts__gte=MOST_STARTS).update(state=State.FAILED, error=error, finished=timezone.now())
    cut_off.update(state=State.QUEUED)


def _update(job: QueuedJob, **fields: object) -> None:
    """Not `save`, which would bring back a job whose entrant was deleted."""
    QueuedJob.objects.filter(pk=job.pk).update(**fields)
