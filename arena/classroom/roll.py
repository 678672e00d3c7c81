"""Calls the roll: puts a roster's people into a class's ledger, and credits each hand-in to a person or a group."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path

from msgspec import structs

from arena.classroom.ledger import (
    VERSION,
    Assignment,
    Known,
    Ledger,
    Receipt,
    Seat,
    Trial,
    Unsure,
    Work,
    read_ledger,
    receipts_by_place,
)
from arena.classroom.people import Kind, Person, letters, match, merged, new_bot_name, plain_key
from arena.errors import UsageError
from arena.language import tr

_SHOWN_FIRST: tuple[Kind, ...] = ("user_id", "id", "number", "login", "email")


@dataclass(slots=True)
class ClassList:
    """Who handed in what for one assignment."""

    assignment: str | None = None
    """None if `intake` has brought nothing."""
    rows: list[Receipt] = field(default_factory=list)
    trials: dict[str, Trial] = field(default_factory=dict)
    """By bot."""
    kept: dict[str, Path] = field(default_factory=dict)
    """For an earlier assignment, the file or folder of each of its bots. The league's are then not the ones to play."""
    is_current: bool = True


def class_list(
    folders: Iterable[Path],
    assignment: str | None = None,
    roster: Sequence[Person] | None = None,
    *,
    others: Sequence[str] = (),
    taken: Collection[str] = (),
) -> ClassList:
    """From the ledgers of a league's folders, which are left as they are.

    The roster may place hand-ins that `intake` could not. `others` are the names of the league's bots: each that
    `intake` did not bring gets a row too, in the current assignment. No one new gets a `taken` name for their bot.
    """
    ledgers = [(folder, ledger) for folder in folders if (ledger := read_ledger(folder)).assignments]
    found = [(folder, ledger, each) for folder, ledger in ledgers if (each := ledger.assignment(assignment))]
    if assignment is not None and not found:
        if not ledgers:
            raise UsageError(
                tr("There is no assignment {name!r}: `arena intake` has brought none of these bots.", name=assignment)
            )
        ledgers[0][1].known_assignment(assignment)
    result = ClassList(found[0][2].name if found else None)
    result.is_current = all(each is ledger.assignments[-1] for _, ledger, each in found)
    brought = {row.bot for _, ledger, each in found for _, row in receipts_by_place(ledger, each)}
    extra = [Work(sender=Person(name), bot=name) for name in others if name not in brought and result.is_current]
    if not found:
        blank = Ledger(version=VERSION)
        found = [(Path(), blank, start_assignment(blank, "", []))]
    listed: dict[int, list[Receipt]] = {}
    for folder, ledger, each in found:
        places = call_roll(ledger, each, roster, [], {*taken, *others, *brought}, entered=extra)
        extra = []
        result.trials |= each.trials
        lines = {place: line for line, place in enumerate(places)}
        for place, row in receipts_by_place(ledger, each):
            (listed.setdefault(lines[place], []) if place in lines else result.rows).append(row)
        if not result.is_current:
            kept = ledger.bots_folder(folder, each)
            paths = {path.name: path for path in kept.iterdir()} if kept.is_dir() else {}
            result.kept |= {bot: path for bot in brought if (path := paths.get(f"{bot}.py") or paths.get(bot))}
    for rows in listed.values():  # With several folders, someone is missing only if they are in none.
        result.rows += [row for row in rows if row.status != "missing" or row.code] or rows[:1]
    result.rows.sort(key=lambda row: (row.bot.casefold(), row.bot))
    return result


def start_assignment(ledger: Ledger, name: str | None, senders: Sequence[Person]) -> Assignment:
    """It has the people of the last one, and their groups too if some hand-in is named after one."""
    last = ledger.assignment(None) or Assignment(name="")
    groups = {seat.group for seat in last.seats.values()}
    keeps_groups = any(_groups_named(sender, groups) for sender in senders)
    seats = {
        at: Seat(group=seat.group if keeps_groups else "", on_roster=seat.on_roster) for at, seat in last.seats.items()
    }
    if name is None:
        name = next(str(number) for number in count(len(ledger.assignments) + 1) if not ledger.assignment(str(number)))
    ledger.assignments.append(Assignment(name=name, id_kind=last.id_kind, seats=seats))
    return ledger.assignments[-1]


