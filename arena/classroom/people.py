"""Who is who: a person's keys, finding the same people in two lists, and naming their bots. Nothing here does I/O."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from itertools import count, product
from typing import Literal, NamedTuple

from msgspec import Struct, structs

from arena.language import tr_kept

Kind = Literal["id", "email", "login", "user_id", "number"]
LASTING: tuple[Kind, ...] = ("id", "email", "login", "user_id")
KINDS: tuple[Kind, ...] = (*LASTING, "number")
_TEXTS: tuple[Kind, ...] = ("email", "login")
_Kinds = tuple[Kind, Kind]
_MIXED: tuple[_Kinds, ...] = (("id", "user_id"), ("id", "number"), ("id", "login"), ("email", "login"))
"""A column called `id` may hold any of these, and a login may be an address."""
_COMPARED = (*((kind, kind) for kind in KINDS), *_MIXED, *((second, first) for first, second in _MIXED))
_DEVICES = re.compile(r"con|prn|aux|nul|(com|lpt)\d", re.IGNORECASE)
"""Windows lets no file have these names."""


class Person(Struct, frozen=True, omit_defaults=True):
    """Someone, as a roster, a download or the class's record knows them. Any field may be blank."""

    name: str
    id: str = ""
    """The school's ID number."""
    email: str = ""
    login: str = ""
    user_id: str = ""
    """The platform's own number for them, such as Canvas's."""
    number: str = ""
    """Moodle's participant id. Like `group` and `late`, it holds for one assignment only."""
    group: str = ""
    late: bool = False
    former: tuple[tuple[str, str], ...] = ()
    """The names and keys that they had before, each after its kind."""

    def every(self, kind: Kind | Literal["name"]) -> list[str]:
        return list(filter(None, [getattr(self, kind), *(value for each, value in self.former if each == kind)]))

    @property
    def has_keys(self) -> bool:
        return any(getattr(self, kind) for kind in KINDS)

    @property
    def label(self) -> str:
        """For a message, in which namesakes must differ."""
        key = self.email or self.id or self.login or self.user_id or self.number
        return f"{self.name} ({key})" if self.name and key else self.name or key

    def lasting(self) -> "Person":
        """Without what holds for one assignment only."""
        return structs.replace(self, number="", group="", late=False)


def merged(known: Person, newer: Person) -> Person:
    """What `newer` says holds, what it leaves blank stays, and what it replaces is remembered."""
    replaced = [(kind, getattr(known, kind)) for kind in changes(known, newer) if kind not in ("number", "group")]
    fields = {kind: getattr(newer, kind) or getattr(known, kind) for kind in ("name", *KINDS, "group", "late")}
    former = dict.fromkeys([*known.former, *newer.former, *replaced])
    return Person(**fields, former=tuple((kind, value) for kind, value in former if value and value != fields[kind]))


def changes(known: Person, newer: Person) -> list[str]:
    """The fields that `newer` fills in or changes."""
    return [
        kind
        for kind in ("name", *KINDS, "group")
        if getattr(newer, kind) and plain_key(getattr(newer, kind)) != plain_key(getattr(known, kind))
    ]


def words(text: str) -> list[str]:
    """Without letter case, punctuation or the accents of Latin letters."""
    bare = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text[:300].casefold()))
    return "".join(c if unicodedata.category(c)[0] in "LMN" else " " for c in bare).split()


def letters(text: str) -> str:
    return "".join(words(text))


def plain_key(key: str) -> str:
    """Spreadsheets drop the zeros of `004417`, and people write `12.345.678-Z` in several ways."""
    if re.fullmatch(r"[\d .-]+[A-Za-z]?", key):
        return letters(key).lstrip("0") or "0"
    return key.casefold()


# The same people in two lists


class Doubt(NamedTuple):
    why: Literal["namesakes", "keys", "number"]
    """Nothing tells them apart; or the row's keys are those of several people; or it has only a number of theirs."""
    among: tuple[int, ...]
    """Places among the known."""


@dataclass(frozen=True, slots=True)
class Matching:
    """Each row is paired, in doubt, or someone new. No one is paired twice."""

    pairs: dict[int, int] = field(default_factory=dict)
    """From a row's place to one among the known."""
    doubts: dict[int, Doubt] = field(default_factory=dict)
    """By the row's place."""


