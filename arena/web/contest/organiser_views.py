"""The staff's pages for the settings, and for an assignment's ladder and closing runs."""

import tempfile
import zipfile
from http import HTTPStatus

from django.conf import settings as django_settings
from django.contrib import messages
from django.db import transaction
from django.http import FileResponse, Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils import timezone

from arena.classroom.grade import GRADEBOOK
from arena.classroom.gradebook import UPLOAD_FEEDBACK, UPLOAD_SHEET, read_sheet, upload_lines
from arena.classroom.marks import read_marks
from arena.errors import UsageError
from arena.language import tr, tr_list, tr_number
from arena.web import forms
from arena.web.accounts.access import SiteRequest, enter, member
from arena.web.contest import queue
from arena.web.contest.board import current_ladder
from arena.web.contest.league_file import (
    missing_sandbox,
    playing_entries,
    read_league_file,
    usual_baselines,
)
from arena.web.contest.marks import filled_in
from arena.web.contest.organiser import set_frozen, set_published, start_closing
from arena.web.contest.runs import GRADES
from arena.web.contest.teams import members_by_entrant
from arena.web.denial import Denial
from arena.web.folder import SCRATCH
from arena.web.log import changes, note
from arena.web.models import Assignment, Contest, QueuedJob, SiteRun, house_league, new_code
from arena.web.templating import attachment, show


def overview(request: SiteRequest) -> HttpResponse:
    return show(
        request,
        "overview.html",
        entrants=len(
            {each.pk for each in members_by_entrant(request.assignment)} - request.assignment.withdrawn_entrants()
        ),
        playing=playing_entries(request.assignment).count(),
        open_jobs=QueuedJob.objects.filter(finished=None).count(),
        failed=QueuedJob.objects.filter(state=QueuedJob.State.FAILED).count(),
        ladder=current_ladder(request.assignment),
        league=house_league(request.assignment),
        lack=missing_sandbox(request.contest, request.assignment),
    )


def settings(request: SiteRequest) -> HttpResponse:
    """A single contest has its deadline here."""
    assignment = request.assignment
    form = forms.SettingsForm(request.POST or None, instance=Contest.objects.get())
    form.initial["deadline"] = assignment.deadline
    if request.assignments[1:]:
        del form.fields["deadline"]
    if form.is_valid():
        given = dict(form.cleaned_data)
        if changed := changes(dict(form.initial), given):
            note(request.account, "settings", changes=changed)
        if "deadline" in given:
            Assignment.objects.filter(pk=assignment.pk).update(deadline=given.pop("deadline"))
        Contest.objects.update(**given)
        messages.success(request, tr("The settings are saved."))
        return redirect("overview")
    return show(request, "settings.html", form.status, form=form)


def join_code(request: SiteRequest) -> HttpResponse:
    Contest.objects.update(join_code=new_code() if request.POST.get("on") else "")
    note(request.account, "join code" if request.POST.get("on") else "no join code")
    return redirect("overview")


def freeze(request: SiteRequest) -> HttpResponse:
    set_frozen(request.assignment, is_frozen=bool(request.POST.get("on")))
    note(request.account, "freeze" if request.POST.get("on") else "unfreeze", request.assignment)
    return redirect("overview")


def reread(request: SiteRequest) -> HttpResponse:
    read_league_file(request.assignment)
    note(request.account, "reread", request.assignment)
    messages.success(request, tr("The league file is read."))
    say_if_frozen(request)
    return redirect("overview")


def say_if_frozen(request: SiteRequest) -> None:
    if request.assignment.frozen_at:
        text = tr("The ladder is frozen, so it stays as it is. It follows this change when you unfreeze it.")
        messages.warning(request, text)


def retry(request: SiteRequest, pk: int) -> HttpResponse:
    job = get_object_or_404(QueuedJob, pk=pk)
    queue.retry(job)
    note(request.account, "retry", job.assignment, kind=job.kind)
    return redirect("queue")


