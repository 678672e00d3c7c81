"""Splits a class's download into each entrant's files. A platform is one entry of `_LAYOUTS`."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from arena.classroom.files import Member, Refusal, is_archive, is_clutter, list_archive, list_path, listed, read_member
from arena.classroom.handin import SOURCE_ENDING, handin_name, is_manifest, says_entry
from arena.classroom.people import Person, letters, words
from arena.errors import UsageError
from arena.language import retell, tr, tr_kept, tr_later, trn_kept
from arena.text import one_spelling

_LARGEST_CLASS = 100
"""A download may be as large as this many of the largest hand-ins."""
_NO_ONES = re.compile(r"(copy of )?((my[_ -]?)?bot|main|untitled\d*)( ?\(\d+\)| - copy| copy( \d)?)?", re.IGNORECASE)
_REPEATED = re.compile(r"(?<=.)-(?:(?P<count>\d{1,2})|[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12})(?=(?:\.\w+)*$)")
"""What Canvas adds to a name that it has seen before."""
_RECEIPT = re.compile(r"[^:\n]{1,30}: (?P<name>.+?)(?: \((?P<login>[^()\s]+)\))?\s*$", re.MULTILINE)


@dataclass(slots=True)
class Parcel:
    """One entrant's part of a download."""

    person: Person
    """As far as the files say. In Moodle and Canvas it may be a group."""
    members: list[Member] = field(default_factory=list)
    is_late: bool = False
    platform: str = "plain"
    reply_to: str = ""
    """The name under which the platform takes feedback on it."""
    notes: list[str] = field(default_factory=list)
    """In English, since they are stored."""


class _Placed(NamedTuple):
    """A file, with the groups that a layout's pattern found in its path."""

    facts: defaultdict[str, str]
    member: Member

    @property
    def owner(self) -> tuple[str, ...]:
        return tuple(one_spelling(self.facts[key]) for key in ("name", "number", "user_id", "login"))


@dataclass(frozen=True, slots=True)
class _Layout:
    platform: str
    pattern: str
    """For a file's whole path. Its groups say:

    - whose it is: `name`, the assignment's own `number`, the platform's `user_id`, and `login`;
    - the `file`, as its author named it, or that it is the platform's `receipt`;
    - whether it is `late`, which `attempt` it belongs to, the number of its `upload`, and the assignment's `title`.
    """
    reply_to: str = ""
    """With the groups in braces. If one of them is empty, there is none."""
    before_login: str = ""
    """What ends the assignment's title, where that runs into the login and both may hold it."""
    is_meant: Callable[[Sequence[_Placed], Sequence[Person]], bool] = lambda placed, roster: True
    """For a pattern that a plain folder may fit by chance."""
    note: str = ""


def _are_on_the_roster(placed: Sequence[_Placed], roster: Sequence[Person]) -> bool:
    """At least half of the owners are, and more than if each top file or folder were named after its owner."""
    known = _known(roster)
    owners = {_sorted_words(each.facts["name"] or each.facts["login"]) for each in placed}
    plainly = {_sorted_words(handin_name(each.facts["top"])) for each in placed}
    return 2 * len(owners & known) >= len(owners) and len(owners & known) > len(plainly & known)


def _end_in_file_names(placed: Sequence[_Placed], roster: Sequence[Person]) -> bool:
    """Several people's files have one name, or most have a bot's."""
    if any(_NO_ONES.fullmatch(each.facts["name"]) for each in placed):
        return False
    uses = Counter(each.facts["file"] for each in placed)
    plausible = {each.owner for each in placed if says_entry(file := each.facts["file"]) or uses[file] > 1}
    return 2 * len(plausible) >= len({each.owner for each in placed}) or _are_on_the_roster(placed, roster)


