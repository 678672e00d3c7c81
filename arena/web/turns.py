"""Lets the requests of a game do their reading one at a time, and likewise the pages that a class keeps asking for.

Python's sqlite3 hands the interpreter to another thread at every column that it reads. On busy cores each handover
waits for one, so requests that read side by side take many times as long as in turn.
"""

import re
import threading
from collections.abc import Callable

from django.http import HttpRequest, HttpResponse

_OF_A_GAME = re.compile(r"/play/\w+/(state|move|hint)$")
_QUICK_PAGE = re.compile(r"(/a/\d+)?/(bot|editor|practice|queue|(ladder|run-\d+)(/(variant|head-to-head|bot|games))?)/")
_MOST_SECONDS = 2
_games, _pages = threading.Lock(), threading.Lock()
"""Apart, so that a move never queues behind pages."""
_own = threading.local()


def in_turn(get_response: Callable[[HttpRequest], HttpResponse]) -> Callable[[HttpRequest], HttpResponse]:
    """A middleware, which comes before any that reads."""

    def answer(request: HttpRequest) -> HttpResponse:
        turn = _turn_for(request)
        _own.turn = turn if turn and turn.acquire(timeout=_MOST_SECONDS) else None
        try:
            return get_response(request)
        finally:
            end_turn()

    return answer


def end_turn() -> None:
    """Call it before anything that may wait."""
    if turn := _own.turn:
        _own.turn = None
        turn.release()


def _turn_for(request: HttpRequest) -> "threading.Lock | None":
    if _OF_A_GAME.search(request.path):
        return _games
    return _pages if request.method == "GET" and _QUICK_PAGE.fullmatch(request.path) else None
