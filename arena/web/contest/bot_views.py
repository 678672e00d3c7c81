"""An entrant's own bot: uploads, the editor, versions and practice."""

import io

import msgspec
from django.contrib import messages
from django.core.files.uploadedfile import SimpleUploadedFile, UploadedFile
from django.http import FileResponse, Http404, HttpResponse
from django.shortcuts import redirect
from django.template.defaultfilters import filesizeformat

from arena.coach.check import CheckedStep, failure_context
from arena.coach.init import starter
from arena.language import tr
from arena.runner.snapshot import decode_source
from arena.runner.wording import situation_text
from arena.web import forms
from arena.web.accounts import access
from arena.web.accounts.access import SiteRequest
from arena.web.contest.board import board_of, bot_status, current_ladder
from arena.web.contest.chart import is_python_of, python_of
from arena.web.contest.chart_views import chart_in, kept_chart
from arena.web.contest.feedback import feedback_page
from arena.web.contest.uploads import (
    ask_practice,
    choose_version,
    practices_left,
    practices_of,
    rivals_of,
    take_upload,
    upload_refusal,
    uploads_left,
)
from arena.web.models import Entrant, QueuedJob, Version, VersionFiles, house_league
from arena.web.once import once
from arena.web.reference import reference
from arena.web.templating import show, whole_page


@once
def my_bot(request: SiteRequest) -> HttpResponse:
    own = access.entrant(request)
    form = forms.UploadForm(request.POST, request.FILES) if request.method == "POST" else forms.UploadForm()
    form.fields["file"].widget.attrs["data-most-mb"] = request.contest.upload_mb
    if form.is_valid():
        with form.attempt():
            return _take(request, form.cleaned_data["file"])
    ladder, playing = current_ladder(request.assignment), own.playing_in(request.assignment)
    is_withdrawn = own.pk in request.assignment.withdrawn_entrants()
    return show(
        request,
        "my_bot.html",
        form.status,
        form=form,
        entrant=own,
        playing=playing,
        versions=list(own.versions_in(request.assignment).select_related("sent_by").defer("steps", "warnings")),
        mark=access.member(request).marks.filter(run__assignment=request.assignment, run__is_published=True).first(),
        is_withdrawn=is_withdrawn,
        has_chart=bool(kept_chart(request)),
        ladder=ladder,
        board=board_of(ladder) if ladder else None,
        ladder_job=request.assignment.jobs.filter(kind=QueuedJob.Kind.LADDER).last(),
        standing=bot_status(ladder, own, playing.pk if playing and not is_withdrawn else None),
        feedback=playing and playing.jobs.filter(kind=QueuedJob.Kind.FEEDBACK).last(),
        **_allowance(request, own),
    )


@once
def editor(request: SiteRequest) -> HttpResponse:
    own, wanted = access.entrant(request), request.GET.get("from", "")
    versions, playing = own.versions_in(request.assignment), own.playing_in(request.assignment)
    if wanted.isdecimal() and len(wanted) < 9:
        start = versions.filter(number=int(wanted)).first()
    else:
        start = None if wanted in ("starter", "chart") else playing or versions.first()
    chart = chart_in(request, request.GET) if wanted == "chart" else None
    source = python_of(chart) if chart else _source_of(start) if start else None
    form = forms.EditorForm(request.POST or None, initial={"source": source or starter(for_editor=True)})
    if form.is_valid():
        with form.attempt():
            typed = form.cleaned_data["source"].replace("\r\n", "\n")
            file = SimpleUploadedFile("bot.py", typed.encode())
            return _take(request, file, is_from_chart=chart is not None and is_python_of(chart, typed))
    return show(
        request,
        "editor.html",
        form.status,
        form=form,
        start=start,
        chart=chart,
        playing=playing,
        latest=versions.first(),
        numbers=dict(versions.values_list("pk", "number")),
        is_chosen=bool(wanted),
        is_starter=source is None,
        reference=reference(house_league(request.assignment)),
        **_allowance(request, own),
    )


