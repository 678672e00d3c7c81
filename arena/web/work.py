"""A queued job while the worker does it."""

import time
from dataclasses import dataclass
from pathlib import Path

from arena.model.league import League
from arena.ranking.league import LeagueResult
from arena.service.contest import jobs_beside_a_site, play_into
from arena.service.events import Notice, Progress
from arena.web import queue
from arena.web.league import site_job
from arena.web.models import QueuedJob, SiteRun

_REPORT_SECONDS = 1


@dataclass(slots=True)
class Work:
    queued: QueuedJob
    jobs: int | None = None
    cluster: str | None = None
    _reported: float = 0

    def play(self, run: SiteRun, league: League, earlier: Path | None = None) -> LeagueResult:
        jobs = 1 if run.kind == SiteRun.Kind.PRACTICE else self.jobs or jobs_beside_a_site(league)
        with site_job(self.report) as job:
            return play_into(job, run.folder, league, jobs=jobs, cluster=self.cluster, earlier=earlier)

    def report(self, event: Notice | Progress) -> None:
        if isinstance(event, Progress) and time.monotonic() > self._reported + _REPORT_SECONDS:
            self._reported = time.monotonic()
            queue.advance(self.queued, event.share)
