"""The organiser's pages for the contest as a whole."""

import tempfile
import zipfile

from django.conf import settings as django_settings
from django.contrib import messages
from django.db import transaction
from django.http import FileResponse, Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect

from arena.classroom.grade import GRADEBOOK
from arena.web import forms
from arena.web.accounts.access import SiteRequest
from arena.web.contest import queue
from arena.web.contest.board import current_ladder
from arena.web.contest.league_file import (
    missing_sandbox,
    playing_entries,
    read_league_file,
    usual_baselines,
)
from arena.web.contest.organiser import set_frozen, set_published, start_closing
from arena.web.contest.runs import GRADES
from arena.web.denial import Denial
from arena.web.folder import SCRATCH
from arena.web.models import Assignment, Contest, Entrant, QueuedJob, SiteRun, house_league, new_code
from arena.web.templating import show


def overview(request: SiteRequest) -> HttpResponse:
    return show(
        request,
        "overview.html",
        entrants=Entrant.objects.filter(is_withdrawn=False).count(),
        playing=playing_entries(request.assignment).count(),
        open_jobs=QueuedJob.objects.filter(finished=None).count(),
        failed=QueuedJob.objects.filter(state=QueuedJob.State.FAILED).count(),
        ladder=current_ladder(request.assignment),
        league=house_league(request.assignment),
        lack=missing_sandbox(request.contest, request.assignment),
    )


def settings(request: SiteRequest) -> HttpResponse:
    form = forms.SettingsForm(
        request.POST or None, instance=Contest.objects.get(), initial={"deadline": request.assignment.deadline}
    )
    if form.is_valid():
        Assignment.objects.filter(pk=request.assignment.pk).update(deadline=form.cleaned_data.pop("deadline"))
        Contest.objects.update(**form.cleaned_data)
        messages.success(request, "The settings are saved.")
        return redirect("overview")
    return show(request, "settings.html", form.status, form=form)


def join_code(request: SiteRequest) -> HttpResponse:
    Contest.objects.update(join_code=new_code() if request.POST.get("on") else "")
    return redirect("overview")


def freeze(request: SiteRequest) -> HttpResponse:
    set_frozen(request.assignment, is_frozen=bool(request.POST.get("on")))
    return redirect("overview")


def reread(request: SiteRequest) -> HttpResponse:
    read_league_file(request.assignment)
    messages.success(request, "The league file is read. The ladder plays whatever is new in it.")
    return redirect("overview")


def retry(request: SiteRequest, pk: int) -> HttpResponse:
    queue.retry(get_object_or_404(QueuedJob, pk=pk))
    return redirect("queue")


def closing(request: SiteRequest) -> HttpResponse:
    house = [bot.name for bot in house_league(request.assignment).bots]
    if request.method == "POST":
        wanted = request.POST.getlist("baseline")
        start_closing(request.assignment, [name for name in house if name in wanted])
        return redirect("closing")
    runs = request.assignment.runs.filter(kind=SiteRun.Kind.CLOSING).prefetch_related("jobs")
    return show(
        request,
        "closing.html",
        house=house,
        baselines=[bot.name for bot in usual_baselines(request.assignment)],
        runs=list(runs),
        playing=playing_entries(request.assignment).count(),
    )


def publish(request: SiteRequest, pk: int) -> HttpResponse:
    set_published(_closing_run(pk), is_published=bool(request.POST.get("on")))
    return redirect("closing")


def delete_run(request: SiteRequest, pk: int) -> HttpResponse:
    run = _closing_run(pk)
    if request.method != "POST":
        return show(request, "delete_run.html", run=run)
    with transaction.atomic():
        run.jobs.all().delete()
        run.delete()
    messages.success(request, "The closing run is deleted.")
    return redirect("closing")


def grades(request: SiteRequest, pk: int) -> FileResponse:
    run = _closing_run(pk)
    if not (run.finished and (path := run.folder / GRADES / GRADEBOOK).exists()):
        raise Http404
    return FileResponse(path.open("rb"), as_attachment=True, content_type="text/csv")


def whole_run(request: SiteRequest, pk: int) -> FileResponse:
    run = _closing_run(pk)
    if run.finished is None:
        raise Http404
    if not run.folder.is_dir():
        raise Denial(f"{run.folder} is missing. Restore it from a backup.")
    name, file = f"closing-run-{run.pk}", tempfile.TemporaryFile(dir=django_settings.SITE_FOLDER / SCRATCH)  # noqa: SIM115
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1, strict_timestamps=False) as zipped:
        for path in sorted(run.folder.rglob("*")):
            zipped.write(path, name / path.relative_to(run.folder))
    file.seek(0)
    return FileResponse(file, as_attachment=True, filename=f"{name}.zip")


def _closing_run(pk: int) -> SiteRun:
    return get_object_or_404(SiteRun, pk=pk, kind=SiteRun.Kind.CLOSING)
