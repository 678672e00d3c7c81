"""The table's routes. Under `arena play --browser`, this module is all the routes that there are."""

from django.http import HttpResponse
from django.shortcuts import redirect
from django.urls import register_converter
from django.urls.converters import StringConverter

from arena.language import speak
from arena.web import middleware
from arena.web.accounts import views as account_views
from arena.web.accounts.access import BOTH, POST, SiteRequest, anyone, page, player
from arena.web.contest import result_views
from arena.web.table import views


class _Key(StringConverter):
    regex = "[0-9a-f]{20}"


register_converter(_Key, "game")


def home(request: SiteRequest) -> HttpResponse:
    return redirect("table")


def language(request: SiteRequest) -> HttpResponse:
    """It lasts as long as the command. A cookie would overrule the next one's `--lang`."""
    response = account_views.language(request)
    response.cookies.clear()
    speak(request.POST.get("language", ""))
    return response


TABLE_PAGES = [
    page("play/", views.table, player, BOTH),
    page("play/<game:key>/", views.table_game, player),
    page("play/<game:key>/review", views.table_review, player),
    page("play/<game:key>/leave", views.table_leave, player, POST),
    # These check `player` themselves, and refuse in JSON.
    page("play/<game:key>/state", views.table_state, anyone),
    page("play/<game:key>/move", views.table_move, anyone, POST),
    page("play/<game:key>/hint", views.table_hint, anyone),
]
urlpatterns = [
    page("", home, anyone),
    page("language/", language, anyone, POST),
    page("assets/<name>", result_views.asset, anyone),
    *TABLE_PAGES,
]
handler400, handler404, handler500 = middleware.bad_request, middleware.not_found, middleware.broken
