"""What holds for every request: the time zone, its size, its answer's headers, and the page if it fails."""

from collections.abc import Callable
from http import HTTPStatus
from typing import cast

from django.core.exceptions import DisallowedHost
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.utils import timezone

from arena.errors import ArenaError
from arena.web.accounts.access import SiteRequest
from arena.web.contest.uploads import too_large
from arena.web.denial import Denial
from arena.web.models import Account, Contest
from arena.web.templating import show

_TITLES = {403: "Not allowed", 404: "Not found", 413: "Too large", 429: "Too many"}
_FORM_BYTES = 64 * 2**10
"""Room for a form's other fields, around a file of the greatest size."""
_POLICY = (
    "default-src 'self'; img-src 'self' data:; style-src 'self' 'unsafe-inline'; "
    "base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
)


def denied(request: SiteRequest, error: ArenaError) -> HttpResponse:
    """Any error but a `Denial` may name the server's files, which only an organiser is shown."""
    if isinstance(error, Denial):
        return _page(request, error.status, str(error))
    if request.account and request.account.is_organiser:
        return _page(request, HTTPStatus.CONFLICT, str(error))
    return _page(request, HTTPStatus.CONFLICT, "That cannot be shown just now. Try again, or tell the organiser.")


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    return _page(cast(SiteRequest, request), HTTPStatus.NOT_FOUND, "There is no such page, or it is not yours to see.")


def stale_form(request: SiteRequest, reason: str = "") -> HttpResponse:
    text = "That form is out of date, or cookies are off. Go back, reload the page, and send it again."
    return _page(request, HTTPStatus.FORBIDDEN, text)


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    text = "The site cannot read that request."
    if isinstance(exception, DisallowedHost):
        text = "The site does not answer to that name. Its organiser can start it with --url or --host."
    return HttpResponse(text, content_type="text/plain", status=HTTPStatus.BAD_REQUEST)


def broken(request: HttpRequest) -> HttpResponse:
    """Plain, since the database may be what has failed."""
    text = "Something went wrong on the site. Tell the organiser: the server's output has the cause."
    return HttpResponse(text, content_type="text/plain", status=HTTPStatus.INTERNAL_SERVER_ERROR)


def _page(request: SiteRequest, status: int, text: str) -> HttpResponse:
    return show(request, "trouble.html", status, title=_TITLES.get(status, "That cannot be done"), text=text)


class ContestMiddleware:
    def __init__(self, get_response: Callable[[SiteRequest], HttpResponse]) -> None:
        self._get_response = get_response

    def __call__(self, request: SiteRequest) -> HttpResponse:
        request.contest = Contest.objects.get()
        request.account = request.user if isinstance(request.user, Account) else None
        length = request.META.get("CONTENT_LENGTH") or "0"
        with timezone.override(request.contest.time_zone):
            if length.isdecimal() and int(length) > request.contest.upload_mb * 2**20 + _FORM_BYTES:
                denial = too_large(request.contest)
                is_api = request.path.startswith("/api/")
                return (
                    JsonResponse({"detail": str(denial)}, status=denial.status) if is_api else denied(request, denial)
                )
            response = self._get_response(request)
        response.headers.setdefault("Content-Security-Policy", _POLICY)
        response.headers.setdefault("Cache-Control", "private, no-store")
        return response

    def process_exception(self, request: SiteRequest, error: Exception) -> HttpResponse | None:
        return denied(request, error) if isinstance(error, ArenaError) else None
