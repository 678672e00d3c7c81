"""What a snapshot holds, and what becomes of files that cannot be taken."""

import io
import os
import zipfile

import pytest
from msgspec import structs

from arena.errors import UsageError
from arena.runner import snapshot as bot_files
from arena.runner.snapshot import enter_bot, is_bot, take_snapshot, unpack_snapshot

pytestmark = pytest.mark.quick

CODE = "def play(view): return 'stand'\n"


def names_in(bot):
    return zipfile.ZipFile(io.BytesIO(bot.archive)).namelist()


@pytest.fixture
def folder(club):
    club.write("ana/data/table.txt", "1 2 3\n")
    return club.write("ana/bot.py", CODE).parent


def test_fingerprints_are_those_of_the_first_release(folder):
    """They decide the cards. These were computed by that release."""
    (folder / "logs").mkdir()
    bots = [
        take_snapshot(folder / "bot.py"),
        take_snapshot(folder, params={"a": 1}),
        take_snapshot(folder, command=["x"]),
    ]
    assert [bot.fingerprint[:16] for bot in bots] == ["313544608a7a3221", "9cdc4c6513714588", "0d082ca8b83c3eb1"]
    assert take_snapshot(folder, command=["x"], transport="stdio").fingerprint != bots[2].fingerprint


def test_empty_folders_are_kept(club, folder):
    (folder / "logs/today").mkdir(parents=True)
    club.write("ana/cache/__pycache__/x.pyc", "")
    bot = take_snapshot(folder)
    unpack_snapshot(bot.archive, club.folder / "copy/ana")
    assert names_in(bot) == ["bot.py", "cache/", "data/table.txt", "logs/today/"]
    assert take_snapshot(club.folder / "copy/ana") == structs.replace(bot, place=str(club.folder / "copy/ana"))


@pytest.mark.parametrize(
    ("place", "sign"), [("env", "pyvenv.cfg"), ("my tools", "conda-meta/history"), (".", "pyvenv.cfg")]
)
def test_a_virtual_environment_is_left_out_under_any_name(club, folder, place, sign):
    clean = take_snapshot(folder)
    club.write(f"ana/{place}/{sign}", "")
    (folder / place / "bin").mkdir()
    (folder / place / "bin/python").symlink_to(club.write("python", ""))
    assert take_snapshot(folder) == clean


def link_out(club, folder):
    (folder / "data/loot").symlink_to(club.write("secret", "the seed"))


def too_many_bytes(club, folder):
    os.truncate(club.write("ana/model.bin", ""), bot_files.MOST_BYTES + 1)


def too_deep(club, folder):
    folder.joinpath(*["deeper"] * 130).mkdir(parents=True)


def same_names(club, folder):
    (folder / os.fsdecode(b"a\xfe")).touch()
    (folder / os.fsdecode(b"a\xff")).mkdir()


def bad_manifest(club, folder):
    (folder / "bot.py").rename(folder / "bot.yaml")


@pytest.mark.parametrize(
    ("spoil", "reason"),
    [
        (link_out, "data/loot is a link"),
        (too_many_bytes, "too large"),
        (too_deep, "too long"),
        (same_names, "not UTF-8"),
        (bad_manifest, "bot.yaml"),
    ],
)
def test_files_that_cannot_be_taken_make_a_refused_bot_that_a_repeat_refuses_alike(club, folder, spoil, reason):
    spoil(club, folder)
    with pytest.raises(UsageError, match=reason):
        take_snapshot(folder)
    bot = enter_bot(folder)
    assert reason in bot.refusal
    assert str(club.folder) not in bot.refusal
    assert names_in(bot) == ["bot.yaml"]
    unpack_snapshot(bot.archive, club.folder / "copy/ana")
    assert enter_bot(club.folder / "copy/ana") == structs.replace(bot, place=str(club.folder / "copy/ana"))


@pytest.mark.parametrize(
    "text",
    [
        b"command: [./bot, 1.10, no]\nbuild: [gcc, -O2]\n",
        b"\xef\xbb\xbfcommand: [./bot, 1.10, no]\r\nbuild: [gcc, -O2]\r\n",
        "command: ./bot 1.10 'no'\nbuild: gcc -O2\n".encode("utf-16"),
        b"# mine\nbuild:\n  - gcc\n  - -O2\ncommand: ['.\\bot', 1.10, no]",
    ],
)
def test_a_manifest_reads_the_same_however_it_is_written(club, text):
    folder = club.write("c/bot.yaml", text).parent
    bot = take_snapshot(folder)
    assert is_bot(folder)
    assert (bot.command, bot.build, bot.transport) == (("./bot", "1.10", "no"), ("gcc", "-O2"), "stdio")


def test_bot_py_wins_and_a_leagues_command_ignores_the_manifest(club, folder):
    club.write("ana/bot.yaml", "nonsense")
    assert take_snapshot(folder).command == ()
    assert take_snapshot(folder, command=["node"]).transport == "zmq"


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("", "needs a line that says what to run"),
        ("build: [make]", "needs a line that says what to run"),
        ("comand: [./bot]", "line 1: unknown key 'comand'. Did you mean 'command'?"),
        ("command: [a]\ncommand: [b]", "line 2: command is given twice"),
        ("command: [a]\ntransport: zmq", "always uses stdio"),
        ("command: [a\n", "not valid YAML"),
        ("command: " + "[" * 3000, "not valid YAML"),
        ("command: []", "must be a program and its arguments"),
        ("command: &a [x, *a]", "must be a program and its arguments"),
        ('command: ["a\\0"]', "a character that no command can hold"),
        ("command: a 'b", "no closing quotation"),
        ("command: [/home/ana/bot]", "on the PATH"),
        ("command: [a]\nbuild: [../make]", "line 2: build must name a program on the PATH"),
        ("command: [a]\nbuild: make && make install", "no shell reads it"),
        ("#" * 9000, "more than 8,000 characters"),
    ],
    ids=lambda text: text[:30],
)
def test_a_bad_manifest_says_what_is_wrong(club, text, reason):
    assert reason in enter_bot(club.write("c/bot.yaml", text.encode()).parent).refusal
