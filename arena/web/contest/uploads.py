"""What an entrant may do with bots, and the limits on it. Pages and the API both come through here."""

from datetime import timedelta
from http import HTTPStatus

from django.core.files.uploadedfile import UploadedFile
from django.db import transaction
from django.db.models import Max, QuerySet
from django.utils import timezone

from arena.language import tr, trn
from arena.runner.snapshot import sha256
from arena.text import one_spelling
from arena.web.contest import queue
from arena.web.contest.league_file import missing_sandbox, playing_entries
from arena.web.denial import Denial
from arena.web.models import (
    Account,
    Assignment,
    Contest,
    Entrant,
    Entry,
    QueuedJob,
    SiteRun,
    Version,
    VersionFiles,
    house_league,
    withdrawn_people,
)
from arena.web.templating import moment_text

KEPT_PRACTICES = 20
_DAY = timedelta(days=1)
_Kind = QueuedJob.Kind


@transaction.atomic
def take_upload(
    contest: Contest,
    assignment: Assignment,
    entrant: Entrant,
    file: "UploadedFile[bytes]",
    sender: Account,
    *,
    is_from_chart: bool = False,
) -> Version:
    """When this returns, the upload and its job are on the disk."""
    _check_may_upload(contest, assignment, entrant, sender)
    version = add_version(contest, assignment, entrant, file.name or "", file.read(), sender)
    if is_from_chart:
        version.is_from_chart = True
        version.save(update_fields=["is_from_chart"])
    return version


@transaction.atomic
def add_version(
    contest: Contest, assignment: Assignment, entrant: Entrant, file_name: str, data: bytes, sender: Account
) -> Version:
    """Whatever the deadline and the quota, as the organiser may."""
    check_sandbox(contest, assignment)
    if len(data) > contest.upload_mb * 2**20:
        raise too_large(contest)
    if not data:
        raise Denial(tr("That file is empty."))
    version = entrant.versions.create(
        assignment=assignment,
        number=next_number(assignment, entrant),
        file_name=_file_name(file_name),
        size=len(data),
        digest=sha256(data),
        sent_by=sender,
    )
    VersionFiles.objects.create(version=version, upload=data)
    assignment.jobs.create(kind=_Kind.CHECK, entrant=entrant, version=version)
    return version


def next_number(assignment: Assignment, entrant: Entrant) -> int:
    last: int | None = entrant.versions_in(assignment).aggregate(last=Max("number"))["last"]
    return 1 + (last or 0)


def upload_refusal(contest: Contest, assignment: Assignment, entrant: Entrant, by: Account) -> str | None:
    """Why any upload would be refused now."""
    try:
        _check_may_upload(contest, assignment, entrant, by)
    except Denial as denial:
        return str(denial)
    return None


def _check_may_upload(contest: Contest, assignment: Assignment, entrant: Entrant, by: Account) -> None:
    _check_open(assignment, entrant, by)
    check_sandbox(contest, assignment)
    _check_quota(entrant, _Kind.CHECK, contest.uploads_a_day)


def check_sandbox(contest: Contest, assignment: Assignment) -> None:
    if lack := missing_sandbox(contest, assignment):
        raise Denial(tr("The site takes no uploads. {reason} Tell the organiser.", reason=lack), HTTPStatus.FORBIDDEN)


def too_large(contest: Contest) -> Denial:
    text = tr("That is too large. An upload may have {mb} MB.", mb=contest.upload_mb)
    return Denial(text, HTTPStatus.REQUEST_ENTITY_TOO_LARGE)


@transaction.atomic
def choose_version(version: Version, by: Account) -> None:
    """It also holds against the uploads that are still being checked."""
    _check_open(version.assignment, version.entrant, by)
    _check_accepted(version)
    version.entrant.versions_in(version.assignment).filter(state=Version.State.WAITING).update(is_passed_over=True)
    set_playing(version)


def set_playing(version: Version) -> None:
    version.assignment.entries.update_or_create(entrant=version.entrant, defaults={"playing": version})
    queue.ladder_changed(version.assignment)


