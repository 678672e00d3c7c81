"""Gives each of many bots' tasks to a worker."""

from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import as_completed
from typing import TypeVar

from arena.service.job import Job
from arena.workers.executors import Workers

_K = TypeVar("_K")
_T = TypeVar("_T")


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
