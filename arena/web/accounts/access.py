"""Who may open what. Every page is registered through `page`, which takes its rule."""

from collections.abc import Callable
from functools import wraps
from http import HTTPStatus
from typing import Any

from django.contrib.auth.views import redirect_to_login
from django.http import Http404, HttpRequest, HttpResponseBase, HttpResponseNotAllowed
from django.urls import URLPattern, path

from arena.web.denial import Denial
from arena.web.models import Account, Contest, Entrant, SiteRun, Version

NO_BOT = "An organiser has no bot. To try one, invite an entrant of your own."
GET, POST, BOTH = ("GET", "HEAD"), ("POST",), ("GET", "HEAD", "POST")


class SiteRequest(HttpRequest):
    """A request, once `ContestMiddleware` has seen it."""

    contest: Contest
    account: Account | None


class LoginNeeded(Denial):
    def __init__(self) -> None:
        super().__init__("Log in first.", HTTPStatus.UNAUTHORIZED)


Rule = Callable[[SiteRequest], object]


def page(route: str, view: Callable[..., HttpResponseBase], rule: Rule, methods: tuple[str, ...] = GET) -> URLPattern:
    """Its name is the view's."""

    @wraps(view)
    def guarded(request: SiteRequest, **parts: Any) -> HttpResponseBase:
        if request.method not in methods:
            return HttpResponseNotAllowed(methods)
        try:
            rule(request)
            return view(request, **parts)
        except LoginNeeded:
            return redirect_to_login(request.get_full_path() if "GET" in methods else "/")

    return path(route, guarded, name=view.__name__)


def anyone(request: SiteRequest) -> None:
    pass


def member(request: SiteRequest) -> Account:
    if request.account is None:
        raise LoginNeeded
    return request.account


def entrant(request: SiteRequest) -> Entrant:
    if (own := member(request).entrant) is None:
        raise Denial(NO_BOT, HTTPStatus.FORBIDDEN)
    return own


def organiser(request: SiteRequest) -> None:
    if not member(request).is_organiser:
        raise Denial("Only an organiser may do that.", HTTPStatus.FORBIDDEN)


def reader(request: SiteRequest) -> None:
    """Any member, and anyone at all if the ladder is open to them."""
    if request.contest.audience != Contest.Audience.ANYONE:
        member(request)


def sees_ladder(request: SiteRequest) -> bool:
    return request.contest.shows_ladder_to(request.account)


def ladder_reader(request: SiteRequest) -> None:
    reader(request)
    if not sees_ladder(request):
        raise Denial("The organiser keeps the ladder hidden for now.", HTTPStatus.FORBIDDEN)


def own_version(request: SiteRequest, pk: int) -> Version:
    """An organiser may see any. To other entrants it does not exist."""
    account, versions = member(request), Version.objects.select_related("entrant").filter(pk=pk)
    if version := (versions if account.is_organiser else versions.filter(entrant=account.entrant_id)).first():
        return version
    raise Http404


def published_run(request: SiteRequest) -> SiteRun:
    reader(request)
    if run := SiteRun.objects.filter(is_published=True).first():
        return run
    raise Denial("The organiser has published no result yet.", HTTPStatus.NOT_FOUND)


def visible_run(request: SiteRequest, pk: int) -> SiteRun:
    """A published closing run, or the reader's own practice. An organiser may see any."""
    reader(request)
    run = SiteRun.objects.exclude(kind=SiteRun.Kind.LADDER).select_related("version").filter(pk=pk).first()
    if run and run.is_published:
        return run
    account = member(request)
    if run and (account.is_organiser or (run.version and run.version.entrant_id == account.entrant_id)):
        return run
    raise Http404