_CANVAS_FILE = r"(?:(?P<upload>\d{1,30})_|(?=(?:text|link)\.html$))(?P<file>.+)"
_LAYOUTS = (
    _Layout(
        "moodle",
        r"(?P<name>[^/]*?)(?:_(?P<number>\d+))?_assignsubmission_[a-z]+(?:[_/](?P<file>.*))?",
        reply_to="{name}_{number}_assignsubmission_file",
    ),
    _Layout(
        "canvas-anonymous",
        rf"(?P<late>LATE_)?(?P<name>anon_(?P<number>[^\W_]{{5}}))_{_CANVAS_FILE}",
        reply_to="anon_{number}_{upload}",
        note=tr_later("Canvas does not say whose this is while grading is anonymous, so no sheet can take its mark."),
    ),
    _Layout(
        "blackboard",
        r"(?P<login>[^/_]+_[^/]+?)_[^\W\d_]+_(?P<attempt>\d{4}(?:-\d\d){5})(?:_(?P<file>.+)|(?P<receipt>\.txt))",
        before_login="_",
    ),
    _Layout(
        "canvas",
        rf"(?P<name>[^/]*?)_(?P<late>LATE_|late_)?(?P<user_id>\d+)_{_CANVAS_FILE}",
        reply_to="{name}_{user_id}_{upload}",
    ),
    _Layout(
        "teams",
        r"(?:Submitted files/)?(?P<name>[^/]+)/(?P<title>[^/]+)/Vers(?:ion|ión|ione|ió|ão) (?P<attempt>\d+)"
        r"(?:/(?P<file>.+))?",
    ),
    _Layout("github", r"(?P<login>[^/]+-[^/]+)/(?P<file>.+)", before_login="-", is_meant=_are_on_the_roster),
    _Layout("google", r"(?P<file>[^/]+) - (?P<name>[^/.]+)(?P<ending>(?:\.\w+)+)", is_meant=_are_on_the_roster),
    _Layout("google", r"(?P<name>[^/]+?) - (?P<file>[^/]+)", is_meant=_end_in_file_names),
)


@contextmanager
def open_download(
    path: Path, leave_out: Path | None = None, roster: Sequence[Person] = (), assignment: str | None = None
) -> Iterator[list[Parcel]]:
    """The files can be read for as long as the block lasts.

    Args:
        path: The folder or archive.
        leave_out: A file in it that is no hand-in, such as the roster.
        roster: Everyone known. Some layouts cannot be told from a plain folder without them.
        assignment: Which one to take, from a download that has several.
    """
    if not path.exists():
        raise UsageError(tr("{path} does not exist.", path=path))
    if path.is_dir():
        yield split_download(list_path(path, leave_out), roster, assignment)
        return
    with path.open("rb") as file:
        try:
            members = list_archive(file, str(path), scale=_LARGEST_CLASS)
        except Refusal as refusal:
            raise UsageError(
                tr("{reason} A download is an archive or a folder of all the hand-ins.", reason=retell(str(refusal)))
            ) from None
        yield split_download(members, roster, assignment)


def split_download(
    members: Sequence[Member], roster: Sequence[Person] = (), assignment: str | None = None
) -> list[Parcel]:
    """A top file or folder that does not fit the others' layout is a hand-in of its own, named after its entrant."""
    tops = _by_top([member for member in members if not is_clutter(member.parts)])
    while not (parcels := _by_layout(tops, roster, assignment)):
        if not (inside := _unwrapped(_visible(tops), roster)):
            return _named(_plain(_visible(tops)))
        tops = inside
    return parcels


def _by_top(members: Sequence[Member]) -> dict[str, list[Member]]:
    tops = defaultdict(list)
    for member in members:
        tops[member.parts[0]].append(member)
    return dict(sorted(tops.items()))


def _visible(tops: dict[str, list[Member]]) -> dict[str, list[Member]]:
    return {top: inside for top, inside in tops.items() if top == ".." or not top.startswith(".")}


def _unwrapped(tops: dict[str, list[Member]], roster: Sequence[Person]) -> dict[str, list[Member]] | None:
    """A zipped folder has everything inside one folder, and so has a class of one."""
    if len(folders := [top for top in tops if top != ".."]) != 1:
        return None
    inside = _by_top([member.at(member.parts[1:]) for member in tops[folders[0]] if member.parts[1:]])
    known = _known(roster)
    if not _visible(inside) or _sorted_words(folders[0]) in known:
        return None
    others = sum(
        says_entry(top.partition(" - ")[2]) or not known.isdisjoint(map(_sorted_words, handin_name(top).split(" - ")))
        for top in inside
    )
    # Google Drive numbers the class's uploads of one name as `bot(1).py`. A browser would leave a space.
    has_copies = sum(map(_is_no_ones, inside)) > 1 and any(re.search(r"\w\(\d+\)\.", top) for top in inside)
    if any(map(says_entry, inside)) and others < 2 and not has_copies:
        return None
    return inside | {top: tops[top] + inside.get(top, []) for top in tops if top == ".."}


