"""A roster as people and platforms save it gives the same class as a clean one."""

import pytest

from arena.classroom.roster import read_roster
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
