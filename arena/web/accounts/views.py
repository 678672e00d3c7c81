"""Getting in, with a brake on guessing, and one's own account and team."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from http import HTTPStatus

from django.contrib import auth, messages
from django.core.cache import cache
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.http import url_has_allowed_host_and_scheme

from arena.runner.snapshot import sha256
from arena.web import forms
from arena.web.accounts import access
from arena.web.accounts.access import SiteRequest
from arena.web.accounts.people import (
    create_account,
    invited_account,
    is_code,
    is_first_key,
    join_team,
    name_key,
    name_team,
    new_token,
)
from arena.web.denial import Denial
from arena.web.models import Account, Version
from arena.web.templating import show

_MINUTES = 5
_FOR_A_NAME = 10
_FOR_AN_ADDRESS = 100
"""A whole class may share one address."""
_USED = "This link has been used, or is out of date. Log in, or ask the organiser for a new one."


def home(request: SiteRequest) -> HttpResponse:
    if request.account is None:
        return redirect("standings", "ladder") if access.sees_ladder(request) else redirect("login")
    return redirect("overview" if request.account.is_staff else "my_bot")


def login(request: SiteRequest) -> HttpResponse:
    form = forms.LoginForm(request.POST or None)
    if form.is_valid():
        key = name_key(form.cleaned_data["name"])
        with form.attempt(), _guess(request, key):
            account = auth.authenticate(request, username=key, password=form.cleaned_data["password"])
            if account is None:
                raise Denial("That name and password do not match.")
            auth.login(request, account)
            wanted = request.GET.get("next", "")
            return redirect(wanted if wanted[:1] == "/" and url_has_allowed_host_and_scheme(wanted, None) else "home")
    return show(request, "login.html", form.status, form=form)


def logout(request: SiteRequest) -> HttpResponse:
    auth.logout(request)
    return redirect("home")


def join(request: SiteRequest) -> HttpResponse:
    form = forms.JoinForm(request.POST or None, initial={"code": request.GET.get("code", "")})
    if form.is_valid():
        with form.attempt():
            with _guess(request):
                if not is_code(form.cleaned_data["code"], request.contest.join_code):
                    raise Denial("That is not the join code.", HTTPStatus.FORBIDDEN)
            return _let_in(request, create_account(form.cleaned_data["name"], form.cleaned_data["password"]))
    return show(request, "join.html", form.status, form=form)


def welcome(request: SiteRequest, pk: int, key: str) -> HttpResponse:
    if (invited := invited_account(pk, key)) is None:
        raise Denial(_USED, HTTPStatus.NOT_FOUND)
    form = forms.WelcomeForm(request.POST or None)
    if form.is_valid():
        invited.set_password(form.cleaned_data["password"])
        invited.save(update_fields=["password"])
        return _let_in(request, invited)
    return show(request, "welcome.html", form.status, form=form, invited=invited)


def first(request: SiteRequest, key: str) -> HttpResponse:
    if not is_first_key(key):
        raise Denial(_USED, HTTPStatus.NOT_FOUND)
    form = forms.FirstForm(request.POST or None)
    if form.is_valid():
        with form.attempt():
            return _let_in(request, create_account(**form.cleaned_data, is_organiser=True))
    return show(request, "welcome.html", form.status, form=form, invited=None)


def account(request: SiteRequest) -> HttpResponse:
    own, action = access.member(request), request.POST.get("action")
    password = forms.PasswordForm(request.POST if action == "password" else None)
    if password.is_valid():
        with password.attempt(), _guess(request, own.key):
            if not own.check_password(password.cleaned_data["old"]):
                raise Denial("That is not your present password.")
            own.set_password(password.cleaned_data["new"])
            own.save(update_fields=["password"])
            auth.update_session_auth_hash(request, own)
            messages.success(request, "Your password is changed.")
            return redirect("account")
    token = new_token(own) if action == "token" else None
    return show(request, "account.html", password.status, password=password, token=token)


def team(request: SiteRequest) -> HttpResponse:
    own, action = access.entrant(request), request.POST.get("action")
    naming = forms.TeamNameForm(request.POST if action == "name" else None, initial={"team": own.name})
    joining = forms.TeamCodeForm(request.POST if action == "join" else None)
    if naming.is_valid():
        with naming.attempt():
            name_team(request.contest, own, naming.cleaned_data["team"])
            messages.success(request, f"Your bot will play as {own.name}.")
            return redirect("team")
    if joining.is_valid():
        with joining.attempt(), _guess(request):
            join_team(request.contest, access.member(request), joining.cleaned_data["code"])
            messages.success(request, "You are in the team.")
            return redirect("team")
    return show(
        request,
        "team.html",
        max(naming.status, joining.status),
        entrant=own,
        members=list(own.members.all()),
        may_rename=not own.versions.exclude(state=Version.State.REFUSED).exists(),
        has_uploads=own.versions.exists(),
        naming=naming,
        joining=joining,
    )


def _let_in(request: SiteRequest, account: Account) -> HttpResponse:
    auth.login(request, account)
    return redirect("home")


# The brake on guessing


@contextmanager
def _guess(request: HttpRequest, name: str | None = None) -> Iterator[None]:
    """It counts from the start, so that guesses made at once count too, and is forgiven if the block ends well."""
    limits = {f"address {request.META['REMOTE_ADDR']}": _FOR_AN_ADDRESS}
    if name is not None:
        limits[f"name {name}"] = _FOR_A_NAME
    keys = {sha256(who.encode()): most for who, most in limits.items()}
    for key, most in keys.items():
        if not cache.add(key, 1, 60 * _MINUTES) and _add(key, 1) > most:
            raise Denial(f"Too many wrong tries. Wait {_MINUTES} minutes.", HTTPStatus.TOO_MANY_REQUESTS)
    yield
    for key in keys:
        _add(key, -1)


def _add(key: str, step: int) -> int:
    with suppress(ValueError):  # It has just expired.
        return cache.incr(key, step)
    return 0
