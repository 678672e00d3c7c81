"""What every job has: someone to tell, workers to play on, and an end that leaves nothing running."""

import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Concatenate, ParamSpec, TypeVar

from arena.config.lookup import shipped
from arena.config.source import Config, file_of
from arena.errors import ArenaError, UsageError
from arena.model.bot import Bot
from arena.model.league import League
from arena.runner import machine, sandbox
from arena.runner.launcher import launching
from arena.service import trust
from arena.service.events import Listener, Notice, Progress
from arena.service.trust import TrustBots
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
    def __init__(self, listener: Listener | None, trust_bots: TrustBots = False) -> None:
        self.emit: Listener = listener or (lambda event: None)
        self._trust_bots = trust_bots

    def notice(self, text: str) -> None:
        _log.info("%s", printable(text))
        self.emit(Notice(printable(text)))

    def advance(self, task: str, done: int, total: int, so_far: object = None) -> None:
        self.emit(Progress(task, done, total, done / max(1, total), so_far))

    def check_sandbox(self, league: League, doubted: Sequence[Bot] = (), run: Path | None = None) -> None:
        """If this machine lacks part of it, say so, and refuse unless the user trusts the `doubted` bots."""
        if lack := sandbox.check(league.sandbox):
            self._admit(trust.strangers(doubted, run), lack)

    def _admit(self, strangers: Sequence[Bot], lack: str) -> None:
        if strangers:
            trust.get_consent(strangers, lack, self._trust_bots)
        if not (strangers and callable(self._trust_bots)):  # The question has said it.
            self.notice(lack)

    @contextmanager
    def workers(
        self,
        league: League,
        jobs: int | None,
        cluster: str | None = None,
        debug: bool = False,
        bots: Sequence[Bot] = (),
        *,
        are_named: bool = False,
        run: Path | None = None,
    ) -> Iterator[Workers]:
        """For the league's bots and `bots`. If one is the caller's own function, all play in this process.

        `are_named` says that an author has named them, which needs no other yes. `run` is the stored run that has them.
        """
        doubted = () if are_named else (*league.bots, *bots)
        jobs = None if jobs is None else argument("jobs", jobs, read_whole, 1, MOST_JOBS)
        if cluster:
            from arena.workers.cluster import cluster_workers

            strangers = trust.strangers(doubted, run) if league.sandbox == "auto" else []
            with cluster_workers(cluster, league.sandbox, strangers, self._admit) as workers:
                yield workers
            return
        self.check_sandbox(league, doubted, run)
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
def new_job(listener: Listener | None = None, trust_bots: TrustBots = False) -> Iterator[Job]:
    with explained(), launching():
        yield Job(listener, trust_bots)


def check_hidden(league: League, config: Config | None, *paths: Path) -> None:
    """No bot may be able to read the league file, a rival or these paths. What comes with arena is no secret."""
    if league.sandbox != "off":
        file = file_of(config)
        sources = [*([file] if file else []), *(Path(bot.place) for bot in league.bots if bot.place)]
        ours = {shipped(part).resolve() for part in ("bots", "configs")}
        sandbox.check_hidden(*paths, *(path for path in sources if ours.isdisjoint(path.parents)))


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
