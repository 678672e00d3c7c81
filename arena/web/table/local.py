"""`arena play --browser`: the table alone, for whoever is at this machine.

It is a site with no accounts, in the user's cache folder. The same command in the same folder finds its games again.
"""

import itertools
import os
import shutil
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

import msgspec
from msgspec import structs

from arena.cache import cache_folder
from arena.coach.play import league_to_play
from arena.errors import ArenaError
from arena.language import tr
from arena.league.job import Listener, new_job
from arena.league.model import League
from arena.league.schedule.matches import derive
from arena.league.trust import placeless
from arena.runner import sandbox
from arena.runner.snapshot import sha256
from arena.runner.system import program
from arena.web.database import open_site
from arena.web.folder import require_extra

USUAL_PORT = 8075
_HOST = "127.0.0.1"
_KEPT_SECONDS = 30 * 24 * 3600


def play_in_browser(
    bots: Sequence[str],
    *,
    config: Path | None,
    variant: str | None,
    seed: str | None,
    port: int | None,
    say: Callable[[str], None],
    progress: Listener,
) -> None:
    """Until it is interrupted."""
    require_extra()
    with new_job(progress) as job:
        league = league_to_play(bots, config, variant, seed)
        job.check_sandbox(league)
        with _own_folder(derive(os.fsencode(Path.cwd()), repr((bots, config, variant)))[:16]) as folder:
            if league.sandbox != "off":
                sandbox.check_hidden(folder)
            open_site(folder, is_local_table=True)
            _keep(league)
            _serve(port, say)


@contextmanager
def _own_folder(name: str) -> Iterator[Path]:
    """A second such command that runs at the same time gets another. Those that are long unused are removed."""
    (home := cache_folder() / "tables").mkdir(mode=0o700, parents=True, exist_ok=True)
    for old in home.iterdir():
        with suppress(OSError), program.try_lock(old) as is_free:
            if is_free and max(path.stat().st_mtime for path in (old, *old.rglob("*"))) < time.time() - _KEPT_SECONDS:
                shutil.rmtree(old)
    for number in itertools.count():
        (folder := home / f"{name}-{number}").mkdir(exist_ok=True)
        with program.try_lock(folder) as has_it:
            if has_it:
                yield folder
                return


def _keep(league: League) -> None:
    """The command's bots are this site's house bots."""
    from arena.web.models import Assignment, LeagueCopy

    packed = msgspec.msgpack.encode(structs.replace(league, bots=tuple(map(placeless, league.bots))))
    fields = {"digest": sha256(packed), "packed": packed}
    LeagueCopy.objects.update_or_create(assignment=Assignment.objects.get(), defaults=fields)


def _serve(port: int | None, say: Callable[[str], None]) -> None:
    from arena.web.server import listen, page_server

    try:
        listener = listen(_HOST, USUAL_PORT if port is None else port, remedy=tr("Try another --port."))
    except ArenaError:
        if port is not None:
            raise
        listener = listen(_HOST, 0)
    with listener:
        server = page_server(listener, "")
        address = f"http://{_HOST}:{listener.getsockname()[1]}/play/"
        say(tr("Your table is at {address} in a browser here. Ctrl-C closes it.", address=address))
        server.run()
    raise KeyboardInterrupt  # Waitress returns only when it has caught one.
