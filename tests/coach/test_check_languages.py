"""A check, a submission and the starter bots, in the reader's language."""

import ast
import re
import shutil
import subprocess

import pytest

import arena
from arena.coach import init
from arena.language import speaking
from tests.made_up import MADE_UP, unmarked
from tests.support import BANK

STARTERS = ("python", "c", "java", "javascript")
COMMENT = re.compile(r'/\*.*?\*/|//[^\n]*|# [^\n]*|""".*?"""', re.DOTALL)


def test_a_check_is_the_same_in_every_language_until_it_is_shown(club):
    bot, checks = club.write("weak.py", "def play(view):\n    return view.totl"), {}
    for language in ("en", "es"):
        with speaking(language):
            checks[language] = arena.check(bot, variant=BANK | {"chips": 100, "rounds": 10})
    assert checks["es"].to_dict() == checks["en"].to_dict()
    assert checks["es"].steps[0].advice == "Did you mean 'total'?"
    with speaking("es"):
        text = str(checks["en"])
    assert text.startswith("Comprobando weak\n  FALLA  la variante ") and text.endswith("no supera la comprobación.")
    assert "Qué cambiar: ¿Querías decir 'total'?" in text and "\n  FALLA  con pocas fichas en " in text
    first = checks["en"].steps[0]
    own = [
        "weak",
        "weak.py",
        *first.fault.message.partition(": ")[2].split(),
        *map(str.strip, first.fault.trace.splitlines()),
        f"view = {first.call}",
    ]
    with speaking(MADE_UP):
        text = re.sub(r"\b[JNK][bcds]\b", "", str(checks["en"]).replace(own[-1], ""))
        assert unmarked(text, *own, "play", "total", "chips", first.title.removeprefix("the variant ")) == []


@pytest.mark.parametrize(
    ("code", "words"),
    [
        ("def play(view):\n    while True: pass", "(0,1 s): mal.py, línea 2"),
        ("def play():\n    return 'sto'", "A la función le falta su parámetro."),
        ("def jugar(view): pass", '\n      def play(view): return "hit" if view.total < 5 else "stand"\n'),
    ],
    ids=["hangs", "no parameter", "no play"],
)
def test_a_failure_fits_80_columns_but_for_its_code(club, code, words):
    config = club.config([], {"v": {"game": "points"}}, limits={"move_seconds": 0.1})
    with speaking("es"):
        text = str(arena.check(club.write("mal.py", code), config=config))
    assert words in text or words in " ".join(text.split())
    assert [line for line in text.splitlines() if len(line) > 80 and "arena.situation(" not in line] == []


def test_a_submission_tells_its_notes_and_warnings(club):
    club.write("dado/agent.py", "import os\ndef play(view):\n    return 'otra' if os.urandom(1)[0] % 2 else 'basta'")
    club.write("dado/notes.txt", "")
    events = []
    with speaking("it"):
        arena.submit(club.folder / "dado", to=club.folder / "bots", variant=BANK, progress=events.append)
    notices = [event.text for event in events if isinstance(event, arena.Notice)]
    assert "agent.py viene consegnato come bot.py." in notices
    assert any(text.startswith("Avviso: Il bot non è riproducibile: ") for text in notices)


@pytest.mark.quick
@pytest.mark.parametrize(
    ("name", "data", "refusal"),
    [
        ("a.zip", b"Rar!", "a.zip es un archivo RAR, y arena no puede abrirlo. Comprímelo como .zip o .tar.gz."),
        (
            "a.pdf",
            b"%PDF",
            "Solo contiene a.pdf. Un bot es un archivo .py, un cuaderno de Jupyter o una carpeta con bot.py",
        ),
        ("a/bot.yaml", b"build: x\nbuild: y", "aceptar sus archivos: bot.yaml, línea 2: build aparece dos veces."),
    ],
)
def test_a_submission_is_refused_in_the_commands_language(club, name, data, refusal):
    club.write(name, data)
    with speaking("es"), pytest.raises(arena.ArenaError, match=re.escape(refusal)):
        arena.submit(club.folder / name.split("/")[0], to=club.folder / "bots")


def starter_in(folder, language):
    arena.init(folder, language=language)
    return next(
        file for file in folder.glob("my_bot*" if language == "python" else "my_bot/*") if "yaml" not in file.name
    )


@pytest.mark.quick
@pytest.mark.parametrize("language", STARTERS)
def test_only_a_starters_comments_change_and_all_of_them_do(tmp_path, language):
    english = starter_in(tmp_path / "en", language).read_text("ascii")
    with speaking("es"):
        spanish = starter_in(tmp_path / "es", language).read_text("ascii" if language == "java" else "utf-8")
    assert "Tu bot. Ponlo a prueba con `arena check my_bot" in spanish
    assert COMMENT.sub("", spanish) == COMMENT.sub("", english)
    comments = " ".join(COMMENT.findall(english))
    for marked in init._COMMENTS:
        comments = comments.replace(marked, "")
    assert unmarked(comments) == []


@pytest.mark.parametrize("language", STARTERS)
def test_no_translation_can_break_a_starter(tmp_path, monkeypatch, language):
    monkeypatch.setattr(init, "tr", lambda text: '¿Á «Í»? */ x /* """ \\u000a \n x \u2028 x \0 \r x ??/ \\ "')
    file = starter_in(tmp_path, language)
    if language == "python":
        ours, usual = (ast.parse(code).body for code in (file.read_bytes(), init.STARTER))
        assert list(map(ast.dump, ours[1:])) == list(map(ast.dump, usual[1:]))
        return
    commands = {
        "c": ["gcc", "-fsyntax-only"],
        "java": ["javac", "-Werror", "-encoding", "US-ASCII"],
        "javascript": ["node", "--check"],
    }
    if not shutil.which(commands[language][0]):
        pytest.skip(f"{commands[language][0]} is not installed")
    subprocess.run([*commands[language], file], check=True)
    assert "?/" in file.read_text("utf-8")


@pytest.mark.quick
def test_an_untouched_starter_is_known_in_any_language_and_from_earlier_releases(tmp_path):
    with speaking("it"):
        written, edited = starter_in(tmp_path, "python").read_text("utf-8"), init.starter(for_editor=True)
    earlier = (
        'import arena\n\n\ndef play(view: arena.View) -> str:\n    return "hit" if view.total < 5 else "stand"\n\n\n'
        "def bet(view: arena.View) -> int:\n    return view.min_bet\n"
    )
    assert "chiedere carta" in written and "arena check" not in edited
    corrected = written.replace("chiedere carta", "pescare").replace("\n", "\r\n")
    assert all(init.is_starter(code.encode()) for code in (written, edited, earlier, corrected))
    for changed in (written.replace("< 5", "< 6"), f'"""a""";import mine;"""b"""\n{edited}', ""):
        assert not init.is_starter(changed.encode())
