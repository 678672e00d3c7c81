"""The pages for a course as a whole: its assignments, the tables over them, and the staff's log."""

import codecs

from django.contrib import messages
from django.core.paginator import Paginator
from django.db import transaction
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect

from arena.classroom.season import BY_POINTS, BY_RATING
from arena.language import tr
from arena.tables import Rows, csv_bytes
from arena.web import forms
from arena.web import log as staff_log
from arena.web.accounts import access
from arena.web.accounts.access import SiteRequest
from arena.web.contest import marks, organiser
from arena.web.contest.feedback import feedback_page, stored_beside
from arena.web.contest.organiser_views import say_if_frozen
from arena.web.models import Account, Assignment, Mark, SiteRun, StaffAct
from arena.web.templating import attachment, show, whole_page

_LOG_LINES = 100


def course(request: SiteRequest) -> HttpResponse:
    """The staff see everyone's marks, and an entrant their own, once they are published."""
    account, listed = request.account, request.assignments
    is_staff = account is not None and account.is_staff
    people = list(Account.objects.exclude(entrant=None)) if is_staff else [account] if account else []
    marked = marks.marked_runs(listed, only_published=not is_staff)
    results = list(SiteRun.objects.filter(is_published=True).select_related("assignment").order_by("assignment"))
    standings, by_rating = marks.course_standings(results, account)
    own = {each: entrant for each in listed if (entrant := access.entrant_of(request, each))}
    return show(
        request,
        "course.html",
        own=own,
        marked=marked,
        rows=marks.course_marks(marked, people),
        results=results,
        standings=standings,
        by_rating=by_rating,
        rule=tr(BY_RATING if by_rating else BY_POINTS),
    )


def course_marks(request: SiteRequest) -> HttpResponse:
    runs = marks.marked_runs(request.assignments, only_published=False)
    rows = [
        (
            *(
                row.account.name,
                row.account.roster_id,
                row.account.person.email,
                "" if row.mean is None else round(row.mean, 2),
            ),
            *("" if mark is None or mark.value is None else mark.value for mark in row.marks),
        )
        for row in marks.course_marks(runs, list(Account.objects.exclude(entrant=None)))
    ]
    # The header holds users' names too, so it is written as a row.
    _, *lines = csv_bytes(Rows((), [("name", "id", "email", "mark", *(run.assignment.name for run in runs)), *rows]))
    return attachment("marks.csv", codecs.BOM_UTF8 + b"".join(lines))


def mark_page(request: SiteRequest, pk: int, person: int) -> HttpResponse:
    reader, mark = access.member(request), get_object_or_404(Mark, run=pk, account=person)
    is_theirs = mark.account == reader and mark.run.is_published and mark.value is not None
    if not ((reader.is_staff or is_theirs) and marks.page_of(mark).is_file()):
        raise Http404
    return whole_page(feedback_page(stored_beside(marks.page_of(mark)), mark.run.assignment.address))


def add_assignment(request: SiteRequest) -> HttpResponse:
    return _edit(request, Assignment())


def edit_assignment(request: SiteRequest) -> HttpResponse:
    return _edit(request, Assignment.objects.get(pk=request.assignment.pk))


def _edit(request: SiteRequest, assignment: Assignment) -> HttpResponse:
    """A single contest's one assignment has had no use for a name, so it gets one along with the second."""
    is_new, first = assignment.pk is None, request.assignments[0]
    before = {name: getattr(assignment, name) for name in ("name", "config", "deadline", "weight")}
    files = organiser.league_files(request.contest) | (
        {assignment.config: assignment.config} if assignment.config else {}
    )
    form = forms.AssignmentForm(request.POST or None, initial=before | {"first": first.name})
    form.offer(files, with_first=is_new and len(request.assignments) == 1)
    if form.is_valid():
        with form.attempt(), transaction.atomic():
            given = dict(form.cleaned_data)
            if name := given.pop("first", ""):
                organiser.save_assignment(first, {"name": name})
            organiser.save_assignment(assignment, given)
            if is_new:
                staff_log.note(request.account, "add assignment", assignment)
            elif changed := staff_log.changes(before, given):
                staff_log.note(request.account, "settings", assignment, changes=changed)
                if "config" in changed:
                    say_if_frozen(request)
            messages.success(request, tr("The assignment is saved."))
            return redirect(assignment.address + "organiser/")
    return show(request, "assignment.html", form.status, form=form, is_new=is_new)


def delete_assignment(request: SiteRequest) -> HttpResponse:
    assignment = request.assignment
    if request.method != "POST":
        closings = assignment.runs.filter(kind=SiteRun.Kind.CLOSING).count()
        return show(request, "delete_assignment.html", versions=assignment.versions.count(), closings=closings)
    if request.POST.get("id") != str(assignment.pk):  # Never one that the address merely fell back on.
        raise Http404
    organiser.delete_assignment(assignment)
    staff_log.note(request.account, "delete assignment", assignment)
    messages.success(request, tr("The assignment is deleted."))
    return redirect("/")


def log(request: SiteRequest) -> HttpResponse:
    acts = StaffAct.objects.select_related("entrant", "account")
    page = Paginator(acts, _LOG_LINES).get_page(request.GET.get("page"))
    return show(request, "log.html", acts=page, as_moment=staff_log.as_moment)
