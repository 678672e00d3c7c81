"""Plays a league, or the rest of one, and says how far it has come."""

import os
from collections import defaultdict
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from pathlib import Path

from msgspec import structs

from arena.errors import ArenaError, UsageError
from arena.language import retell, tr, tr_later, trn
from arena.league.authors import remember_authors
from arena.league.config.bots import BotChoice, find_bot
from arena.league.config.choice import conditions_of
from arena.league.config.document import Config
from arena.league.config.file import LeagueFile, check_playable, with_seed
from arena.league.config.resolved import write_resolved
from arena.league.folder import RESULTS, locked, new_run
from arena.league.job import Job, Listener, Progress, check_hidden, new_job
from arena.league.match import ENGINE
from arena.league.model import Disqualification, League
from arena.league.ranking.overall import rank_league
from arena.league.results import Run, run_folder
from arena.league.schedule.matches import count_matches, is_given_a_table, league_size, match_seconds
from arena.league.schedule.scheduler import Scheduler
from arena.league.store import Store, write_faults
from arena.league.trust import TrustBots, remember_run
from arena.league.workers.executors import Workers
from arena.league.workers.inline import has_functions
from arena.runner.bot import SeatRecord
from arena.runner.system import program

_NOT_RESUMABLE = {
    "debug": tr_later(
        "{folder} was played with --debug, which has no clock, so it can be neither resumed nor reused. "
        "Its results still open; to play it again, use `arena run` with its config.yaml."
    ),
    "functions": tr_later(
        "{folder} was played with functions from the caller's process, which a run cannot store, "
        "so it can be neither resumed nor reused. Its results still open; to play it again, call arena.run again."
    ),
    "": tr_later(
        "{folder} was played by another release, so it can be neither resumed nor reused. "
        "Its results still open; to play it again, use `arena run` with its config.yaml."
    ),
}
"""By what follows the engine's number in its store."""
_MOST_OF_THE_TIME = 0.6
"""Well over half, so that neither of two equally slow bots is singled out."""


def run(
    league: Config,
    *,
    out: str | os.PathLike[str] | None = None,
    jobs: int | None = None,
    seed: str | int | None = None,
    gauntlet: BotChoice | None = None,
    reuse: str | os.PathLike[str] | None = None,
    cluster: str | None = None,
    debug: bool = False,
    trust_bots: TrustBots = False,
    progress: Listener | None = None,
) -> Run:
    """Play a league, store it, and write its report.

    Args:
        league: The path of a league file, or a dict of the same shape. Among its `bots`, a dict may also have your own
            `play` functions and classes. These play in this process, on one core and with no clock or sandbox,
            and such a run can be neither resumed nor reused.
        out: The folder for the run. By default a new one in `results/`.
        jobs: How many cores play matches. By default all, if memory allows.
        seed: Takes the place of the league's own. The same seed gives the same cards.
        gauntlet: Play only this bot's tables. It is a name in the league, or a bot that is to join it.
        reuse: The folder of an earlier run, whose seed and matches are taken over.
        cluster: The address of a Dask scheduler, whose workers then play the matches.
        debug: Play without a clock, and let the bots' `print` and `breakpoint()` use the terminal.
        trust_bots: Whether others' bots may run where the full sandbox is lacking, or a function that is asked that.
        progress: Is called with each `Notice` and `Progress`.
    """
    with new_job(progress, trust_bots) as job, ExitStack() as stack:
        if debug and cluster:
            raise UsageError(tr("--debug needs this terminal, so it cannot go with --cluster."))
        file = LeagueFile(league, takes_functions=True)
        loaded = with_seed(file.league, seed)
        for text in file.entries.skip_notices():
            job.notice(text)
        if gauntlet is not None:
            loaded = _with_gauntlet(loaded, gauntlet, file)
        check_playable(loaded, file.name)
        check_hidden(loaded, file.path, Path(out or RESULTS))
        earlier = None if reuse is None else stack.enter_context(Store(run_folder(reuse)))
        if earlier:
            _check_reusable(earlier)
            check_hidden(loaded, None, earlier.folder)
            if seed is not None and loaded.seed != earlier.league.seed:
                raise UsageError(tr("--reuse takes over the earlier run's seed, and --seed gives another. Drop one."))
            loaded = structs.replace(loaded, seed=earlier.league.seed)
            job.notice(tr("The seed is that of {folder}, in place of any in the config.", folder=earlier.folder))
        with job.workers(loaded, jobs, cluster, debug=debug) as workers:
            folder = stack.enter_context(new_run(loaded.name, None if out is None else Path(out)))
            store = stack.enter_context(Store.create(folder, loaded, _engine(loaded, debug=debug)))
            remember_run(folder, loaded.bots)
            remember_authors(folder, loaded.bots)
            play_league(job, store, loaded, workers, earlier, debug=debug)
        return _with_report(folder)


