"""Finds the same people in two lists that spell them differently, and names their bots."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from itertools import count
from typing import NamedTuple

from arena.handins.roster import Person, letters, words

_Keys = Callable[[Person], Iterable[str]]
_DEVICES = re.compile(r"con|prn|aux|nul|(com|lpt)\d", re.IGNORECASE)
"""Windows lets no file have these names."""


class Matching(NamedTuple):
    pairs: dict[int, int]
    """From a place in the first list to one in the second."""
    unsure: set[int]
    """Places in the second list of namesakes whom no id tells apart. They are paired in order."""


class Roll(NamedTuple):
    listed: list[Person | None]
    """The roster's row for each person."""
    absent: list[Person]
    """Its other rows."""
    unsure: list[str]
    """Names that several rows share, where nothing says who is who."""


def match_people(first: Sequence[Person], second: Sequence[Person]) -> Matching:
    """By id, then by name. Moodle numbers people anew for each assignment, so ids count only if names bear them out."""
    by_id = _candidates(first, second, _ids, _ids_in_a_name)
    by_name = _candidates(first, second, _spellings)
    agreed = sum(bool(ids & names) for ids, names in zip(by_id, by_name, strict=True))
    clashes = sum(bool(ids and names and not ids & names) for ids, names in zip(by_id, by_name, strict=True))
    matching = Matching({}, set())
    _pair(matching, [ids & names for ids, names in zip(by_id, by_name, strict=True)])
    if agreed >= clashes:
        _pair(matching, by_id)
    # Where the lists do share their ids, a namesake with another id is someone else.
    are_shared = agreed > clashes and 2 * agreed >= sum(map(bool, by_name))
    for keys in (lambda person: [person.name], lambda person: [letters(person.name)], _spellings):
        allowed = [
            {other for other in others if not (are_shared and person.id and second[other].id)}
            for person, others in zip(first, _candidates(first, second, keys), strict=True)
        ]
        _pair(matching, allowed)
    return matching


def with_roster(people: Sequence[Person], roster: Sequence[Person]) -> Roll:
    matching = match_people(people, roster)
    # Namesakes with one id each would get each other's grades half of the time, so they get none of those ids.
    unsure = {place for place in matching.unsure if roster[place].id}
    rows = [person._replace(id="", aliases=()) if place in unsure else person for place, person in enumerate(roster)]
    paired = set(matching.pairs.values())
    return Roll(
        listed=[rows[matching.pairs[place]] if place in matching.pairs else None for place in range(len(people))],
        absent=[person for place, person in enumerate(rows) if place not in paired],
        unsure=sorted({roster[place].name for place in unsure}),
    )


def new_bot_name(person: Person, taken: Collection[str]) -> str:
    """A name that a file, a shell and a league's glob all take. `taken` is in `casefold`."""
    kept = (c if unicodedata.category(c)[0] in "LMN" or c in "_-" else " " for c in person.name[:300])
    plain = "-".join("".join(kept).split()).strip("_-") or "-".join(words(person.id)) or "entrant"
    plain = plain[:60].encode()[:200].decode(errors="ignore")
    names = (plain if number == 1 else f"{plain}-{number}" for number in count(1))
    return next(name for name in names if name.casefold() not in taken and not _DEVICES.fullmatch(name))


def _ids(person: Person) -> Iterable[str]:
    given = [person.id, *person.aliases, *(alias.partition("@")[0] for alias in person.aliases)]
    return (letters(each).lstrip("0") for each in given)


def _ids_in_a_name(person: Person) -> Iterable[str]:
    """A hand-in in a plain folder may be named by an id or a login, or have the id in its name."""
    guesses = [person.name, *re.findall(r"\d{3,}", person.name), *re.findall(r"[A-Za-z]+\d{3,}", person.name[:300])]
    return _ids(person if person.id else person._replace(aliases=(*person.aliases, *guesses)))


def _spellings(person: Person) -> Iterable[str]:
    """Canvas writes Ana María Ruiz as `ruizanamaria`, and a roster as `Ruiz, Ana María`."""
    parts = words(person.name)[:12]
    return ("".join(parts[start:] + parts[:start]) for start in range(len(parts)))


def _candidates(
    first: Sequence[Person], second: Sequence[Person], keys: _Keys, keys_of_first: _Keys | None = None
) -> list[set[int]]:
    places: dict[str, set[int]] = defaultdict(set)
    for place, person in enumerate(second):
        for key in filter(None, keys(person)):
            places[key].add(place)
    return [{place for key in (keys_of_first or keys)(person) for place in places.get(key, ())} for person in first]


def _pair(matching: Matching, candidates: list[set[int]]) -> None:
    taken = set(matching.pairs.values())
    for place, others in enumerate(candidates):
        if place not in matching.pairs and (free := others - taken):
            matching.pairs[place] = min(free)
            taken.add(min(free))
            matching.unsure.update(free if len(free) > 1 else ())