@transaction.atomic
def ask_practice(contest: Contest, version: Version, rival: str, variant: str, by: Account) -> SiteRun:
    assignment, entrant = version.assignment, version.entrant
    _check_present(entrant, by)
    _check_accepted(version)
    _check_quota(entrant, _Kind.PRACTICE, contest.practices_a_day)
    rival, variant = one_spelling(rival), one_spelling(variant)
    league, other = house_league(assignment), rivals_of(assignment, entrant).filter(entrant__name=rival).first()
    if other is None and all(bot.name != rival for bot in league.bots):
        raise Denial(tr("No rival is named {name!r}.", name=rival), HTTPStatus.NOT_FOUND)
    if all(each.name != variant for each in league.variants):
        raise Denial(tr("No variant is named {name!r}.", name=variant), HTTPStatus.NOT_FOUND)
    run = assignment.runs.create(
        kind=SiteRun.Kind.PRACTICE,
        version=version,
        rival=rival,
        rival_version=other.playing if other else None,
        variant=variant,
    )
    assignment.jobs.create(kind=_Kind.PRACTICE, entrant=entrant, version=version, run=run)
    old = practices_of(assignment, entrant).exclude(finished=None).values_list("pk", flat=True)[KEPT_PRACTICES:]
    SiteRun.objects.filter(pk__in=list(old)).delete()
    return run


def rivals_of(assignment: Assignment, entrant: Entrant) -> QuerySet[Entry]:
    return playing_entries(assignment).exclude(entrant=entrant)


def practices_of(assignment: Assignment, entrant: Entrant) -> QuerySet[SiteRun]:
    return assignment.runs.filter(version__entrant=entrant).select_related("version")


def uploads_left(contest: Contest, entrant: Entrant) -> int:
    return max(0, contest.uploads_a_day - _last_day(entrant, _Kind.CHECK).count())


def practices_left(contest: Contest, entrant: Entrant) -> int:
    return max(0, contest.practices_a_day - _last_day(entrant, _Kind.PRACTICE).count())


def _file_name(sent: str) -> str:
    """Django has taken out any path and control characters. The ending says what kind of file it is."""
    return sent.encode(errors="replace")[-200:].decode(errors="ignore")


def _last_day(entrant: Entrant, kind: QueuedJob.Kind) -> QuerySet[QueuedJob]:
    """What the organiser uploads for them costs them nothing."""
    jobs = entrant.jobs.filter(kind=kind, created__gt=timezone.now() - _DAY)
    return jobs.exclude(kind=_Kind.CHECK, version__sent_by__in=Account.objects.filter(entrant=None))


def _check_quota(entrant: Entrant, kind: QueuedJob.Kind, most: int) -> None:
    if not most and kind == _Kind.CHECK:
        raise Denial(tr("The organiser allows no uploads for now."), HTTPStatus.FORBIDDEN)
    if not most:
        raise Denial(tr("The organiser allows no practice matches for now."), HTTPStatus.FORBIDDEN)
    if oldest := _last_day(entrant, kind).order_by("-created")[most - 1 :].first():
        if kind == _Kind.CHECK:
            used = trn(
                "You have had your {n:,} upload in 24 hours.", "You have had your {n:,} uploads in 24 hours.", most
            )
        else:
            used = trn(
                "You have had your {n:,} practice match in 24 hours.",
                "You have had your {n:,} practice matches in 24 hours.",
                most,
            )
        again = tr("The next is allowed on {moment}.", moment=moment_text(oldest.created + _DAY + timedelta(minutes=1)))
        raise Denial(f"{used} {again}", HTTPStatus.TOO_MANY_REQUESTS)


def _check_open(assignment: Assignment, entrant: Entrant, by: Account) -> None:
    _check_present(entrant, by)
    if (deadline := assignment.deadline_for(entrant)) and timezone.now() > deadline:
        raise Denial(tr("The deadline passed on {moment}.", moment=moment_text(deadline)), HTTPStatus.FORBIDDEN)


def _check_present(entrant: Entrant, by: Account) -> None:
    if entrant.is_withdrawn or by.pk in withdrawn_people():
        raise Denial(tr("The organiser has withdrawn you from the contest."), HTTPStatus.FORBIDDEN)


def _check_accepted(version: Version) -> None:
    if version.state != Version.State.ACCEPTED:
        raise Denial(tr("Version {number} has not passed the check.", number=version.number), HTTPStatus.CONFLICT)
