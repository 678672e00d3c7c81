"""A roster as people and platforms save it gives the same class as a clean one."""

import pytest

from arena.classroom.people import Person
from arena.classroom.roster import parse_roster, read_roster
from arena.errors import UsageError

pytestmark = pytest.mark.quick
CLASS = [("Ana Núñez", "007"), ("Li Wei", "12")]


def read(tmp_path, text):
    (path := tmp_path / "roster.csv").write_bytes(text if isinstance(text, bytes) else text.encode())
    return [(person.name, person.id or person.number) for person in read_roster(path)]


@pytest.mark.parametrize(
    "text",
    [
        "name,id\nAna Núñez,007\nLi Wei,12\n",
        "\ufeffID;Full name\r\n007;Ana Núñez\r\n\r\n;\r\n12;Li Wei",
        "Games, autumn term\nTeacher's name,,\n\nStudent ID, Student Name\n007,  Ana\xa0Núñez \n12.0,Li Wei\n",
        "sep=;\nNombre;Apellido(s);Número de ID\nAna;Núñez;007\nLi;Wei;12\n".encode("cp1252"),
        "Cognome\tNome\tMatricola\nNúñez\tAna\t'007\nWei\tLi\t12\n".encode("utf-16"),
        "Prénom;Nom;Identifiant\nAna;Núñez;007\nLi;Wei;12\n",
        "Name,Surname,id\nAna,Núñez,007\nLi,Wei,12\nName,Surname,id\nLi,Wei,12\n",
        '"First name","Last name","ID number","Email address"\nAna,Núñez,007,a@example.org\nLi,Wei,12,\n',
        "Identifier,Full name,Status,Grade\nParticipant 007,Ana Núñez,Submitted,\nParticipant 12,Li Wei,,\n",
        'Student,ID,SIS User ID\n    Points Possible,,\nAna Núñez,9,007\nLi Wei,8,12\n"Student, Test",99,\n',
    ],
)
def test_every_form_gives_the_same_class(tmp_path, text):
    assert read(tmp_path, text) == CLASS


def test_one_column_is_enough_and_namesakes_are_both_kept(tmp_path):
    assert read(tmp_path, "Name\nNúñez, Ana\nLi Wei\nLi Wei") == [("Núñez, Ana", ""), ("Li Wei", ""), ("Li Wei", "")]
    assert read(tmp_path, 'Name\n"Núñez, Ana"\n') == [("Núñez, Ana", "")]
    assert read(tmp_path, "Student number\n007\n12\n") == [("", "007"), ("", "12")]


@pytest.mark.parametrize(
    ("text", "why"),
    [
        ("Ana Núñez,007\nLi Wei,12\n", "no header"),
        ("", "no header"),
        ("name,id\n", "lists no one"),
        ("name,id\nNúñez, Ana,007\n", "line 2 has more cells"),
        ("name,id\nAna,7\nLi,7\n", "line 3 gives Li the id 7"),
        ('id,name\n6,Bo\n7,"Ana\n8,Li\n', "after line 2 is never closed"),
        (b"PK\3\4 a workbook", "save it as CSV"),
        (b"name,id\n\x81\xff,12", "its encoding is unknown. Save it as UTF-8"),
    ],
)
def test_an_unclear_roster_names_the_cause(tmp_path, text, why):
    with pytest.raises(UsageError, match=why):
        read(tmp_path, text)


@pytest.mark.parametrize(
    ("header", "participant", "late", "overdue"),
    [
        (
            "Identifier,Full name,ID number,Email address,Status,Group",
            "Participant ",
            "Submitted for grading - 2 days late",
            "No submission - Assignment is overdue by: 2 days",
        ),
        (
            "Identificador,Nombre completo,Número de ID,Dirección de correo,Estado,Grupo",
            "Participante",
            "Enviado para calificar - 2 días después",
            "Sin entrega",
        ),
        (
            "Identificativo,Nome completo,Codice identificativo,Indirizzo email,Stato,Gruppo",
            "Partecipante ",
            "Consegnato per la valutazione - 2 giorni in ritardo",
            "Nessuna consegna - Consegna in ritardo da: 2 giorni",
        ),
        (
            "Identificador,Nome completo,Número de identificação,Endereço de email,Status,Grupo",
            "Participante ",
            "Enviado para avaliação - 2 dias atrasado",
            "Nenhum envio - A tarefa está atrasada há: 2 dias",
        ),
        (
            "ID,Vollständiger Name,ID-Nummer,E-Mail-Adresse,Status,Gruppe",
            "Teilnehmer/in",
            "Zur Bewertung abgegeben - 2 Tage später",
            "Keine Abgabe",
        ),
        (
            "Identifiant,Nom complet,Numéro d'identification,Adresse de courriel,Statut,Groupe",
            "Participant ",
            "Remis pour évaluation - En retard de 2 jours",
            "Pas de travail remis - Le devoir est en retard de 2 jours",
        ),
        (
            "Identificador,Nom complet,Número ID,Adreça electrònica,Estat,Grup",
            "Participant ",
            "S'ha tramès per qualificar - 2 dies tard",
            "Cap tramesa - La tasca ha vençut fa: 2 dies",
        ),
    ],
    ids=["en", "es", "it", "pt", "de", "fr", "ca"],
)
def test_a_worksheet_gives_each_kind_of_key_and_lateness(header, participant, late, overdue):
    rows = f"{participant}11,Ana Núñez,,a@example.org,{late},Red\n{participant}12,Li Wei,7,w@example.org,{overdue},"
    assert parse_roster(f"{header}\n{rows}") == [
        Person("Ana Núñez", email="a@example.org", number="11", group="Red", late=True),
        Person("Li Wei", "7", email="w@example.org", number="12"),
    ]


@pytest.mark.parametrize(
    ("text", "person"),
    [
        (
            "Student,ID,SIS User ID,SIS Login ID,Section\nPoints Possible\nLi Wei,101,7,lw,A",
            Person("Li Wei", "7", "", "lw", "101"),
        ),
        (
            "name,canvas_user_id,user_id,login_id,group_name\nLi Wei,101,7,lw,Red",
            Person("Li Wei", "7", "", "lw", "101", group="Red"),
        ),
        ("identifier,github_username,github_id,name\nLi Wei,lw,8811,", Person("Li Wei", login="lw")),
        (
            "Last Name,First Name,Email Address\nDate,,\nPoints,,\nWei,Li,w@example.org",
            Person("Li Wei", email="w@example.org"),
        ),
        ("name,id\nLi Wei,004417\nLi Wei,4417", Person("Li Wei", "004417")),
    ],
    ids=["canvas", "canvas's groups", "github", "google", "listed twice"],
)
def test_a_platforms_list_gives_its_people_and_nothing_else(text, person):
    assert parse_roster(text) == [person]


@pytest.mark.parametrize("group", ["Groupe par défaut", "Standard-Gruppe", "Grup per defecte", "Grupo predefinido"])
def test_moodles_default_group_is_no_team(group):
    assert parse_roster(f"name,group\nLi Wei,{group}") == [Person("Li Wei")]


def test_the_size_limit_is_named(tmp_path):
    with pytest.raises(UsageError, match="over the limit of 10 MB"):
        read(tmp_path, b"name\n" + b"x" * 10 * 2**20)


def test_a_group_is_one_however_it_was_typed():
    people = parse_roster("name,group\nAna\0,Red 1\nBo,RED 1.\nCy,Red 11\nDi,")
    assert [(each.name, each.group) for each in people] == [
        ("Ana", "Red 1"),
        ("Bo", "Red 1"),
        ("Cy", "Red 11"),
        ("Di", ""),
    ]
