"""A double click sends a form twice. That is one action, and both times it leads to the same page."""

import hashlib
import threading
from collections import defaultdict
from collections.abc import Callable
from functools import wraps
from typing import Any

from django.core.cache import cache
from django.http import HttpResponse, HttpResponseRedirect

from arena.web.accounts.access import SiteRequest

_SECONDS = 60
_turns: defaultdict[int, threading.Lock] = defaultdict(threading.Lock)
"""By account. The second request often comes while the first is at work, and all are served by one process."""


def once(view: Callable[..., HttpResponse]) -> Callable[..., HttpResponse]:
    """For a view that redirects when it has done what its form asks."""

    @wraps(view)
    def guarded(request: SiteRequest, **parts: Any) -> HttpResponse:
        if request.method != "POST" or request.account is None:
            return view(request, **parts)
        key, sent = f"last-form-{request.account.pk}", _fingerprint(request)
        with _turns[request.account.pk]:
            if address := cache.get(key, {}).get(sent):
                return HttpResponseRedirect(address)
            response = view(request, **parts)
            if isinstance(response, HttpResponseRedirect):
                cache.set(key, {sent: response.url}, _SECONDS)
            return response

    return guarded


def _fingerprint(request: SiteRequest) -> str:
    """Django masks the CSRF field anew for each page, so the same bot sent from a new page counts as new."""
    digest = hashlib.sha256(repr([request.path, list(request.POST.lists())]).encode())
    for _, files in request.FILES.lists():
        for file in files:
            digest.update(repr([file.name, file.size]).encode())
            for chunk in file.chunks():
                digest.update(chunk)
            file.seek(0)
    return digest.hexdigest()
