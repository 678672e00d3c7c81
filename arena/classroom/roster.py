"""Reads a class list: a plain one, Moodle's grading worksheet or list of participants, or Canvas's gradebook."""

import csv
import io
import re
from collections.abc import Sequence
from pathlib import Path

from msgspec import structs

from arena.classroom.people import Person, letters, merged, plain_key, words
from arena.errors import UsageError, cause_of
from arena.language import tr
from arena.text import decode_file, one_spelling

MOST_BYTES = 10 * 2**20
_TITLE_ROWS = 20
# By kind, the most telling first, as `letters` spells them. In English and six other languages.
_HEADERS = {
    "name": "fullname studentname name student displayname sortablename studentfullname entrant entrantname "
    "participant participantname names students nombrecompleto nombreyapellidos apellidosynombre apellidosnombre "
    "nomecompleto nomeecognome cognomeenome nominativo nomcomplet vollstandigername alumno alumna alumnoa "
    "estudiante studente allievo etudiant aluno",
    "first": "firstname givenname givennames forename first studentfirstname nombre nome prenom vorname nom",
    "last": "lastname surname familyname last studentlastname apellidos apellido cognome cognoms nomdefamille "
    "nachname sobrenome apelido",
    "id": "studentid idnumber studentidnumber studentnumber studentno orgdefinedid sisuserid sisid sid matricola "
    "matricula numerodimatricola numerodematricula matriculationnumber matrikelnummer numerodeid numeroid "
    "codiceidentificativo numerodidentification numerodeidentificacao numerodeidentificacion idnummer nia niu dni "
    "id uid",
    "user_id": "canvasuserid canvasid moodleid userid",
    "number": "participantid",
    "identifier": "identifier identificador identificativo identifiant",
    "login": "sisloginid loginid login username githubusername netid user usuario nombredeusuario nomedeusuario "
    "nomedeutilizador nomeutente",
    "email": "email emailaddress mail correo correoelectronico direcciondecorreo direcciondecorreoelectronico "
    "direccionemail indirizzoemail enderecodeemail enderecoeletronico adressedecourriel emailadresse adrecaelectronica",
    "group": "group groupname team teamname groups grupo grupos equipo equipe gruppo gruppi squadra groupe gruppe grup",
    "status": "status estado estatus stato statut estat",
}
_NAMING = ("name", "first", "last", "id", "user_id", "number", "identifier", "login", "email")
_PARTICIPANT = re.compile(r"(?:Particip|Partecip|Teilnehm)\D*(\d+)", re.IGNORECASE)
_LATE = re.compile(r"\b(late|tarde?|retraso|despues|ritardo|atraso|atrasad[oa]|depois|retard|spat|spater)\b")
"""In Moodle's `Submitted for grading - 2 days late`."""
_OVERDUE = re.compile(r"\b(ritardo da|est en retard|(esta|foi) atrasada)\b")
"""What is only overdue was not handed in, though some languages use the same word."""
_NOT_PEOPLE = {"pointspossible", "studenttest", "teststudent", "puntosposibles", "puntipossibili", "pontospossiveis"}
"""Rows of Canvas's gradebook."""
_NOT_SURNAMES = {"date", "points", "classaverage", "fecha", "puntos", "data", "punti", "pontos"}
"""Rows of Google Classroom's."""
_BLANKS = {"", "-", "--", "n/a", "#n/a", "none", "null"}
_DEFAULT_GROUPS = {
    *("defaultgroup", "grupopordefecto", "grupopredeterminado", "gruppodidefault", "grupperdefecte"),
    *("grupperomissio", "groupepardefaut", "standardgruppe", "grupopadrao", "grupopredefinido"),
}
"""Where Moodle puts everyone who has no group."""