def closing(request: SiteRequest) -> HttpResponse:
    assignment, trouble = request.assignment, ""
    house = [bot.name for bot in house_league(assignment).bots]
    last = SiteRun.objects.filter(kind=SiteRun.Kind.CLOSING).first()
    ticked = last.baselines if last else [bot.name for bot in usual_baselines(assignment)]
    typed = {name: tr_number(mark, "g") for name, mark in last.marks.items()} if last else {}
    if request.method == "POST":
        ticked = [name for name in house if name in request.POST.getlist("baseline")]
        typed = {name: mark for name in house if (mark := request.POST.get(f"mark {name}", "").strip())}
        try:
            marks = _marks(ticked, typed)
        except UsageError as error:
            trouble = str(error)
        else:
            run = start_closing(assignment, ticked, marks)
            note(request.account, "closing", assignment, run=run.created)
            return redirect("closing")
    extended = assignment.entries.filter(extended_to__gt=timezone.now()).select_related("entrant")
    return show(
        request,
        "closing.html",
        HTTPStatus.BAD_REQUEST if trouble else HTTPStatus.OK,
        house=house,
        baselines=ticked,
        marks=typed,
        trouble=trouble,
        runs=list(assignment.runs.filter(kind=SiteRun.Kind.CLOSING).prefetch_related("jobs")),
        playing=playing_entries(assignment).count(),
        extended=[entry.entrant.name for entry in extended],
    )


def _marks(ticked: list[str], typed: dict[str, str]) -> dict[str, float]:
    if odd := typed and sorted(typed.keys() ^ set(ticked)):
        raise UsageError(
            tr("Each ticked baseline needs a mark, and each mark a tick. See {names}.", names=tr_list(odd))
        )
    if len(typed) == 1:
        raise UsageError(tr("Marks need two baselines or more, each with its mark."))
    return read_marks(typed) if typed else {}


def publish(request: SiteRequest, pk: int) -> HttpResponse:
    run, is_published = _closing_run(request, pk), bool(request.POST.get("on"))
    set_published(run, is_published=is_published)
    note(request.account, "publish" if is_published else "unpublish", run.assignment, run=run.created)
    return redirect("closing")


def delete_run(request: SiteRequest, pk: int) -> HttpResponse:
    run = _closing_run(request, pk)
    if request.method != "POST":
        return show(request, "delete_run.html", run=run)
    with transaction.atomic():
        note(request.account, "delete run", run.assignment, run=run.created)
        run.jobs.all().delete()
        run.delete()
    messages.success(request, tr("The closing run is deleted."))
    return redirect("closing")


def marks(request: SiteRequest, pk: int) -> HttpResponse:
    """A run's marks, and the way back to the platform: its sheet is sent, and then either file is asked for."""
    run, wanted = _closing_run(request, pk), request.POST.get("wanted")
    if not (run.finished and run.marks):
        raise Denial(tr("That run has no marks. Start another, and give each baseline a mark."), HTTPStatus.NOT_FOUND)
    if wanted:
        again = forms.SentAgain(request.POST)
        sheet = read_sheet(again.file(), again.cleaned_data["column"] or None)
        upload = filled_in(run, sheet, member(request), wants_pages=wanted != "sheet")
        return attachment(*(UPLOAD_SHEET, upload.sheet) if wanted == "sheet" else (UPLOAD_FEEDBACK, upload.feedback))
    form = forms.SheetForm(request.POST, request.FILES) if request.method == "POST" else forms.SheetForm()
    filled = None
    if form.is_valid():
        with form.attempt():
            data, column = form.cleaned_data["sheet"], form.cleaned_data["column"]
            upload = filled_in(run, sheet := read_sheet(data, column or None), member(request), wants_pages=False)
            filled = upload, upload_lines(sheet, upload), forms.SentAgain.holding(data, column)
    given = list(run.given.select_related("account").order_by("account__key"))
    return show(request, "marks.html", form.status, run=run, form=form, filled=filled, given=given)


def grades(request: SiteRequest, pk: int) -> FileResponse:
    run = _closing_run(request, pk)
    if not (run.finished and (path := run.folder / GRADES / GRADEBOOK).exists()):
        raise Http404
    return FileResponse(path.open("rb"), as_attachment=True, content_type="text/csv")


def whole_run(request: SiteRequest, pk: int) -> FileResponse:
    run = _closing_run(request, pk)
    if run.finished is None:
        raise Http404
    if not run.folder.is_dir():
        raise Denial(tr("{folder} is missing. Restore it from a backup.", folder=run.folder))
    name, file = f"closing-run-{run.pk}", tempfile.TemporaryFile(dir=django_settings.SITE_FOLDER / SCRATCH)  # noqa: SIM115
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1, strict_timestamps=False) as zipped:
        for path in sorted(run.folder.rglob("*")):
            zipped.write(path, name / path.relative_to(run.folder))
    file.seek(0)
    return FileResponse(file, as_attachment=True, filename=f"{name}.zip")


def _closing_run(request: SiteRequest, pk: int) -> SiteRun:
    run = get_object_or_404(SiteRun, pk=pk, kind=SiteRun.Kind.CLOSING)
    enter(request, run.assignment_id)
    return run
