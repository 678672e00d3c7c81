"""Serves the pages, and keeps a worker running beside them."""

import logging
import os
import socket
import subprocess
import sys
import threading
import warnings
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.handlers.wsgi import WSGIHandler
from django.db import connection
from django.template.loader import get_template
from waitress.server import BaseWSGIServer, create_server

from arena.errors import ArenaError
from arena.language import ENGLISH, tr
from arena.league.folder import locked
from arena.league.report.render import compile_templates
from arena.league.trust import TrustBots
from arena.runner import sandbox
from arena.runner.launch import PACKAGE, libraries
from arena.text import printable
from arena.web.accounts.people import first_path
from arena.web.contest.league_file import missing_sandbox, read_league_files
from arena.web.models import Assignment, Contest, house_league
from arena.web.no_room import MOST_REQUEST_MB, Channel
from arena.web.reference import reference

_THREADS = 16
_CONNECTIONS = 900
_OPEN_FILES = 4096
"""Room for those, and for the bots at the tables."""
_RESTART_SECONDS = 1


def serve(
    config: Path,
    *,
    host: str,
    port: int,
    trust_uploads: bool,
    trust_bots: TrustBots,
    jobs: int | None,
    cluster: str | None,
    say: Callable[[str], None],
) -> None:
    """Until it is interrupted. `open_site` comes first."""
    folder, public = settings.SITE_FOLDER, os.environ["ARENA_SITE_URL"]
    sandbox.check_hidden(folder, config)
    with ExitStack() as stack:
        try:
            stack.enter_context(locked(folder))
        except ArenaError:
            raise ArenaError(tr("Another `arena serve` is using {folder}. Stop it first.", folder=folder)) from None
        listener = stack.enter_context(listen(host, port))
        url = public or f"http://{_reachable_name(host)}:{listener.getsockname()[1]}"
        Contest.objects.update(url=url, trusts_uploads=trust_uploads)
        for trouble in read_league_files(config, trust_bots):
            say(trouble)
        server = page_server(listener, public)
        stack.enter_context(_worker(jobs, cluster, say))
        say(_greeting(Contest.objects.get()))
        threading.Thread(target=_warm_up, daemon=True).start()
        server.run()
        raise KeyboardInterrupt  # Waitress returns only when it has caught one.


def page_server(listener: socket.socket, public: str) -> BaseWSGIServer:
    logging.disable(logging.NOTSET)  # A page that fails leaves its traceback on stderr.
    if sys.platform != "win32":
        import resource

        limit, most = resource.getrlimit(resource.RLIMIT_NOFILE)
        if 0 <= limit < _OPEN_FILES:
            resource.setrlimit(resource.RLIMIT_NOFILE, (_OPEN_FILES if most < 0 else min(most, _OPEN_FILES), most))
    server = create_server(_application(), sockets=[listener], **_options(public))
    assert isinstance(server, BaseWSGIServer)  # It has one socket.
    server.channel_class = Channel
    return server


def _greeting(contest: Contest) -> str:
    places = {"title": printable(contest.title), "url": contest.url, "folder": settings.SITE_FOLDER}
    lines = [tr("{title} is at {url}/ and is kept in {folder}. Ctrl-C stops it.", **places)]
    if lack := missing_sandbox(contest, Assignment.objects.latest("id")):
        lines.append(
            tr(
                "Uploads are refused. {reason} If you trust every entrant, add --trust-uploads.",
                reason=lack,
            )
        )
    if path := first_path():
        lines.append(tr("To become its organiser, open {url}", url=contest.url + path))
    return "\n".join(lines)


def _application() -> WSGIHandler:
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "No directory at")  # Static files come from the packages.
        return WSGIHandler()


def _warm_up() -> None:
    """So that a class that arrives all at once does not wait for what is worked out only once."""
    for template in Path(__file__).with_name("templates").iterdir():
        get_template(template.name)
    compile_templates()
    reference(house_league(Assignment.objects.latest("id")))
    connection.close()


def _options(public: str) -> dict[str, Any]:
    options: dict[str, Any] = {
        "threads": _THREADS,
        "connection_limit": _CONNECTIONS,
        "asyncore_use_poll": True,
        "max_request_body_size": MOST_REQUEST_MB * 2**20,
        "ident": "arena",
    }
    if public.startswith("https:"):
        # Waitress speaks no TLS, so every request comes through the proxy, which says whose it is.
        options |= {"url_scheme": "https", "trusted_proxy": "*", "trusted_proxy_headers": {"x-forwarded-for"}}
    return options


def listen(host: str, port: int, remedy: str = "") -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno and error.errno > 0 else tr("no such address here")
        failure = tr("Cannot listen on {host}, port {port}: {cause}.", host=host, port=port, cause=cause)
        raise ArenaError(" ".join([failure, remedy or tr("Try another --port or --host.")])) from error


def _reachable_name(host: str) -> str:
    return socket.gethostname() if host in ("0.0.0.0", "::", "") else f"[{host}]" if ":" in host else host


@contextmanager
def _worker(jobs: int | None, cluster: str | None, say: Callable[[str], None]) -> Iterator[None]:
    """A worker that dies is replaced. Ctrl-C reaches it only through us."""
    command = [sys.executable, "-P", "-X", "utf8", "-m", "arena.web", str(jobs or ""), cluster or ""]
    # What the worker stores is for readers of every language.
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(_import_path()), "ARENA_LANG": ENGLISH}
    stop, (lifeline, our_end) = threading.Event(), os.pipe()

    def keep_running() -> None:
        while not stop.is_set():
            status = subprocess.call(command, stdin=lifeline, env=environment, start_new_session=True)
            if not stop.wait(_RESTART_SECONDS):
                say(tr("The worker ended with status {status}. Another takes over its jobs.", status=status))

    keeper = threading.Thread(target=keep_running, daemon=True)
    keeper.start()
    try:
        yield
    finally:
        stop.set()
        os.close(our_end)
        keeper.join()


def _import_path() -> list[str]:
    """The worker must run this very arena, and nothing from the league folder."""
    home, given = str(PACKAGE.parent), os.environ.get("PYTHONPATH")
    return [*([] if home in libraries() else [home]), *([given] if given else [])]
