"""The ladder's job. It follows its assignment for as long as anything is left to play, and publishes as it goes.

An assignment's ladder is one run, changed in place. Its board in the database is what the pages show, so a frozen
ladder is simply one that is not published again. The job can be cut off anywhere: matches are found by their keys.
"""

import math
import shutil
import time
from contextlib import closing
from dataclasses import dataclass, field
from datetime import timedelta
from functools import cached_property
from pathlib import Path

from django.conf import settings
from django.db import transaction
from django.db.models import Max
from django.utils import timezone
from msgspec import structs

from arena.league.folder import CONFIG_FILE, LOGS, SNAPSHOTS
from arena.league.ladder.lanes import Lanes
from arena.league.ladder.tables import MOST_WHO_ALL_MEET, Ladder, ladder_league
from arena.league.match import ENGINE, MatchRecord
from arena.league.model import League
from arena.league.ranking.overall import LeagueResult
from arena.league.store import Store
from arena.runner.bot import Bot
from arena.web.contest import queue
from arena.web.contest.board import board_of, current_ladder, stored_fields
from arena.web.contest.league_file import bot_of, league_with, playing_entries, site_job
from arena.web.contest.runs import holds_run, jobs_beside_a_site, league_digest
from arena.web.folder import try_steady
from arena.web.models import Assignment, Entrant, Entry, Placing, QueuedJob, SiteRun, house_league

_POLL_SECONDS = 0.1
_PUBLISH_SECONDS = 20
"""Standings are published as soon as a bot has its rank, and otherwise this long after a match."""
_MOST_REMEMBERED = 4
_ONE_PLACING = timedelta(hours=1)
"""In a large field, others' uploads add to a bot's history only this often, or all of them would."""


@dataclass(slots=True)
class _Memory:
    """What the worker keeps of a ladder between two jobs. It holds for as long as the run has that digest."""

    digest: str
    ladder: Ladder = field(default_factory=Ladder)
    bots: dict[tuple[int, str], Bot] = field(default_factory=dict)
    """By a version's id, and its entrant's name."""


@dataclass(frozen=True)
class _Wanted:
    """What the ladder should show, at one revision of its assignment."""

    revision: int
    league: League
    entries: list[Entry]
    later: list[str]
    short: list[str]
    digest: str

    @cached_property
    def entrants(self) -> dict[str, int]:
        return {entry.entrant.name: entry.entrant_id for entry in self.entries}

    def is_shown_by(self, run: SiteRun) -> bool:
        if not run.finished or (run.digest, run.entrants) != (self.digest, self.entrants):
            return False
        return (board_of(run).later, board_of(run).short) == (self.later, self.short)


_memories: dict[Path, _Memory] = {}


def update_ladder(queued: QueuedJob, jobs: int | None, cluster: str | None) -> None:
    assignment = Assignment.objects.get(pk=queued.assignment_id)
    run = current_ladder(assignment) or assignment.runs.get_or_create(kind=SiteRun.Kind.LADDER)[0]
    assignment.runs.filter(kind=SiteRun.Kind.LADDER).exclude(pk=run.pk).delete()
    row, memory = SiteRun.objects.filter(pk=run.pk), _memories.pop(run.folder, None)
    if assignment.frozen_at and run.finished:
        row.update(revision=assignment.revision)
        return
    if memory is None or memory.digest != run.digest or not holds_run(run.folder):
        memory = _Memory(run.digest)
    wanted = _wanted(assignment, memory)
    if assignment.is_over and holds_run(run.folder) and wanted.is_shown_by(run):  # To read it all takes seconds.
        row.update(revision=assignment.revision)
        return
    jobs = jobs or jobs_beside_a_site(wanted.league)
    with site_job() as job, _store_of(run, wanted.league) as store:
        _Update(queued, run, store, memory, wanted, Lanes(job, memory.ladder, jobs, cluster)).play()
        store.shrink()
    _memories[run.folder] = memory
    for folder in list(_memories)[:-_MOST_REMEMBERED]:
        _memories.pop(folder, None)


def _wanted(assignment: Assignment, memory: _Memory) -> _Wanted:
    """Whatever changes after `assignment` was read raises its revision again."""
    entries = list(playing_entries(assignment))
    keys = [(entry.playing_id or 0, entry.entrant.name) for entry in entries]
    memory.bots = {key: memory.bots.get(key) or structs.replace(bot_of(key[0]), name=key[1]) for key in keys}
    league = ladder_league(league_with(assignment, list(memory.bots.values())))
    played = {variant.name for variant in league.variants}
    others = [variant for variant in house_league(assignment).variants if variant.name not in played]
    short = [variant.name for variant in others if variant.rules.seats > len(league.bots)]
    later = [variant.name for variant in others if variant.name not in short]
    return _Wanted(assignment.revision, league, entries, later, short, league_digest(league))


def _store_of(run: SiteRun, league: League) -> Store:
    """A ladder keeps nothing but its store, though one that an earlier release made had more."""
    run.folder.mkdir(exist_ok=True)
    (run.folder / CONFIG_FILE).unlink(missing_ok=True)
    for name in (SNAPSHOTS, LOGS):
        shutil.rmtree(run.folder / name, ignore_errors=True)
    if holds_run(run.folder):
        return Store(run.folder)
    return Store.create(run.folder, structs.replace(league, bots=()), ENGINE)


