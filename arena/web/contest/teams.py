"""Who plays for which entrant, and under what name. Whatever changes, past work stays with those who did it."""

from collections.abc import Iterable, Sequence
from http import HTTPStatus
from itertools import count

import msgspec
from django.db import transaction
from django.db.models import Max, Q, QuerySet
from msgspec import structs

from arena.language import tr, trn
from arena.web.accounts.people import as_code, clean_name, free_name, is_taken, name_key
from arena.web.contest import queue, relabel
from arena.web.contest.forget import rename_entrant
from arena.web.contest.league_file import bot_of
from arena.web.contest.uploads import next_number, set_playing
from arena.web.denial import Denial
from arena.web.models import (
    LONGEST_NAME,
    Account,
    Assignment,
    Contest,
    Entrant,
    Membership,
    QueuedJob,
    SiteRun,
    Version,
    VersionFiles,
)

# Joining


@transaction.atomic
def join_team(contest: Contest, account: Account, code: str) -> None:
    """Their versions and extensions come with them. In an assignment that is closed, they stay on their own."""
    _check_teams(contest)
    own = Entrant.objects.get(members=account)
    team = Entrant.objects.filter(team_code=as_code(code)).exclude(members=None).first()
    if team == own and own.members.count() > 1:  # As after a double click.
        return
    if team is None or team == own:
        raise Denial(tr("No other team has that code."), HTTPStatus.NOT_FOUND)
    if own.is_withdrawn or team.is_withdrawn:
        raise Denial(tr("A withdrawn entrant cannot join a team, or be joined."), HTTPStatus.FORBIDDEN)
    if own.members.count() > 1:
        raise Denial(
            tr("You have teammates already, so the others must join you. Give them your code."), HTTPStatus.CONFLICT
        )
    if team.members.count() >= contest.team_size:
        text = trn(
            "That team is full: it may have {n:,} member.",
            "That team is full: it may have {n:,} members.",
            contest.team_size,
        )
        raise Denial(text, HTTPStatus.CONFLICT)
    settled = [each for each in Assignment.objects.all() if _is_settled(each, own, team)]
    if len(settled) == Assignment.objects.count():
        raise Denial(tr("The deadline has passed, so teams stay as they are."), HTTPStatus.FORBIDDEN)
    for assignment in settled:
        account.memberships.get_or_create(assignment=assignment, defaults={"entrant": own})
    account.entrant = team
    account.save(update_fields=["entrant"])
    may_have_grades = SiteRun.objects.filter(kind=SiteRun.Kind.CLOSING).exists()  # A row as missing has its name too.
    has_a_past = may_have_grades or own.versions.exists() or own.memberships.exists() or own.former_members.exists()
    account.former_entrants.add(own)
    for assignment in Assignment.objects.all():
        _take_over(assignment, own, team)
    if not has_a_past:
        own.staff_acts.update(entrant=None, account=account)
        own.delete()


def _is_settled(assignment: Assignment, *entrants: Entrant) -> bool:
    return any(map(assignment.is_over_for, entrants)) or assignment.runs.filter(is_published=True).exists()


@transaction.atomic
def entrant_for(assignment: Assignment, accounts: Sequence[Account], name: str) -> Entrant:
    """The entrant that just these people are in this assignment, or else become, with any extension of theirs."""
    present = {entrant for account in accounts if (entrant := account.entrant_in(assignment))}
    for entrant in present:
        if set(entrant.members_in(assignment)) == set(accounts):
            return entrant
    same = (each for each in entrants_of(accounts[0]) if set(people_of(each)) == set(accounts))
    if (team := next(same, None)) is None:
        name = unused_name(name, accounts)
        team = Entrant.objects.create(name=name, key=name_key(name))
    for account in accounts:
        account.former_entrants.add(
            *Entrant.objects.filter(memberships__in=assignment.memberships.filter(account=account))
        )
        Membership.objects.update_or_create(assignment=assignment, account=account, defaults={"entrant": team})
    _pass_on_extension(assignment, present, team)
    for entrant in present - {team}:
        _take_over(assignment, entrant, team)
    return team


def _pass_on_extension(assignment: Assignment, entrants: Iterable[Entrant], team: Entrant) -> None:
    """The team gets the longest that it or any of them has."""
    if until := assignment.entries.filter(entrant__in=[*entrants, team]).aggregate(last=Max("extended_to"))["last"]:
        assignment.entries.update_or_create(entrant=team, defaults={"extended_to": until})


def _take_over(assignment: Assignment, left: Entrant, team: Entrant) -> None:
    """The versions of an entrant that has no one any more. The team's own choice of what plays stays."""
    if left.members_in(assignment).exists():
        return
    playing = left.playing_in(assignment)
    if len(people := list(people_of(left))) == 1:  # What the staff sent for them is theirs, and goes if they do.
        left.versions_in(assignment).update(sent_by=people[0])
    for version in left.versions_in(assignment).reverse():
        Version.objects.filter(pk=version.pk).update(entrant=team, number=next_number(assignment, team))
        QueuedJob.objects.filter(version=version).update(entrant=team)
        _drop_practices(Version.objects.filter(pk=version.pk))
    _pass_on_extension(assignment, [left], team)
    assignment.entries.filter(entrant=left).delete()
    if playing and not team.playing_in(assignment):
        set_playing(Version.objects.get(pk=playing.pk))
    elif playing:
        queue.ladder_changed(assignment)


