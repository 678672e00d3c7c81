"""The JSON API. It knows a caller by the token alone, never by a cookie."""

from datetime import datetime
from http import HTTPStatus
from typing import Any, Literal, cast

import msgspec
from django.http import Http404, HttpRequest, HttpResponse
from django.utils import timezone
from ninja import Field, File, NinjaAPI, Schema, Status, UploadedFile
from ninja.security import HttpBearer

from arena.language import tr
from arena.web.accounts import access
from arena.web.accounts.access import SiteRequest
from arena.web.accounts.people import name_key, token_account
from arena.web.contest import uploads
from arena.web.contest.board import current_ladder, results_for
from arena.web.denial import Denial
from arena.web.models import Account, Assignment, QueuedJob, SiteRun, Version, house_league


class _Token(HttpBearer):
    def __call__(self, request: HttpRequest) -> Any:
        cast(SiteRequest, request).account = None
        return super().__call__(request)

    def authenticate(self, request: HttpRequest, token: str) -> Account | None:
        site = cast(SiteRequest, request)
        site.account = token_account(token)
        _enter(site)
        return site.account


def _no_token(request: HttpRequest) -> bool:
    """For what may be open to anyone. A wrong token is still refused."""
    if "Authorization" in request.headers:
        return False
    _enter(cast(SiteRequest, request))
    return True


def _enter(request: SiteRequest) -> None:
    """The assignment that `?assignment=` names, by its name or else its id."""
    if wanted := request.GET.get("assignment"):
        access.enter(request, _named(request, wanted).pk)
    elif request.path == request.path_info:
        access.enter(request, None)


def _named(request: SiteRequest, wanted: str) -> Assignment:
    access.reader(request)
    by_name = {name_key(each.name): each for each in request.assignments}
    if found := ({str(each.pk): each for each in request.assignments} | by_name).get(name_key(wanted)):
        return found
    names = ", ".join(each.name for each in request.assignments)
    text = tr("No assignment is named {name!r}. The site has: {names}.", name=wanted, names=names)
    raise Denial(text, HTTPStatus.NOT_FOUND)


api = NinjaAPI(
    title="Contest API",
    version="1",
    description="Make a token on your account's page, and send it as `Authorization: Bearer TOKEN`. "
    "A route means the earliest assignment that is still open to you, or else the last. "
    "Add `?assignment=NAME` to choose another. "
    'A refusal is `{"detail": "why"}`, with a status from 400 to 429. '
    "Refusals follow `Accept-Language`; everything else is the same in every language.",
    auth=_Token(),
    urls_namespace="api",
)


@api.exception_handler(Denial)
def _denied(request: HttpRequest, denial: Any) -> HttpResponse:
    return api.create_response(request, {"detail": str(denial)}, status=denial.status)


class Caller(Schema):
    name: str
    bot: str | None = Field(description="The name that your bot plays under. The staff have none.")
    now: datetime = Field(description="By the server's clock.")
    assignment: str
    assignments: int = Field(description="How many the site has.")
    deadline: datetime | None = Field(description="Yours, with any extension.")
    upload_mb: int
    uploads_left: int = Field(description="In these 24 hours.")
    practices_left: int
    refusal: str | None = Field(description="Why an upload would be refused now.")


class AssignmentState(Schema):
    id: int
    name: str
    deadline: datetime | None = Field(description="Yours, with any extension.")
    is_open: bool = Field(description="To you.")
    is_current: bool = Field(description="Whether it is the one that the other routes mean.")
    playing: int | None = Field(description="The number of your version that plays.")


class VersionState(Schema):
    id: int
    assignment: str
    number: int
    bot: str
    file_name: str
    created: datetime
    state: Literal["waiting", "accepted", "refused", "stalled"] = Field(
        description="`stalled`: the site failed to check it, and an organiser can retry."
    )
    is_playing: bool
    reason: str = Field(description="Why it could not be read as a bot.")
    steps: list[dict[str, Any]] = Field(description="So far, as in `arena check --format json`.")
    warnings: list[str]


class PracticeOrder(Schema):
    rival: str
    variant: str | None = Field(None, description="By default, the league's first.")
    version: int | None = Field(None, description="A version's id. By default, the one that plays.")


class PracticeState(Schema):
    id: int
    state: Literal["queued", "running", "done", "failed"]
    results: dict[str, Any] | None = Field(description="As `arena results --format json`, once it is done.")


class JobState(Schema):
    id: int
    kind: Literal["check", "feedback", "ladder", "practice", "closing", "cup"]
    state: Literal["queued", "running"]
    share: float = Field(description="About how much of it is done, from 0 to 1.")
    created: datetime


@api.get("/standings", auth=[_Token(), _no_token], response=dict[str, Any], summary="The ladder")
def standings(request: SiteRequest) -> HttpResponse:
    """As `arena results --format json`. The rows of `overall` are in order, each with its `rating` from 0 to 1.

    `complete` is false while an accepted upload is not on it yet. `provisional` lists the bots, if there are
    any, whose own matches are still being played.
    """
    access.ladder_reader(request)
    if (run := current_ladder(request.assignment)) is None:
        nothing: dict[str, object] = {"variants": {}, "overall": [], "disqualified": [], "gauntlet": None}
        return _json(
            {"name": house_league(request.assignment).name, "complete": False, "clock_faults": False} | nothing
        )
    results = results_for(run, request.account)
    return _json(results | {"complete": results["complete"] and run.revision >= request.assignment.revision})