class _Update:
    def __init__(
        self, queued: QueuedJob, run: SiteRun, store: Store, memory: _Memory, wanted: _Wanted, lanes: Lanes
    ) -> None:
        self._queued = queued
        self._run = run
        self._row = SiteRun.objects.filter(pk=run.pk)
        self._store = store
        self._memory = memory
        self._ladder = memory.ladder
        self._wanted = wanted
        self._lanes = lanes
        self._played = 0
        self._is_stale = False
        """The board is behind what has been played."""
        self._is_urgent = False
        self._awaited: set[str] = set()
        """The bots whose rank is news."""
        self._reported = self._not_before = time.monotonic()
        self._due = math.inf

    def play(self) -> None:
        lanes, finished = self._lanes, list[MatchRecord]()
        with closing(lanes):
            self._follow(self._wanted)
            while True:
                assignment = Assignment.objects.get(pk=self._queued.assignment_id)
                if assignment.frozen_at and self._run.finished:
                    self._row.update(revision=assignment.revision)
                    return
                if assignment.revision != self._wanted.revision:
                    self._follow(_wanted(assignment, self._memory))
                if finished and not self._keep(finished):
                    continue
                lanes.settle()
                lanes.start()
                self._report()
                if self._is_due(is_frozen=bool(assignment.frozen_at)):
                    self._publish()
                if not (lanes.matches_left or self._is_stale):
                    return
                finished = lanes.finished(_POLL_SECONDS)

    def _follow(self, wanted: _Wanted) -> None:
        self._wanted, ladder, lanes = wanted, self._ladder, self._lanes
        self._run = run = self._row.get()
        ladder.follow(self._store, wanted.league)
        lanes.provisional |= ladder.newcomers(self._store) | (board_of(run).provisional if run.finished else set())
        self._awaited |= lanes.provisional & ladder.bots.keys()
        lanes.review()
        self._is_stale |= not wanted.is_shown_by(run) or bool(lanes.matches_left)
        self._is_urgent |= not run.entrants.keys() <= wanted.entrants.keys()
        if not self._is_stale:
            self._row.update(revision=wanted.revision)
        self._report()
        queue.absorb(self._queued, wanted.revision)

    @transaction.atomic
    def _keep(self, matches: list[MatchRecord]) -> bool:
        """In a transaction, so that no match of an entrant is stored once they are deleted."""
        if not Assignment.objects.filter(pk=self._queued.assignment_id, revision=self._wanted.revision).exists():
            return False
        unplaced = [name for name in self._lanes.provisional if self._ladder.paces[name].is_slow]
        unplaced = [name for name in unplaced if not self._ladder.is_placed(name)]
        self._ladder.keep(self._store, matches)
        self._lanes.review()
        self._played += len(matches)
        self._due = min(self._due, time.monotonic() + _PUBLISH_SECONDS)
        self._is_stale = True
        self._is_urgent |= any(map(self._ladder.is_placed, unplaced))
        return True

    def _report(self) -> None:
        entrants = self._wanted.entrants
        queue.hold_feedback(self._queued, {entrants[name] for name in self._lanes.hurried() if name in entrants})
        if time.monotonic() > self._reported + 1:
            self._reported = time.monotonic()
            queue.advance(self._queued, self._played / max(1, self._played + self._lanes.matches_left))

    def _is_due(self, *, is_frozen: bool) -> bool:
        """A ladder that was frozen before it had a board gets one, but only a whole one."""
        if not self._is_stale or not self._lanes.matches_left:
            return self._is_stale
        is_news = self._is_urgent or not self._awaited <= self._lanes.provisional
        return (is_news or time.monotonic() > self._due) and time.monotonic() > self._not_before and not is_frozen

    def _publish(self) -> None:
        """Ranking gets a third of the time at most. A backup that is being taken puts it off."""
        began, wanted, lanes = time.monotonic(), self._wanted, self._lanes
        with try_steady(settings.SITE_FOLDER) as is_free:
            if not is_free:
                return
        result = self._ladder.rank(self._store)
        lanes.review()
        fields = stored_fields(result, wanted.later, wanted.short, lanes.provisional)
        digest = wanted.digest if result.complete else ""
        with transaction.atomic(), try_steady(settings.SITE_FOLDER) as is_free:
            is_frozen = Assignment.objects.filter(pk=self._queued.assignment_id, frozen_at__isnull=False).exists()
            if not is_free or (is_frozen and self._run.finished):
                return
            if not wanted.entrants.items() <= set(Entrant.objects.values_list("name", "pk")):
                queue.ladder_changed(self._queued.assignment)
                return
            self._ladder.save(self._store, result)
            self._row.update(
                finished=timezone.now(), revision=wanted.revision, entrants=wanted.entrants, digest=digest, **fields
            )
            _note_placings(self._queued.assignment, wanted.entries, result, lanes.provisional)
        self._run = self._row.get()
        self._memory.digest = digest
        self._is_stale = self._is_urgent = False
        self._awaited = set(lanes.provisional)
        self._due, self._not_before = math.inf, began + 3 * (time.monotonic() - began)


def _note_placings(assignment: Assignment, entries: list[Entry], result: LeagueResult, provisional: set[str]) -> None:
    places = {place.bot: place for place in result.overall if place.bot not in provisional}
    lasts = assignment.placings.order_by().values("entrant").annotate(last=Max("pk")).values("last")
    last_of = {each.entrant_id: each for each in Placing.objects.filter(pk__in=lasts)}
    new = []
    for entry in entries:
        if entry.playing and (place := places.get(entry.entrant.name)):
            best, worst = place.rank_range
            now = {"version": entry.playing.number, "rank": place.rank, "best": best, "worst": worst}
            last = last_of.get(entry.entrant_id)
            if last and now == {key: getattr(last, key) for key in now}:
                continue
            is_soon = last and last.version == now["version"] and timezone.now() < last.at + _ONE_PLACING
            if not (is_soon and len(places) > MOST_WHO_ALL_MEET):
                new.append(Placing(assignment=assignment, entrant_id=entry.entrant_id, bots=len(result.overall), **now))
    Placing.objects.bulk_create(new)
