"""Turns what the scheduler does into events."""

from arena.model.league import League
from arena.model.plan import Disqualification
from arena.schedule.size import count_matches, match_seconds
from arena.service.events import Progress
from arena.service.job import Job
from arena.text import count


class LeagueProgress:
    """A match that was already stored took no time, and so adds nothing to the share that is done."""

    def __init__(self, league: League, job: Job) -> None:
        self._job = job
        self._name = league.name
        self._costs = {variant.name: match_seconds(variant) for variant in league.variants}
        self._left = {variant.name: count_matches(league, variant) for variant in league.variants}
        self._done = 0
        self._spent = 0.0

    def disqualified(self, out: Disqualification) -> None:
        self._job.notice(f"{out.bot} is out of {out.variant}: {out.reason}")

    def heard_again(self, variant: str, bot: str) -> None:
        self._job.notice(f"{bot} is back in {variant}: the matches that put it out no longer count.")

    def planned_again(self, variant: str, matches: int) -> None:
        self._job.notice(f"{variant} is planned again, which takes {count(matches, 'more match', 'more matches')}.")

    def reused(self, variant: str, copied: int, matches: int) -> None:
        self._job.notice(f"{variant}: reused {copied:,} of {matches:,} matches.")

    def planned(self, variant: str, matches: int) -> None:
        self._left[variant] = matches

    def played(self, variant: str, is_new: bool) -> None:
        self._left[variant] -= 1
        self._done += 1
        self._spent += self._costs[variant] * is_new
        to_come = sum(self._costs[name] * matches for name, matches in self._left.items())
        share = self._spent / (self._spent + to_come) if to_come else 1.0
        self._job.emit(Progress(self._name, self._done, self._done + sum(self._left.values()), share))