def resume(
    folder: str | os.PathLike[str] | None = None,
    *,
    jobs: int | None = None,
    cluster: str | None = None,
    trust_bots: TrustBots = False,
    progress: Listener | None = None,
) -> Run:
    """Finish an interrupted run, and write its report.

    Args:
        folder: The run's folder. By default the latest in `results/`.
        jobs: How many cores play matches. By default all, if memory allows.
        cluster: The address of a Dask scheduler, whose workers then play the matches.
        trust_bots: Whether others' bots may run where the full sandbox is lacking, or a function that is asked that.
        progress: Is called with each `Notice` and `Progress`.
    """
    with new_job(progress, trust_bots) as job, Store(run_folder(folder)) as store, locked(store.folder):
        check_engine(store)
        rank_league(store)  # A damaged run is refused before anything is written.
        league = store.league_with_files()
        check_hidden(league, None, store.folder)
        with job.workers(league, jobs, cluster, run=store.folder) as workers:
            play_league(job, store, league, workers)
        return _with_report(store.folder)


def play_league(
    job: Job, store: Store, league: League, workers: Workers, earlier: Store | None = None, *, debug: bool = False
) -> None:
    """Play every match that the store lacks, or copy it from `earlier`. The caller holds the folder's lock."""
    write_resolved(league, store.folder)
    job.notice(_size_text(league, workers.jobs))
    job.notice(tr("Results go to {folder}", folder=store.folder))
    try:
        conditions, watcher = conditions_of(league, debug=debug), LeagueProgress(league, job)
        Scheduler(league, conditions, store, workers, watcher, earlier=earlier).play()
    except KeyboardInterrupt:
        if store.engine == ENGINE:
            folder = program.quoted(str(store.folder))
            job.notice(tr("Finished matches are kept. To go on: arena resume {folder}", folder=folder))
        else:
            job.notice(tr("Finished matches are kept."))
        raise
    finally:
        with suppress(OSError, ArenaError):  # On a full disk, the first error is the one to show.
            write_faults(store)


def check_engine(store: Store) -> None:
    """New matches may join stored ones only if they are played in the same way."""
    _check_reusable(store)
    league = store.league_with_files()
    given = {(v.name, bot.name) for v in league.variants for bot in league.bots if is_given_a_table(bot, v.rules)}
    for match in store.all_seats() if given else ():
        for seat in match.seats:
            if seat.sandbox is None and (match.variant, seat.bot) in given:  # Both came with the same release.
                raise ArenaError(
                    tr(
                        "{folder} cannot be resumed: {bot} played {variant} without the table for its rules, which it "
                        "now gets. Its results still open; "
                        "to finish it, use `arena run` with its config.yaml and --reuse.",
                        folder=store.folder,
                        bot=seat.bot,
                        variant=match.variant,
                    )
                )


