"""Reads a class list, finds the same people in two lists that spell them differently, and names their bots."""

import csv
import io
import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import NamedTuple

from arena.errors import UsageError
from arena.text import decode_file, one_spelling

_MOST_BYTES = 10 * 2**20
_TITLE_ROWS = 20
# By kind, the most telling first, as `letters` spells them. In English and six other languages.
_HEADERS = {
    "name": "fullname studentname name student displayname sortablename studentfullname entrant entrantname "
    "participant participantname names students nombrecompleto nombreyapellidos apellidosynombre apellidosnombre "
    "nomecompleto nomeecognome cognomeenome nominativo nomcomplet vollstandigername alumno alumna alumnoa "
    "estudiante studente allievo etudiant aluno team teamname",
    "first": "firstname givenname givennames forename first studentfirstname nombre nome prenom vorname nom",
    "last": "lastname surname familyname last studentlastname apellidos apellido cognome cognoms nomdefamille "
    "nachname sobrenome apelido",
    "id": "id studentid idnumber studentidnumber studentnumber studentno userid canvasid canvasuserid moodleid "
    "orgdefinedid sisuserid sisid participantid sid uid matricola matricula numerodimatricola numerodematricula "
    "matriculationnumber matrikelnummer numerodeid codiceidentificativo numerodidentification idnummer nia niu dni "
    "identifier identificador identificativo identifiant",
    "login": "sisloginid loginid login username netid user usuario nombredeusuario email emailaddress mail correo "
    "correoelectronico direcciondecorreo indirizzoemail adressedecourriel emailadresse",
}
_NOT_PEOPLE = {"pointspossible", "studenttest", "teststudent"}
"""Rows of Canvas's gradebook."""
_DEVICES = re.compile(r"con|prn|aux|nul|(com|lpt)\d", re.IGNORECASE)
"""Windows lets no file have these names."""


class Person(NamedTuple):
    name: str
    id: str = ""
    aliases: tuple[str, ...] = ()
    """Other ids, logins and addresses, by which a hand-in may be named."""


def words(text: str) -> list[str]:
    """Without letter case, punctuation or the accents of Latin letters."""
    bare = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text[:300].casefold()))
    return "".join(c if unicodedata.category(c)[0] in "LMN" else " " for c in bare).split()


def letters(text: str) -> str:
    return "".join(words(text))


# The roster


def read_roster(path: Path) -> list[Person]:
    try:
        with path.open("rb") as file:
            data = file.read(_MOST_BYTES + 1)
    except OSError as error:
        raise UsageError(f"Cannot read the roster {path}: {error.strerror}.") from error
    if len(data) > _MOST_BYTES or data.startswith((b"PK\3\4", b"\xd0\xcf\x11\xe0")):
        raise UsageError(f"{path} is not a CSV file of a class. In a spreadsheet, save it as CSV.")
    try:
        return parse_roster(decode_file(data))
    except ValueError as error:
        raise UsageError(f"The roster {path}: {error}") from None


def parse_roster(text: str) -> list[Person]:
    delimiter, header_line, header = _find_header(text)
    columns = _columns(header)
    people: list[Person] = []
    by_id: dict[str, Person] = {}
    for line, row in _rows(text, delimiter, strict=True):
        if line <= header_line or row == header or (row and row[0].startswith(("# ", "```"))):
            continue
        if any(row[len(header) :]):
            raise ValueError(f'line {line} has more cells than the header. Put "quotes" around a name with a comma.')
        person = _person(row + [""] * len(header), columns)
        if not (person.name or person.id) or letters(person.name) in _NOT_PEOPLE:
            continue
        if person.id and person.id in by_id:
            if letters(by_id[person.id].name) != letters(person.name):
                raise ValueError(f"line {line} gives {person.name} the id {person.id}, as {by_id[person.id].name} has.")
            continue
        by_id[person.id] = person
        people.append(person)
    if not people:
        raise ValueError("it lists no one below its header.")
    return people


