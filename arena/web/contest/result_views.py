"""The ladder, a closing run and a practice match, which are all shown in the same way; the queue; a backup."""

import tempfile
from http import HTTPStatus

from django.conf import settings
from django.db.models import F
from django.http import FileResponse, Http404, HttpResponse
from django.shortcuts import redirect
from django.utils import timezone

from arena.language import tr
from arena.league.report.page import PUBLIC_FILE, public_report
from arena.league.report.viewer import viewer
from arena.league.report.wording import public_reason
from arena.text import as_listed
from arena.web import log
from arena.web.accounts import access
from arena.web.accounts.access import SiteRequest
from arena.web.accounts.guests import guest_link
from arena.web.contest.backup import write_backup
from arena.web.contest.board import Board, BoardVariant, board_of, current_ladder, faults_told_to, own_bot
from arena.web.contest.reviews import with_reviews
from arena.web.contest.runs import games_between
from arena.web.denial import Denial
from arena.web.folder import SCRATCH
from arena.web.models import QueuedJob, SiteRun
from arena.web.templating import assets, show, whole_page

_FAILED_SHOWN, _DONE_SHOWN = 50, 20
_PLACINGS_SHOWN = 200
_ON_A_MAP = 40
"""The heat map of a large field is cut into maps of this many neighbours."""


def standings(request: SiteRequest, slug: str) -> HttpResponse:
    run = _run(request, slug)
    if run and run.kind == SiteRun.Kind.PRACTICE:
        return _practice(request, run)
    return _show(request, "standings.html", run)


def variant(request: SiteRequest, slug: str) -> HttpResponse:
    run, board = _finished(request, slug)
    return _show(request, "variant.html", run, variant=_variant(request, board))


def head_to_head(request: SiteRequest, slug: str) -> HttpResponse:
    run, board = _finished(request, slug)
    chosen, own = _variant(request, board), own_bot(run, request.account)
    size = _ON_A_MAP if len(chosen.bots) > 1.5 * _ON_A_MAP else max(1, len(chosen.bots))
    maps = {str(first + 1): chosen.bots[first : first + size] for first in range(0, len(chosen.bots), size)}
    first = request.GET.get("from") or next((first for first, bots in maps.items() if own in bots), "1")
    first = first if first in maps else "1"
    return _show(request, "head_to_head.html", run, variant=chosen, maps=maps, first=first)


def bot(request: SiteRequest, slug: str) -> HttpResponse:
    run, board = _finished(request, slug)
    if (place := board.place_of(_bot(request, board, "bot"))) is None:
        raise Denial(tr("No bot of that name is in these standings."), HTTPStatus.NOT_FOUND)
    has_history = run.kind == SiteRun.Kind.LADDER and place.bot in run.entrants
    placings = run.assignment.placings.filter(entrant=run.entrants[place.bot])[:_PLACINGS_SHOWN] if has_history else []
    return _show(request, "bot.html", run, place=place, placings=list(placings))


def games(request: SiteRequest, slug: str) -> HttpResponse:
    run, board = _finished(request, slug)
    chosen, name, rival = _variant(request, board), _bot(request, board, "bot"), _bot(request, board, "rival")
    if not (shown := games_between(run.folder, chosen.name, name, rival, faults_told_to(run, request.account))):
        raise Denial(tr("Those two bots have no game in these standings."), HTTPStatus.NOT_FOUND)
    return _show(request, "games.html", run, variant=chosen, bot=name, rival=rival, viewer=viewer(shown))


def report(request: SiteRequest, slug: str) -> HttpResponse:
    run, _ = _finished(request, slug)
    if not (run.folder / PUBLIC_FILE).exists():
        raise Http404
    if page := public_report(run.folder):
        return whole_page(page)
    text = tr("The report is being made in your language. It will open here in a moment.")
    waiting = show(request, "trouble.html", HTTPStatus.ACCEPTED, title=tr("Full report"), text=text)
    waiting["Refresh"] = "3"
    return waiting


def projector(request: SiteRequest, slug: str) -> HttpResponse:
    return _show(request, "projector.html", _run(request, slug), guest_link=guest_link(request))


