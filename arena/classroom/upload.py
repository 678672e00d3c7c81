"""`submit` to a contest site: sends the bot, and waits for its check. It needs no extra."""

import os
import ssl
import time
from pathlib import Path
from typing import TypeVar

import httpx
import msgspec
from msgspec import Struct

from arena.classroom.files import Allowance, list_path
from arena.coach.check import CheckedStep, CheckResult, failure_of, warning_text
from arena.errors import ArenaError, UsageError
from arena.language import current_language, retell, tr
from arena.league.job import Job
from arena.runner.snapshot import BotFile, as_text, zip_files

_POLL_SECONDS = 0.3
_PATIENCE_SECONDS = 120
"""How long a site may be away, as for a restart, while the check is awaited."""
T = TypeVar("T")


class _Allowed(Struct):
    name: str
    upload_mb: int
    refusal: str | None
    assignment: str = ""
    assignments: int = 0
    """A site of an earlier release tells neither."""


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


def upload(job: Job, bot: Path, server: str, assignment: str | None = None) -> int:
    """Returns the new version's number. A refused bot raises `ArenaError`."""
    site = _Site(server, os.environ.get("ARENA_TOKEN", ""))
    file_name, data = _as_one_file(bot)
    allowed = site.ask(_within("me", assignment), _Allowed)
    if assignment is not None and not allowed.assignments:
        raise UsageError(tr("{site} has no assignments. Leave out --assignment.", site=server))
    if allowed.assignments > 1:
        job.notice(tr("This is for the assignment {name}.", name=allowed.assignment))
    if allowed.refusal:
        raise ArenaError(retell(allowed.refusal))
    if len(data) > allowed.upload_mb * 2**20:
        raise ArenaError(
            tr("{path} is too large. An upload to this site may have {mb} MB.", path=bot, mb=allowed.upload_mb)
        )
    sent = _await_check(job, site, site.ask(_within("versions", allowed.assignment), _Sent, (as_text(file_name), data)))
    if sent.state == "accepted":
        for warning in sent.warnings:
            job.notice(warning_text(warning))
        return sent.number
    if sent.reason:
        raise UsageError(tr("{path} is refused. {reason}", path=bot, reason=retell(sent.reason)))
    raise failure_of(CheckResult(bot=sent.bot, passed=False, steps=sent.steps, warnings=[]))


def _within(route: str, assignment: str | None) -> str:
    return f"{route}?{httpx.QueryParams(assignment=assignment)}" if assignment else route


def _await_check(job: Job, site: "_Site", sent: _Sent) -> _Sent:
    job.advance(sent.bot, 0, 1)
    shown, heard = 0, time.monotonic()
    while sent.state == "waiting":
        time.sleep(_POLL_SECONDS)
        try:
            sent, heard = site.ask(f"versions/{sent.id}", _Sent), time.monotonic()
        except _Unreachable as error:
            if time.monotonic() > heard + _PATIENCE_SECONDS:
                kept = tr("It has version {number}, and checks it when it is back.", number=sent.number)
                raise ArenaError(f"{error} {kept}") from error
        for step in sent.steps[shown:]:
            shown += 1
            job.advance(sent.bot, shown, shown + 1, step)
    if sent.state == "stalled":
        raise ArenaError(
            tr(
                "The site has version {number}, but could not check it. The organiser can retry that.",
                number=sent.number,
            )
        )
    return sent


def _as_one_file(path: Path) -> tuple[str, bytes]:
    """A folder goes as a zip, less what a local submit would leave out."""
    if not path.exists():
        raise UsageError(tr("{path} does not exist.", path=path))
    if not path.is_dir():
        return path.name, path.read_bytes()
    files = (
        BotFile("/".join(parts) + ("/" if data is None else ""), data or b"", is_executable)
        for parts, (data, is_executable) in Allowance().read(list_path(path)).items()
    )
    return f"{path.resolve().name}.zip", zip_files(files)


class _Site:
    def __init__(self, url: str, token: str) -> None:
        self._url, self._token = url.rstrip("/"), token.strip()
        self._account = f"{self._url}/account/"
        if not url.startswith(("http://", "https://")):
            raise UsageError(
                tr("--server takes the site's address, such as https://arena.example.org, and not {url!r}.", url=url)
            )
        if not (self._token and self._token.isascii() and self._token.isprintable()):
            raise UsageError(tr("Set ARENA_TOKEN to your token. You can make one at {url}.", url=self._account))
        self._tls = ssl.create_default_context()  # The system's certificates, which may include a school's own.

    def ask(self, path: str, kind: type[T], file: tuple[str, bytes] | None = None) -> T:
        """It follows no redirect, so the token goes to no other address.

        A site that lacks our language refuses in English, so its refusals are retold too.
        """
        try:
            response = httpx.request(
                "POST" if file else "GET",
                f"{self._url}/api/{path}",
                headers={"Authorization": f"Bearer {self._token}", "Accept-Language": current_language()},
                files={"file": file} if file else None,
                verify=self._tls,
                timeout=60,
            )
        except (httpx.HTTPError, httpx.InvalidURL, ValueError, ImportError) as error:  # The last: a SOCKS proxy.
            cause = str(error).removesuffix(".")
            raise _Unreachable(tr("Cannot reach {site}: {error}.", site=self._url, error=cause)) from error
        if not response.is_success:
            raise self._refusal(response)
        try:
            return msgspec.json.decode(response.content, type=kind)
        except msgspec.DecodeError:
            raise ArenaError(
                tr("{site} does not answer as an arena site does. Check the address.", site=self._url)
            ) from None

    def _refusal(self, response: httpx.Response) -> ArenaError:
        if response.next_request:
            moved = response.next_request.url
            site = f"{moved.scheme}://{moved.netloc.decode()}"
            return UsageError(tr("The site has moved. Use --server {site}.", site=site))
        if response.status_code == httpx.codes.UNAUTHORIZED:
            return ArenaError(
                tr("The site does not know the token in ARENA_TOKEN. Make one at {url}.", url=self._account)
            )
        if response.status_code == httpx.codes.INSUFFICIENT_STORAGE:
            return ArenaError(
                tr("The disk of {site} is full, so the bot was not saved. Tell the organiser.", site=self._url)
            )
        status = f"{response.status_code} {response.reason_phrase}"
        answer = tr("{site} answers {status}.", site=self._url, status=status)
        if response.is_server_error:
            return _Unreachable(answer)
        try:
            return ArenaError(retell(msgspec.json.decode(response.content, type=dict[str, str])["detail"]))
        except (msgspec.DecodeError, KeyError):
            return ArenaError(" ".join([answer, tr("Check the address.")]))