# A platform's layout


def _by_layout(tops: dict[str, list[Member]], roster: Sequence[Person], assignment: str | None) -> list[Parcel]:
    """By the layout that fits the most tops, if that is half of them. No name is like Moodle's by chance."""
    fits = [(layout, _place(layout, tops, roster)) for layout in _LAYOUTS]
    for layout, placed in sorted(fits, key=lambda fit: -len({each.facts["top"] for each in fit[1]})):
        fitting = {each.facts["top"] for each in placed}
        strays = {top: inside for top, inside in _visible(tops).items() if top not in fitting}
        if placed and (len(fitting) >= len(strays) or layout is _LAYOUTS[0]) and layout.is_meant(placed, roster):
            owned = defaultdict(list)
            for each in _of_one_assignment(placed, assignment):
                owned[each.owner].append(each)
            return [*(_parcel(layout, files) for files in owned.values()), *_plain(strays)]
    return []


def _place(layout: _Layout, tops: dict[str, list[Member]], roster: Sequence[Person]) -> list[_Placed]:
    """The files of those tops that fit it throughout."""
    placed, pattern = [], re.compile(layout.pattern, re.DOTALL)
    for top, inside in tops.items():
        found = [(pattern.fullmatch("/".join(member.parts)), member) for member in inside]
        if all(match or _is_folder(member) for match, member in found):
            placed += [_Placed(defaultdict(str, match.groupdict(""), top=top), each) for match, each in found if match]
    if layout.before_login and placed:
        title = _title_length({each.facts["login"] for each in placed}, layout.before_login, roster)
        for each in placed:
            each.facts["login"] = each.facts["login"][title:]
    return placed


def _title_length(names: set[str], mark: str, roster: Sequence[Person]) -> int:
    """Of the start that all share, as much as leaves the most logins that the roster has."""
    known = {login.casefold() for person in roster for login in _logins(person)}
    shared = os.path.commonprefix([name[:-1] for name in names])  # noqa: RUF071 - These are no paths.
    ends = [end for end, letter in enumerate(shared, 1) if letter == mark]
    return max(ends, key=lambda end: (sum(name[end:].casefold() in known for name in names), end), default=0)


def _of_one_assignment(placed: list[_Placed], wanted: str | None) -> list[_Placed]:
    titles = sorted({each.facts["title"] for each in placed})
    chosen = titles if len(titles) == 1 else [title for title in titles if letters(title) == letters(wanted or "")]
    if len(chosen) != 1:
        raise UsageError(
            tr("The download has several assignments. Name one with --assignment: {titles}", titles=", ".join(titles))
        )
    return [each for each in placed if each.facts["title"] == chosen[0]]


def _parcel(layout: _Layout, placed: list[_Placed]) -> Parcel:
    notes = [layout.note] if layout.note else []
    attempts = sorted({each.facts["attempt"] for each in placed}, key=lambda attempt: (len(attempt), attempt))
    if len(attempts) > 1:
        notes.append(
            trn_kept(
                "Of {n:,} attempt, only the latest counts.", "Of {n:,} attempts, only the latest counts.", len(attempts)
            )
        )
    placed = [each for each in placed if each.facts["attempt"] == attempts[-1]]
    receipts = [each.member for each in placed if each.facts["receipt"]]
    # Canvas shows feedback under the name of the file that it answers, and only Python's will open as text.
    facts = max(placed, key=lambda each: each.facts["file"].lower().endswith(".py")).facts.copy()
    facts |= _facts_in(receipts[0]) if receipts else {}
    files = []
    for each in sorted(placed, key=lambda each: int(each.facts["upload"] or 0)):
        parts = tuple(filter(None, (each.facts["file"] + each.facts["ending"]).split("/")))
        if parts or not (each.facts["receipt"] or _is_folder(each.member)):
            files.append((each.facts["upload"], each.member.at(parts or each.member.parts[-1:])))
    members = _with_own_names(files, notes) if "upload" in layout.pattern else [member for _, member in files]
    is_late = any(each.facts["late"] for each in placed)
    return Parcel(_person(facts), members or receipts, is_late, layout.platform, _reply_to(layout, facts), notes)


def _person(facts: defaultdict[str, str]) -> Person:
    return Person(one_spelling(facts["name"]), login=facts["login"], user_id=facts["user_id"], number=facts["number"])


