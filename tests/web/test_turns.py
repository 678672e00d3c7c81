"""Which requests wait for each other."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from arena.web import turns


@pytest.mark.parametrize(
    ("method", "path", "waits"),
    [
        ("get", "/a/2/run-7/games/", True),
        ("get", "/queue/", True),
        ("post", "/bot/", False),
        ("post", "/play/abc/move", False),
        ("get", "/run-7/report/", False),
    ],
)
def test_only_quick_pages_wait_for_a_page_that_is_being_drawn(monkeypatch, method, path, waits):
    from django.test import RequestFactory

    monkeypatch.setattr(turns, "_MOST_SECONDS", 60)
    started, may_end, answered = threading.Event(), threading.Event(), []

    def view(request):
        if request.path == "/ladder/":
            started.set()
            may_end.wait(60)
        answered.append(request.path)

    answer = turns.in_turn(view)
    with ThreadPoolExecutor(2) as threads:
        threads.submit(answer, RequestFactory().get("/ladder/"))
        started.wait(60)
        threads.submit(answer, getattr(RequestFactory(), method)(path)).add_done_callback(lambda _: may_end.set())
        may_end.wait(0.2 if waits else 60)
        may_end.set()
    assert answered == (["/ladder/", path] if waits else [path, "/ladder/"])
