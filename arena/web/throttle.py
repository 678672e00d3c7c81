"""Slows down the guessing of passwords and codes. The counts live in the server's memory."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from http import HTTPStatus

from django.core.cache import cache
from django.http import HttpRequest

from arena.model.snapshot import sha256
from arena.web.denial import Denial

MINUTES = 5
FOR_A_NAME = 10
FOR_AN_ADDRESS = 100
"""A whole class may share one address."""


@contextmanager
def guess(request: HttpRequest, name: str | None = None) -> Iterator[None]:
    """It counts from the start, so that guesses made at once count too, and is forgiven if the block ends well."""
    limits = {f"address {request.META['REMOTE_ADDR']}": FOR_AN_ADDRESS}
    if name is not None:
        limits[f"name {name}"] = FOR_A_NAME
    keys = {sha256(who.encode()): most for who, most in limits.items()}
    for key, most in keys.items():
        if not cache.add(key, 1, 60 * MINUTES) and _add(key, 1) > most:
            raise Denial(f"Too many wrong tries. Wait {MINUTES} minutes.", HTTPStatus.TOO_MANY_REQUESTS)
    yield
    for key in keys:
        _add(key, -1)


def _add(key: str, step: int) -> int:
    with suppress(ValueError):  # It has just expired.
        return cache.incr(key, step)
    return 0
