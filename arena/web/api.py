"""The JSON API. It knows a caller by the token alone, never by a cookie."""

from datetime import datetime
from http import HTTPStatus
from typing import Any, Literal, cast

import msgspec
from django.http import Http404, HttpRequest, HttpResponse
from django.utils import timezone
from ninja import Field, File, NinjaAPI, Schema, Status, UploadedFile
from ninja.security import HttpBearer

from arena.web.accounts import access
from arena.web.accounts.access import SiteRequest
from arena.web.accounts.people import token_account
from arena.web.contest import uploads
from arena.web.contest.board import current_ladder, results_for
from arena.web.denial import Denial
from arena.web.models import Account, QueuedJob, SiteRun, Version, house_league


class _Token(HttpBearer):
    def __call__(self, request: HttpRequest) -> Any:
        cast(SiteRequest, request).account = None
        return super().__call__(request)

    def authenticate(self, request: HttpRequest, token: str) -> Account | None:
        account = cast(SiteRequest, request).account = token_account(token)
        return account


def _no_token(request: HttpRequest) -> bool:
    """For what may be open to anyone. A wrong token is still refused."""
    return "Authorization" not in request.headers


api = NinjaAPI(
    title="Contest API",
    version="1",
    description="Make a token on your account's page, and send it as `Authorization: Bearer TOKEN`. "
    'A refusal is `{"detail": "why"}`, with a status from 400 to 429.',
    auth=_Token(),
    urls_namespace="api",
)


@api.exception_handler(Denial)
def _denied(request: HttpRequest, denial: Any) -> HttpResponse:
    return api.create_response(request, {"detail": str(denial)}, status=denial.status)


class Caller(Schema):
    name: str
    bot: str | None = Field(description="The name that your bot plays under. An organiser has none.")
    now: datetime = Field(description="By the server's clock.")
    deadline: datetime | None
    upload_mb: int
    uploads_left: int = Field(description="In these 24 hours.")
    practices_left: int
    refusal: str | None = Field(description="Why an upload would be refused now.")


class VersionState(Schema):
    id: int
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
    kind: Literal["check", "feedback", "ladder", "practice", "closing"]
    state: Literal["queued", "running"]
    share: float = Field(description="About how much of it is done, from 0 to 1.")
    created: datetime


@api.get("/standings", auth=[_Token(), _no_token], response=dict[str, Any], summary="The ladder")
def standings(request: SiteRequest) -> HttpResponse:
    """As `arena results --format json`. The rows of `overall` are in order, each with its `rating` from 0 to 1.

    `complete` is false while an accepted upload is not on it yet.
    """
    access.ladder_reader(request)
    if (run := current_ladder()) is None:
        nothing: dict[str, object] = {"variants": {}, "overall": [], "disqualified": [], "gauntlet": None}
        return _json({"name": house_league().name, "complete": False, "clock_faults": False} | nothing)
    return _json(results_for(run, request.account) | {"complete": run.revision >= request.contest.revision})


@api.get("/result", auth=[_Token(), _no_token], response=dict[str, Any], summary="The published closing run")
def result(request: SiteRequest) -> HttpResponse:
    """As `arena results --format json`."""
    return _json(results_for(access.published_run(request), request.account))


@api.get("/me", summary="You, and what you may do", response=Caller)
def me(request: SiteRequest) -> Caller:
    account, contest = access.member(request), request.contest
    own = account.entrant
    return Caller(
        name=account.name,
        bot=own.name if own else None,
        now=timezone.now(),
        deadline=contest.deadline,
        upload_mb=contest.upload_mb,
        uploads_left=uploads.uploads_left(contest, own) if own else 0,
        practices_left=uploads.practices_left(contest, own) if own else 0,
        refusal=uploads.upload_refusal(contest, own) if own else access.NO_BOT,
    )


@api.post("/versions", response={202: VersionState}, summary="Upload a bot")
def upload(request: SiteRequest, file: File[UploadedFile]) -> Status[VersionState]:
    """A `.py` file, a notebook or an archive. Ask for the version until its `state` is no longer `waiting`."""
    return Status(HTTPStatus.ACCEPTED, _version(uploads.take_upload(request.contest, access.entrant(request), file)))


@api.get("/versions", response=list[VersionState], summary="Your versions, the latest first")
def versions(request: SiteRequest) -> list[VersionState]:
    return [_version(each) for each in access.entrant(request).versions.all()]


@api.get("/versions/{int:id}", response=VersionState, summary="A version and its check")
def version(request: SiteRequest, id: int) -> VersionState:
    return _version(access.own_version(request, id))


@api.post("/versions/{int:id}/choose", response=VersionState, summary="Make it the version that plays")
def choose(request: SiteRequest, id: int) -> VersionState:
    access.entrant(request)
    uploads.choose_version(request.contest, access.own_version(request, id))
    return version(request, id)


@api.post("/practice", response={202: PracticeState}, summary="Ask for a practice match")
def practise(request: SiteRequest, order: PracticeOrder) -> Status[PracticeState]:
    own = access.entrant(request)
    if (chosen := order.version or own.playing_id) is None:
        raise Denial("Upload a bot first.", HTTPStatus.CONFLICT)
    variant = order.variant or house_league().variants[0].name
    run = uploads.ask_practice(request.contest, access.own_version(request, chosen), order.rival, variant)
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


def _version(version: Version) -> VersionState:
    is_waiting = version.state == Version.State.WAITING
    is_stalled = is_waiting and version.jobs.filter(state=QueuedJob.State.FAILED).exists()
    own = {
        key: getattr(version, key) for key in ("id", "number", "file_name", "created", "reason", "steps", "warnings")
    }
    return VersionState.model_validate(
        own
        | {
            "bot": version.entrant.name,
            "state": "stalled" if is_stalled else version.state,
            "is_playing": version.entrant.playing_id == version.pk,
        }
    )


def _json(data: object) -> HttpResponse:
    return HttpResponse(msgspec.json.encode(data), content_type="application/json")
