"""Fills a site with entrants and a finished ladder, without the minutes that its thousands of matches would take.

Each pair of strategies is played once, and that record stands in for every table of the same pair. It is only the
starting point: whatever a benchmark then uploads is checked and played for real.
"""

import shutil

from msgspec import structs

from arena.league.job import new_job
from arena.league.match import ENGINE
from arena.league.referee import run_match
from arena.league.run import play_league
from arena.league.store import Store
from arena.league.workers.executors import Workers
from arena.web.contest.runs import ladder_league, league_digest
from tests.support import BANK, HOUSE, POINTS
from tests.web.sites import QUICK_HASHERS, LocalSite, stands

HEADS_UP = {"sette-e-mezzo": BANK, "siete-y-medio": POINTS}


class _StandIns(Workers):
    def __init__(self, stand_in_of):
        super().__init__(1)
        self._stand_in_of, self._records = stand_in_of, {}

    def room(self):
        return 100

    def submit(self, specs):
        return self.call(lambda: [*map(self._play, specs)])

    def _play(self, spec):
        seating = tuple(self._stand_in_of[bot.name] for bot in spec.seating)
        kind = spec.variant.name, spec.rotation, *(bot.name for bot in seating)
        if kind not in self._records:
            cards = self._records.setdefault((spec.variant.name, frozenset(kind[2:])), spec.deck_key)
            self._records[kind] = run_match(structs.replace(spec, seating=seating, deck_key=cards))
        record = self._records[kind]
        seats = [structs.replace(seat, bot=bot.name) for seat, bot in zip(record.seats, spec.seating, strict=True)]
        return structs.replace(record, key=spec.key, table_id=spec.table_id, seats=seats)


def fill_site(club, names, totals=(3, 4, 5, 6)):
    """With the house bots and the shipped heads-up variants at 100 deals. Returns the site and its visitors."""
    from django.conf import settings

    from arena.classroom.handin import read_handin
    from arena.web.contest.league_file import league_with, playing_bots, playing_entries
    from arena.web.jobs.tasks import accept
    from arena.web.models import QueuedJob, SiteRun, Version

    settings.PASSWORD_HASHERS = QUICK_HASHERS
    site = LocalSite(club)
    (site.folder / "secret.key").write_text(settings.SECRET_KEY)  # So that this process's logins hold there.
    shutil.copytree(HOUSE, club.folder / "bots")
    site.read_league(["../bots/*"], HEADS_UP, deals=100, ranking="head_to_head")
    visitors = [site.member(name) for name in names]
    for number, visitor in enumerate(visitors):
        source = stands(totals[number % len(totals)])
        version = Version.objects.get(pk=visitor.upload(source)["id"])
        accept(version, read_handin(club.write("bot.py", source), visitor.account.name).bot)
    Version.objects.update(state=Version.State.ACCEPTED)
    QueuedJob.objects.exclude(kind=QueuedJob.Kind.LADDER).update(state="done", finished=version.created)

    league = ladder_league(league_with(site.assignment, playing_bots(list(playing_entries(site.assignment)))))
    bots = {bot.name: bot for bot in league.bots}
    everyone = [*names, *sorted(bots.keys() - set(names))]
    stand_ins = {name: bots[names[number % len(totals)]] for number, name in enumerate(everyone)}
    run = SiteRun.objects.create(kind=SiteRun.Kind.LADDER, digest=league_digest(league))
    run.folder.mkdir()
    with new_job() as job, Store.create(run.folder, league, ENGINE) as store:
        play_league(job, store, league, _StandIns(stand_ins))
    site.work()
    return site, visitors
