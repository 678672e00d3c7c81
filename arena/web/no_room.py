"""A request that there is no room for: the disk is full, or it is larger than any site takes.

Waitress spools a large body to the disk before Django sees it, so both have to know.
"""

import errno
import sqlite3
from contextlib import suppress
from http import HTTPStatus
from typing import Any

from django.http import HttpRequest, parse_cookie
from django.utils.translation import get_language_from_request
from waitress.buffers import OverflowableBuffer
from waitress.channel import HTTPChannel
from waitress.parser import HTTPRequestParser
from waitress.utilities import Error, RequestEntityTooLarge

from arena.language import speaking, tr, tr_later
from arena.web.models import MOST_UPLOAD_MB

DISK_FULL = tr_later("The server's disk is full, so that was not saved. Tell the organiser, and send it again later.")
MOST_REQUEST_MB = MOST_UPLOAD_MB + 2
"""A platform's download comes with a roster. The proxy in docs/how-to/deploy.md has the same limit."""


def is_disk_full(error: BaseException | None) -> bool:
    """Django raises an error of its own from SQLite's."""
    if isinstance(error, OSError):
        return error.errno in (errno.ENOSPC, errno.EDQUOT)
    if isinstance(error, sqlite3.Error):
        return getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_FULL
    return error is not None and is_disk_full(error.__cause__)


class _DiskFull(Error):
    code = HTTPStatus.INSUFFICIENT_STORAGE.value
    reason = HTTPStatus.INSUFFICIENT_STORAGE.phrase


class _Spool(OverflowableBuffer):
    """Once the disk is full it drops the rest, since a browser reads no answer until it has sent everything."""

    is_lost = False

    def append(self, s: bytes) -> None:
        try:
            if not self.is_lost:
                super().append(s)
        except OSError as error:
            if not is_disk_full(error):
                raise
            self.is_lost = True
            with suppress(OSError):
                self.close()
            self.buf = None


class _Parser(HTTPRequestParser):
    _spool: _Spool | None = None

    def parse_header(self, header_plus: bytes) -> None:
        super().parse_header(header_plus)
        if self.body_rcv is not None:
            self._spool = self.body_rcv.buf = _Spool(self.adj.inbuf_overflow)

    def received(self, data: bytes) -> int:
        consumed = super().received(data)
        if isinstance(self.error, RequestEntityTooLarge):
            with speaking(self._language()):
                self.error.body = tr("That is too large. No upload may have more than {most} MB.", most=MOST_UPLOAD_MB)
        elif self.completed and self._spool is not None and self._spool.is_lost:
            with speaking(self._language()):
                self.error = _DiskFull(tr(DISK_FULL))
        return consumed

    def _language(self) -> str:
        """The browser's, since no account is known yet."""
        request = HttpRequest()
        request.META["HTTP_ACCEPT_LANGUAGE"] = self.headers.get("ACCEPT_LANGUAGE", "")
        request.COOKIES = parse_cookie(self.headers.get("COOKIE", ""))
        return get_language_from_request(request)


class Channel(HTTPChannel):
    """Waitress's connection, with those two refusals in words."""

    parser_class: Any = _Parser
