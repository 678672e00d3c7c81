"""What every job has: someone to tell, workers to play on, and an end that leaves nothing running."""

import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Concatenate, ParamSpec, TypeVar

from arena.errors import ArenaError, UsageError
from arena.model.bot import Bot
from arena.model.league import League, Variant
from arena.report.solve_text import missing_tables
from arena.runner import machine, sandbox
from arena.runner.launcher import launching
from arena.service.events import Listener, Notice, Progress
from arena.text import count, printable
from arena.values import read_whole
from arena.workers.executors import Workers, jobs_that_fit, local_workers
from arena.workers.inline import InlineBot, InlineWorkers

MOST_JOBS = 1024
_P = ParamSpec("_P")
_T = TypeVar("_T")

_log = logging.getLogger("arena")
_log.addHandler(logging.NullHandler())


class Job:
    def __init__(self, listener: Listener | None) -> None:
        self.emit: Listener = listener or (lambda event: None)

    def notice(self, text: str) -> None:
        _log.info("%s", printable(text))
        self.emit(Notice(printable(text)))

    def advance(self, task: str, done: int, total: int, so_far: object = None) -> None:
        self.emit(Progress(task, done, total, done / max(1, total), so_far))

    def check_sandbox(self, league: League) -> None:
        """Say if this machine lacks part of it, or refuse if it is required."""
        if warning := sandbox.check(league.sandbox):
            self.notice(warning)

    def check_tables(self, bots: Sequence[Bot], variants: Sequence[Variant]) -> None:
        """Say if a copy of nash lacks the table for some of these rules."""
        for text in missing_tables(bots, variants):
            self.notice(text)

    @contextmanager
    def workers(
        self,
        league: League,
        jobs: int | None,
        cluster: str | None = None,
        debug: bool = False,
        bots: Sequence[Bot] = (),
    ) -> Iterator[Workers]:
        """If one of `bots` is the caller's own function, the matches are played in this process."""
        jobs = None if jobs is None else argument("jobs", jobs, read_whole, 1, MOST_JOBS)
        if cluster:
            from arena.workers.cluster import cluster_workers

            with cluster_workers(cluster, league.sandbox, self.notice) as workers:
                yield workers
            return
        self.check_sandbox(league)
        if debug or any(isinstance(bot, InlineBot) for bot in bots):
            yield InlineWorkers()
            return
        for text in machine.notices():
            self.notice(text)
        cores, fitting = machine.usable_cores(), jobs_that_fit(league)
        if fitting < (jobs or cores):
            tables = count(fitting, "table")
            self.notice(f"If every bot used its memory_mb, memory would hold {tables} at once. --jobs sets how many.")
        has_builds = any(bot.build for bot in (*league.bots, *bots))
        with local_workers(league, jobs or max(1, min(cores, fitting)), has_builds) as workers:
            yield workers


@contextmanager
def new_job(listener: Listener | None = None) -> Iterator[Job]:
    with explained(), launching():
        yield Job(listener)


@contextmanager
def explained() -> Iterator[None]:
    """Whatever the system refuses comes out as an `ArenaError`."""
    try:
        yield
    except BrokenPipeError:  # The reader of the caller's output has left, which is the caller's to judge.
        raise
    except OSError as error:
        raise ArenaError(f"{error.strerror or error}{f': {error.filename}' if error.filename else ''}.") from error


def argument(
    key: str, value: object, reader: Callable[Concatenate[str, object, _P], _T], *args: _P.args, **kwargs: _P.kwargs
) -> _T:
    """A caller's argument, read as a league file would read it. `reader` is one of `arena.values`."""
    try:
        return reader(key, value, *args, **kwargs)
    except ValueError as error:
        raise UsageError(str(error)) from None
