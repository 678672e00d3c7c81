"""The command line in the reader's language: how that is chosen, the help, click's own words, and the questions."""

import io
import json
import os
import re
import subprocess
import sys

import pytest

import arena
from arena.cli import options, progress
from arena.errors import UsageError
from arena.language import speaking
from arena.league import trust
from arena.league.config.bots import find_bot
from tests.cli.test_commands import COMMANDS
from tests.made_up import MADE_UP, unmarked

SESSION = """
import contextlib, io, json, os, sys
import arena.cli
said, variables = {}, dict(os.environ)
for line in sys.argv[1:]:
    sys.argv[1:], text = line.split(), io.StringIO()
    os.environ.pop("ARENA_LANG", None)
    os.environ.update(variables)
    with contextlib.redirect_stdout(text), contextlib.redirect_stderr(text):
        try:
            arena.cli.main()
        except SystemExit as end:
            said[line] = end.code, text.getvalue()
print(json.dumps(said))
"""
HELP = ["--help", *(f"{command} --help" for command in COMMANDS.split())]
WRONG = [
    *("x", "--x", "run", "run x y", "run x y z", "run x --job", "run x --seeed", "run x --out", "run x --debug=1"),
    *("run x -j 0", "run x -j y", "replay --limit 0", "duel x y --margin -1", "sweep x y", "results --format x"),
    *("run x", "results", "results --overall", "results --crosstable --format json", "replay", "replay x --lost"),
    *("replay --list --seat 0", "play --port 1", "invite x --organiser --assistant", "run x --debug --cluster y"),
    *("run x --lang x", "solve --variant x", "solve --rule x", "solve --rule game=points", "solve --rule rank_by=x"),
]
CODE = """arena bots py zip tar gz csv json yaml html JSON CSV SVG Markdown markdown table Python python java javascript
    Moodle Canvas Dask en es it ru ARENA_LANG BOT CONFIG DIR FILE NAME TEXT ADDRESS KEY VALUE VALUES SEAT GAME_ID URL
    DOWNLOAD TITLE rating head_to_head field score wins sette-e-mezzo siete-y-medio bank points rank_by"""


def session(folder, lines, **variables):
    """The status and the text of each command line. One process runs them all, which is quicker."""
    command = [sys.executable, "-c", SESSION, *lines]
    return json.loads(subprocess.check_output(command, cwd=folder, env=os.environ | variables))


@pytest.fixture(scope="module")
def said(tmp_path_factory):
    folder = tmp_path_factory.mktemp("empty")
    return {code: session(folder, HELP + WRONG, ARENA_LANG=code) for code in ("en", "es", "it", MADE_UP)}


def test_the_help_and_the_errors_have_no_unmarked_text(said):
    for line, (_, text) in said[MADE_UP].items():
        assert unmarked(re.sub(r"--[a-z-]+", "", text), *CODE.split(), *COMMANDS.split()) == [], line


def test_the_exit_status_is_the_same_in_every_language(said):
    for lines in said.values():
        assert [status for status, _ in lines.values()] == [0] * len(HELP) + [2] * len(WRONG)


@pytest.mark.parametrize("code", ["es", "it"])
def test_the_help_fits_a_terminal_and_no_summary_is_cut(said, code):
    assert max(len(row) for line in HELP for row in said[code][line][1].splitlines()) <= 80
    assert [row for row in said[code]["--help"][1].splitlines()[1:] if row.endswith("...")] == []


def test_click_speaks_spanish_and_italian(said):
    assert said["es"]["run"][1] == (
        "Uso: arena run [OPCIONES] CONFIG\n"
        "Escribe «arena run --help» para ver la ayuda.\n\n"
        "Error: Falta el argumento 'CONFIG'.\n"
    )
    assert said["it"]["run x -j 0"][1].endswith("'0' non è un numero intero tra 1 e 1.024.\n")
    assert said["en"]["run x -j 0"][1].endswith("'0' is not a whole number from 1 to 1,024.\n")
    assert said["it"]["run x"][1] == "Errore: Impossibile leggere x: Il file o la cartella non esiste.\n"


def test_the_flag_may_stand_anywhere_and_overrules_the_variable_and_the_locale(tmp_path):
    lines = ["--lang es -h", "-h --lang es", "run -h --lang=ES", "run --lang es_MX -h", "run x y --lang spanish"]
    for _, text in session(tmp_path, lines, ARENA_LANG="fr", LC_ALL="it_IT.UTF-8").values():
        assert "[OPCIONES]" in text


def test_the_variable_overrules_the_locale(club):
    assert "[OPZIONI]" in club.arena("-h", env={"LC_MESSAGES": "it_IT.UTF-8", "ARENA_LANG": ""}).stdout
    assert "[OPTIONS]" in club.arena("-h", env={"LC_MESSAGES": "it_IT.UTF-8", "ARENA_LANG": "en"}).stdout