def call_roll(
    ledger: Ledger,
    assignment: Assignment,
    roster: Sequence[Person] | None,
    works: Sequence[Work],
    taken: Collection[str],
    entered: Sequence[Work] = (),
) -> list[int]:
    """Add the roster and these hand-ins, and name their bots. Returns the place of each row of the roster.

    Each hand-in replaces its owner's earlier one. Those `entered` by hand replace none, and keep their names.
    """
    places = [] if roster is None else _enrol(ledger, assignment, roster)
    if roster is not None:
        _credit_strays(ledger, assignment)
    _credit(ledger, assignment, works)
    senders = {structs.replace(work.sender, late=False): work for work in works}
    owners = {(work.owner, work.group) for work in works} - {(None, "")}
    for old in assignment.works:
        if (new := senders.get(structs.replace(old.sender, late=False))) and new.unsure and old.owner is None:
            new.bot = old.bot
    assignment.works = [
        old
        for old in assignment.works
        if (old.owner, old.group) not in owners and structs.replace(old.sender, late=False) not in senders
    ] + list(works)
    _credit(ledger, assignment, entered, busy={work.owner for work in assignment.works})
    assignment.works += entered
    _name_bots(ledger, assignment, taken)
    if not any(seat.on_roster for seat in assignment.seats.values()):
        _show_ids_of(assignment, [work.sender for work in works])
    return places


def lacking(ledger: Ledger, earlier: Assignment, later: Assignment) -> list[str]:
    """The bots entered in one assignment whose people have no hand-in in the other."""
    present = {place for place, row in receipts_by_place(ledger, later) if row.status != "missing"} - {None}
    rows = [(place, row) for place, row in receipts_by_place(ledger, earlier) if row.code]
    covered = {row.bot for place, row in rows if place in present}
    # Namesakes whom nothing tells apart are all there if there are as many hand-ins of that name.
    names = Counter(letters(work.sender.name) for work in later.works)
    senders = {work.bot: letters(work.sender.name) for work in earlier.works}
    unsure = {letters(work.sender.name) for work in (*earlier.works, *later.works) if work.unsure or work.group}
    wanted = Counter(name for bot, name in senders.items() if bot in earlier.codes)
    covered |= {bot for bot, name in senders.items() if name in unsure and names[name] >= wanted[name]}
    return sorted({row.bot for _, row in rows} - covered)


# The roster


def _enrol(ledger: Ledger, assignment: Assignment, roster: Sequence[Person]) -> list[int]:
    everyone = [ledger.person(place, assignment) for place in range(len(ledger.people))]
    matching = match(roster, everyone, gone=_gone(ledger, assignment))
    pairs, doubts = dict(matching.pairs), dict(matching.doubts)
    for doubt in set(doubts.values()):
        rows = [row for row, each in doubts.items() if not set(each.among).isdisjoint(doubt.among)]
        # Equal rows with only a name add nothing to anyone, so any order is right.
        are_equal = len({roster[row] for row in rows}) == 1 and not roster[rows[0]].has_keys
        if are_equal and len(rows) == len(doubt.among) and set(doubt.among).isdisjoint(pairs.values()):
            pairs |= zip(rows, doubt.among, strict=True)
    for seat in assignment.seats.values():
        seat.on_roster, seat.shown_id = False, ""
    has_groups, places = any(row.group for row in roster), []
    for line, row in enumerate(roster):
        place = pairs.get(line, len(ledger.people))
        if line not in pairs:
            ledger.people.append(Known(Person("")))
        seat = _learn(ledger, assignment, place, merged(ledger.person(place, assignment), row))
        seat.on_roster, seat.group = True, row.group if has_groups else seat.group
        if row.number:  # The latest worksheet holds, since an extension takes lateness back.
            seat.late = row.late
        if line not in pairs and line in doubts:
            seat.unsure = Unsure(doubts[line].why, list(doubts[line].among))
        places.append(place)
    handed_in = {work.group for work in assignment.works}
    for seat in assignment.seats.values():
        if not seat.on_roster and (has_groups or seat.group not in handed_in):
            seat.group = ""
    _show_ids_of(assignment, roster)
    return places


