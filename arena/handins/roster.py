"""Reads a class list: a CSV file with names, ids or both, under the headers that people and platforms use."""

import csv
import io
import re
import unicodedata
from collections.abc import Sequence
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


def _rows(text: str, delimiter: str, strict: bool = False) -> list[tuple[int, list[str]]]:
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