def result(request: SiteRequest) -> HttpResponse:
    return redirect("standings", access.published_run(request).slug)


def queue(request: SiteRequest) -> HttpResponse:
    """With the names that the page needs, and not whole rows of other tables: it is asked for every few seconds."""
    jobs = QueuedJob.objects.annotate(entrant_name=F("entrant__name"), version_number=F("version__number"))
    unfinished = list(jobs.filter(state__in=(QueuedJob.State.QUEUED, QueuedJob.State.RUNNING, QueuedJob.State.FAILED)))
    return show(
        request,
        "queue.html",
        open=[job for job in unfinished if job.is_open],
        failed=[job for job in reversed(unfinished) if not job.is_open][:_FAILED_SHOWN],
        done=list(jobs.filter(state=QueuedJob.State.DONE).reverse()[:_DONE_SHOWN]),
        assignment_names={each.pk: each.name for each in request.assignments},
    )


def backup(request: SiteRequest) -> FileResponse:
    file = tempfile.TemporaryFile(dir=settings.SITE_FOLDER / SCRATCH)  # noqa: SIM115 - The response closes it.
    write_backup(file)
    log.note(request.account, "backup")
    file.seek(0)
    return FileResponse(file, as_attachment=True, filename=f"backup-{timezone.localtime():%Y-%m-%d-%H%M}.zip")


def asset(request: SiteRequest, name: str) -> HttpResponse:
    if name not in assets():
        raise Http404
    kind = {"css": "text/css", "js": "text/javascript", "svg": "image/svg+xml"}[name.rpartition(".")[2]]
    headers = {"Cache-Control": "public, max-age=31536000, immutable"}
    return HttpResponse(assets()[name], content_type=f"{kind}; charset=utf-8", headers=headers)


def _run(request: SiteRequest, slug: str) -> SiteRun | None:
    """None until the first ladder is played."""
    if slug == "ladder":
        access.ladder_reader(request)
        return current_ladder(request.assignment)
    return access.visible_run(request, int(slug.removeprefix("run-")))


def _finished(request: SiteRequest, slug: str) -> tuple[SiteRun, Board]:
    if (run := _run(request, slug)) is None or run.finished is None:
        raise Http404
    return run, board_of(run)


def _variant(request: SiteRequest, board: Board) -> BoardVariant:
    by_name = {each.name: each for each in board.variants}
    if chosen := by_name.get(as_listed(request.GET.get("variant", ""), by_name)):
        return chosen
    raise Denial(tr("These standings have no such variant."), HTTPStatus.NOT_FOUND)


def _bot(request: SiteRequest, board: Board, key: str) -> str:
    return as_listed(request.GET.get(key, ""), board.bots)


def _practice(request: SiteRequest, run: SiteRun) -> HttpResponse:
    assert run.version
    name, told = run.version.entrant.name, faults_told_to(run, request.account)
    shown = games_between(run.folder, run.variant, name, run.rival, told) if run.finished else []
    return _show(request, "practice_match.html", run, bot=name, viewer=viewer(with_reviews(run, shown, name)))


def _show(request: SiteRequest, template: str, run: SiteRun | None, **values: object) -> HttpResponse:
    board = board_of(run) if run and run.finished else None
    is_ladder = run is None or run.kind == SiteRun.Kind.LADDER
    jobs = request.assignment.jobs.filter(**{"kind": QueuedJob.Kind.LADDER} if is_ladder else {"run": run})
    out, own = [], own_bot(run, request.account) if run else None
    for each in board.league.disqualified if board else ():
        is_told = each.bot == own or (request.account and request.account.is_staff)
        out.append((each.bot, each.variant, each.reason if is_told else public_reason(each.reason)))
    return show(
        request,
        template,
        200,
        run=run,
        slug=run.slug if run else "ladder",
        is_ladder=is_ladder,
        board=board,
        own=own,
        out=out,
        job=min(jobs.reverse()[:2], key=lambda job: job.state != QueuedJob.State.RUNNING, default=None),
        **values,
    )
