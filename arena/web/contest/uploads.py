"""What an entrant may do with bots, and the limits on it. Pages and the API both come through here."""

from datetime import timedelta
from http import HTTPStatus

from django.core.files.uploadedfile import UploadedFile
from django.db import transaction
from django.db.models import Max, QuerySet
from django.utils import timezone

from arena.text import count, one_spelling
from arena.web.contest import queue
from arena.web.contest.league_file import missing_sandbox, playing_entrants
from arena.web.denial import Denial
from arena.web.models import Contest, Entrant, QueuedJob, SiteRun, Version, VersionFiles, house_league
from arena.web.templating import moment_text

KEPT_PRACTICES = 20
_DAY = timedelta(days=1)
_Kind = QueuedJob.Kind


@transaction.atomic
def take_upload(contest: Contest, entrant: Entrant, file: "UploadedFile[bytes]") -> Version:
    """When this returns, the upload and its job are on the disk."""
    _check_may_upload(contest, entrant)
    if (size := file.size or 0) > contest.upload_mb * 2**20:
        raise too_large(contest)
    if not size:
        raise Denial("That file is empty.")
    number = 1 + (entrant.versions.aggregate(last=Max("number"))["last"] or 0)
    version = entrant.versions.create(number=number, file_name=_file_name(file.name or ""), size=size)
    VersionFiles.objects.create(version=version, upload=file.read())
    QueuedJob.objects.create(kind=_Kind.CHECK, entrant=entrant, version=version)
    return version


def upload_refusal(contest: Contest, entrant: Entrant) -> str | None:
    """Why any upload would be refused now."""
    try:
        _check_may_upload(contest, entrant)
    except Denial as denial:
        return str(denial)
    return None


def _check_may_upload(contest: Contest, entrant: Entrant) -> None:
    _check_open(contest, entrant)
    if lack := missing_sandbox(contest):
        raise Denial(f"The site takes no uploads, because {lack}. Tell the organiser.", HTTPStatus.FORBIDDEN)
    _check_quota(entrant, _Kind.CHECK, contest.uploads_a_day, "upload")


def too_large(contest: Contest) -> Denial:
    return Denial(f"That is too large. An upload may have {contest.upload_mb} MB.", HTTPStatus.REQUEST_ENTITY_TOO_LARGE)


@transaction.atomic
def choose_version(contest: Contest, version: Version) -> None:
    _check_open(contest, version.entrant)
    _check_accepted(version)
    Entrant.objects.filter(pk=version.entrant_id).update(playing=version)
    queue.ladder_changed()


@transaction.atomic
def ask_practice(contest: Contest, version: Version, rival: str, variant: str) -> SiteRun:
    entrant = version.entrant
    _check_present(entrant)
    _check_accepted(version)
    _check_quota(entrant, _Kind.PRACTICE, contest.practices_a_day, "practice match", "practice matches")
    rival, variant = one_spelling(rival), one_spelling(variant)
    league, other = house_league(), rivals_of(entrant).filter(name=rival).first()
    if other is None and all(bot.name != rival for bot in league.bots):
        raise Denial(f"No rival is named {rival!r}.", HTTPStatus.NOT_FOUND)
    if all(each.name != variant for each in league.variants):
        raise Denial(f"No variant is named {variant!r}.", HTTPStatus.NOT_FOUND)
    run = SiteRun.objects.create(
        kind=SiteRun.Kind.PRACTICE,
        version=version,
        rival=rival,
        rival_version=other.playing if other else None,
        variant=variant,
    )
    QueuedJob.objects.create(kind=_Kind.PRACTICE, entrant=entrant, version=version, run=run)
    old = practices_of(entrant).exclude(finished=None).values_list("pk", flat=True)[KEPT_PRACTICES:]
    SiteRun.objects.filter(pk__in=list(old)).delete()
    return run


def rivals_of(entrant: Entrant) -> QuerySet[Entrant]:
    return playing_entrants().exclude(pk=entrant.pk)


def practices_of(entrant: Entrant) -> QuerySet[SiteRun]:
    return SiteRun.objects.filter(version__entrant=entrant).select_related("version")


def uploads_left(contest: Contest, entrant: Entrant) -> int:
    return max(0, contest.uploads_a_day - _last_day(entrant, _Kind.CHECK).count())


def practices_left(contest: Contest, entrant: Entrant) -> int:
    return max(0, contest.practices_a_day - _last_day(entrant, _Kind.PRACTICE).count())


def _file_name(sent: str) -> str:
    """Django has taken out any path and control characters. The ending says what kind of file it is."""
    return sent.encode(errors="replace")[-200:].decode(errors="ignore")


def _last_day(entrant: Entrant, kind: QueuedJob.Kind) -> QuerySet[QueuedJob]:
    return entrant.jobs.filter(kind=kind, created__gt=timezone.now() - _DAY)


def _check_quota(entrant: Entrant, kind: QueuedJob.Kind, most: int, noun: str, plural: str = "") -> None:
    if not most:
        raise Denial(f"The organiser allows no {plural or noun + 's'} for now.", HTTPStatus.FORBIDDEN)
    if oldest := _last_day(entrant, kind).order_by("-created")[most - 1 :].first():
        raise Denial(
            f"You have had your {count(most, noun, plural)} in 24 hours. "
            f"The next is allowed on {moment_text(oldest.created + _DAY + timedelta(minutes=1))}.",
            HTTPStatus.TOO_MANY_REQUESTS,
        )


def _check_open(contest: Contest, entrant: Entrant) -> None:
    _check_present(entrant)
    if contest.deadline and contest.is_over:
        raise Denial(f"The deadline passed on {moment_text(contest.deadline)}.", HTTPStatus.FORBIDDEN)


def _check_present(entrant: Entrant) -> None:
    if entrant.is_withdrawn:
        raise Denial("The organiser has withdrawn you from the contest.", HTTPStatus.FORBIDDEN)


def _check_accepted(version: Version) -> None:
    if version.state != Version.State.ACCEPTED:
        raise Denial(f"Version {version.number} has not passed the check.", HTTPStatus.CONFLICT)
