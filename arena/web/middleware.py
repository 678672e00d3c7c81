"""What holds for every request: the contest's time zone, the limit on its size, and the headers of its answer."""

from collections.abc import Callable

from django.http import HttpResponse, JsonResponse
from django.utils import timezone

from arena.errors import ArenaError
from arena.web.access import SiteRequest
from arena.web.entering import too_large
from arena.web.models import Account, Contest
from arena.web.views.trouble import denied

_FORM_BYTES = 64 * 2**10
"""Room for a form's other fields, around a file of the greatest size."""
_POLICY = (
    "default-src 'self'; img-src 'self' data:; style-src 'self' 'unsafe-inline'; "
    "base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
)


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