def read_roster(path: Path) -> list[Person]:
    try:
        with path.open("rb") as file:
            data = file.read(MOST_BYTES + 1)
    except OSError as error:
        raise UsageError(tr("Cannot read the roster {path}: {error}.", path=path, error=cause_of(error))) from error
    if data.startswith((b"PK\3\4", b"\xd0\xcf\x11\xe0")):
        raise UsageError(tr("{path} is not a CSV file of a class. In a spreadsheet, save it as CSV.", path=path))
    if len(data) > MOST_BYTES:
        raise UsageError(
            tr(
                "The roster {path} is over the limit of {limit} MB. Keep only its names and ids.",
                path=path,
                limit=MOST_BYTES >> 20,
            )
        )
    try:
        return parse_roster(decode_file(data))
    except ValueError as error:
        raise UsageError(tr("The roster {path}: {error}", path=path, error=error)) from None


def parse_roster(text: str) -> list[Person]:
    delimiter, header_line, header = _find_header(text)
    columns = columns_of(header)
    people: list[Person] = []
    places: dict[tuple[str, str], int] = {}
    for line, row in _rows(text, delimiter, strict=True):
        if line <= header_line or row == header or (row and row[0].startswith(("# ", "```"))):
            continue
        if any(row[len(header) :]):
            raise ValueError(
                tr('line {line} has more cells than the header. Put "quotes" around a name with a comma.', line=line)
            )
        if person := person_of(row, columns):
            _add(person, line, people, places)
    if not people:
        raise ValueError(tr("it lists no one below its header."))
    return _with_groups_respelled(people)


def _with_groups_respelled(people: list[Person]) -> list[Person]:
    """In a list that someone typed, `Red` and `red.` are one group. In a platform's, they would be two."""
    if any(person.number or person.user_id for person in people):
        return people
    spellings = {tuple(words(person.group)) or person.group: person.group for person in reversed(people)}
    return [structs.replace(each, group=spellings[tuple(words(each.group)) or each.group]) for each in people]


def _add(person: Person, line: int, people: list[Person], places: dict[tuple[str, str], int]) -> None:
    """Someone who is listed twice is one person. Two may share an address, but not an id."""
    ids = {kind: getattr(person, kind) for kind in ("id", "user_id", "number") if getattr(person, kind)}
    keys = {(kind, plain_key(value)): value for kind, value in ids.items()}
    if not keys and (address := person.email or person.login):
        keys = {(letters(person.name), plain_key(address)): address}
    place = len(people)
    for key in keys.keys() & places.keys():
        place = places[key]
        other = people[place]
        if letters(other.name) != letters(person.name) or any(
            getattr(other, kind) and plain_key(getattr(other, kind)) != plain_key(value) for kind, value in ids.items()
        ):
            raise ValueError(
                tr(
                    "line {line} gives {person} the id {id}, as {other} has.",
                    line=line,
                    person=person.name,
                    id=keys[key],
                    other=other.name,
                )
            )
        if other.group and person.group and other.group != person.group:
            raise ValueError(
                tr(
                    "line {line} puts {person} in {group}, and another line in {other}.",
                    line=line,
                    person=person.name,
                    group=person.group,
                    other=other.group,
                )
            )
    places.update(dict.fromkeys(keys, place))
    people[place : place + 1] = [merged(person, people[place]) if place < len(people) else person]


def _rows(text: str, delimiter: str, *, strict: bool = False) -> list[tuple[int, list[str]]]:
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    try:
        rows = [(reader.line_num, row) for row in reader]
    except csv.Error as error:
        raise ValueError(tr("line {line} is not CSV: {error}.", line=reader.line_num, error=error)) from None
    if strict and rows and "\n" in "".join(rows[-1][1][-1:]).strip() and text.count('"') % 2:
        raise ValueError(
            tr("a quote that opens after line {line} is never closed.", line=rows[-2][0] if rows[1:] else 0)
        )
    return [(line, [" ".join(one_spelling(cell).split()) for cell in row]) for line, row in rows]


def _find_header(text: str) -> tuple[str, int, list[str]]:
    """The delimiter, line and cells of the row near the top that has the most headers that we know."""
    top = "\n".join(text.split("\n", _TITLE_ROWS)[:_TITLE_ROWS])
    rows = [(delimiter, line, row) for delimiter in ",;\t|" for line, row in _rows(top, delimiter)]

    def merit(candidate: tuple[str, int, list[str]]) -> tuple[int, int]:
        delimiter, line, row = candidate
        # A lone header says nothing of the delimiter, and then a comma is part of a name.
        return sum(map(len, columns_of(row).values())), -2 * line + (len(row) == 1 and delimiter == "\t")

    best = max(rows, key=merit, default=None)
    if best is None or not merit(best)[0]:
        raise ValueError(tr("it has no header for names or ids. Start it with a line such as: name,id"))
    return best


