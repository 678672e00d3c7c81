"""A cup on the site: the organiser's page, the job that plays it, and the show.

It is seeded from the published board, and plays the store's league. Neither changes while a ladder is frozen.
"""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from http import HTTPStatus

import msgspec
from django import forms
from django.db import transaction
from django.http import HttpResponse
from django.shortcuts import redirect
from msgspec import structs

from arena.errors import ArenaError
from arena.language import tr, tr_kept
from arena.league.job import Job
from arena.league.model import League
from arena.league.ranking.summary import LeagueSummary
from arena.league.report.cup import MOST_BOTS, CupShow, Knockout, check_length
from arena.league.report.render import render
from arena.league.store import Store
from arena.league.workers.executors import Workers
from arena.league.workers.waves import side_jobs
from arena.web.accounts.access import SiteRequest, visible_run
from arena.web.contest.board import board_of, current_ladder
from arena.web.contest.feedback import is_facts
from arena.web.contest.league_file import league_with, site_job
from arena.web.denial import Denial
from arena.web.forms import SiteForm
from arena.web.log import note
from arena.web.models import Contest, Cup, Entrant, QueuedJob, SiteRun
from arena.web.templating import show, whole_page


class CupForm(SiteForm, forms.Form):
    variant = forms.ChoiceField()
    size = forms.IntegerField(initial=8, min_value=2, max_value=MOST_BOTS)
    games = forms.TypedChoiceField(initial=4, coerce=int, choices=[(games, games) for games in (2, 4, 6, 10)])

    def __init__(self, request: SiteRequest, variants: Iterable[str]) -> None:
        super().__init__(request.POST if request.method == "POST" else None)
        self.fields["variant"] = forms.ChoiceField(label=tr("Variant"), choices=[(name, name) for name in variants])
        self.fields["size"].label, self.fields["games"].label = tr("Bots, from the top"), tr("Games in a tie")


def cup(request: SiteRequest, slug: str) -> HttpResponse:
    run = _ranked_run(request, slug)
    fields = _fields(run)
    form = CupForm(request, fields)
    if form.is_valid():
        with form.attempt():
            _order(request, run, **form.cleaned_data)
            return redirect("cup", slug)
    held = Cup.objects.filter(run=run).defer("page").first()
    job = held and held.jobs.last()
    return show(request, "cup.html", form.status, form=form, run=run, has_field=bool(fields), cup=held, job=job)


def cup_show(request: SiteRequest, slug: str) -> HttpResponse:
    held = Cup.objects.filter(run=_ranked_run(request, slug)).exclude(page="").first()
    if held is None:
        return redirect("cup", slug)
    if not is_facts(held.page):
        return whole_page(held.page)
    return whole_page(render("cup.html", **msgspec.json.decode(held.page, type=CupShow).page_values()))


def play_cup(queued: QueuedJob, cluster: str | None) -> None:
    """Its entrants are noted first. If one is then deleted, so is the cup's row, and the page is kept nowhere."""
    with transaction.atomic():
        if (held := Cup.objects.filter(pk=queued.cup_id or 0).first()) is None:
            return
        run = held.run
        published = board_of(run).league
        seeds = _fields(run).get(held.variant, [])[: held.size]
        held.entrants.set(Entrant.objects.filter(pk__in=[run.entrants[bot] for bot in seeds if bot in run.entrants]))
    with site_job() as job, Store(run.folder) as store:
        plan = store.plan(held.variant)
        if plan is None or not seeds or not set(seeds) <= set(plan.bots) or _is_ahead(store, published):
            raise ArenaError(tr_kept("The standings have changed since the cup was asked for. Hold it again."))
        knockout = Knockout(job, store, plan, seeds, held.games)
        result = knockout.play(lambda league: _workers(job, run, league, cluster))
        page = msgspec.json.encode(knockout.show(result, Contest.objects.get().title)).decode()
    Cup.objects.filter(pk=held.pk).update(page=page)


def _is_ahead(store: Store, published: LeagueSummary) -> bool:
    """A ladder's store changes just before its board does, and the job may be cut off between the two."""
    codes = store.code_hashes()
    is_same_code = all(codes.get(bot) == code for bot, code in published.code_hashes.items() if code)
    return not is_same_code or any(each.variant not in store.league.variants for each in published.variants)


@contextmanager
def _workers(job: Job, run: SiteRun, league: League, cluster: str | None) -> Iterator[Workers]:
    """The ladder may come to deal the same cards, so these bots play nothing else meanwhile."""
    league = structs.replace(league, sandbox=league_with(run.assignment, list(league.bots)).sandbox)
    with side_jobs.playing({bot.name for bot in league.bots}, alone=True), job.workers(league, 1, cluster) as workers:
        yield workers


def _ranked_run(request: SiteRequest, slug: str) -> SiteRun:
    is_ladder = slug == "ladder"
    run = current_ladder(request.assignment) if is_ladder else visible_run(request, int(slug.removeprefix("run-")))
    if run is None or run.finished is None or run.kind == SiteRun.Kind.PRACTICE:
        raise Denial(tr("A cup needs the standings of a ladder, or of a finished closing run."), HTTPStatus.NOT_FOUND)
    return run


def _fields(run: SiteRun) -> dict[str, list[str]]:
    """For each variant that can have a cup, its bots from the top. A deleted entrant's has no code to play with."""
    league = board_of(run).league
    heads_up = (each for each in league.variants if each.variant.rules.seats == 2)
    fields = {
        each.variant.name: [row.bot for row in each.standings if league.code_hashes.get(row.bot)] for each in heads_up
    }
    return {name: bots for name, bots in fields.items() if len(bots) > 1}


@transaction.atomic
def _order(request: SiteRequest, run: SiteRun, variant: str, size: int, games: int) -> None:
    rules = next(each.variant.rules for each in board_of(run).league.variants if each.variant.name == variant)
    check_length(min(size, len(_fields(run)[variant])), games, rules)
    Cup.objects.filter(run=run).delete()
    held = Cup.objects.create(run=run, variant=variant, size=size, games=games)
    run.assignment.jobs.create(kind=QueuedJob.Kind.CUP, cup=held)
    note(request.account, "cup", run.assignment)