def people_of(entrant: Entrant) -> QuerySet[Account]:
    """All who play for it in any assignment, or once did."""
    ties = Q(entrant=entrant) | Q(memberships__entrant=entrant) | Q(former_entrants=entrant)
    return Account.objects.filter(ties).distinct()


def entrants_of(account: Account) -> QuerySet[Entrant]:
    """The other way round."""
    ties = Q(members=account) | Q(memberships__account=account) | Q(former_members=account)
    return Entrant.objects.filter(ties).distinct()


def members_by_entrant(assignment: Assignment) -> dict[Entrant, list[Account]]:
    """Everyone's `entrant_in` at once, in the order of the entrants' names."""
    apart = {each.account_id: each.entrant for each in assignment.memberships.select_related("entrant")}
    teams: dict[Entrant, list[Account]] = {}
    for account in Account.objects.select_related("entrant"):
        if account.entrant:
            teams.setdefault(apart.get(account.pk, account.entrant), []).append(account)
    return dict(sorted(teams.items(), key=lambda team: team[0].key))


def _check_teams(contest: Contest) -> None:
    if contest.team_size == 1:
        raise Denial(tr("This contest has no teams."), HTTPStatus.FORBIDDEN)


# Names


def may_name(entrant: Entrant) -> bool:
    """Its members may, until a bot is entered under the name."""
    return not entrant.versions.exclude(state=Version.State.REFUSED).exists()


@transaction.atomic
def name_team(contest: Contest, entrant: Entrant, written: str) -> None:
    _check_teams(contest)
    if all(each.is_over_for(entrant) for each in Assignment.objects.all()):
        raise Denial(tr("The deadline has passed, so teams stay as they are."), HTTPStatus.FORBIDDEN)
    if not may_name(entrant):
        raise Denial(tr("The name cannot change once a bot is entered under it."), HTTPStatus.CONFLICT)
    rename_bot(entrant, written)


@transaction.atomic
def rename_bot(entrant: Entrant, written: str) -> None:
    """On every page and in every stored run. Its practice matches go."""
    key, old = name_key(written), entrant.name
    is_theirs = key == entrant.key or (people_of(entrant).filter(key=key) and not Entrant.objects.filter(key=key))
    name = clean_name(written) if is_theirs else free_name(written)
    if name == old:
        return
    relabel.bot_in_grades(SiteRun.objects.all(), old, name, rename_entrant(entrant, name), erases=False)
    _drop_practices(entrant.versions.all())
    relabel.in_versions(entrant.versions.all(), old, name)
    for pk in VersionFiles.objects.filter(version__entrant=entrant).exclude(bot=None).values_list("pk", flat=True):
        nameless = structs.replace(bot_of(pk), name="")  # An earlier release stored the name with it.
        VersionFiles.objects.filter(pk=pk).update(bot=msgspec.msgpack.encode(nameless))
    entrant.name, entrant.key = name, name_key(name)
    entrant.save(update_fields=["name", "key"])


@transaction.atomic
def rename_person(account: Account, written: str) -> None:
    """They log in with the new name, and a bot that had their name gets it too."""
    bots = list(entrants_of(account).filter(key=account.key))
    key = name_key(written)
    is_theirs = key == account.key or (entrants_of(account).filter(key=key) and not Account.objects.filter(key=key))
    name = clean_name(written) if is_theirs else free_name(written)
    relabel.person_in_grades(account, name)
    if account.listed_as:  # The next roster may have either name.
        person = account.person
        account.listed_as = msgspec.to_builtins(structs.replace(person, former=(*person.former, ("name", name))))
    account.name, account.key = name, name_key(name)
    account.save(update_fields=["name", "key", "listed_as"])
    for entrant in bots:
        if not Entrant.objects.filter(key=key).exclude(pk=entrant.pk).exists():
            rename_bot(entrant, name)


def unused_name(wanted: str, owners: Sequence[Account] = (), mark: str = "") -> str:
    """For a new account, or for a bot of `owners`. A namesake gets `mark` after it, or else a number."""
    wanted = clean_name(wanted.replace("/", " ").replace("\\", " ").lstrip("_. ")[:LONGEST_NAME])
    is_an_owners = any(each.key == name_key(wanted) for each in owners)
    if not is_taken(wanted) or (is_an_owners and not Entrant.objects.filter(key=name_key(wanted)).exists()):
        return wanted
    marks = filter(None, (mark[:20] if number == 1 else str(number) for number in count(1)))
    return next(name for each in marks if not is_taken(name := f"{wanted[: LONGEST_NAME - len(each) - 3]} ({each})"))


def _drop_practices(versions: QuerySet[Version]) -> None:
    """They hold the name that the bot had."""
    SiteRun.objects.filter(Q(version__in=versions) | Q(rival_version__in=versions)).delete()
