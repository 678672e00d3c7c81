"""Brings the ladder up to date. Each is a new stored run, which copies from the last all that still counts."""

from django.db import transaction
from django.utils import timezone
from msgspec import structs

from arena.model.league import League
from arena.service.contest import holds_run, ladder_league, league_digest, stored_league
from arena.web.board import board_of, current_ladder, stored_fields
from arena.web.league import house_league, league_with, playing_bots, playing_entrants
from arena.web.models import Contest, Entrant, Placing, SiteRun
from arena.web.work import Work

_LADDER = SiteRun.Kind.LADDER


def update_ladder(work: Work) -> None:
    contest, last = Contest.objects.get(), current_ladder()
    # Whatever changes from here on raises the revision again, and queues another job.
    entrants = list(playing_entrants())
    if contest.frozen_at and last and holds_run(last.folder):
        league, ids = _frozen(last)
    else:
        league, ids = ladder_league(league_with(playing_bots(entrants))), {each.name: each.pk for each in entrants}
    digest = league_digest(league)
    if last and (last.digest, last.entrants) == (digest, ids) and holds_run(last.folder):
        SiteRun.objects.filter(pk=last.pk).update(revision=contest.revision)
        return
    run, _ = SiteRun.objects.get_or_create(kind=_LADDER, digest=digest, finished=None)
    result = work.play(run, league, earlier=last.folder if last else None)
    played = {variant.name for variant in league.variants}
    fields = stored_fields(result, [each.name for each in house_league().variants if each.name not in played])
    with transaction.atomic():
        if last and not contest.frozen_at and Contest.objects.get().frozen_at:
            return
        SiteRun.objects.filter(kind=_LADDER).exclude(pk=run.pk).delete()
        SiteRun.objects.filter(pk=run.pk).update(
            finished=timezone.now(), revision=contest.revision, entrants=ids, **fields
        )
        if not contest.frozen_at:
            _note_placings(SiteRun.objects.get(pk=run.pk), entrants)


def _frozen(last: SiteRun) -> tuple[League, dict[str, int]]:
    """The same ladder, less the entrants who were withdrawn or deleted since."""
    present = set(Entrant.objects.filter(is_withdrawn=False).values_list("pk", flat=True))
    ids = {name: pk for name, pk in last.entrants.items() if pk in present}
    league = stored_league(last.folder)
    bots = tuple(bot for bot in league.bots if bot.name in ids or bot.name not in last.entrants)
    return ladder_league(structs.replace(league, bots=bots)), ids


def _note_placings(run: SiteRun, entrants: list[Entrant]) -> None:
    board, present = board_of(run), set(Entrant.objects.values_list("pk", flat=True))
    for entrant in entrants:
        if entrant.pk in present and entrant.playing and (place := board.place_of(entrant.name)):
            now = {"version": entrant.playing.number, "rank": place.rank, "best": place.best, "worst": place.worst}
            if entrant.placings.values(*now).first() != now:
                Placing.objects.create(entrant=entrant, bots=len(board.overall), **now)
