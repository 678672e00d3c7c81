"""Deletes one person from every page and file. Their teammates' work, and everyone's ranks and marks, stay."""

from dataclasses import dataclass, field
from itertools import combinations
from pathlib import PurePath

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils.crypto import salted_hmac

from arena.classroom.people import LASTING, Person, letters, plain_key, words
from arena.language import tr_kept
from arena.web.contest import queue, relabel
from arena.web.contest.forget import empty_log, erase_code, forget_entrant
from arena.web.contest.league_file import bot_of
from arena.web.contest.teams import entrants_of, people_of, rename_bot, unused_name
from arena.web.models import DELETED, Account, Assignment, Entrant, Forgotten, QueuedJob, SiteRun, Version, new_code


@dataclass(slots=True)
class Loss:
    """What goes of one of the entrants that someone has played for."""

    entrant: Entrant
    mates: list[Account]
    """If there are none, all of it goes."""
    alone_in: list[Assignment]
    """Where no teammate has a part in its work."""
    versions: list[Version] = field(default_factory=list)
    """All of theirs alone, and those that they sent for the team, but for what plays."""
    new_name: str = ""
    """For a team that is named after them."""


def losses(account: Account) -> list[Loss]:
    found = []
    for entrant in entrants_of(account):
        mates = list(people_of(entrant).exclude(pk=account.pk))
        alone_in = [
            each for each in Assignment.objects.all() if not mates or list(entrant.members_in(each)) == [account]
        ]
        gone = entrant.versions.filter(Q(assignment__in=alone_in) | Q(sent_by=account, plays_in=None))
        loss = Loss(entrant, mates, alone_in, list(gone.select_related("assignment").order_by("assignment", "number")))
        if mates and _is_named_after(entrant.name, account):
            loss.new_name = unused_name(mates[0].name, mates, "team")
        found.append(loss)
    return found


def closing_runs_with(account: Account) -> list[SiteRun]:
    """Those that they played in, or have a row of grades in."""
    own, runs = {each.pk for each in entrants_of(account)}, SiteRun.objects.filter(kind=SiteRun.Kind.CLOSING)
    return [
        run
        for run in runs.select_related("assignment").reverse()
        if not own.isdisjoint(run.entrants.values()) or relabel.has_row(run, account)
    ]


@transaction.atomic
def delete_person(account: Account) -> None:
    """The worker then removes the folders of the practice matches."""
    if account.is_staff:  # Their name stays in the log, and is in no entrant's work.
        account.delete()
        transaction.on_commit(empty_log)
        return
    relabel.person_in_grades(account, None)
    account.staff_acts.filter(action="rename").update(facts={})  # First, since an account goes with its entrant.
    lost = losses(account)
    _erase_from_teams([loss for loss in lost if loss.mates])
    for loss in lost:
        entrant = loss.entrant
        for assignment in loss.alone_in:
            played = forget_entrant(entrant, assignment)
            relabel.bot_in_grades(assignment.runs.all(), entrant.name, DELETED, played, erases=True)
            for run in assignment.runs.all():  # That bot is no one's now, though the entrant may live on as a team.
                owners = {bot: 0 if pk == entrant.pk else pk for bot, pk in run.entrants.items()}
                assignment.runs.filter(pk=run.pk).update(entrants=owners)
            for rows in (entrant.entries, entrant.placings, entrant.jobs):
                rows.filter(assignment=assignment).delete()
            queue.ladder_changed(assignment)
        Version.objects.filter(pk__in=[each.pk for each in loss.versions]).delete()
        if loss.mates:
            _leave(loss, account)
        else:
            entrant.staff_acts.filter(action="rename").update(facts={})
            entrant.delete()
    _unname(Version.objects.filter(sent_by=account), account)
    for name in {account.name, *account.person.every("name")}:
        QueuedJob.objects.filter(error__contains=name).update(
            error=tr_kept("The cause named someone who has been deleted.")
        )
    Forgotten.objects.bulk_create(map(Forgotten, _hashes(account.person)), ignore_conflicts=True)
    account.delete()
    transaction.on_commit(empty_log)


def _erase_from_teams(shared: list[Loss]) -> None:
    """A version that goes may have played for any of their teams. The same files stay if a teammate has them too."""
    teams, going = {loss.entrant.pk for loss in shared}, [each.pk for loss in shared for each in loss.versions]
    accepted = Version.objects.filter(entrant__in=teams, state=Version.State.ACCEPTED).values_list("pk", flat=True)
    if gone := {bot_of(pk).fingerprint for pk in accepted.filter(pk__in=going)}:
        for run, bot in erase_code(teams, gone - {bot_of(pk).fingerprint for pk in accepted.exclude(pk__in=going)}):
            relabel.bot_in_run(run, bot, bot, erases=True)


def _leave(loss: Loss, account: Account) -> None:
    """The team's code changes, since they knew it. A platform may have put their id on the team's hand-in."""
    team = loss.entrant
    if loss.new_name:
        rename_bot(team, loss.new_name)
    team.staff_acts.filter(action="rename").update(facts={})
    Entrant.objects.filter(pk=team.pk).update(team_code=new_code())
    for entry in team.entries.exclude(reply_to=""):
        if _is_named_after(entry.reply_to, account):
            team.entries.filter(pk=entry.pk).update(reply_to="")
    _unname(team.versions.all(), account)


def _unname(versions: QuerySet[Version], account: Account) -> None:
    relabel.in_versions(versions, account.name, DELETED)
    for version in versions:
        if _is_named_after(version.file_name, account):
            versions.filter(pk=version.pk).update(file_name="bot" + "".join(PurePath(version.file_name).suffixes[-1:]))


def _is_named_after(text: str, account: Account) -> bool:
    person = account.person
    names = (account.name, *person.every("name"), *(key for kind in LASTING for key in person.every(kind)))
    return any(
        set(words(name)) <= set(words(text)) or (len(letters(name)) > 5 and letters(name) in letters(text))
        if letters(name)
        else name in text
        for name in names
    )


# What is kept of them


def was_deleted(row: Person) -> bool:
    """By a key. The name counts only where the row has no key of a kind that the deleted person had."""
    lacking = [kind for kind in LASTING if not getattr(row, kind)]
    names = [_name_hash(row.name, kinds) for size in range(len(lacking) + 1) for kinds in combinations(lacking, size)]
    return Forgotten.objects.filter(digest__in=[*_key_hashes(row), *(names if row.name else ())]).exists()


def _hashes(person: Person) -> list[str]:
    kinds = tuple(kind for kind in LASTING if getattr(person, kind))
    return [*_key_hashes(person), *(_name_hash(name, kinds) for name in person.every("name"))]


def _key_hashes(person: Person) -> list[str]:
    """A login may be an address."""
    return [_hash(kind.replace("login", "email"), plain_key(key)) for kind in LASTING for key in person.every(kind)]


def _name_hash(name: str, kinds: tuple[str, ...]) -> str:
    return _hash("name", *kinds, *(sorted(words(name)) or [name]))


def _hash(*parts: str) -> str:
    """Keyed with the site's secret, since ids are easy to guess."""
    return salted_hmac("forgotten", "\n".join(parts), algorithm="sha256").hexdigest()
