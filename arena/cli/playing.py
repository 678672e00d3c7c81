"""What `run` and `resume` share: choosing the workers, playing, and showing the results."""

import importlib
import shlex
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from functools import partial

import click

from arena.cli.options import check_sandbox, notice
from arena.cli.progress import ProgressBar, league_size
from arena.config.choice import conditions_of
from arena.config.resolved import write_resolved
from arena.errors import ArenaError
from arena.model.engine import ENGINE
from arena.model.league import League
from arena.runner import sandbox
from arena.schedule.scheduler import Scheduler
from arena.store.database import Store
from arena.store.logs import write_faults
from arena.text import count
from arena.workers.executors import Workers, cores, jobs_that_fit, local_workers
from arena.workers.inline import InlineWorkers


@contextmanager
def workers_for(league: League, jobs: int | None, cluster: str | None, debug: bool = False) -> Iterator[Workers]:
    if cluster:
        from arena.workers.cluster import cluster_workers

        with cluster_workers(cluster, league.sandbox, notice) as workers:
            yield workers
        return
    check_sandbox(league.sandbox)
    if debug:
        yield InlineWorkers()
        return
    fitting = jobs_that_fit(league)
    if fitting < (jobs or len(cores())):
        tables = count(fitting, "table")
        notice(f"If every bot used its memory_mb, memory would hold {tables} at once. --jobs sets how many.")
    with local_workers(jobs or max(1, min(len(cores()), fitting))) as workers:
        yield workers


def play(store: Store, league: League, workers: Workers, earlier: Store | None = None, debug: bool = False) -> None:
    write_resolved(league, store.folder)
    notice(f"{league.name}: {league_size(league, workers.jobs)}")
    notice(f"Results go to {store.folder}")
    if league.sandbox != "off" and sandbox.exposed(store.folder):
        notice("That folder is among the system's libraries, which bots may read. Use another --out.")
    try:
        with closing(ProgressBar(league, is_wanted=not debug)) as progress:
            Scheduler(store, workers, conditions_of(league, debug), progress, earlier, _preparations()).play(league)
    except KeyboardInterrupt:
        how = "" if debug else f" To go on: arena resume {shlex.quote(str(store.folder))}"
        notice(f"Finished matches are kept.{how}")
        raise
    finally:
        with suppress(OSError, ArenaError):  # On a full disk, the first error is the one to show.
            write_faults(store)


def _preparations() -> list[Callable[[], object]]:
    """Getting ready for `show` is a sixth of a short run, unless it happens while the workers play."""

    def compile_templates() -> None:
        from arena.report.page.build import compile_templates

        compile_templates()

    modules = ("arena.report.terminal", "arena.report.page.build")
    return [*(partial(importlib.import_module, module) for module in modules), compile_templates]


def show(store: Store) -> None:
    from arena.ranking.league import rank_league
    from arena.report.page.build import write_report
    from arena.report.terminal import render

    result = rank_league(store)
    try:
        click.echo(render(result, store.folder))
    finally:  # Also if the tables' reader has gone.
        notice(f"The report is {write_report(store, result)}")


def check_engine(store: Store) -> None:
    """New matches may join stored ones only if they are played in the same way."""
    if store.engine != ENGINE:
        how = "with --debug, and so without a clock" if store.engine.endswith("debug") else "by another release"
        raise ArenaError(
            f"{store.folder} was played {how}. Its results still open; to play it again, run its config.yaml."
        )
