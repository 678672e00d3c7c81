"""The pages about people: the staff's, for entrants and accounts, and an entrant's own, for their team."""

import codecs
from http import HTTPStatus

from django.contrib import messages
from django.db import transaction
from django.db.models import Count
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse

from arena.language import tr, trn
from arena.tables import Rows, csv_bytes
from arena.web import forms
from arena.web.accounts import access
from arena.web.accounts import people as accounts
from arena.web.accounts.access import SiteRequest
from arena.web.accounts.views import guess
from arena.web.contest import deletion, organiser, teams
from arena.web.contest.handins import import_download, parcels_in, same_files
from arena.web.contest.organiser_views import say_if_frozen
from arena.web.contest.roster import import_roster, roster_in
from arena.web.contest.uploads import add_version
from arena.web.denial import Denial
from arena.web.log import note
from arena.web.models import Account, Entrant
from arena.web.once import once
from arena.web.templating import attachment, show

# Everyone


def people(request: SiteRequest) -> HttpResponse:
    action, assignment = request.POST.get("action"), request.assignment
    inviting = forms.InviteForm(request.POST if action == "invite" else None)
    importing = forms.RosterForm(request.POST, request.FILES) if action == "roster" else forms.RosterForm()
    if inviting.is_valid():
        with inviting.attempt():
            role: accounts.Role = inviting.cleaned_data["role"] or "entrant"
            account = accounts.create_account(inviting.cleaned_data["name"], role=role)
            note(request.account, "invite", about=account, role=role)
            messages.success(request, tr("{name} has an account. Pass on the link below.", name=account.name))
            return _page_of(request, account)
    if importing.is_valid():
        with importing.attempt():
            data = importing.cleaned_data["roster"]
            outcome = import_roster(roster_in(data), is_preview=True)
            return show(request, "roster.html", outcome=outcome, again=forms.SentAgain.holding(data))
    return show(
        request,
        "people.html",
        max(inviting.status, importing.status),
        inviting=inviting,
        importing=importing,
        teams=teams.members_by_entrant(assignment),
        withdrawn=assignment.withdrawn_entrants(),
        entries={each.entrant_id: each for each in assignment.entries.select_related("playing")},
        uploads=dict(assignment.versions.order_by().values_list("entrant").annotate(Count("pk"))),
        copies=same_files(assignment),
        staff=[(each, _link(request, each)) for each in Account.objects.filter(entrant=None)],
    )


@transaction.atomic
def roster(request: SiteRequest) -> HttpResponse:
    """Once its preview is agreed to."""
    rows = roster_in(forms.SentAgain(request.POST).file())
    outcome = import_roster(rows, is_preview=False, with_deleted=bool(request.POST.get("with_deleted")))
    added, changed = len(outcome.new), len(outcome.changed)
    if added or changed:
        note(request.account, "roster", added=added, changed=changed)
    text = trn(
        "Added {n:,} entrant, and changed {changed:,}.",
        "Added {n:,} entrants, and changed {changed:,}.",
        added,
        changed=changed,
    )
    messages.success(request, text)
    return redirect("people")


def links(request: SiteRequest) -> HttpResponse:
    """For a mail merge, or to print and cut up. Excel needs the BOM to read UTF-8."""
    invited = Account.objects.filter(entrant__is_withdrawn=False)
    rows = [(e.name, e.roster_id, link, e.person.email) for e in invited if (link := _link(request, e))]
    table = csv_bytes(Rows(("name", "id", "link", "email"), rows))
    return attachment("invitations.csv", codecs.BOM_UTF8 + b"".join(table))


def handins(request: SiteRequest) -> HttpResponse:
    form = forms.DownloadForm(request.POST, request.FILES) if request.method == "POST" else forms.DownloadForm()
    outcome = None
    if form.is_valid():
        with form.attempt():
            given = form.cleaned_data
            listed = roster_in(given["roster"]) if given["roster"] else None
            by = access.member(request)
            with parcels_in(given["download"], request.assignment, listed or ()) as parcels:
                outcome = import_download(request.contest, request.assignment, parcels, listed, by)
            if added := sum(each.is_new for each in outcome.taken):
                note(by, "download", request.assignment, versions=added)
    return show(request, "handins.html", form.status, form=form, outcome=outcome)


# One entrant


def entrant(request: SiteRequest, pk: int, **sent: forms.SiteForm) -> HttpResponse:
    """`sent` is a form of the page that was refused."""
    shown, assignment = get_object_or_404(Entrant, pk=pk), request.assignment
    until = assignment.deadline_for(shown)
    blank = {
        "extending": forms.ExtensionForm(initial={"until": until}),
        "uploading": forms.UploadForForm(),
        "naming": forms.NameForm(initial={"name": shown.name}),
    }
    return show(
        request,
        "entrant.html",
        max((form.status for form in sent.values()), default=HTTPStatus.OK),
        entrant=shown,
        members=[(each, _link(request, each)) for each in shown.members_in(assignment)],
        people=list(teams.people_of(shown)),
        playing=shown.playing_in(assignment),
        versions=list(shown.versions_in(assignment).defer("steps", "warnings")),
        extended_to=None if until == assignment.deadline else until,
        copies=same_files(assignment).get(shown.name, []),
        page_address=reverse("entrant", args=[pk]),
        **blank | sent,
    )


def extend(request: SiteRequest, pk: int) -> HttpResponse:
    shown, form = get_object_or_404(Entrant, pk=pk), forms.ExtensionForm(request.POST)
    if form.is_valid():
        with form.attempt():
            until = form.cleaned_data["until"]
            organiser.extend(request.assignment, shown, until)
            note(request.account, "extend", request.assignment, shown, until=until)
            messages.success(request, tr("The extension is saved.") if until else tr("They have no extension now."))
            return redirect("entrant", pk)
    return entrant(request, pk, extending=form)


