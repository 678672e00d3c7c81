"""Sends a bot to a contest site and waits for its check. It needs no extra."""

import io
import os
import secrets
import time
import urllib.error
import urllib.request
import zipfile
from http.client import HTTPException
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import quote, urlsplit

import msgspec
from msgspec import Struct

from arena.classroom.files import Allowance, list_path
from arena.coach.check import Check, CheckedStep, render_check
from arena.errors import ArenaError, UsageError
from arena.league.job import Job, Listener, explained
from arena.text import printable

_POLL_SECONDS = 0.3
_PATIENCE_SECONDS = 120
"""How long a site may be away, as for a restart, while the check is awaited."""
T = TypeVar("T")


class _Allowed(Struct):
    name: str
    upload_mb: int
    refusal: str | None


class _Sent(Struct):
    id: int
    number: int
    bot: str
    state: str
    reason: str
    steps: list[CheckedStep]
    warnings: list[str]


class _Unreachable(ArenaError):
    pass


def upload(
    bot: str | os.PathLike[str], *, server: str, token: str | None = None, progress: Listener | None = None
) -> int:
    """Returns the new version's number. `token` is by default `ARENA_TOKEN`. A refused bot raises `ArenaError`."""
    job, site = Job(progress), _Site(server, token or os.environ.get("ARENA_TOKEN", ""))
    with explained():
        file_name, data = _as_one_file(Path(bot))
    allowed = site.ask("me", _Allowed)
    if allowed.refusal:
        raise ArenaError(allowed.refusal)
    if len(data) > allowed.upload_mb * 2**20:
        raise ArenaError(f"{bot} is too large. An upload to this site may have {allowed.upload_mb} MB.")
    sent = _await_check(job, site, site.ask("versions", _Sent, (file_name, data)))
    if sent.state == "accepted":
        for warning in sent.warnings:
            job.notice(f"Warning: {warning}")
        return sent.number
    if sent.reason:
        raise UsageError(f"{bot} is refused. {sent.reason}")
    error = ArenaError(f"{printable(sent.bot)} fails the check.")
    error.add_note(render_check(Check(bot=sent.bot, passed=False, steps=sent.steps, warnings=[])))
    raise error


def _await_check(job: Job, site: "_Site", sent: _Sent) -> _Sent:
    job.advance(sent.bot, 0, 1)
    shown, heard = 0, time.monotonic()
    while sent.state == "waiting":
        time.sleep(_POLL_SECONDS)
        try:
            sent, heard = site.ask(f"versions/{sent.id}", _Sent), time.monotonic()
        except _Unreachable as error:
            if time.monotonic() > heard + _PATIENCE_SECONDS:
                raise ArenaError(f"{error} It has version {sent.number}, and checks it when it is back.") from error
        for step in sent.steps[shown:]:
            shown += 1
            job.advance(sent.bot, shown, shown + 1, step)
    if sent.state == "stalled":
        raise ArenaError(f"The site has version {sent.number}, but could not check it. The organiser can retry that.")
    return sent


def _as_one_file(path: Path) -> tuple[str, bytes]:
    """A folder goes as a zip, less what a local submit would leave out."""
    if not path.exists():
        raise UsageError(f"{path} does not exist.")
    if not path.is_dir():
        return path.name, path.read_bytes()
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as zipped:
        for parts, (data, is_executable) in Allowance().read(list_path(path, None)).items():
            entry = zipfile.ZipInfo("/".join(parts) + ("/" if data is None else ""))
            entry.external_attr = (0o755 if is_executable or data is None else 0o644) << 16
            zipped.writestr(entry, data or b"", zipfile.ZIP_DEFLATED)
    return f"{path.resolve().name}.zip", archive.getvalue()


class _Site:
    def __init__(self, url: str, token: str) -> None:
        self._url, self._token = url.rstrip("/"), token.strip()
        if not url.startswith(("http://", "https://")):
            raise UsageError(f"--server takes the site's address, such as https://arena.example.org, and not {url!r}.")
        if not (self._token and self._token.isascii() and self._token.isprintable()):
            raise UsageError(f"Set ARENA_TOKEN to your token. You can make one at {self._url}/account/.")

    def ask(self, path: str, kind: type[T], file: tuple[str, bytes] | None = None) -> T:
        try:
            request = urllib.request.Request(f"{self._url}/api/{path}", **(as_form(*file) if file else {}))
            request.add_unredirected_header("Authorization", f"Bearer {self._token}")
            with urllib.request.urlopen(request, timeout=60) as response:
                return msgspec.json.decode(response.read(), type=kind)
        except urllib.error.HTTPError as error:
            with error:
                raise self._refusal(error, request.full_url) from None
        except msgspec.DecodeError:
            raise ArenaError(f"{self._url} does not answer as an arena site does. Check the address.") from None
        except (OSError, HTTPException, ValueError) as error:
            raise _Unreachable(f"Cannot reach {self._url}: {getattr(error, 'reason', error)}.") from error

    def _refusal(self, error: urllib.error.HTTPError, asked: str) -> ArenaError:
        if error.url != asked:
            moved = urlsplit(error.url)
            return UsageError(f"The site has moved. Use --server {moved.scheme}://{moved.netloc}.")
        if error.code == 401:
            return ArenaError(f"The site does not know the token in ARENA_TOKEN. Make one at {self._url}/account/.")
        if error.code >= 500:
            return _Unreachable(f"{self._url} answers {error.code} {error.reason}.")
        try:
            return ArenaError(msgspec.json.decode(error.read(), type=dict[str, str])["detail"])
        except (msgspec.DecodeError, KeyError):
            return ArenaError(f"{self._url} answers {error.code} {error.reason}. Check the address.")


def as_form(file_name: str, data: bytes) -> dict[str, Any]:
    boundary, name = secrets.token_hex(16), quote(os.fsencode(file_name), safe="")
    head = f"--{boundary}\r\nContent-Disposition: form-data; name=\"file\"; filename*=UTF-8''{name}\r\n\r\n"
    return {
        "data": head.encode() + data + f"\r\n--{boundary}--\r\n".encode(),
        "headers": {"Content-Type": f"multipart/form-data; boundary={boundary}"},
    }
