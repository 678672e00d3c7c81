"""Accounts and teams, and the links, codes and tokens that let people in. No mail is ever sent."""

import secrets
import unicodedata
from http import HTTPStatus

from django.conf import settings
from django.contrib.auth.hashers import UNUSABLE_PASSWORD_PREFIX, make_password
from django.contrib.auth.tokens import default_token_generator
from django.core import signing
from django.db import transaction
from django.urls import reverse
from msgspec import Struct

from arena.runner.snapshot import sha256
from arena.text import count, one_spelling
from arena.web.denial import Denial
from arena.web.models import LONGEST_NAME, Account, Assignment, Contest, Entrant, Version, house_names, new_code

MOST_ACCOUNTS = 900
"""A league holds 1,000 bots, the house bots among them."""


# Making and removing accounts


class Invitation(Struct):
    name: str
    link: str
    token: str


@transaction.atomic
def invite(name: str, *, is_organiser: bool, reset: bool) -> Invitation:
    account = Account.objects.filter(key=name_key(name)).first()
    if reset and account is None:
        raise Denial(f"No account is named {name!r}.")
    if account and not reset:
        raise Denial(f"{account.name} has an account already. Add --reset for a new link and token.")
    account = account or create_account(name, is_organiser=is_organiser)
    reset_login(account)
    return Invitation(account.name, Contest.objects.get().url + invitation_path(account), new_token(account))


def create_account(name: str, password: str | None = None, *, is_organiser: bool = False) -> Account:
    """Without a password, it waits for its link to be used."""
    hashed = make_password(password)  # It is slow, so not while the database is locked.
    with transaction.atomic():
        name = _free_name(name)
        if Account.objects.count() >= MOST_ACCOUNTS:
            raise Denial(f"The site is full: it takes {MOST_ACCOUNTS} accounts.", HTTPStatus.CONFLICT)
        key = name_key(name)
        entrant = None if is_organiser else Entrant.objects.create(name=name, key=key)
        return Account.objects.create(name=name, key=key, password=hashed, entrant=entrant)


@transaction.atomic
def remove_account(account: Account) -> None:
    """Another organiser's, or that of one member of a team. The team's code changes, since they knew it."""
    if account.entrant and account.entrant.members.count() == 1:
        raise Denial("That is the entrant's only account. Delete the entrant instead.")
    Entrant.objects.filter(members=account).update(team_code=new_code())
    account.delete()


# Their names


def name_key(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", one_spelling(name)).casefold().split())


def is_taken(name: str) -> bool:
    key = name_key(name)
    in_use = Account.objects.filter(key=key).exists() or Entrant.objects.filter(key=key).exists()
    return in_use or any(name_key(bot) == key for bot in house_names())


def _clean_name(written: str) -> str:
    """It also names a bot, and so keeps to what `arena submit` allows."""
    name = " ".join(one_spelling(written).split())
    if not 0 < len(name) <= LONGEST_NAME or len(name.encode(errors="replace")) > 240:
        raise Denial(f"A name has from 1 to {LONGEST_NAME} characters.")
    if not name.isprintable() or set(name) & set("/\\") or name.startswith(("_", ".")):
        raise Denial(f"{name!r} cannot be a name: leave out slashes and control characters, and a first _ or dot.")
    return name


def _free_name(written: str) -> str:
    if is_taken(name := _clean_name(written)):
        raise Denial(f"The name {name!r} is taken. Choose another.", HTTPStatus.CONFLICT)
    return name


# Links, tokens and codes


def invitation_path(account: Account) -> str:
    """It works once: the link is signed together with the password that it replaces."""
    return f"/welcome/{account.pk}/{default_token_generator.make_token(account)}/"


def invited_account(pk: int, key: str) -> Account | None:
    account = Account.objects.filter(pk=pk).first()
    return account if default_token_generator.check_token(account, key) else None


def first_path() -> str | None:
    """The link that makes an organiser, for as long as none can log in."""
    return None if _has_organiser() else reverse("first", args=[signing.dumps("first", salt="first")])


def is_first_key(key: str) -> bool:
    try:
        signing.loads(key, salt="first", max_age=settings.PASSWORD_RESET_TIMEOUT)
    except signing.BadSignature:
        return False
    return not _has_organiser()


def _has_organiser() -> bool:
    return Account.objects.filter(entrant=None).exclude(password__startswith=UNUSABLE_PASSWORD_PREFIX).exists()


def reset_login(account: Account) -> None:
    """Its password, token, sessions and earlier links all stop working."""
    account.set_unusable_password()
    account.token_hash = None
    account.save(update_fields=["password", "token_hash"])


def new_token(account: Account) -> str:
    """It replaces the last one. Only its hash is kept."""
    token = f"arena_{secrets.token_urlsafe(32)}"
    account.token_hash = sha256(token.encode())
    account.save(update_fields=["token_hash"])
    return token


def token_account(token: str) -> Account | None:
    return Account.objects.select_related("entrant").filter(token_hash=sha256(token.encode())).first()


def is_code(written: str, code: str) -> bool:
    return bool(code) and secrets.compare_digest(_as_code(written).encode(), code.encode())


def _as_code(written: str) -> str:
    plain = "".join(filter(str.isalnum, written.upper()))
    return f"{plain[:5]}-{plain[5:]}"


# Playing as a team


@transaction.atomic
def name_team(contest: Contest, entrant: Entrant, written: str) -> None:
    """A bot's name decides its cards, so it is fixed by the first upload that may play."""
    _check_teams(contest)
    if entrant.versions.exclude(state=Version.State.REFUSED).exists():
        raise Denial("The name cannot change once a bot is entered under it.", HTTPStatus.CONFLICT)
    key = name_key(written)
    is_theirs = key == entrant.key or (entrant.members.filter(key=key) and not Entrant.objects.filter(key=key))
    entrant.name = _clean_name(written) if is_theirs else _free_name(written)
    entrant.key = name_key(entrant.name)
    entrant.save(update_fields=["name", "key"])


@transaction.atomic
def join_team(contest: Contest, account: Account, code: str) -> None:
    _check_teams(contest)
    own, team = Entrant.objects.get(members=account), Entrant.objects.filter(team_code=_as_code(code)).first()
    if team is None or team == own:
        raise Denial("No other team has that code.", HTTPStatus.NOT_FOUND)
    if own.is_withdrawn or team.is_withdrawn:
        raise Denial("A withdrawn entrant cannot join a team, or be joined.", HTTPStatus.FORBIDDEN)
    if own.members.count() > 1 or own.versions.exists():
        raise Denial(
            "You have uploads or teammates already, so the others must join you. Give them your code.",
            HTTPStatus.CONFLICT,
        )
    if team.members.count() >= contest.team_size:
        raise Denial(f"That team is full: it may have {count(contest.team_size, 'member')}.", HTTPStatus.CONFLICT)
    account.entrant = team
    account.save(update_fields=["entrant"])
    own.delete()


def _check_teams(contest: Contest) -> None:
    if contest.team_size == 1:
        raise Denial("This contest has no teams.", HTTPStatus.FORBIDDEN)
    if all(each.is_over for each in Assignment.objects.all()):
        raise Denial("The deadline has passed, so teams stay as they are.", HTTPStatus.FORBIDDEN)