def _gone(ledger: Ledger, assignment: Assignment) -> set[int]:
    here = {place for place, seat in assignment.seats.items() if seat.on_roster is not False}
    return set(range(len(ledger.people))) - here


def _learn(ledger: Ledger, assignment: Assignment, place: int, person: Person) -> Seat:
    ledger.people[place].person = person.lasting()
    seat = assignment.seats.setdefault(place, Seat())
    seat.number, seat.late = person.number, person.late
    return seat


def _show_ids_of(assignment: Assignment, people: Sequence[Person]) -> None:
    kinds = (kind for kind in _SHOWN_FIRST if any(getattr(person, kind) for person in people))
    assignment.id_kind = next(kinds, assignment.id_kind)


# The hand-ins


def _credit(ledger: Ledger, assignment: Assignment, works: Sequence[Work], busy: Collection[int | None] = ()) -> None:
    """A sender who is surely no one that the class has is a new person. Those `busy` are not asked about."""
    places = [place for place in range(len(ledger.people)) if place not in busy]
    _place(ledger, assignment, works, [work.sender for work in works], places)
    has_roster = any(seat.on_roster for seat in assignment.seats.values())
    for work in works:
        if work.owner is None and not (work.group or work.unsure):
            work.owner = len(ledger.people)
            ledger.people.append(Known(Person("")))
        if work.owner is not None:
            is_new = work.owner not in assignment.seats
            seat = _add_keys(ledger, assignment, work.owner, work.sender)
            if is_new and has_roster:
                seat.on_roster = False


def _credit_strays(ledger: Ledger, assignment: Assignment) -> None:
    """A roster may show whose an earlier hand-in is, or that its sender is a group."""
    listed = {place for place, seat in assignment.seats.items() if seat.on_roster}
    strays = [work for work in assignment.works if not work.group and work.owner not in listed]
    senders = [work.sender if work.owner is None else ledger.person(work.owner, assignment) for work in strays]
    tried = [Work(sender=work.sender) for work in strays]
    _place(ledger, assignment, tried, senders, sorted(listed - {work.owner for work in assignment.works}))
    groups = {work.group for work in assignment.works}
    for work, found in zip(strays, tried, strict=True):
        if found.owner is not None or found.group not in {"", *groups}:
            if work.owner is not None:
                del assignment.seats[work.owner]
            work.owner, work.group, work.unsure = found.owner, found.group, None
            if found.owner is not None:
                _add_keys(ledger, assignment, found.owner, work.sender)
        elif found.unsure:
            work.unsure = found.unsure


def _add_keys(ledger: Ledger, assignment: Assignment, place: int, sender: Person) -> Seat:
    """What a download says never replaces what is known."""
    known = ledger.person(place, assignment)
    sender = structs.replace(sender, name="" if known.name else sender.name, late=False)
    return _learn(ledger, assignment, place, merged(sender, known))


