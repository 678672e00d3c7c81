"""Fills a site with entrants and a finished ladder, without the minutes that its thousands of matches would take.

Each pair of strategies is played once, and that record stands in for every table of the same pair, at its full size.
It is only the starting point: whatever a benchmark then uploads is checked and played for real.
"""

import shutil
from functools import cache

from msgspec import structs

from arena.league.job import new_job
from arena.league.ladder.tables import ladder_league, ladder_tables
from arena.league.match import ENGINE
from arena.league.referee import run_match
from arena.league.schedule.matches import table_specs
from arena.league.store import Store
from arena.runner.bot import Conditions
from arena.runner.snapshot import take_snapshot
from tests.support import BANK, HOUSE, POINTS
from tests.web.sites import QUICK_HASHERS, LocalSite, enter_unchecked, stands

HEADS_UP = {"sette-e-mezzo": BANK, "siete-y-medio": POINTS}
_TOTALS = (3, 4, 5, 6)


@cache
def _block(variant, totals):
    bots = [take_snapshot(HOUSE / "threshold.py", str(n), {"stand_at": total}) for n, total in enumerate(totals)]
    return {spec.seating[0].name: run_match(spec) for spec in table_specs("stand-ins", variant, Conditions(), [bots])}


def _stand_in(spec, total_of):
    first, second = spec.seating
    low, high = sorted(spec.seating, key=lambda bot: (total_of[bot.name], bot.name))
    record = _block(spec.variant, (total_of[low.name], total_of[high.name]))["0" if first is low else "1"]
    seats = [structs.replace(seat, bot=bot.name) for seat, bot in zip(record.seats, (first, second), strict=True)]
    return structs.replace(record, key=spec.key, table_id=spec.table_id, rotation=spec.rotation, seats=seats)


def fill_site(club, names):
    """With the house bots and the shipped heads-up variants at 100 deals. Returns the site and its visitors.

    The ladder's matches are stored, and the site ranks them when it starts.
    """
    from django.conf import settings
    from django.db import transaction

    from arena.web.contest.league_file import league_with, playing_bots, playing_entries

    settings.PASSWORD_HASHERS = QUICK_HASHERS
    site = LocalSite(club)
    (site.folder / "secret.key").write_text(settings.SECRET_KEY)  # So that this process's logins hold there.
    shutil.copytree(HOUSE, club.folder / "bots")
    assignment = site.read_league(["../bots/*"], HEADS_UP, deals=100).assignment
    with transaction.atomic():
        visitors = [site.member(name) for name in names]
        for number, visitor in enumerate(visitors):
            enter_unchecked(site, visitor, stands(_TOTALS[number % len(_TOTALS)]))
        assignment.jobs.filter(kind="feedback").delete()

    league = ladder_league(league_with(assignment, playing_bots(list(playing_entries(assignment)))))
    bots = {bot.name: bot for bot in league.bots}
    everyone = [*names, *sorted(bots.keys() - set(names))]
    total_of = {name: _TOTALS[number % len(_TOTALS)] for number, name in enumerate(everyone)}
    run = assignment.runs.create(kind="ladder")
    run.folder.mkdir()
    with new_job(), Store.create(run.folder, league, ENGINE) as store:
        for variant in league.variants:
            tables = [[bots[name] for name in table] for table in ladder_tables(league.seed, variant, bots)]
            store.add([_stand_in(spec, total_of) for spec in table_specs(league.seed, variant, Conditions(), tables)])
    return site, visitors
