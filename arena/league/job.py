"""What every job has: someone to tell, workers to play on, a result, and an end that leaves nothing running."""

import logging
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import as_completed
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Concatenate, ParamSpec, TypeVar

import msgspec

from arena.errors import UsageError, refused
from arena.language import trn
from arena.league import trust
from arena.league.model import League
from arena.league.trust import TrustBots
from arena.league.workers.executors import Workers, jobs_that_fit, local_workers, processes_for_a_job
from arena.league.workers.inline import InlineWorkers, has_functions
from arena.runner import machine, sandbox
from arena.runner.bot import Bot
from arena.runner.house import shipped
from arena.runner.launcher import launching
from arena.tables import TextTable, html_tables
from arena.text import printable
from arena.values import read_whole

MOST_JOBS = 1024
_P = ParamSpec("_P")
_T = TypeVar("_T")
_K = TypeVar("_K")
_log = logging.getLogger("arena")
_log.addHandler(logging.NullHandler())


@dataclass(frozen=True, slots=True)
class Notice:
    """Something that a person should read, in one line."""

    text: str

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True, slots=True)
class Progress:
    """`done` of the `total` steps of a task are over. The total changes when a plan does."""

    task: str
    done: int
    total: int
    share: float
    """From 0 to 1: about how much of the task's time has passed."""
    so_far: Any = None
    """Where a job has one, what it has found by now: a duel's result, or the latest step of a check."""
    slow_bot: str | None = None
    """In a league, the bot that has taken most of the time so far, if one has."""


Listener = Callable[[Notice | Progress], object]


class Result:
    """`str` gives what the command prints, and a notebook shows tables."""

    __slots__ = ()

    def to_dict(self) -> dict[str, Any]:
        """What the command prints with `--format json`."""
        return as_json(self)

    def _tables(self) -> dict[str, TextTable]:
        """By their captions."""
        raise NotImplementedError

    def _repr_html_(self) -> str:
        return html_tables(self._tables())


class Job:
    """One call of a public function. Make it with `new_job`."""

    def __init__(self, listener: Listener | None, trust_bots: TrustBots = False) -> None:
        self.emit: Listener = listener or (lambda event: None)
        self._trust_bots = trust_bots

    def notice(self, text: str) -> None:
        _log.info("%s", printable(text))
        self.emit(Notice(printable(text)))

    def advance(self, task: str, done: int, total: int, so_far: object = None) -> None:
        self.emit(Progress(task, done, total, done / max(1, total), so_far))

    def check_sandbox(self, league: League, to_vet: Sequence[Bot] = (), run: Path | None = None) -> None:
        """If this machine lacks part of it, say so, and refuse unless the user trusts the `to_vet` bots."""
        if lack := sandbox.check(league.sandbox):
            self._admit(trust.strangers(to_vet, run), lack)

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
        to_vet = () if are_named else (*league.bots, *bots)
        jobs = None if jobs is None else argument("jobs", jobs, read_whole, 1, MOST_JOBS)
        is_inline = has_functions((*league.bots, *bots))
        if cluster and is_inline:
            raise UsageError("A function plays in this process, so it cannot go with a cluster. Put it in a file.")
        if cluster:
            from arena.league.workers.cluster import cluster_workers

            strangers = trust.strangers(to_vet, run) if league.sandbox == "auto" else []
            with cluster_workers(cluster, league.sandbox, strangers, self._admit) as workers:
                yield workers
            return
        self.check_sandbox(league, to_vet, run)
        if debug or is_inline:
            yield InlineWorkers(processes_for_a_job(league, jobs=1))
            return
        for text in machine.notices():
            self.notice(text)
        cores, fitting = machine.usable_cores(), jobs_that_fit(league)
        if fitting < (jobs or cores):
            self.notice(
                trn(
                    "If every bot used its memory_mb, memory would hold {n:,} table at once. --jobs sets how many.",
                    "If every bot used its memory_mb, memory would hold {n:,} tables at once. --jobs sets how many.",
                    fitting,
                )
            )
        has_builds = any(bot.build for bot in (*league.bots, *bots))
        with local_workers(league, jobs or max(1, min(cores, fitting)), has_builds) as workers:
            yield workers

    def _admit(self, strangers: Sequence[Bot], lack: str) -> None:
        if strangers:
            trust.get_consent(strangers, lack, self._trust_bots)
        if not (strangers and callable(self._trust_bots)):  # The question has said it.
            self.notice(lack)


@contextmanager
def new_job(listener: Listener | None = None, trust_bots: TrustBots = False) -> Iterator[Job]:
    """When the block ends, so has every process that the job started."""
    with explained(), launching():
        yield Job(listener, trust_bots)


def check_hidden(league: League, file: Path | None, *paths: Path) -> None:
    """No bot may be able to read the league file, a rival or these paths. What comes with arena is no secret."""
    if league.sandbox != "off":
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
        raise refused(error) from error


def argument(
    key: str, value: object, reader: Callable[Concatenate[str, object, _P], _T], *args: _P.args, **kwargs: _P.kwargs
) -> _T:
    """A caller's argument, read as a league file would read it. `reader` is one of `arena.values`."""
    try:
        return reader(key, value, *args, **kwargs)
    except ValueError as error:
        raise UsageError(str(error)) from None


def as_they_end(job: Job, task: str, workers: Workers, calls: Mapping[_K, Callable[[], _T]]) -> Iterator[tuple[_K, _T]]:
    """Not in order, so that a bot that hangs keeps only one worker waiting."""
    keys = {workers.call(call): key for key, call in calls.items()}
    job.advance(task, 0, len(calls))
    try:
        for done, future in enumerate(as_completed(keys), 1):
            yield keys.pop(future), workers.outcome(future)
            job.advance(task, done, len(calls))
    finally:
        for future in keys:
            future.cancel()


def as_json(record: object) -> dict[str, Any]:
    """Just what a reader of the JSON would get: lists, for one, and no tuples."""
    data: dict[str, Any] = msgspec.json.decode(msgspec.json.encode(record))
    return data
