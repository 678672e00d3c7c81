"""The organiser's pages for entrants and accounts."""

import tempfile
from pathlib import Path

from django.conf import settings
from django.contrib import messages
from django.db.models import Count, Q
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect

from arena.errors import ArenaError
from arena.tables import Rows, csv_bytes
from arena.text import count
from arena.web import forms
from arena.web.accounts import access
from arena.web.accounts import people as accounts
from arena.web.accounts.access import SiteRequest
from arena.web.contest import organiser
from arena.web.denial import Denial
from arena.web.folder import SCRATCH
from arena.web.models import Account, Entrant
from arena.web.templating import show


def people(request: SiteRequest) -> HttpResponse:
    action = request.POST.get("action")
    inviting = forms.InviteForm(request.POST if action == "invite" else None)
    importing = forms.RosterForm(request.POST, request.FILES) if action == "roster" else forms.RosterForm()
    if inviting.is_valid():
        with inviting.attempt():
            account = accounts.create_account(**inviting.cleaned_data)
            messages.success(request, f"{account.name} has an account. Pass on the link below.")
            return _page_of(account)
    if importing.is_valid():
        with importing.attempt():
            _import(request, importing.cleaned_data["roster"].read())
            return redirect("people")
    uploads = Count("versions", filter=Q(versions__assignment=request.assignment))
    entrants = Entrant.objects.prefetch_related("members").annotate(uploads=uploads)
    return show(
        request,
        "people.html",
        max(inviting.status, importing.status),
        inviting=inviting,
        importing=importing,
        entrants=list(entrants.order_by("key")),
        playing=dict(request.assignment.entries.values_list("entrant", "playing__number")),
        organisers=[(each, _link(request, each)) for each in Account.objects.filter(entrant=None)],
    )


def links(request: SiteRequest) -> HttpResponse:
    """For a mail merge, or to print and cut up."""
    invited = Account.objects.filter(entrant__is_withdrawn=False)
    rows = [(each.name, each.roster_id, link) for each in invited if (link := _link(request, each))]
    headers = {"Content-Disposition": 'attachment; filename="invitations.csv"'}
    return HttpResponse(csv_bytes(Rows(("name", "id", "link"), rows)), content_type="text/csv", headers=headers)


def entrant(request: SiteRequest, pk: int) -> HttpResponse:
    shown = get_object_or_404(Entrant, pk=pk)
    return show(
        request,
        "entrant.html",
        entrant=shown,
        members=[(each, _link(request, each)) for each in shown.members.all()],
        playing=shown.playing_in(request.assignment),
        versions=list(shown.versions_in(request.assignment).defer("steps", "warnings")),
    )


def withdraw(request: SiteRequest, pk: int) -> HttpResponse:
    organiser.set_withdrawn(get_object_or_404(Entrant, pk=pk), is_withdrawn=bool(request.POST.get("on")))
    return redirect("entrant", pk)


def delete_entrant(request: SiteRequest, pk: int) -> HttpResponse:
    shown = get_object_or_404(Entrant, pk=pk)
    if request.method != "POST":
        return show(request, "delete_entrant.html", entrant=shown, runs=organiser.closing_runs_of(shown))
    organiser.delete_entrant(shown)
    messages.success(request, f"{shown.name} is deleted.")
    return redirect("people")


def reset_login(request: SiteRequest, pk: int) -> HttpResponse:
    account = _someone_else(request, pk)
    accounts.reset_login(account)
    messages.success(request, f"{account.name} is logged out everywhere. Pass on the new link below.")
    return _page_of(account)


def remove_account(request: SiteRequest, pk: int) -> HttpResponse:
    account = _someone_else(request, pk)
    accounts.remove_account(account)
    messages.success(request, f"The account of {account.name} is removed.")
    return _page_of(account)


def _someone_else(request: SiteRequest, pk: int) -> Account:
    if pk == access.member(request).pk:
        raise Denial("That is your own account. Another organiser can do this, or `arena invite --reset`.")
    return get_object_or_404(Account, pk=pk)


def _page_of(account: Account) -> HttpResponse:
    return redirect("people") if account.is_staff else redirect("entrant", account.entrant_id)


def _link(request: SiteRequest, account: Account) -> str | None:
    return None if account.has_usable_password() else request.build_absolute_uri(accounts.invitation_path(account))


def _import(request: SiteRequest, data: bytes) -> None:
    with tempfile.TemporaryDirectory(dir=settings.SITE_FOLDER / SCRATCH) as folder:
        (path := Path(folder, "roster.csv")).write_bytes(data)
        try:
            outcome = organiser.import_roster(path)
        except ArenaError as error:
            raise Denial(str(error).replace(str(path), "The roster")) from None
    known = f" {len(outcome.known):,} had an account already." if outcome.known else ""
    messages.success(request, f"Added {count(len(outcome.added), 'entrant')}.{known}")
    for refusal in outcome.refused:
        messages.warning(request, f"Not added: {refusal}")
