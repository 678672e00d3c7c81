"""Getting in, with a brake on guessing, and one's own account."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from http import HTTPStatus

from django.conf import settings
from django.contrib import auth, messages
from django.core.cache import cache
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import redirect
from django.utils.http import url_has_allowed_host_and_scheme

from arena.language import languages, tr
from arena.runner.snapshot import sha256
from arena.web import forms
from arena.web.accounts import access
from arena.web.accounts.access import SiteRequest
from arena.web.accounts.people import (
    create_account,
    invited_account,
    is_code,
    is_first_key,
    name_key,
    new_token,
)
from arena.web.denial import Denial
from arena.web.models import Account, TableGame
from arena.web.templating import show

_MINUTES = 5
_FOR_A_NAME = 10
_FOR_AN_ADDRESS = 100
"""A whole class may share one address."""
_LANGUAGE_SECONDS = 365 * 24 * 3600


def home(request: SiteRequest) -> HttpResponse:
    if request.account is None and access.guest_of(request):
        return redirect("table")
    if request.account is None:
        return redirect("standings", "ladder") if access.sees_ladder(request) else redirect("/login/")
    return redirect("overview" if request.account.is_staff else "my_bot")


def login(request: SiteRequest) -> HttpResponse:
    form = forms.LoginForm(request.POST or None)
    if form.is_valid():
        key = name_key(form.cleaned_data["name"])
        with form.attempt(), guess(request, key):
            account = auth.authenticate(request, username=key, password=form.cleaned_data["password"])
            if account is None:
                raise Denial(tr("That name and password do not match."))
            return _let_in(request, account)
    return show(request, "login.html", form.status, form=form)


def logout(request: SiteRequest) -> HttpResponse:
    """The next person at this computer must find no chart of theirs. `site.js` removes the editor's drafts."""
    auth.logout(request)
    response = redirect("home")
    for name in (name for name in request.COOKIES if re.fullmatch(r"chart-\d+", name)):
        response.delete_cookie(name, samesite="Lax")
    return response


def join(request: SiteRequest) -> HttpResponse:
    form = forms.JoinForm(request.POST or None, initial={"code": request.GET.get("code", "")})
    if is_guest := bool(request.contest.join_code and access.guest_of(request)):
        del form.fields["code"]  # They have scanned one of the organiser's already.
    if form.is_valid():
        with form.attempt():
            with guess(request):
                if not (is_guest or is_code(form.cleaned_data["code"], request.contest.join_code)):
                    raise Denial(tr("That is not the join code."), HTTPStatus.FORBIDDEN)
            name, password = form.cleaned_data["name"], form.cleaned_data["password"]
            try:
                return _let_in(request, create_account(name, password))
            except Denial as denial:
                return _let_in_again(request, name, denial)
    is_over = all(each.is_over for each in request.assignments)
    return show(request, "join.html", form.status, form=form, is_over=is_over)


def welcome(request: SiteRequest, pk: int, key: str) -> HttpResponse:
    if (invited := invited_account(pk, key)) is None:
        name = Account.objects.filter(pk=pk).values_list("name", flat=True).first()
        return _let_in_again(request, name or "", _used_link())
    form = forms.WelcomeForm(request.POST or None)
    if form.is_valid():
        invited.set_password(form.cleaned_data["password"])
        invited.save(update_fields=["password"])
        return _let_in(request, invited)
    return show(request, "welcome.html", form.status, form=form, invited=invited)


def first(request: SiteRequest, key: str) -> HttpResponse:
    if not is_first_key(key):
        return _let_in_again(request, request.POST.get("name", ""), _used_link())
    form = forms.FirstForm(request.POST or None)
    if form.is_valid():
        with form.attempt():
            try:
                return _let_in(request, create_account(**form.cleaned_data, role="organiser"))
            except Denial as denial:
                return _let_in_again(request, form.cleaned_data["name"], denial)
    return show(request, "welcome.html", form.status, form=form, invited=None)