@api.get("/result", auth=[_Token(), _no_token], response=dict[str, Any], summary="The published closing run")
def result(request: SiteRequest) -> HttpResponse:
    """As `arena results --format json`."""
    return _json(results_for(access.published_run(request), request.account))


@api.get("/assignments", auth=[_Token(), _no_token], response=list[AssignmentState], summary="All assignments")
def assignments(request: SiteRequest) -> list[AssignmentState]:
    """The earliest first."""
    access.reader(request)
    return [_assignment(request, each) for each in request.assignments]


@api.get("/me", summary="You, and what you may do", response=Caller)
def me(request: SiteRequest) -> Caller:
    account, contest, assignment = access.member(request), request.contest, request.assignment
    own = account.entrant_in(assignment)
    return Caller(
        name=account.name,
        bot=own.name if own else None,
        now=timezone.now(),
        assignment=assignment.name,
        assignments=len(request.assignments),
        deadline=assignment.deadline_for(own),
        upload_mb=contest.upload_mb,
        uploads_left=uploads.uploads_left(contest, own) if own else 0,
        practices_left=uploads.practices_left(contest, own) if own else 0,
        refusal=uploads.upload_refusal(contest, assignment, own, account) if own else tr(access.NO_BOT),
    )


@api.post("/versions", response={202: VersionState}, summary="Upload a bot")
def upload(request: SiteRequest, file: File[UploadedFile]) -> Status[VersionState]:
    """A `.py` file, a notebook or an archive. Ask for the version until its `state` is no longer `waiting`."""
    own, sender = access.entrant(request), access.member(request)
    taken = uploads.take_upload(request.contest, request.assignment, own, file, sender)
    return Status(HTTPStatus.ACCEPTED, _version(taken))


@api.get("/versions", response=list[VersionState], summary="Your versions, the latest first")
def versions(request: SiteRequest) -> list[VersionState]:
    return [_version(each) for each in access.entrant(request).versions_in(request.assignment)]


@api.get("/versions/{int:id}", response=VersionState, summary="A version and its check")
def version(request: SiteRequest, id: int) -> VersionState:
    return _version(access.own_version(request, id))


@api.post("/versions/{int:id}/choose", response=VersionState, summary="Make it the version that plays")
def choose(request: SiteRequest, id: int) -> VersionState:
    access.entrant(request)
    uploads.choose_version(access.own_version(request, id), access.member(request))
    return version(request, id)


@api.post("/practice", response={202: PracticeState}, summary="Ask for a practice match")
def practise(request: SiteRequest, order: PracticeOrder) -> Status[PracticeState]:
    own = access.entrant(request)
    chosen = access.own_version(request, order.version) if order.version else own.playing_in(request.assignment)
    if chosen is None:
        raise Denial(tr("Upload a bot first."), HTTPStatus.CONFLICT)
    variant = order.variant or house_league(request.assignment).variants[0].name
    run = uploads.ask_practice(request.contest, chosen, order.rival, variant, access.member(request))
    return Status(HTTPStatus.ACCEPTED, practice(request, run.pk))


@api.get("/practice/{int:id}", response=PracticeState, summary="A practice match")
def practice(request: SiteRequest, id: int) -> PracticeState:
    run = access.visible_run(request, id)
    if run.kind != SiteRun.Kind.PRACTICE:
        raise Http404
    results = results_for(run, request.account) if run.finished else None
    state = "done" if results else run.jobs.get().state.replace("done", "running")  # It may have ended just now.
    return PracticeState.model_validate({"id": run.pk, "state": state, "results": results})


@api.get("/queue", response=list[JobState], summary="The jobs that wait or run")
def queue(request: SiteRequest) -> list[QueuedJob]:
    return list(QueuedJob.objects.filter(finished=None))


def _assignment(request: SiteRequest, assignment: Assignment) -> AssignmentState:
    own = access.entrant_of(request, assignment)
    playing = own.playing_in(assignment) if own else None
    return AssignmentState(
        id=assignment.pk,
        name=assignment.name,
        deadline=assignment.deadline_for(own),
        is_open=not assignment.is_over_for(own),
        is_current=assignment == request.assignment,
        playing=playing.number if playing else None,
    )


def _version(version: Version) -> VersionState:
    is_waiting = version.state == Version.State.WAITING
    is_stalled = is_waiting and version.jobs.filter(state=QueuedJob.State.FAILED).exists()
    own = {
        key: getattr(version, key) for key in ("id", "number", "file_name", "created", "reason", "steps", "warnings")
    }
    return VersionState.model_validate(
        own
        | {
            "assignment": version.assignment.name,
            "bot": version.entrant.name,
            "state": "stalled" if is_stalled else version.state,
            "is_playing": version.plays_in.exists(),
        }
    )


def _json(data: object) -> HttpResponse:
    return HttpResponse(msgspec.json.encode(data), content_type="application/json")