class LeagueProgress:
    """Turns what the scheduler tells into a job's events.

    A match that was already stored took no time, and so adds nothing to the share that is done.
    """

    def __init__(self, league: League, job: Job) -> None:
        self._job = job
        self._name = league.name
        self._costs = {variant.name: match_seconds(variant) for variant in league.variants}
        self._left = {variant.name: count_matches(league, variant) for variant in league.variants}
        self._done = 0
        self._spent = 0.0
        """By the estimates for quick bots."""
        self._thinking: dict[str, float] = defaultdict(float)
        """Each bot's seconds in the new matches, unless it is out."""

    def disqualified(self, out: Disqualification) -> None:
        self._thinking.pop(out.bot, None)
        self._job.notice(
            tr("{bot} is out of {variant}: {reason}", bot=out.bot, variant=out.variant, reason=retell(out.reason))
        )

    def reinstated(self, variant: str, bot: str) -> None:
        self._job.notice(
            tr("{bot} is back in {variant}: the matches that put it out no longer count.", bot=bot, variant=variant)
        )

    def planned_again(self, variant: str, matches: int) -> None:
        self._job.notice(
            trn(
                "{variant} is planned again, which takes {n:,} more match.",
                "{variant} is planned again, which takes {n:,} more matches.",
                matches,
                variant=variant,
            )
        )

    def reused(self, variant: str, copied: int, matches: int) -> None:
        self._job.notice(
            trn(
                "{variant}: reused {copied:,} of {n:,} match.",
                "{variant}: reused {copied:,} of {n:,} matches.",
                matches,
                variant=variant,
                copied=copied,
            )
        )

    def planned(self, variant: str, matches: int) -> None:
        self._left[variant] = matches

    def played(self, variant: str, seats: Sequence[SeatRecord], *, is_new: bool) -> None:
        self._left[variant] -= 1
        self._done += 1
        if is_new:
            self._spent += self._costs[variant]
            for seat in seats:
                self._thinking[seat.bot] += seat.seconds
        to_come = sum(self._costs[name] * matches for name, matches in self._left.items())
        share = self._spent / (self._spent + to_come) if to_come else 1.0
        total = self._done + sum(self._left.values())
        self._job.emit(Progress(self._name, self._done, total, share, slow_bot=self._slow_bot()))

    def _slow_bot(self) -> str | None:
        most = _MOST_OF_THE_TIME * (self._spent + sum(self._thinking.values()))
        return next((bot for bot, seconds in self._thinking.items() if seconds > most), None)


def _size_text(league: League, jobs: int) -> str:
    size = league_size(league)
    parts = [
        trn("{n:,} bot", "{n:,} bots", len(league.bots)),
        trn("{n:,} match", "{n:,} matches", size.matches),
        trn("{n:,} round", "{n:,} rounds", size.rounds),
        trn("on {n:,} job", "on {n:,} jobs", jobs),
    ]
    text = f"{league.name}: {', '.join(parts)}"
    seconds = size.seconds / jobs
    text += "." if seconds < 120 else f": {_cost_text(seconds, size.megabytes)}"
    if any(variant.final for variant in league.variants):
        text += " " + tr("A final adds what it needs.")
    return text


def _cost_text(seconds: float, megabytes: int) -> str:
    if seconds < 7200:
        return trn(
            "roughly {n:,} minute with quick bots, and {size:,} MB.",
            "roughly {n:,} minutes with quick bots, and {size:,} MB.",
            round(seconds / 60),
            size=megabytes,
        )
    return trn(
        "roughly {n:,} hour with quick bots, and {size:,} MB.",
        "roughly {n:,} hours with quick bots, and {size:,} MB.",
        round(seconds / 3600),
        size=megabytes,
    )


def _engine(league: League, *, debug: bool) -> str:
    if has_functions(league.bots):
        return f"{ENGINE}-functions"
    return f"{ENGINE}-debug" if debug else ENGINE


def _check_reusable(store: Store) -> None:
    if store.engine != ENGINE:
        refusal = _NOT_RESUMABLE.get(store.engine.partition("-")[2], _NOT_RESUMABLE[""])
        raise ArenaError(tr(refusal, folder=store.folder))


def _with_report(folder: Path) -> Run:
    finished = Run(folder)
    finished.report()
    return finished


def _with_gauntlet(league: League, wanted: BotChoice, file: LeagueFile) -> League:
    """A bot from outside joins the league, in the place of any that has its name."""
    bots = {bot.name: bot for bot in league.bots}
    chosen = bots[wanted] if isinstance(wanted, str) and wanted in bots else find_bot(wanted, file)
    bots[chosen.name] = chosen
    return structs.replace(league, bots=tuple(bots[name] for name in sorted(bots)), gauntlet=chosen.name)
