"""Hand-ins that come through the staff: a teaching platform's download. And which entrants sent the same file."""

import shutil
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO

from django.conf import settings
from django.db import transaction
from msgspec import structs

from arena.classroom.alike import alike
from arena.classroom.downloads import Parcel, open_download
from arena.classroom.files import Allowance, Refusal
from arena.classroom.ledger import Work
from arena.classroom.people import Person
from arena.classroom.roll import call_roll
from arena.coach.init import LONGEST_STARTER, is_starter
from arena.errors import UsageError
from arena.language import retell, tr, tr_kept
from arena.runner.snapshot import BotFile, sha256, zip_files
from arena.web.contest.roster import Roll, site_roll
from arena.web.contest.teams import entrant_for, members_by_entrant
from arena.web.contest.uploads import add_version, check_sandbox
from arena.web.denial import Denial
from arena.web.folder import SCRATCH
from arena.web.models import Account, Assignment, Contest, Version, withdrawn_people


@dataclass(slots=True)
class Taken:
    version: Version
    members: list[Account]
    is_new: bool
    """False if that very file was the last to be imported for them."""
    notes: list[str]


@dataclass(slots=True)
class DownloadImport:
    taken: list[Taken] = field(default_factory=list)
    strangers: list[str] = field(default_factory=list)
    """Senders who have no account."""
    withdrawn: list[str] = field(default_factory=list)
    left_out: list[str] = field(default_factory=list)
    """Why, for each other hand-in that was not taken."""
    absent: list[str] = field(default_factory=list)
    """Those who have no hand-in in it."""


@contextmanager
def parcels_in(file: IO[bytes], assignment: Assignment, roster: Sequence[Person]) -> Iterator[list[Parcel]]:
    known = [*(account.person for account in Account.objects.exclude(entrant=None)), *roster]
    with tempfile.TemporaryDirectory(dir=settings.SITE_FOLDER / SCRATCH) as folder:
        with (path := Path(folder, "download")).open("wb") as copy:
            shutil.copyfileobj(file, copy)
        try:
            with open_download(path, roster=known, assignment=assignment.name) as parcels:
                yield parcels
        except Denial:
            raise
        except UsageError as error:
            raise Denial(str(error).replace(str(path), tr("That file"))) from None


def import_download(
    contest: Contest, assignment: Assignment, parcels: Sequence[Parcel], roster: Sequence[Person] | None, by: Account
) -> DownloadImport:
    """Each hand-in becomes a version of just those people whose it is. `roster` tells namesakes and groups apart."""
    check_sandbox(contest, assignment)
    roll, outcome = site_roll(), DownloadImport()
    if not parcels:
        raise Denial(tr("The download holds no hand-ins."))
    _seat_teams(roll, assignment)
    works = [Work(sender=structs.replace(parcel.person, late=parcel.is_late)) for parcel in parcels]
    call_roll(roll.record, roll.task, roster, works, ())
    credited: set[Account] = set()
    withdrawn = set(people := withdrawn_people())
    for entrant, members in members_by_entrant(assignment).items():
        withdrawn.update(each.pk for each in members if entrant.is_withdrawn)
    for parcel, work in zip(parcels, works, strict=True):
        places = _places(roll, work, works)
        known = [roll.accounts[place] for place in places if place < len(roll.accounts)]
        members = [account for account in known if account.pk not in withdrawn]
        if work.unsure:
            outcome.left_out.append(roll.doubt(work.sender, work.unsure))
        elif not members:
            (outcome.withdrawn if known else outcome.strangers).append(work.sender.label)
        else:
            is_late = parcel.is_late or any(roll.task.seats[place].late for place in places)
            credited.update(known)
            outcome.withdrawn += [account.name for account in known if account not in members]
            # A withdrawn member keeps their place in the group, for when they are let back in.
            team = [account for account in known if account in members or account.pk in people]
            try:
                outcome.taken.append(_take(contest, assignment, parcel, team, work.group, by, is_late=is_late))
            except (Refusal, Denial) as refusal:
                outcome.left_out.append(f"{work.sender.label}: {retell(str(refusal))}")
    outcome.absent = [account.name for account in roll.accounts if account not in credited]
    return outcome


def _seat_teams(roll: Roll, assignment: Assignment) -> None:
    """A platform's group may have the name of a team of the site's."""
    places = {account: place for place, account in enumerate(roll.accounts)}
    for team, members in members_by_entrant(assignment).items():
        if members[1:] and all(member.key != team.key for member in members):
            for member in members:
                roll.task.seats[places[member]].group = team.name


def _places(roll: Roll, work: Work, works: Sequence[Work]) -> list[int]:
    """Someone's own hand-in counts before their group's."""
    if not work.group:
        return [] if work.owner is None else [work.owner]
    owners = {each.owner for each in works}
    return [place for place, seat in roll.task.seats.items() if seat.group == work.group and place not in owners]


def _take(
    contest: Contest,
    assignment: Assignment,
    parcel: Parcel,
    members: list[Account],
    group: str,
    by: Account,
    *,
    is_late: bool,
) -> Taken:
    name, data = _as_one_file(parcel)
    with transaction.atomic():
        entrant = entrant_for(assignment, members, group or members[0].name)
        assignment.entries.update_or_create(entrant=entrant, defaults={"reply_to": parcel.reply_to})
        imported, notes = entrant.versions_in(assignment).filter(is_imported=True), list(parcel.notes)
        last, same = imported.first(), imported.filter(digest=sha256(data)).first()
        if same and same == last:
            if (playing := entrant.playing_in(assignment)) and playing != same and same.state != same.State.WAITING:
                notes.append(tr_kept("Version {number:d} goes on playing.", number=playing.number))
            return Taken(same, members, is_new=False, notes=notes)
        if same and last:
            notes.append(
                tr_kept(
                    "The same file as version {same:d}, which version {last:d} had replaced.",
                    same=same.number,
                    last=last.number,
                )
            )
        version = add_version(contest, assignment, entrant, name, data, by)
        version.is_imported, version.is_late = True, is_late
        version.save(update_fields=["is_imported", "is_late"])
    return Taken(version, members, is_new=True, notes=notes)


def _as_one_file(parcel: Parcel) -> tuple[str, bytes]:
    files = Allowance().read(parcel.members)
    if len(files) == 1:
        ((parts, file),) = files.items()
        if file.data:
            return parts[-1], file.data
    return "hand-in.zip", zip_files(
        BotFile("/".join(parts) + ("/" if data is None else ""), data or b"", is_executable)
        for parts, (data, is_executable) in sorted(files.items())
    )


def same_files(assignment: Assignment) -> dict[str, list[str]]:
    """By entrant, the others who have sent a file with the very bytes of one of theirs.

    The starter does not count, and nor does what a chart has made.
    """
    written = assignment.versions.filter(is_from_chart=False)
    versions = list(written.values_list("pk", "entrant__name", "digest"))
    short = dict(written.filter(size__lte=LONGEST_STARTER).values_list("digest", "files__upload"))
    starters = {digest for digest, upload in short.items() if is_starter(bytes(upload or b""))}
    owners = {str(pk): name for pk, name, _ in versions}
    found: dict[str, set[str]] = {}
    for version, others in alike({str(pk): digest for pk, _, digest in versions}, owners, starters).items():
        found.setdefault(owners[version], set()).update(owners[other] for other in others)
    return {name: sorted(others) for name, others in found.items() if others}