def _place(
    ledger: Ledger, assignment: Assignment, works: Sequence[Work], senders: Sequence[Person], places: Sequence[int]
) -> None:
    """Set each hand-in's `owner`, `group` or `unsure`, or none of them. Its owner is one of `places`."""
    people, gone = [ledger.person(place, assignment) for place in places], _gone(ledger, assignment)
    here = [person for place, person in zip(places, people, strict=True) if place not in gone]
    _place_in_groups(ledger, assignment, works, senders, here)
    alone = [(work, sender) for work, sender in zip(works, senders, strict=True) if not (work.group or work.unsure)]
    matching = match([sender for _, sender in alone], people, gone={n for n, at in enumerate(places) if at in gone})
    numbers = {work.owner: work.sender.number for work in assignment.works}
    for row, (work, sender) in enumerate(alone):
        if doubt := matching.doubts.get(row):
            work.unsure = Unsure(doubt.why, [places[each] for each in doubt.among])
        elif row in matching.pairs:
            place = places[matching.pairs[row]]
            # One assignment gives a person one number, so with no roster to say otherwise this is a namesake.
            has_another = sender.number and numbers.get(place) not in (None, "", sender.number)
            if not has_another or assignment.seats[place].on_roster:
                work.owner = place


def _place_in_groups(
    ledger: Ledger, assignment: Assignment, works: Sequence[Work], senders: Sequence[Person], people: Sequence[Person]
) -> None:
    """A hand-in is a group's if it has that group's name, and that of no other group, and of none of `people`."""
    groups: dict[str, list[int]] = {}
    for place, seat in assignment.seats.items():
        groups.setdefault(seat.group, []).append(place)
    named = {row: names for row, sender in enumerate(senders) if (names := _groups_named(sender, groups))}
    claims = Counter(group for names in named.values() for group in names)
    # A platform's download has a name there, but a plain folder may be called by a login or an id.
    candidates = [Person(each.name) for each in people] if any(senders[row].has_keys for row in named) else people
    namesakes = match([Person(senders[row].name) for row in named], candidates if named else [])
    for line, (row, names) in enumerate(named.items()):
        places = [place for group in names for place in groups[group]]
        members = [ledger.person(place, assignment) for place in places]
        if line in namesakes.pairs and members == [people[namesakes.pairs[line]]]:
            continue  # A group of one, named after its member.
        has_rivals = line in namesakes.pairs or line in namesakes.doubts or sum(claims[name] for name in names) > 1
        if has_rivals or _is_outsider(senders[row], members):
            works[row].unsure = Unsure("group", places)
        else:
            works[row].group = names[0]


def _groups_named(sender: Person, groups: Collection[str]) -> list[str]:
    name = sender.group or sender.name
    if name in groups:
        return [name] if name else []
    return [group for group in groups if letters(name) and letters(group) == letters(name)]


def _is_outsider(sender: Person, members: Sequence[Person]) -> bool:
    """Canvas puts one member's id on a group's files."""
    ids = [plain_key(member.user_id) for member in members]
    return bool(sender.user_id) and all(ids) and plain_key(sender.user_id) not in ids


def _name_bots(ledger: Ledger, assignment: Assignment, taken: Collection[str]) -> None:
    """A name is never given twice, so that it means one entrant in every run of a season."""
    used = [*taken, *ledger.groups.values(), *(known.bot for known in ledger.people)]
    names = {name.casefold() for name in (*used, *(work.bot for each in ledger.assignments for work in each.works))}

    def new_name(person: Person) -> str:
        names.add((name := new_bot_name(person, names)).casefold())
        return name

    for work in assignment.works:
        if work.owner is not None:
            known = ledger.people[work.owner]
            known.bot = known.bot or work.bot or new_name(known.person if work.sender.has_keys else work.sender)
            work.bot = work.bot or known.bot
        elif work.group:
            ledger.groups[work.group] = work.bot or ledger.groups.get(work.group) or new_name(Person(work.group))
            work.bot = ledger.groups[work.group]
    for place, seat in assignment.seats.items():
        ledger.people[place].bot = ledger.people[place].bot or new_name(ledger.person(place, assignment))
        if seat.group and seat.group not in ledger.groups and any(work.group for work in assignment.works):
            ledger.groups[seat.group] = new_name(Person(seat.group))
    for work in assignment.works:
        work.bot = work.bot or new_name(work.sender)