def match(rows: Sequence[Person], known: Sequence[Person], *, gone: Collection[int] = ()) -> Matching:
    """Which of the known each row is. It never guesses, and a number never outweighs a different name.

    A `number` in both lists must be of one assignment. `gone` are places among the known of those who have left:
    a name alone means one of them only if no one else has it.
    """
    ours, theirs = [_Marks(person) for person in rows], [_Marks(person) for person in known]
    index = defaultdict(set)
    for place, marks in enumerate(theirs):
        for token in marks.tokens:
            index[token].add(place)
    near = [sorted({place for token in marks.tokens for place in index.get(token, ())}) for marks in ours]
    lists = _compare_lists(ours, theirs, near)
    by_rank: dict[tuple[int, int, bool, bool], list[tuple[int, int]]] = defaultdict(list)
    sure = [(kind, kind) for kind in LASTING if (kind, kind) not in lists.apart]
    held = [{at: marks.shared(theirs[at], sure) for at in places} for marks, places in zip(ours, near, strict=True)]
    matching = Matching()
    for row, places in enumerate(near):
        fits = {place: fit for place in places if (fit := _fit(ours[row], theirs[place], lists))}
        if rivals := _rivals(fits, held[row]):
            matching.doubts[row] = Doubt("keys", rivals)
            continue
        is_name_in_use = any(ours[row].spellings & theirs[place].spellings for place in places if place not in gone)
        for place, fit in fits.items():
            if not (fit.strength == _NAME and place in gone and is_name_in_use):
                rank = fit.strength, len(fit.keys), place not in gone, rows[row].name == known[place].name
                by_rank[rank].append((row, place))
    taken: set[int] = set()
    for rank in sorted(by_rank, reverse=True):
        _pair(matching, taken, by_rank[rank])
    for row in range(len(rows)):
        if row not in matching.pairs and (holders := tuple(place for place, keys in held[row].items() if keys)):
            matching.doubts.setdefault(row, Doubt("number", holders))
    return matching


class _Marks:
    """A person's names and keys, in the forms in which they are compared."""

    def __init__(self, person: Person) -> None:
        self.words = words(person.name)[:12]
        self.spellings = {spelling for name in person.every("name") for spelling in _spellings(name)}
        self.keys = {kind: set(map(plain_key, person.every(kind))) for kind in KINDS}
        self.handles = {key for kind in LASTING for key in self.keys[kind]}
        self.handles |= {key.partition("@")[0] for key in self.handles}
        # A file in a plain folder may be named by an id or a login, or have the id in its name.
        name = "" if person.has_keys and person.name != person.login else person.name[:300]
        self.numbers_in_name = set(map(plain_key, re.findall(r"\d{3,}", name)))
        self.guesses = set(map(plain_key, [name, *re.findall(r"[A-Za-z]+\d{3,}|\d{5,}", name)])) - {""}
        self.tokens = self.spellings | self.handles | self.keys["number"] | self.numbers_in_name | self.guesses

    def shared(self, other: "_Marks", compared: Collection[_Kinds]) -> set[_Kinds]:
        return {(own, theirs) for own, theirs in compared if self.keys[own] & other.keys[theirs]}

    def differing(self, other: "_Marks", compared: Collection[_Kinds]) -> set[_Kinds]:
        both = {(own, theirs) for own, theirs in compared if self.keys[own] and other.keys[theirs]}
        return both - self.shared(other, both)

    def resembles(self, other: "_Marks") -> bool:
        """With a name more or less, or a slip of the pen."""
        for one, two in ((self.words, other.words), (other.words, self.words)):
            if sum(len(word) > 1 and word in "".join(two) for word in one) >= 2 or set(one) <= set(two):
                return True
        return any(SequenceMatcher(None, *pair).ratio() > 0.85 for pair in product(self.spellings, other.spellings))


def _spellings(name: str) -> Iterator[str]:
    """Canvas writes Ana María Ruiz as `ruizanamaria`, and a roster as `Ruiz, Ana María`."""
    parts = words(name)[:12]
    yield from ("".join(parts[start:] + parts[:start]) for start in range(len(parts)))
    if name and not parts:
        yield name


class _Lists(NamedTuple):
    """What the people with a name of their own show about each two kinds of key."""

    apart: set[_Kinds]
    """The lists number people differently, so an equal key is chance."""
    common: set[_Kinds]
    """The lists have them from one source, so a namesake with another key is someone else."""


def _compare_lists(ours: Sequence[_Marks], theirs: Sequence[_Marks], near: Sequence[Sequence[int]]) -> _Lists:
    named = [
        (row, at) for row, places in enumerate(near) for at in places if ours[row].spellings & theirs[at].spellings
    ]
    agreed, clashed = Counter[_Kinds](), Counter[_Kinds]()
    for row, place in _unrivalled(named):
        agreed.update(ours[row].shared(theirs[place], _COMPARED))
        clashed.update(ours[row].differing(theirs[place], _COMPARED))
    lists = _Lists(set(), set())
    for kinds in _COMPARED:
        is_one_kind = kinds[0] == kinds[1] != "number"
        if clashed[kinds] > max(agreed[kinds], is_one_kind):
            lists.apart.add(kinds)
        elif is_one_kind or agreed[kinds]:
            lists.common.add(kinds)
    return lists