def version(request: SiteRequest, pk: int) -> HttpResponse:
    shown = access.own_version(request, pk)
    jobs = {job.kind: job for job in shown.jobs.exclude(kind=QueuedJob.Kind.PRACTICE)}
    checks = QueuedJob.objects.filter(kind=QueuedJob.Kind.CHECK, finished=None)
    playing = shown.entrant.playing_in(shown.assignment)
    return show(
        request,
        "version.html",
        version=shown,
        size=filesizeformat(shown.size),
        playing=playing,
        standing=bot_status(current_ladder(shown.assignment), shown.entrant, pk) if playing == shown else None,
        steps=msgspec.convert(shown.steps, list[CheckedStep]),
        failure_context=failure_context,
        situation_text=situation_text,
        check=jobs[QueuedJob.Kind.CHECK],
        ahead=checks.filter(pk__lt=jobs[QueuedJob.Kind.CHECK].pk).count(),
        feedback=jobs.get(QueuedJob.Kind.FEEDBACK),
        source=_source_of(shown),
    )


def download(request: SiteRequest, pk: int) -> FileResponse:
    shown = access.own_version(request, pk)
    upload = io.BytesIO(shown.files.upload)
    return FileResponse(upload, as_attachment=True, filename=shown.file_name, content_type="application/octet-stream")


def feedback(request: SiteRequest, pk: int) -> HttpResponse:
    if not access.own_version(request, pk).has_feedback:
        raise Http404
    stored = VersionFiles.objects.values_list("feedback", flat=True).get(pk=pk)
    return whole_page(feedback_page(stored, "../"))


def choose(request: SiteRequest, pk: int) -> HttpResponse:
    chosen = access.own_version(request, pk)
    choose_version(chosen, access.member(request))
    messages.success(request, tr("Version {number} plays from now on.", number=chosen.number))
    return redirect("my_bot")


@once
def practice(request: SiteRequest) -> HttpResponse:
    own, form = access.entrant(request), forms.PracticeForm(request.POST or None)
    if form.is_valid():
        with form.attempt():
            given = form.cleaned_data
            chosen = access.own_version(request, given["version"])
            run = ask_practice(request.contest, chosen, given["rival"], given["variant"], access.member(request))
            return redirect("standings", run.slug)
    league, runs = house_league(request.assignment), practices_of(request.assignment, own)
    return show(
        request,
        "practice.html",
        form.status,
        form=form,
        entrant=own,
        playing=own.playing_in(request.assignment),
        versions=list(
            own.versions_in(request.assignment).filter(state=Version.State.ACCEPTED).only("number", "entrant")
        ),
        house=[bot.name for bot in league.bots],
        rivals=list(rivals_of(request.assignment, own).values_list("entrant__name", flat=True)),
        variants=[variant.name for variant in league.variants],
        wanted=(request.POST or request.GET).dict(),
        runs=[(run, board_of(run) if run.finished else None) for run in runs.prefetch_related("jobs")],
        left=practices_left(request.contest, own),
    )


def rules(request: SiteRequest) -> HttpResponse:
    return show(request, "rules.html", reference=reference(house_league(request.assignment)))


def _take(request: SiteRequest, file: "UploadedFile[bytes]", *, is_from_chart: bool = False) -> HttpResponse:
    own, sender = access.entrant(request), access.member(request)
    taken = take_upload(request.contest, request.assignment, own, file, sender, is_from_chart=is_from_chart)
    return redirect("version", taken.pk)


def _source_of(version: Version) -> str | None:
    """Of a bot that is one Python file, and short enough for the editor."""
    if version.file_name.lower().endswith(".py") and version.size <= forms.MOST_SOURCE:
        return decode_source(bytes(VersionFiles.objects.values_list("upload", flat=True).get(pk=version.pk)))
    return None


def _allowance(request: SiteRequest, own: Entrant) -> dict[str, object]:
    return {
        "closed": upload_refusal(request.contest, request.assignment, own, access.member(request)),
        "left": uploads_left(request.contest, own),
    }
