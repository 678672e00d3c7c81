"""What holds for every request: its assignment, language, time zone and size, its answer's headers, and its errors."""

import os
import re
import sys
from collections.abc import Callable
from http import HTTPStatus
from typing import cast

from django.conf import settings
from django.core.exceptions import DisallowedHost
from django.db.models import prefetch_related_objects
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect
from django.urls import set_script_prefix
from django.utils import timezone, translation

from arena.errors import ArenaError
from arena.language import languages, speaking, tr, tr_later
from arena.web.accounts.access import SiteRequest, enter, guest_of
from arena.web.contest.uploads import too_large
from arena.web.denial import Denial
from arena.web.models import Account, Assignment, Contest
from arena.web.no_room import DISK_FULL, is_disk_full
from arena.web.templating import show

_TITLES = {
    403: tr_later("Not allowed"),
    404: tr_later("Not found"),
    413: tr_later("Too large"),
    429: tr_later("Too many requests"),
}
_PLAIN = "text/plain; charset=utf-8"
_IN_ASSIGNMENT = re.compile(r"/a/([0-9]{1,15})(/.*)", re.DOTALL)
_WAYS_IN = ("login", "join", "welcome", "first")
_FORM_BYTES = 64 * 2**10
"""Room for a form's other fields, around a file of the greatest size."""
_POLICY = (
    "default-src 'self'; img-src 'self' data:; style-src 'self' 'unsafe-inline'; "
    "base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
)


def denied(request: SiteRequest, error: ArenaError) -> HttpResponse:
    """Any error but a `Denial` may name the server's files, which only the staff are shown."""
    if isinstance(error, Denial):
        return _page(request, error.status, str(error))
    if request.account and request.account.is_staff:
        return _page(request, HTTPStatus.CONFLICT, str(error))
    return _page(request, HTTPStatus.CONFLICT, tr("That cannot be shown just now. Try again, or tell the organiser."))


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    return _page(
        cast(SiteRequest, request), HTTPStatus.NOT_FOUND, tr("There is no such page, or it is not yours to see.")
    )


def stale_form(request: SiteRequest, reason: str = "") -> HttpResponse:
    if request.account and request.resolver_match and request.resolver_match.url_name in _WAYS_IN:
        return redirect("/")  # The second half of a double click: logging in has changed the cookie.
    text = tr("That form is out of date, or cookies are off. Go back, reload the page, and send it again.")
    return _page(request, HTTPStatus.FORBIDDEN, text)


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    text = tr("The site cannot read that request.")
    if isinstance(exception, DisallowedHost):
        text = tr("The site does not answer to that name. Its organiser can start it with --url or --host.")
    return HttpResponse(text, content_type=_PLAIN, status=HTTPStatus.BAD_REQUEST)


def broken(request: HttpRequest) -> HttpResponse:
    """Plain, since the database may be what has failed."""
    if is_disk_full(sys.exception()):
        status = HTTPStatus.INSUFFICIENT_STORAGE
        if request.path_info.startswith("/api/"):
            return JsonResponse({"detail": tr(DISK_FULL)}, status=status)
        return HttpResponse(tr(DISK_FULL), content_type=_PLAIN, status=status)
    text = tr("Something went wrong on the site. Tell the organiser: the server's output has the cause.")
    return HttpResponse(text, content_type=_PLAIN, status=HTTPStatus.INTERNAL_SERVER_ERROR)


def _page(request: SiteRequest, status: int, text: str) -> HttpResponse:
    title = tr(_TITLES[status]) if status in _TITLES else tr("That cannot be done")
    return show(request, "trouble.html", status, title=title, text=text)


class ContestMiddleware:
    def __init__(self, get_response: Callable[[SiteRequest], HttpResponse]) -> None:
        self._get_response = get_response

    def __call__(self, request: SiteRequest) -> HttpResponse:
        request.contest = Contest.objects.get()
        request.account = request.user if isinstance(request.user, Account) else None
        if request.account and request.method == "GET":  # A page asks for them several times, and changes none.
            prefetch_related_objects([request.account], "memberships")
        request.is_guest = request.account is None and bool(guest_of(request))
        request.assignments, wanted = list(Assignment.objects.all()), None
        placed = _IN_ASSIGNMENT.fullmatch(request.path_info)
        if placed and any(each.pk == int(placed[1]) for each in request.assignments):
            wanted, request.path_info = int(placed[1]), placed[2]
        chosen = request.account.language if request.account else ""
        if settings.IS_LOCAL_TABLE:  # One person sits there, and may have told the command.
            chosen = os.environ.get("ARENA_LANG", "")
        language = chosen if chosen in languages() else translation.get_language_from_request(request)
        try:
            with speaking(language), translation.override(language):
                enter(request, wanted)
                return self._answer(request)
        finally:
            set_script_prefix("/")

    def _answer(self, request: SiteRequest) -> HttpResponse:
        length = request.META.get("CONTENT_LENGTH") or "0"
        with timezone.override(request.contest.time_zone):
            is_staff = request.account and request.account.is_staff  # Theirs may be a whole class's download.
            if not is_staff and length.isdecimal() and int(length) > request.contest.upload_mb * 2**20 + _FORM_BYTES:
                denial = too_large(request.contest)
                is_api = request.path_info.startswith("/api/")
                return (
                    JsonResponse({"detail": str(denial)}, status=denial.status) if is_api else denied(request, denial)
                )
            response = self._get_response(request)
        response.headers.setdefault("Content-Security-Policy", _POLICY)
        response.headers.setdefault("Cache-Control", "private, no-store")
        return response

    def process_exception(self, request: SiteRequest, error: Exception) -> HttpResponse | None:
        return denied(request, error) if isinstance(error, ArenaError) else None