class _Fit(NamedTuple):
    strength: int
    keys: set[_Kinds]


_GUESSED, _NAME, _KEY, _NAME_AND_KEY = range(4)


def _fit(row: _Marks, known: _Marks, lists: _Lists) -> _Fit | None:
    """None if the two cannot be taken for one person."""
    shared = {kinds for kinds in row.shared(known, _COMPARED) if kinds not in lists.apart or kinds[0] == "email"}
    is_contradicted = bool(row.differing(known, lists.common))
    has_address = any(own in _TEXTS and theirs in _TEXTS for own, theirs in shared)
    has_lasting = has_address or any("number" not in kinds and kinds in lists.common for kinds in shared)
    if row.spellings & known.spellings:
        if has_lasting or (shared and not is_contradicted):
            return _Fit(_NAME_AND_KEY, shared)
        return None if is_contradicted else _Fit(_NAME, set())
    if not (row.spellings and known.spellings):
        is_sure = any(own == theirs or "number" not in (own, theirs) for own, theirs in shared)
        return _Fit(_KEY, shared) if is_sure and not is_contradicted else None
    if has_lasting and (row.resembles(known) if not has_address and len(shared) == 1 else True):
        return _Fit(_KEY, shared) if not is_contradicted or (has_address and row.resembles(known)) else None
    for one, other in ((row, known), (known, row)):
        if (one.numbers_in_name | one.guesses) & other.handles and one.resembles(other):
            return _Fit(_KEY, set())
        if one.guesses & other.handles:
            return _Fit(_GUESSED, set())
    return None


def _rivals(fits: dict[int, _Fit], held: dict[int, set[_Kinds]]) -> tuple[int, ...]:
    """Those who hold different keys of a row, such as its email and its ID number, unless its name decides."""
    named = {place for place, fit in fits.items() if fit.strength == _NAME_AND_KEY}
    held = {place: keys for place, keys in held.items() if keys and (place in named or not named)}
    return () if {kinds for keys in held.values() for kinds in keys} in held.values() else tuple(held)


def _unrivalled(links: Sequence[tuple[int, int]]) -> list[tuple[int, int]]:
    rows, places = Counter(row for row, _ in links), Counter(place for _, place in links)
    return [(row, place) for row, place in links if rows[row] == places[place] == 1]


def _pair(matching: Matching, taken: set[int], links: Sequence[tuple[int, int]]) -> None:
    """`links` are all equally good. Whoever is in doubt among them is left out of the weaker ones."""
    links = [(row, at) for row, at in links if at not in taken and row not in matching.pairs]
    sure = dict(_unrivalled(links))
    among = defaultdict(list)
    for row, place in links:
        if row not in matching.doubts:
            among[row].append(place)
    disputed = {place for doubt in matching.doubts.values() for place in doubt.among}
    for row, places in among.items():
        if row in sure and sure[row] not in disputed:
            matching.pairs[row] = sure[row]
            taken.add(sure[row])
        else:
            matching.doubts[row] = Doubt("namesakes", tuple(places))


def doubt_text(why: str, row: Person, among: Sequence[Person]) -> str:
    """A `Doubt` in English, since a receipt's notes are the same in every language."""
    places = {"person": row.label, "others": ", ".join(person.label for person in among)}
    if why == "number":
        return tr_kept("{person} has an id of {others}, but another name, and so is not taken for them.", **places)
    if why == "group":
        return tr_kept("{person} has the name of a group, but is not surely the group of {others}.", **places)
    if why == "keys":
        return tr_kept("{person} has the ids or emails of several people: {others}. Correct the roster.", **places)
    if len(among) == 1:
        return tr_kept("{person} is one of several who could be {others}, and nothing says which.", **places)
    return tr_kept("{person} could be any of these, and nothing says which: {others}.", **places)


# A bot's name


def new_bot_name(person: Person, taken: Collection[str]) -> str:
    """A name that a file, a shell and a league's glob all take. `taken` is in `casefold`."""
    kept = (c if unicodedata.category(c)[0] in "LMN" or c in "_-" else " " for c in person.name[:300])
    key = person.id or person.login or person.user_id or person.number or person.email.partition("@")[0]
    plain = "-".join("".join(kept).split()).strip("_-") or "-".join(words(key)) or "entrant"
    plain = plain[:60].encode()[:200].decode(errors="ignore")
    names = (plain if number == 1 else f"{plain}-{number}" for number in count(1))
    return next(name for name in names if name.casefold() not in taken and not _DEVICES.fullmatch(name))
