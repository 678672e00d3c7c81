"""Plays matches on the workers of a Dask cluster. A spec carries its bots' files, so no disk is shared."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Collection, Iterator, Sequence
from concurrent.futures import Future
from contextlib import contextmanager
from typing import Any, TypeVar

from arena.errors import ArenaError, UsageError
from arena.league.match import ENGINE, MatchRecord, MatchSpec
from arena.league.referee import run_matches
from arena.league.workers.executors import Workers
from arena.runner import sandbox
from arena.runner.bot import Bot, SandboxMode

_T = TypeVar("_T")
_CONNECT_SECONDS = 10
_WORKER_SECONDS = 30


@contextmanager
def cluster_workers(
    address: str, mode: SandboxMode, strangers: Sequence[Bot], admit: Callable[[Sequence[Bot], str], None]
) -> Iterator[Workers]:
    """Dask itself plays a lost worker's matches again. `admit` hears what the workers lack, and may refuse."""
    try:
        import distributed
    except ImportError as error:
        raise UsageError("--cluster needs Dask. In arena's checkout, run: pip install '.[cluster]'") from error
    dask: Any = distributed
    try:
        if address.startswith(("tls:", "wss:")) and not dask.Security().get_connection_args("client")["ssl_context"]:
            raise ValueError("Dask's config names no certificates. Set them under distributed.comm.tls.")
        client = dask.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except Exception as error:  # Each of Dask's transports has errors of its own.
        raise ArenaError(f"Cannot reach a Dask scheduler at {address}: {error}") from error
    with _quiet(), client:
        try:
            client.wait_for_workers(1, timeout=_WORKER_SECONDS)
        except TimeoutError as error:
            raise ArenaError(f"The scheduler at {address} has no workers. Start one with `dask worker`.") from error
        with _explained():
            lacks = sorted(set(client.run(sandbox.check, mode).values()) - {""})
            workers = _ClusterWorkers(client, () if lacks else {bot.name for bot in strangers})
        if lacks:
            admit(strangers, " ".join(f"On a worker: {lack}" for lack in lacks))
        yield workers


def _run_on_worker(engine: str, specs: Sequence[MatchSpec], has_strangers: bool) -> list[MatchRecord]:
    if engine != ENGINE:
        raise ArenaError("A worker has another release of arena. Install the same one everywhere.")
    if has_strangers and (lack := sandbox.check("auto")):
        raise UsageError(
            f"A worker joined that cannot confine these bots, and it ran none of them. {lack} "
            "Stop that worker, and `arena resume` goes on from here."
        )
    return run_matches(specs)


async def _fetch(task: Awaitable[list[MatchRecord]]) -> list[MatchRecord]:
    return await task


class _ClusterWorkers(Workers):
    def __init__(self, client: Any, strangers: Collection[str]) -> None:
        """`strangers` names the bots that may run only in the full sandbox."""
        super().__init__(sum(client.nthreads().values()))
        self._strangers = strangers
        self._client = client

    def room(self) -> int:
        """The trip to a worker is longer than on one machine, so more matches wait their turn."""
        return 2 * self.jobs + 2

    def submit(self, specs: Sequence[MatchSpec]) -> Future[list[MatchRecord]]:
        """Not through Dask's own executor, whose futures never end if the scheduler dies while a result is fetched."""
        has_strangers = any(bot.name in self._strangers for spec in specs for bot in spec.seating)
        with _explained():
            task = self._client.submit(_run_on_worker, ENGINE, specs, has_strangers, pure=False)
            return asyncio.run_coroutine_threadsafe(_fetch(task), self._client.loop.asyncio_loop)

    def outcome(self, future: Future[_T]) -> _T:
        with _explained():
            return future.result()


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except ArenaError:
        raise
    except Exception as error:
        raise ArenaError(
            f"The cluster failed ({type(error).__name__}: {error}). Do its scheduler and workers have arena "
            "installed, and are they running? `arena resume` goes on from here."
        ) from error


@contextmanager
def _quiet() -> Iterator[None]:
    """Dask logs tracebacks when a connection closes. Whatever matters reaches us as an error."""
    log = logging.getLogger("distributed")
    level = log.level
    log.setLevel(logging.CRITICAL + 1)
    try:
        yield
    finally:
        log.setLevel(level)
