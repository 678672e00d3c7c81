"""Accounts, and the links, codes and tokens that let people in. No mail is ever sent."""

import secrets
import unicodedata
from http import HTTPStatus
from typing import Literal

from django.conf import settings
from django.contrib.auth.hashers import UNUSABLE_PASSWORD_PREFIX, make_password
from django.contrib.auth.tokens import default_token_generator
from django.core import signing
from django.db import transaction
from django.urls import reverse
from msgspec import Struct

from arena.language import tr
from arena.runner.snapshot import sha256
from arena.text import one_spelling
from arena.web.denial import Denial
from arena.web.log import note
from arena.web.models import (
    DELETED,
    LONGEST_NAME,
    Account,
    Contest,
    Entrant,
    house_names,
)

MOST_ACCOUNTS = 900
"""A league holds 1,000 bots, the house bots among them."""
Role = Literal["entrant", "assistant", "organiser"]


# Making accounts


class Invitation(Struct):
    name: str
    link: str
    token: str


@transaction.atomic
def invite(name: str, *, role: Role, reset: bool) -> Invitation:
    account = Account.objects.filter(key=name_key(name)).first()
    if reset and account is None:
        raise Denial(tr("No account is named {name!r}.", name=name))
    if account and not reset:
        raise Denial(tr("{name} has an account already. Add --reset for a new link and token.", name=account.name))
    account = account or create_account(name, role=role)
    note(None, "reset" if reset else "invite", about=account, role=role)
    reset_login(account)
    return Invitation(account.name, Contest.objects.get().url + invitation_path(account), new_token(account))


def create_account(name: str, password: str | None = None, *, role: Role = "entrant") -> Account:
    """Without a password, it waits for its link to be used."""
    hashed = make_password(password)  # It is slow, so not while the database is locked.
    with transaction.atomic():
        name = free_name(name)
        if Account.objects.count() >= MOST_ACCOUNTS:
            raise Denial(tr("The site is full: it takes {most} accounts.", most=MOST_ACCOUNTS), HTTPStatus.CONFLICT)
        key = name_key(name)
        entrant = Entrant.objects.create(name=name, key=key) if role == "entrant" else None
        return Account.objects.create(
            name=name, key=key, password=hashed, entrant=entrant, is_assistant=role == "assistant"
        )


# Their names


def name_key(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", one_spelling(name)).casefold().split())


def is_taken(name: str) -> bool:
    key = name_key(name)
    in_use = Account.objects.filter(key=key).exists() or Entrant.objects.filter(key=key).exists()
    return in_use or any(name_key(bot) == key for bot in house_names())


def clean_name(written: str) -> str:
    """It also names a bot, and so keeps to what `arena submit` allows."""
    name = " ".join(one_spelling(written).split())
    if not 0 < len(name) <= LONGEST_NAME or len(name.encode(errors="replace")) > 240:
        raise Denial(tr("A name has from 1 to {most} characters.", most=LONGEST_NAME))
    if not name.isprintable() or set(name) & set("/\\") or name.startswith(("_", ".")):
        raise Denial(
            tr(
                "{name!r} cannot be a name: leave out slashes and invisible characters, "
                "and do not start with _ or a dot.",
                name=name,
            )
        )
    if name_key(name).startswith(DELETED):
        raise Denial(tr("{name!r} cannot be a name: it stands for someone who was deleted.", name=name))
    return name


def free_name(written: str) -> str:
    if is_taken(name := clean_name(written)):
        raise Denial(tr("The name {name!r} is taken. Choose another.", name=name), HTTPStatus.CONFLICT)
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
    return (
        Account.objects.filter(entrant=None, is_assistant=False)
        .exclude(password__startswith=UNUSABLE_PASSWORD_PREFIX)
        .exists()
    )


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
    return bool(code) and secrets.compare_digest(as_code(written).encode(), code.encode())


def as_code(written: str) -> str:
    plain = "".join(filter(str.isalnum, written.upper()))
    return f"{plain[:5]}-{plain[5:]}"
