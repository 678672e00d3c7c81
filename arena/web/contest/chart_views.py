"""The page of the chart. The browser keeps the chart, so a guest who gets an account still has it."""

from functools import cache
from http import HTTPStatus
from pathlib import Path

from django.conf import settings
from django.contrib.auth.views import redirect_to_login
from django.core.files.uploadedfile import SimpleUploadedFile
from django.http import HttpResponse, QueryDict
from django.shortcuts import redirect
from django.urls import reverse
from markupsafe import Markup

from arena.game.rules.options import Rules
from arena.language import current_language, tr
from arena.league.report.render import card_sprite, render
from arena.web.accounts import access
from arena.web.accounts.access import SiteRequest
from arena.web.contest.chart import TOTALS, Chart, bust_chance, example_hand, python_of, read_chart, usual_bets
from arena.web.contest.uploads import take_upload, upload_refusal
from arena.web.denial import Denial
from arena.web.models import house_league
from arena.web.once import once
from arena.web.templating import show

_HAND = Path(__file__).parents[1] / "templates" / "hand.html"
_KEPT_SECONDS = 30 * 24 * 3600


@once
def chart(request: SiteRequest) -> HttpResponse:
    sent = request.POST or request.GET
    made = chart_in(request, sent if "filled" in sent else kept_chart(request))
    if request.method == "POST":
        try:
            response = _act(request, made)
        except Denial as denial:
            response = _show(request, made, denial)
    else:
        response = _show(request, made)
    if "filled" in sent:
        response.set_signed_cookie(
            _cookie(request),
            made.query,
            salt=_owner(request),
            max_age=_KEPT_SECONDS if request.account else access.GUEST_SECONDS,
            secure=settings.SESSION_COOKIE_SECURE,
            httponly=True,
            samesite="Lax",
        )
    return response


def chart_in(request: SiteRequest, sent: QueryDict) -> Chart:
    return read_chart(_games(request), sent)


def kept_chart(request: SiteRequest) -> QueryDict:
    """The reader's own, or one made here as a guest. On a shared computer, another account's is not shown."""
    kept = (request.get_signed_cookie(_cookie(request), "", salt=owner) for owner in (_owner(request), "guest"))
    return QueryDict(next(filter(None, kept), ""))


def _act(request: SiteRequest, made: Chart) -> HttpResponse:
    here, action = f"{reverse('chart')}?{made.query}", request.POST.get("action")
    if action not in ("enter", "edit"):
        return redirect(f"{here}#python")
    if request.account is None:
        return redirect_to_login(f"{here}#python", "join" if request.contest.join_code else "login")
    if action == "edit":
        return redirect(f"{reverse('editor')}?from=chart&{made.query}")
    file, own = SimpleUploadedFile("bot.py", python_of(made).encode()), access.entrant(request)
    taken = take_upload(request.contest, request.assignment, own, file, request.account, is_from_chart=True)
    return redirect("version", taken.pk)


def _show(request: SiteRequest, made: Chart, denial: Denial | None = None) -> HttpResponse:
    games, own = _games(request), access.entrant_of(request, request.assignment)
    closed = tr(access.NO_BOT) if request.account else None
    if own:
        closed = upload_refusal(request.contest, request.assignment, own, access.member(request))
    return show(
        request,
        "chart.html",
        denial.status if denial else HTTPStatus.OK,
        chart=made,
        python=python_of(made),
        rows=_rows(games[0], current_language()),
        sprite=card_sprite(games[0].deck),
        bets=sorted({*usual_bets(games), made.bet}) if made.bet else [],
        playing=own and own.playing_in(request.assignment),
        problem=denial and str(denial),
        closed=closed,
    )


@cache
def _rows(rules: Rules, language: str) -> list[tuple[float, Markup, int]]:
    """Each total, a hand that has it, and its risk in percent. The cards have their names in that language."""
    return [
        (total, Markup(render(_HAND, codes=example_hand(total), rules=rules)), round(100 * bust_chance(total)))
        for total in TOTALS
    ]


def _games(request: SiteRequest) -> list[Rules]:
    return [variant.rules for variant in house_league(request.assignment).variants]


def _cookie(request: SiteRequest) -> str:
    return f"chart-{request.assignment.pk}"


def _owner(request: SiteRequest) -> str:
    return str(request.account.pk) if request.account else "guest"