def test_an_unknown_language_is_refused(tmp_path):
    said = session(tmp_path, ["init --lang c", "init", "init --lang="], ARENA_LANG="fr")
    assert [(status, text.partition(". ")[0]) for status, text in said.values()] == [
        (2, "Error: --lang is the language of arena's messages, and cannot be 'c'"),
        (2, "Error: ARENA_LANG is the language of arena's messages, and cannot be 'fr'"),
        (2, "Error: --lang is the language of arena's messages, and cannot be ''"),
    ]
    assert not list(tmp_path.iterdir())


def test_a_broken_catalogue_is_refused_before_any_play(club):
    broken = club.write("words/es.po", 'msgid "line {number}"\nmsgstr "línea {número}"\n')
    club.config(["bold", "timid"], language="es")
    said = session(club.folder, ["--lang en run league.yaml", "--lang es -h"], ARENA_LOCALE_DIR=str(broken.parent))
    for status, text in said.values():
        assert (status, text.count("\n")) == (2, 1)
        assert text.startswith(f"Error: Cannot use the catalogue {broken}")
    assert not (club.folder / "results").exists()


@pytest.mark.parametrize("encoding", ["ascii", "cp866"])
def test_an_encoding_without_accents_gets_plain_letters(club, encoding):
    done = club.arena("--lang", "es", "run", "--jobz", status=2, env={"PYTHONIOENCODING": encoding}, encoding="ascii")
    assert 'Escribe "arena run --help"' in done.stderr
    assert "No existe la opcion" in done.stderr
    assert "?" not in done.stderr[:-2]


def test_english_loads_no_catalogue(club):
    watch = "import atexit, sys; atexit.register(lambda: print(*sys.modules))"
    config = club.config(["bold", "timid"], deals=2)
    loaded = club.arena("run", config, "--jobs", 1, mishap=watch).stdout.splitlines()[-1].split()
    assert "arena.league.report.page" in loaded
    assert {"babel", "arena.catalogue"}.isdisjoint(loaded)


@pytest.mark.quick
@pytest.mark.parametrize(
    ("code", "yes", "no"),
    [
        ("en", ["y", "YES"], ["", "n", "s", "si"]),
        ("es", ["s", "Sí", "si", "si\u0301", "y"], ["", "no", "salir"]),
        ("it", ["S", "sì", "si", "yes"], ["", "no", "sto"]),
    ],
)
def test_a_yes_in_the_readers_language_is_a_yes(monkeypatch, capsys, code, yes, no):
    for answer in yes + no:
        monkeypatch.setattr(sys, "stdin", io.StringIO(f"{answer}\n"))
        with speaking(code):
            assert options._ask("?") == (answer in yes), answer
    assert capsys.readouterr().err.endswith("? [y/N] " if code == "en" else "? [s/N] ")


@pytest.mark.quick
@pytest.mark.parametrize("many", [1, 2, 10])
def test_the_question_of_trust_is_all_marked(many):
    bots, asked = [find_bot({"path": "bold", "name": str(n)}) for n in range(many)], []
    for answer in (False, asked.append):
        with speaking(MADE_UP), pytest.raises(UsageError) as refusal:
            trust.get_consent(bots, "", answer)
        assert unmarked(" ".join([str(refusal.value), *asked])) == []
    assert len(asked) == 1


@pytest.mark.quick
@pytest.mark.parametrize(
    ("code", "seconds", "line"),
    [
        ("es", 11, "90% hecho; falta más o menos 1 segundo. a se lleva la mayor parte del tiempo."),
        ("it", 1210, "0% fatto; mancano circa 20 minuti. a si prende la maggior parte del tempo."),
        ("es", 3_600_010, "0% hecho; faltan unas 1.000 horas. a se lleva la mayor parte del tiempo."),
    ],
)
def test_progress_has_the_languages_plurals_and_numbers(monkeypatch, capsys, code, seconds, line):
    moments = iter([0, 10])
    monkeypatch.setattr(progress, "time", type("Clock", (), {"monotonic": moments.__next__}))
    with speaking(code):
        progress.Display()(arena.Progress("liga", 10, seconds, 10 / seconds, slow_bot="a"))
    assert capsys.readouterr().err == f"liga: {line}\n"


@pytest.mark.quick
def test_an_amount_may_have_a_decimal_comma():
    assert [options.Amount().convert(written, None, None) for written in ("0,5", "1.125", 0)] == [0.5, 1.125, 0]


def test_a_missing_folder_of_catalogues_is_refused_in_one_line(club):
    said = club.arena("--help", status=2, env={"ARENA_LOCALE_DIR": "gone"}).stderr
    assert said.startswith("Error: ARENA_LOCALE_DIR must name a folder") and said.count("\n") == 1