def columns_of(header: Sequence[str]) -> dict[str, list[int]]:
    """The places of the columns of each kind. None at all, if none of them says who someone is."""
    keys = [letters(re.sub(r"\(.*\)", "", cell[:100])) for cell in header]
    found = {kind: [keys.index(key) for key in known.split() if key in keys] for kind, known in _HEADERS.items()}
    if len(found["first"]) > 1 and "nom" in keys:  # Beside prénom, nom is the last name.
        found["last"].append(found["first"].pop())
    if "name" in keys and bool(found["first"]) != bool(found["last"]):  # "Name, Surname", or "Vorname, Name".
        found["name"].remove(keys.index("name"))
        found["last" if found["first"] else "first"].append(keys.index("name"))
    if "id" in keys and (len(found["id"]) > 1 or "sisloginid" in keys or keys[:3] == ["student", "id", "section"]):
        found["id"].remove(keys.index("id"))  # It is the platform's, as in Canvas's gradebook.
        found["user_id"].append(keys.index("id"))
    if "userid" in keys and "canvasuserid" in keys:  # Canvas's list of groups has the school's number there.
        found["user_id"].remove(keys.index("userid"))
        found["id"].append(keys.index("userid"))
    if not (found["name"] or found["first"] or found["last"]) and {"team", "teamname"} & set(keys):
        found["name"], found["group"] = found["group"], []  # The entrants are teams.
    if "githubusername" in keys:  # GitHub Classroom's identifier is whatever the teacher typed.
        found["name"], found["identifier"] = found["identifier"] + found["name"], []
    return found if any(found[kind] for kind in _NAMING) else {}


def person_of(row: Sequence[str], columns: dict[str, list[int]]) -> Person | None:
    """None for a row that is no one's."""
    cells = {kind: _first_filled(row, places, kind) for kind, places in columns.items()}
    in_parts = f"{cells['first']} {cells['last']}".strip()
    participant = _PARTICIPANT.fullmatch(cells["identifier"] or cells["user_id"] or cells["id"])
    school_id = cells["id"] if columns["id"] else cells["identifier"]
    person = Person(
        name=in_parts if cells["first"] and cells["last"] else cells["name"] or in_parts,
        id="" if _PARTICIPANT.fullmatch(school_id) else _id(school_id),
        email=cells["email"],
        login=cells["login"],
        user_id="" if _PARTICIPANT.fullmatch(cells["user_id"]) else _id(cells["user_id"]),
        number=participant[1] if participant else _id(cells["number"]),
        group="" if letters(cells["group"]) in _DEFAULT_GROUPS else cells["group"],
        late=_is_late(cells["status"]),
    )
    is_heading = not (person.has_keys or cells["first"]) and letters(cells["last"]) in _NOT_SURNAMES
    return None if is_heading or not person.label or letters(person.name) in _NOT_PEOPLE else person


def _is_late(status: str) -> bool:
    text = " ".join(words(status))
    return bool(_LATE.search(text)) and not _OVERDUE.search(text)


def _first_filled(row: Sequence[str], places: Sequence[int], kind: str) -> str:
    """Two columns of ids are two kinds, so one never stands in for the other."""
    is_name = kind in ("name", "first", "last")
    cells = [
        " ".join(one_spelling(row[at].replace("\0", "")).split())
        for at in (places if is_name else places[:1])
        if at < len(row)
    ]
    return next((cell for cell in cells if cell and (is_name or cell.casefold() not in _BLANKS)), "")


def _id(cell: str) -> str:
    """Spreadsheets write `1234.0`, `'1234` or `="1234"`."""
    number = re.fullmatch(r"""(?:'|=")?(\d+)(?:[.,]0{1,2}|")?""", cell)
    return number[1] if number else cell
