"""Who may open what. Every page is registered through `page`, which takes its rule."""

from collections.abc import Callable
from functools import wraps
from http import HTTPStatus
from typing import Any

from django.conf import settings
from django.contrib.auth.views import redirect_to_login
from django.http import Http404, HttpRequest, HttpResponseBase, HttpResponseNotAllowed
from django.shortcuts import redirect
from django.urls import URLPattern, path, set_script_prefix

from arena.language import tr, tr_later
from arena.web.denial import Denial
from arena.web.models import Account, Assignment, Contest, Entrant, SiteRun, Version

NO_BOT = tr_later("The staff have no bot. To try one, invite an entrant of your own.")
GUEST_COOKIE, GUEST_SECONDS = "guest", 30 * 24 * 3600
GET, POST, BOTH = ("GET", "HEAD"), ("POST",), ("GET", "HEAD", "POST")


class SiteRequest(HttpRequest):
    """A request, once `ContestMiddleware` has seen it."""

    contest: Contest
    account: Account | None
    is_guest: bool
    assignments: list[Assignment]
    assignment: Assignment
    """The one that the page is about."""


class LoginNeeded(Denial):
    def __init__(self) -> None:
        super().__init__(tr("Log in first."), HTTPStatus.UNAUTHORIZED)


def enter(request: SiteRequest, pk: int | None) -> None:
    """Make the page about that assignment, or else the earliest that is open to the reader, or else the last.

    Where there are several, every address that the page gives starts with the assignment's, so that a form
    which is sent after a deadline never goes to the next one.
    """
    listed = request.assignments
    if pk is None and len(listed) > 1:
        pk = next((each.pk for each in listed if not each.is_over_for(entrant_of(request, each))), None)
    request.assignment = next((each for each in listed if each.pk == pk), listed[-1])
    set_script_prefix(request.assignment.address if len(listed) > 1 else "/")


def entrant_of(request: SiteRequest, assignment: Assignment) -> Entrant | None:
    return request.account.entrant_in(assignment) if request.account else None


Rule = Callable[[SiteRequest], object]


def page(route: str, view: Callable[..., HttpResponseBase], rule: Rule, methods: tuple[str, ...] = GET) -> URLPattern:
    """Its name is the view's."""

    @wraps(view)
    def guarded(request: SiteRequest, **parts: Any) -> HttpResponseBase:
        if request.method not in methods:
            return HttpResponseNotAllowed(methods)
        try:
            rule(request)
            is_unplaced = len(request.assignments) > 1 and request.path == request.path_info
            if is_unplaced and request.method == "GET" and rule is not anyone:
                return redirect(request.assignment.address + request.get_full_path()[1:])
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


def guest_of(request: SiteRequest) -> str:
    """A guest's id, or nothing. The cookie is signed with the organiser's code, and ends with it."""
    code = request.contest.guest_code
    return (code and request.get_signed_cookie(GUEST_COOKIE, "", salt=code, max_age=GUEST_SECONDS)) or ""


def player(request: SiteRequest) -> None:
    """Any member or guest, and whoever is at the machine under `arena play --browser`."""
    if not (settings.IS_LOCAL_TABLE or guest_of(request)):
        member(request)


def entrant(request: SiteRequest) -> Entrant:
    if (own := member(request).entrant_in(request.assignment)) is None:
        raise Denial(tr(NO_BOT), HTTPStatus.FORBIDDEN)
    return own


def staff(request: SiteRequest) -> Account:
    if not (account := member(request)).is_staff:
        raise Denial(tr("Only the staff may do that."), HTTPStatus.FORBIDDEN)
    return account


def organiser(request: SiteRequest) -> None:
    if not member(request).is_organiser:
        raise Denial(tr("Only an organiser may do that."), HTTPStatus.FORBIDDEN)


def staff_to_read(request: SiteRequest) -> None:
    """An assistant may see the page, and only an organiser send its forms."""
    staff(request)
    if request.method == "POST":
        organiser(request)


def reader(request: SiteRequest) -> None:
    """Any member, and anyone at all if the ladder is open to them."""
    if request.contest.audience != Contest.Audience.ANYONE:
        member(request)


def sees_ladder(request: SiteRequest) -> bool:
    return request.contest.shows_ladder_to(request.account)


def ladder_reader(request: SiteRequest) -> None:
    reader(request)
    if not sees_ladder(request):
        raise Denial(tr("The organiser keeps the ladder hidden for now."), HTTPStatus.FORBIDDEN)


def own_version(request: SiteRequest, pk: int) -> Version:
    """The staff may see any. To other entrants it does not exist."""
    account, version = member(request), Version.objects.select_related("entrant", "assignment").filter(pk=pk).first()
    if version and _may_see(account, version):
        enter(request, version.assignment_id)
        return version
    raise Http404


def published_run(request: SiteRequest) -> SiteRun:
    reader(request)
    if run := request.assignment.runs.filter(is_published=True).first():
        return run
    raise Denial(tr("The organiser has published no result yet."), HTTPStatus.NOT_FOUND)


def visible_run(request: SiteRequest, pk: int) -> SiteRun:
    """A published closing run, or the reader's own practice. The staff may see any."""
    reader(request)
    run = SiteRun.objects.exclude(kind=SiteRun.Kind.LADDER).select_related("version").filter(pk=pk).first()
    if not (run and run.is_published):
        account = member(request)
        if not (run and (_may_see(account, run.version) if run.version else account.is_staff)):
            raise Http404
    enter(request, run.assignment_id)
    return run


def _may_see(account: Account, version: Version) -> bool:
    return account.is_staff or version.entrant == account.entrant_in(version.assignment)