@once
def upload_for(request: SiteRequest, pk: int) -> HttpResponse:
    shown, form = get_object_or_404(Entrant, pk=pk), forms.UploadForForm(request.POST, request.FILES)
    if form.is_valid():
        with form.attempt():
            if not shown.members_in(request.assignment).exists():
                raise Denial(tr("No one plays for this entrant in this assignment."), HTTPStatus.CONFLICT)
            file, by = form.cleaned_data["file"], access.member(request)
            version = add_version(request.contest, request.assignment, shown, file.name, file.read(), by)
            note(by, "upload", request.assignment, shown, version=version.number)
            return redirect("version", version.pk)
    return entrant(request, pk, uploading=form)


def rename(request: SiteRequest, pk: int) -> HttpResponse:
    """Someone who plays alone under their own name is renamed with their bot."""
    shown, form = get_object_or_404(Entrant, pk=pk), forms.NameForm(request.POST)
    if form.is_valid():
        with form.attempt():
            old, (first, *others) = shown.name, teams.people_of(shown)
            if others or first.key != shown.key:
                teams.rename_bot(shown, form.cleaned_data["name"])
            else:
                teams.rename_person(first, form.cleaned_data["name"])
            note(request.account, "rename", about=shown, old=old)
            messages.success(request, tr("The name is changed."))
            return redirect("entrant", pk)
    return entrant(request, pk, naming=form)


def withdraw(request: SiteRequest, pk: int) -> HttpResponse:
    shown, is_withdrawn = get_object_or_404(Entrant, pk=pk), bool(request.POST.get("on"))
    organiser.set_withdrawn(shown, is_withdrawn=is_withdrawn)
    note(request.account, "withdraw" if is_withdrawn else "let back", about=shown)
    say_if_frozen(request)
    return redirect("entrant", pk)


def delete_entrant(request: SiteRequest, pk: int) -> HttpResponse:
    """A team goes one person at a time."""
    shown = get_object_or_404(Entrant, pk=pk)
    first, *others = teams.people_of(shown)
    if others:
        status = HTTPStatus.CONFLICT if request.method == "POST" else HTTPStatus.OK
        return show(request, "delete_team.html", status, entrant=shown, people=[first, *others])
    return remove_account(request, first.pk)


# One account


def rename_account(request: SiteRequest, pk: int) -> HttpResponse:
    account = get_object_or_404(Account, pk=pk)
    form = forms.NameForm(request.POST or None, initial={"name": account.name})
    if form.is_valid():
        with form.attempt():
            old = account.name
            teams.rename_person(account, form.cleaned_data["name"])
            note(request.account, "rename", about=account, old=old)
            messages.success(request, tr("The name is changed."))
            return _page_of(request, account)
    return show(request, "rename.html", form.status, form=form, person=account)


def reset_login(request: SiteRequest, pk: int) -> HttpResponse:
    account = _someone_else(request, pk)
    accounts.reset_login(account)
    note(request.account, "reset", about=account)
    messages.success(request, tr("{name} is logged out everywhere. Pass on the new link below.", name=account.name))
    return _page_of(request, account)


def remove_account(request: SiteRequest, pk: int) -> HttpResponse:
    account = _someone_else(request, pk)
    if request.method != "POST":
        losses, runs = deletion.losses(account), deletion.closing_runs_with(account)
        return show(request, "delete_person.html", person=account, losses=losses, runs=runs)
    with transaction.atomic():
        note(request.account, "delete", about=account)
        deletion.delete_person(account)
    messages.success(
        request, tr("The account is removed.") if account.is_staff else tr("They are deleted, with their data.")
    )
    return redirect("people")


def _someone_else(request: SiteRequest, pk: int) -> Account:
    if pk == access.member(request).pk:
        raise Denial(tr("That is your own account. Another organiser can do this, or `arena invite --reset`."))
    return get_object_or_404(Account, pk=pk)


def _page_of(request: SiteRequest, account: Account) -> HttpResponse:
    own = account.entrant_in(request.assignment)
    return redirect("entrant", own.pk) if own else redirect("people")


def _link(request: SiteRequest, account: Account) -> str | None:
    """Whoever has it can take the account, so an assistant does not get it."""
    if account.has_usable_password() or not access.member(request).is_organiser:
        return None
    return request.build_absolute_uri(accounts.invitation_path(account))


# One's own team


def team(request: SiteRequest) -> HttpResponse:
    own, action = Entrant.objects.get(members=access.member(request)), request.POST.get("action")
    naming = forms.TeamNameForm(request.POST if action == "name" else None, initial={"team": own.name})
    joining = forms.TeamCodeForm(request.POST if action == "join" else None)
    if naming.is_valid():
        with naming.attempt():
            teams.name_team(request.contest, own, naming.cleaned_data["team"])
            messages.success(request, tr("Your bot will play as {name}.", name=own.name))
            return redirect("team")
    if joining.is_valid():
        with joining.attempt(), guess(request):
            teams.join_team(request.contest, access.member(request), joining.cleaned_data["code"])
            messages.success(request, tr("You are in the team."))
            return redirect("team")
    return show(
        request,
        "team.html",
        max(naming.status, joining.status),
        entrant=own,
        members=list(own.members.all()),
        may_rename=teams.may_name(own),
        has_uploads=own.versions.exists(),
        naming=naming,
        joining=joining,
    )