def account(request: SiteRequest) -> HttpResponse:
    own, action = access.member(request), request.POST.get("action")
    password = forms.PasswordForm(request.POST if action == "password" else None)
    if password.is_valid():
        with password.attempt(), guess(request, own.key):
            if not own.check_password(password.cleaned_data["old"]):
                raise Denial(tr("That is not your current password."))
            own.set_password(password.cleaned_data["new"])
            had_token, own.token_hash = bool(own.token_hash), None
            own.save(update_fields=["password", "token_hash"])
            auth.update_session_auth_hash(request, own)
            if had_token:
                messages.success(request, tr("Your password is changed, and your token no longer works."))
            else:
                messages.success(request, tr("Your password is changed."))
            return redirect("account")
    token = new_token(own) if action == "token" else None
    return show(request, "account.html", password.status, password=password, token=token)


def language(request: SiteRequest) -> HttpResponse:
    """An account keeps the choice, and leaves none on a computer that others share. An empty one is the browser's."""
    chosen, response = request.POST.get("language", ""), _to_next(request)
    if chosen and chosen not in languages():
        raise Denial(tr("The site does not speak that language."))
    if request.account:
        Account.objects.filter(pk=request.account.pk).update(language=chosen)
    if not chosen:
        response.delete_cookie(settings.LANGUAGE_COOKIE_NAME, samesite="Lax")
    elif request.account is None:
        is_secure = settings.SESSION_COOKIE_SECURE
        response.set_cookie(settings.LANGUAGE_COOKIE_NAME, chosen, _LANGUAGE_SECONDS, secure=is_secure, samesite="Lax")
    return response


def _to_next(request: SiteRequest) -> HttpResponse:
    """Never to another host. The home page has no assignment in it, since which is open depends on who they are."""
    wanted = request.GET.get("next", "")
    return HttpResponseRedirect(wanted if wanted[:1] == "/" and url_has_allowed_host_and_scheme(wanted, None) else "/")


def _used_link() -> Denial:
    text = tr("This link has been used, or is out of date. Log in, or ask the organiser for a new one.")
    return Denial(text, HTTPStatus.NOT_FOUND)


def _let_in(request: SiteRequest, account: Account) -> HttpResponse:
    """A guest brings their games along."""
    auth.login(request, account)
    response = _to_next(request)
    if guest := access.guest_of(request):
        TableGame.objects.filter(guest=guest).update(guest="", account=account)
        response.delete_cookie(access.GUEST_COOKIE, samesite="Lax")
    return response


def _let_in_again(request: SiteRequest, name: str, otherwise: Denial) -> HttpResponse:
    """A double click sends a form twice, and the second time it finds the account that the first has made."""
    if not (name and (password := request.POST.get("password"))):
        raise otherwise
    with guess(request, name_key(name)):
        account = auth.authenticate(request, username=name_key(name), password=password)
        if not isinstance(account, Account):
            raise otherwise
    return _let_in(request, account)


# The brake on guessing


@contextmanager
def guess(request: HttpRequest, name: str | None = None) -> Iterator[None]:
    """It counts from the start, so that guesses made at once count too, and is forgiven if the block ends well."""
    limits = {f"address {request.META['REMOTE_ADDR']}": _FOR_AN_ADDRESS}
    if name is not None:  # A new password, or a reset from any process, starts the count again.
        password = Account.objects.filter(key=name).values_list("password", flat=True).first()
        limits[f"name {name} {password}"] = _FOR_A_NAME
    keys = {sha256(who.encode()): most for who, most in limits.items()}
    for key, most in keys.items():
        if not cache.add(key, 1, 60 * _MINUTES) and _add(key, 1) > most:
            raise Denial(
                tr("Too many wrong tries. Wait {minutes} minutes.", minutes=_MINUTES), HTTPStatus.TOO_MANY_REQUESTS
            )
    yield
    for key in keys:
        _add(key, -1)


def _add(key: str, step: int) -> int:
    with suppress(ValueError):  # It has just expired.
        return cache.incr(key, step)
    return 0
