"""A user's file gives the same text, however it was saved."""

import pytest

from arena.text import decode_file

pytestmark = pytest.mark.quick
FORMS = ["name,id\n{},17\n", "name\n{}\n", "name: {}\nbots: [bots/*]\n", "# coding: cp1252\nname: {}\n"]
WESTERN = ["Ann", "Ana Núñez", "O\u2019Neil", "5½", "Zoë €"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"])
def test_a_few_lines_are_enough_to_be_read_rightly(encoding):
    names = WESTERN if encoding == "cp1252" else [*WESTERN, "\u041e\u043b\u0435\u0433", "李伟"]
    for text in (form.format(name) for form in FORMS for name in names):
        for newline in ("\n", "\r\n"):
            assert decode_file(text.replace("\n", newline).encode(encoding)) == text


def test_an_empty_file_is_an_empty_text():
    assert decode_file(b"") == decode_file("".encode("utf-8-sig")) == ""


def test_a_lone_carriage_return_ends_a_line():
    assert decode_file("name\rZoë\r".encode()) == "name\nZoë\n"
