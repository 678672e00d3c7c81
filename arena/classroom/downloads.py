"""Splits a class's download into each entrant's files: Moodle's layouts, Canvas's, or a plain folder."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from arena.classroom.files import Member, Refusal, is_archive, is_clutter, list_archive, list_path
from arena.classroom.handin import SOURCE_ENDING, handin_name, is_manifest, says_entry
from arena.classroom.people import Person
from arena.errors import UsageError
from arena.text import one_spelling

_MOODLE = re.compile(r"(?P<name>.*?)_(?P<id>\d+)_assignsubmission_[a-z]+(?:_(?P<file>.*))?", re.DOTALL)
_CANVAS = re.compile(
    r"(?P<name>.*?)_(?P<late>LATE_|late_)?(?P<id>\d+)_(?:(?P<upload>\d{1,30})_(?P<file>.+)|(?:text|link)\.html)",
    re.DOTALL,
)
_RESUBMITTED = re.compile(r"(?<=.)-\d{1,2}(?=(\.[^.]+)?$)")
_LARGEST_CLASS = 100
"""A download may be as large as this many of the largest hand-ins."""


@dataclass(slots=True)
class Parcel:
    """One entrant's part of a download."""

    person: Person
    members: list[Member] = field(default_factory=list)
    is_late: bool = False


@contextmanager
def open_download(path: Path, leave_out: Path | None = None) -> Iterator[list[Parcel]]:
    """The files can be read for as long as the block lasts."""
    if not path.exists():
        raise UsageError(f"{path} does not exist.")
    if path.is_dir():
        yield split_download(list_path(path, leave_out))
        return
    with path.open("rb") as file:
        try:
            members = list_archive(file, str(path), scale=_LARGEST_CLASS)
        except Refusal as refusal:
            raise UsageError(f"{refusal} A download is an archive or a folder of all the hand-ins.") from None
        yield split_download(members)


def split_download(members: Sequence[Member]) -> list[Parcel]:
    tops = _unwrapped([member for member in members if not is_clutter(member.parts)])
    is_canvas = 2 * sum(bool(_CANVAS.fullmatch(top)) for top in tops) >= len(tops)
    parcels: dict[tuple[str, str], Parcel] = {}
    uploads: dict[tuple[str, str], list[tuple[int, Member]]] = defaultdict(list)
    plain = {}
    for top, inside in tops.items():
        found = _MOODLE.fullmatch(top) or (_CANVAS.fullmatch(top) if is_canvas else None)
        if not found:
            plain[top] = inside
            continue
        key = one_spelling(found["name"]).strip(), found["id"]
        person = Person(key[0], number=key[1]) if found.re is _MOODLE else Person(key[0], user_id=key[1])
        parcel = parcels.setdefault(key, Parcel(person))
        file = found["file"] or ("" if found.re is _MOODLE else "text.html")
        placed = [member.at(((file,) if file else ()) + member.parts[1:] or (top,)) for member in inside]
        if found.re is _MOODLE:
            parcel.members += [member for member in placed if member.open or member.flaw or member.parts != (top,)]
        else:
            parcel.is_late |= bool(found["late"])
            uploads[key] += [(int(found["upload"] or 0), member) for member in placed]
    for key, uploaded in uploads.items():
        parcels[key].members += _latest(uploaded)
    return [*parcels.values(), *_plain(plain)]


def _by_top(members: Sequence[Member]) -> dict[str, list[Member]]:
    tops = defaultdict(list)
    for member in members:
        if member.parts[0] == ".." or not member.parts[0].startswith("."):
            tops[member.parts[0]].append(member)
    return dict(sorted(tops.items()))


def _unwrapped(members: Sequence[Member]) -> dict[str, list[Member]]:
    """A zipped folder has everything inside one folder, and so has a class of one."""
    tops = _by_top(members)
    while len(folders := [top for top in tops if top != ".."]) == 1 and not _MOODLE.fullmatch(folders[0]):
        inside = _by_top([member.at(member.parts[1:]) for member in tops[folders[0]] if member.parts[1:]])
        if not inside or any(map(says_entry, inside)):
            break
        tops = inside | {top: tops[top] + inside.get(top, []) for top in tops if top == ".."}
    return tops


def _latest(uploads: list[tuple[int, Member]]) -> list[Member]:
    """Canvas adds `-1` to a name that it has seen before. Data keeps both names, since either may be the author's."""
    latest = {}
    for _, member in sorted(uploads, key=lambda upload: upload[0]):
        name, *rest = member.parts
        original = _RESUBMITTED.sub("", name, count=1)
        for each in {original} if _is_code(original) else {original, name}:
            latest[each, *rest] = member.at((each, *rest))
    return [latest[parts] for parts in sorted(latest)]


def _plain(tops: dict[str, list[Member]]) -> list[Parcel]:
    """`ana.pdf` goes with `ana.py`. Alone, it is all that ana handed in."""
    parcels, papers = [], []
    for top, inside in tops.items():
        if len(inside[0].parts) > 1 or not (inside[0].open or inside[0].flaw):
            files = [member.at(member.parts[1:]) for member in inside if member.parts[1:]]
            parcels.append(Parcel(Person(one_spelling(top)), inside if top == ".." else files))
        elif _is_code(top):
            parcels.append(Parcel(Person(handin_name(top)), inside))
        else:
            papers.append(Parcel(Person(one_spelling(PurePosixPath(top).stem)), inside))
    by_name = {parcel.person.name: parcel for parcel in parcels}
    for paper in papers:
        if (owner := by_name.setdefault(paper.person.name, paper)) is paper:
            parcels.append(paper)
        else:
            owner.members += paper.members
    return parcels


def _is_code(name: str) -> bool:
    return bool(SOURCE_ENDING.search(name)) or is_archive(name) or is_manifest(name)
