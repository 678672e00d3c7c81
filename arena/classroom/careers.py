"""Follows each entrant through the weeks of a season, whatever their bots were called."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import chain, count
from typing import NamedTuple

from msgspec import structs

from arena.classroom.people import Person, doubt_text, match, merged, words
from arena.language import retell

_MARKED = re.compile(r"(?P<name>.+?)(?:-\d{1,2}| \((?P<mark>[^()]+)\))")
"""How `intake` and the site name a second namesake."""


class Entry(NamedTuple):
    """Someone's part in one week. A group's bot has one for each member."""

    bot: str
    person: Person | None = None
    """None if only the bot's name is known."""


@dataclass(slots=True)
class Career:
    person: Person
    entries: dict[int, int] = field(default_factory=dict)
    """By week, the place of their entry."""
    bots: list[str] = field(default_factory=list)
    """The names of those that were theirs alone."""
    is_recorded: bool = False
    """Whether more is known than a bot's name."""
    label: str = ""
    """Unlike any other in the season."""


def follow(weeks: Sequence[Sequence[Entry]], notice: Callable[[int, str], object]) -> list[Career]:
    """Whoever cannot be told from another gets a row of their own, and `notice` is told the week and why."""
    careers: list[Career] = []
    for week, entries in enumerate(weeks):
        sharers = Counter(entry.bot for entry in entries)
        people = [entry.person.lasting() if entry.person else _named_by(entry.bot, sharers) for entry in entries]
        pairs, doubts = _pair(entries, people, careers)
        for doubt in doubts:
            notice(week, retell(doubt))
        for place, (entry, person) in enumerate(zip(entries, people, strict=True)):
            if place not in pairs:
                careers.append(Career(person))
            career = careers[pairs.get(place, -1)]
            career.entries[week] = place
            if entry.person:
                career.person, career.is_recorded = merged(career.person, person), True
            if sharers[entry.bot] == 1 and not (entry.person and _is_a_groups(entry.bot, entry.person)):
                career.bots.append(entry.bot)
    _label(careers)
    return careers


def _is_a_groups(bot: str, person: Person) -> bool:
    return bool(person.group) and words(person.group) == words(bot)


def _named_by(bot: str, bots: Counter[str]) -> Person:
    """`Ana-Ruiz-2` beside `Ana-Ruiz` is another Ana Ruiz."""
    found = _MARKED.fullmatch(bot)
    if found and found["name"] in bots:
        return Person(found["name"], id=found["mark"] if len(found["mark"] or "") > 2 else "")
    return Person(bot)


def _pair(
    entries: Sequence[Entry], people: Sequence[Person], careers: Sequence[Career]
) -> tuple[dict[int, int], list[str]]:
    """From an entry's place to a career's, and the doubts. Where people are not recorded, a bot's name is its key."""
    owners = {bot: number for number, career in enumerate(careers) for bot in career.bots}
    sharers = Counter(entry.bot for entry in entries)
    by_bot = {
        place: owners[each.bot] for place, each in enumerate(entries) if each.bot in owners and sharers[each.bot] == 1
    }
    pairs: dict[int, int] = {}

    def pair(place: int, number: int) -> None:
        if number not in pairs.values():
            pairs[place] = number

    for place, number in by_bot.items():
        if not (entries[place].person and careers[number].is_recorded):
            pair(place, number)
    places = [place for place in range(len(entries)) if place not in pairs]
    numbers = sorted(set(range(len(careers))) - set(pairs.values()))
    found = match([people[place] for place in places], [careers[number].person for number in numbers])
    for row, known in found.pairs.items():
        entry, career = entries[places[row]], careers[numbers[known]]
        if entry.person or career.is_recorded or _is_respelled(entry.bot, career.bots):
            pair(places[row], numbers[known])
    doubts = []
    for row, doubt in found.doubts.items():
        place, among = places[row], [numbers[known] for known in doubt.among]
        if doubt.why == "namesakes" and by_bot.get(place) in among:
            pair(place, by_bot[place])
        elif doubt.why != "number":
            shown = [
                structs.replace(careers[n].person, name=(careers[n].bots or [careers[n].person.name])[0]) for n in among
            ]
            doubts.append(doubt_text(doubt.why, entries[place].person or Person(entries[place].bot), shown))
    return pairs, doubts


def _is_respelled(bot: str, others: Sequence[str]) -> bool:
    """`Ana Ruiz` is `Ana-Ruiz`, but the bots `fast-slow` and `slow-fast`, or `at-0.5` and `at-05`, are two."""
    return any(words(bot) == words(other) and " " in bot + other for other in others)


def _label(careers: Sequence[Career]) -> None:
    taken: set[str] = set()
    for career in sorted(careers, key=lambda career: not career.bots):
        numbered = (f"{career.person.label} ({number})" for number in count(2))
        wanted = chain(career.bots[:1], [career.person.name, career.person.label], numbered)
        career.label = next(label for label in wanted if label and label not in taken)
        taken.add(career.label)
