"""How the site's pages are drawn: their Jinja environment, their assets, and times as people read them."""

from datetime import datetime
from functools import cache, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import jinja2
from babel.dates import format_datetime
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import render
from django.urls import get_script_prefix, reverse
from django.utils import timezone
from django.utils.functional import lazy
from django.utils.timesince import timeuntil

from arena.game.wording import unit_a_game
from arena.language import current_language, tr, tr_number
from arena.league.report.render import add_languages, card_sprite, script, stylesheet
from arena.league.report.wording import WHAT_A_RATING_IS, page_text, reason_text
from arena.runner.snapshot import sha256
from arena.text import printable_lines

if TYPE_CHECKING:
    from arena.web.accounts.access import SiteRequest

_ASSETS = Path(__file__).with_name("assets")


@cache
def assets() -> dict[str, str]:
    """By file name. The report's look and viewer come first, and the site's own rules after them."""
    own = {
        path.name: script(str(path)) if path.suffix == ".js" else path.read_text("utf-8") for path in _ASSETS.iterdir()
    }
    shared = {name: script(name) for name in ("viewer.js", "table.js")}
    return own | shared | {"site.css": stylesheet() + own["site.css"]}


def show(request: "SiteRequest", template: str, status: int = 200, **values: Any) -> HttpResponse:
    assignment = request.assignment
    deadline = assignment.deadline_for(request.account.entrant_in(assignment) if request.account else None)
    around = {
        "assignment": assignment,
        "assignments": request.assignments,
        "deadline": deadline,
        "is_closed": deadline is not None and timezone.now() > deadline,
        "contest": request.contest,
        "account": request.account,
        "is_guest": request.is_guest,
        "sees_ladder": request.contest.shows_ladder_to(request.account),
        "published": assignment.runs.filter(is_published=True).first(),
        "messages": list(messages.get_messages(request)),
    }
    return render(request, template, around | values, status=status)


def whole_page(html: str | bytes) -> HttpResponse:
    """A page of the report's. It brings its own policy, and is kept from the site's cookies."""
    policy = "sandbox allow-scripts; frame-ancestors 'none'"
    return HttpResponse(html, headers={"Content-Security-Policy": policy})


def attachment(name: str, data: bytes) -> HttpResponse:
    kind = "text/csv" if name.endswith(".csv") else "application/zip"
    return HttpResponse(data, content_type=kind, headers={"Content-Disposition": f'attachment; filename="{name}"'})


def environment(**options: Any) -> jinja2.Environment:
    options.update(undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    made = jinja2.Environment(**options)
    add_languages(made)
    made.globals.update(
        url=lambda name, *parts: _url(get_script_prefix(), name, *parts),
        asset=_asset_url,
        what_a_rating_is=lazy(tr, str)(WHAT_A_RATING_IS),
        card_sprite=card_sprite,
        unit_a_game=unit_a_game,
    )
    made.filters.update(
        text=page_text,
        lines=printable_lines,
        mark=lambda mark: tr_number(round(mark, 2), "g"),
        reason=reason_text,
        moment=moment_text,
        short=_short_moment,
        left=_time_left,
    )
    return made


@lru_cache(maxsize=4096)
def _url(prefix: str, name: str, *parts: object) -> str:
    """`reverse` reads the prefix itself."""
    return reverse(name, args=parts)


@cache
def _asset_url(name: str) -> str:
    """It changes with the file, so a browser may keep it for ever."""
    return f"/assets/{name}?{sha256(assets()[name].encode())[:12]}"


def moment_text(moment: datetime) -> str:
    """In the contest's time zone: `Fri 5 Mar 2027, 18:00 CET (Europe/Rome)`."""
    local, zone = timezone.localtime(moment), timezone.get_current_timezone_name()
    return f"{_written(local, 'EEE d MMM y, HH:mm')} {local:%Z}" + ("" if zone == local.tzname() else f" ({zone})")


def _short_moment(moment: datetime) -> str:
    return _written(timezone.localtime(moment), "d MMM, HH:mm")


def _written(local: datetime, pattern: str) -> str:
    """Django's own names of months have capitals, which Spanish and Italian do not use."""
    return format_datetime(local, pattern, locale=current_language())


def _time_left(moment: datetime) -> str:
    return timeuntil(moment) if (moment - timezone.now()).total_seconds() >= 60 else tr("less than a minute")
