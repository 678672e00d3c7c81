"""Guests: people who have scanned the organiser's code. They may play at the table, and have no account."""

import ipaddress
import os
import secrets
from dataclasses import dataclass
from functools import lru_cache
from http import HTTPStatus
from urllib.parse import urlsplit

import segno
from django.conf import settings
from django.http import HttpResponse
from django.shortcuts import redirect
from django.utils.http import url_has_allowed_host_and_scheme

from arena.language import tr
from arena.web.accounts.access import GUEST_COOKIE, GUEST_SECONDS, SiteRequest, guest_of
from arena.web.accounts.people import is_code
from arena.web.accounts.views import guess
from arena.web.denial import Denial
from arena.web.log import note
from arena.web.models import Contest, new_code


@dataclass(frozen=True, slots=True)
class GuestLink:
    url: str
    picture: str
    """The QR code, as a data URI."""
    is_reachable: bool
    """From another machine."""


def guest(request: SiteRequest, code: str) -> HttpResponse:
    """The page that the QR code opens."""
    with guess(request):
        if not is_code(code, request.contest.guest_code):
            raise Denial(tr("That code is not in use. Ask the organiser to show it again."), HTTPStatus.FORBIDDEN)
    response = redirect("table")
    if request.account is None:
        response.set_signed_cookie(
            GUEST_COOKIE,
            guest_of(request) or secrets.token_hex(16),
            salt=request.contest.guest_code,
            max_age=GUEST_SECONDS,
            secure=settings.SESSION_COOKIE_SECURE,
            httponly=True,
            samesite="Lax",
        )
    return response


def guests(request: SiteRequest) -> HttpResponse:
    """Turns them on or off. To turn them on twice keeps the code, which people may be scanning."""
    is_on = bool(request.POST.get("on"))
    contests = Contest.objects.filter(guest_code="") if is_on else Contest.objects.exclude(guest_code="")
    if contests.update(guest_code=new_code() if is_on else ""):
        note(request.account, "guests" if is_on else "no guests")
    back = request.GET.get("next", "")
    return redirect(back if back[:1] == "/" and url_has_allowed_host_and_scheme(back, None) else "overview")


def guest_link(request: SiteRequest) -> GuestLink | None:
    """For the staff alone, since the ladder may be open to the whole world."""
    if not (request.contest.guest_code and request.account and request.account.is_staff):
        return None
    site = request.build_absolute_uri("/").removesuffix("/")
    if os.environ.get("ARENA_SITE_URL") or _is_loopback(site):
        site = request.contest.url
    url = f"{site}/guest/{request.contest.guest_code}/"
    return GuestLink(url, _picture(url), not _is_loopback(url))


def _is_loopback(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


@lru_cache(maxsize=8)
def _picture(url: str) -> str:
    return segno.make_qr(url, error="m").svg_data_uri(light="#fff", omitsize=True)
