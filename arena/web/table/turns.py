"""Lets the requests of a game do their reading one at a time.

Python's sqlite3 hands the interpreter to another thread at every column that it reads. On busy cores each handover
waits for one, so requests that read side by side take many times as long as in turn.
"""

import re
import threading
from collections.abc import Callable

from django.http import HttpRequest, HttpResponse

_OF_A_GAME = re.compile(r"/play/\w+/(state|move|hint)$")
_MOST_SECONDS = 2
_turn = threading.Lock()
_own = threading.local()


def in_turn(get_response: Callable[[HttpRequest], HttpResponse]) -> Callable[[HttpRequest], HttpResponse]:
    """A middleware, which comes before any that reads."""

    def answer(request: HttpRequest) -> HttpResponse:
        _own.has_turn = bool(_OF_A_GAME.search(request.path)) and _turn.acquire(timeout=_MOST_SECONDS)
        try:
            return get_response(request)
        finally:
            end_turn()

    return answer


def end_turn() -> None:
    """Call it before anything that may wait."""
    if _own.has_turn:
        _own.has_turn = False
        _turn.release()