def _reply_to(layout: _Layout, facts: defaultdict[str, str]) -> str:
    """Both importers split a name at its underscores, and take a piece of digits for an id."""
    name = one_spelling(facts["name"]).replace("_", " ").lstrip(".~ ")
    pieces = facts | {"name": name if name and not name.isdigit() else f"x{name}"}
    is_whole = all(pieces[key] for key in re.findall(r"{(\w+)}", layout.reply_to))
    return layout.reply_to.format_map(pieces) if is_whole else ""


def _facts_in(receipt: Member) -> dict[str, str]:
    """Blackboard's starts with `Name: Ana Ruiz (aruiz)`. Without it, the file's name still has the login."""
    try:
        found = _RECEIPT.match((read_member(receipt, 500) or b"").decode("utf-8-sig", errors="replace"))
    except Refusal:
        return {}
    return {key: value for key, value in found.groupdict().items() if value} if found else {}


def _with_own_names(uploads: list[tuple[str, Member]], notes: list[str]) -> list[Member]:
    """Takes off what Canvas added. A `-1` may also be the author's, so data keeps both names, and so do rivals."""
    by_original = defaultdict(list)
    for upload, member in uploads:
        by_original[_REPEATED.sub("", member.parts[0], count=1), *member.parts[1:]].append((upload, member))
    members = []
    for original, (*older, (_, latest)) in sorted(by_original.items()):
        name, added = original[0], _REPEATED.search(latest.parts[0])
        if says_entry(name) or (not older and (_is_code(name) or not (added and added["count"]))):
            members.append(latest.at(original))
        elif is_archive(name) or any(member.parts == original for _, member in older):
            members.append(latest)
        else:
            members += {original: latest.at(original), latest.parts: latest}.values()
        for upload, member in older:
            is_taken = any(member.parts == other.parts for other in members)
            members.append(member.at((f"{upload}_{member.parts[0]}", *member.parts[1:])) if is_taken else member)
        if older and says_entry(name):
            notes.append(
                tr_kept("{file} counts as {name}, since it was uploaded last.", file=latest.parts[0], name=name)
            )
    return members


# One file or folder for each entrant


def _plain(tops: dict[str, list[Member]]) -> list[Parcel]:
    """`ana.pdf` goes with `ana.py`. Alone, it is all that ana handed in."""
    parcels, papers = [], []
    for top, inside in tops.items():
        if len(inside[0].parts) > 1 or _is_folder(inside[0]):
            files = [member.at(member.parts[1:]) for member in inside if member.parts[1:]]
            parcels.append(Parcel(Person(one_spelling(top)), inside if top == ".." else files))
        elif _is_code(top):
            notes = [tr_kept("The name {file} does not say whose it is.", file=top)] if _is_no_ones(top) else []
            parcels.append(Parcel(Person(handin_name(top)), inside, notes=notes))
        else:
            papers.append(Parcel(Person(one_spelling(PurePosixPath(top).stem)), inside))
    by_name = {parcel.person.name: parcel for parcel in parcels}
    for paper in papers:
        if (owner := by_name.setdefault(paper.person.name, paper)) is paper:
            parcels.append(paper)
        else:
            owner.members += paper.members
    return parcels


def _named(parcels: list[Parcel]) -> list[Parcel]:
    nameless = [parcel.members[0].parts for parcel in parcels if parcel.notes]
    if nameless and 2 * len(nameless) >= len(parcels):
        raise UsageError(
            tr(
                "The download's files do not say whose they are: {files}. "
                "Name each after its entrant, as in `Ana Ruiz - bot.py`, or put it in a folder with their name.",
                files=listed(nameless),
            )
        )
    return parcels


def _is_no_ones(name: str) -> bool:
    return _is_code(name) and bool(_NO_ONES.fullmatch(handin_name(name)))


def _is_code(name: str) -> bool:
    return bool(SOURCE_ENDING.search(name)) or is_archive(name) or is_manifest(name)


def _is_folder(member: Member) -> bool:
    return not (member.open or member.flaw)


def _known(roster: Sequence[Person]) -> set[str]:
    return {_sorted_words(key) for person in roster for key in (person.name, *_logins(person))} - {""}


def _logins(person: Person) -> list[str]:
    return [*person.every("login"), person.id, person.email, person.email.partition("@")[0]]


def _sorted_words(name: str) -> str:
    return " ".join(sorted(words(name)))