def _rows(text: str, delimiter: str, *, strict: bool = False) -> list[tuple[int, list[str]]]:
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    try:
        rows = [(reader.line_num, row) for row in reader]
    except csv.Error as error:
        raise ValueError(f"line {reader.line_num} is not CSV: {error}.") from None
    if strict and rows and "\n" in "".join(rows[-1][1][-1:]).strip() and text.count('"') % 2:
        raise ValueError(f"a quote that opens after line {rows[-2][0] if rows[1:] else 0} is never closed.")
    return [(line, [" ".join(one_spelling(cell).split()) for cell in row]) for line, row in rows]


def _find_header(text: str) -> tuple[str, int, list[str]]:
    """The delimiter, line and cells of the row near the top that has the most headers that we know."""
    top = "\n".join(text.split("\n", _TITLE_ROWS)[:_TITLE_ROWS])
    rows = [(delimiter, line, row) for delimiter in ",;\t|" for line, row in _rows(top, delimiter)]

    def merit(candidate: tuple[str, int, list[str]]) -> tuple[int, int]:
        delimiter, line, row = candidate
        # A lone header says nothing of the delimiter, and then a comma is part of a name.
        return sum(map(len, _columns(row).values())), -2 * line + (len(row) == 1 and delimiter == "\t")

    best = max(rows, key=merit, default=None)
    if best is None or not merit(best)[0]:
        raise ValueError("it has no header for names or ids. Start it with a line such as: name,id")
    return best


def _columns(header: Sequence[str]) -> dict[str, list[int]]:
    keys = [letters(re.sub(r"\(.*\)", "", cell[:100])) for cell in header]
    found = {kind: [keys.index(key) for key in known.split() if key in keys] for kind, known in _HEADERS.items()}
    if len(found["first"]) > 1 and "nom" in keys:  # Beside prénom, nom is the last name.
        found["last"].append(found["first"].pop())
    if "name" in keys and bool(found["first"]) != bool(found["last"]):  # "Name, Surname", or "Vorname, Name".
        found["name"].remove(keys.index("name"))
        found["last" if found["first"] else "first"].append(keys.index("name"))
    return found


def _person(row: Sequence[str], columns: dict[str, list[int]]) -> Person:
    cells = {kind: [row[column] for column in places if row[column]] for kind, places in columns.items()}
    in_parts = " ".join(cells["first"][:1] + cells["last"][:1])
    name = in_parts if cells["first"] and cells["last"] else next(iter(cells["name"]), in_parts)
    ids = [*map(_id, cells["id"]), *cells["login"]]
    main = next(iter(ids), "") if cells["id"] or not columns["id"] else ""
    return Person(name, main, tuple(other for other in ids if other != main))


def _id(cell: str) -> str:
    """Moodle writes `Participant 1234`, and spreadsheets `1234.0`, `'1234` or `="1234"`."""
    number = re.fullmatch(r"""(?:(?:Participant|Partecipante|Teilnehm)\D*|'|=")?(\d+)(?:[.,]0{1,2}|")?""", cell)
    return number[1] if number else cell


# The same people in two lists

_Keys = Callable[[Person], Iterable[str]]


@dataclass(frozen=True, slots=True)
class Matching:
    pairs: dict[int, int]
    """From a place in the first list to one in the second."""
    unsure: set[int]
    """Places in the second list of namesakes whom no id tells apart. They are paired in order."""


@dataclass(frozen=True, slots=True)
class Roll:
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


# A bot's name


def new_bot_name(person: Person, taken: Collection[str]) -> str:
    """A name that a file, a shell and a league's glob all take. `taken` is in `casefold`."""
    kept = (c if unicodedata.category(c)[0] in "LMN" or c in "_-" else " " for c in person.name[:300])
    plain = "-".join("".join(kept).split()).strip("_-") or "-".join(words(person.id)) or "entrant"
    plain = plain[:60].encode()[:200].decode(errors="ignore")
    names = (plain if number == 1 else f"{plain}-{number}" for number in count(1))
    return next(name for name in names if name.casefold() not in taken and not _DEVICES.fullmatch(name))
