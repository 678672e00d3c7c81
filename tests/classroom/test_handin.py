"""Whatever is handed in gives the bot that its author meant, or a refusal that says why."""

import gzip
import io
import stat
import tarfile
import tracemalloc
import zipfile

import pytest

from arena.classroom.files import Refusal
from arena.classroom.handin import read_handin
from tests.classroom.packing import PDF, notebook, stands, tarred, write_all, zipped

pytestmark = pytest.mark.quick
MINE, OTHER = stands(4), stands(6)


def files_of(bot):
    with zipfile.ZipFile(io.BytesIO(bot.archive)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


@pytest.fixture(params=["folder", "zip", "tar.gz", "tar.bz2", "tar"])
def hand_in(request, tmp_path):
    def hand_in(files):
        if request.param == "folder":
            return read_handin(write_all(tmp_path / "ana", files))
        packed = zipped(files) if request.param == "zip" else tarred(files, request.param[4:])
        return read_handin(write_all(tmp_path, {f"ana.{request.param}": packed}) / f"ana.{request.param}")

    return hand_in


@pytest.mark.parametrize(
    ("files", "kept"),
    [
        ({"team/team/bot.py": MINE}, []),
        ({"main.py": MINE}, []),
        ({"Bot.py": MINE, "report.pdf": PDF}, ["report.pdf"]),
        ({"bot (1).py": MINE}, []),
        ({"bot.py.txt": MINE}, []),
        ({"боты/机器人.py": MINE, "боты/данные.txt": "1"}, ["данные.txt"]),
        ({"a/bot.py": MINE, "__MACOSX/a/._bot.py": b"\0\5", "a/.DS_Store": b"\0", "a/._x": b"\0"}, []),
        ({"report.pdf": PDF, "code.zip": zipped({"inner.tgz": tarred({"x/bot.py": MINE})})}, []),
        ({"x/bot.py": MINE, "x/data.zip": zipped({"bot.py": OTHER})}, ["data.zip"]),
        ({"x/bot.py": MINE, "x/old/bot.py": OTHER}, ["old/bot.py"]),
        ({"agent.py": MINE, "main.py": "print(1)", "test_it.py": OTHER}, ["main.py", "test_it.py"]),
        ({"ana.py": MINE, "ana.ipynb": notebook(OTHER)}, ["ana.ipynb"]),
        ({"bot (1).py": MINE, "bot (2).py": MINE}, ["bot (2).py"]),
        ({"my_bot.py": MINE, "bots/nash/bot.py": OTHER}, ["bots/nash/bot.py"]),
        ({"x/agent.py": MINE, "x/env/pyvenv.cfg": "", "x/env/lib/bot.py": OTHER}, []),
        ({"x/agent.py": MINE, "x/pyvenv.cfg": "", "x/lib/bot.py": OTHER}, []),
        ({"x/agent.py": MINE, "x/broken.ipynb": "{"}, ["broken.ipynb"]),
    ],
)
def test_the_evident_entry_is_taken_with_the_files_beside_it(hand_in, files, kept):
    bot = hand_in(files).bot
    found = files_of(bot)
    assert (bot.name, found.pop("bot.py"), sorted(found)) == ("ana", MINE.encode(), kept)


def test_a_file_that_another_imports_is_not_the_entry_and_keeps_its_name(hand_in):
    files = {"main.py": "import strategy\n" + MINE, "strategy.py": OTHER, "train.py": "from main import play"}
    found = files_of(hand_in(files).bot)
    assert found["bot.py"] == found["main.py"] == files["main.py"].encode()


def test_a_bot_in_another_language_is_found_by_its_bot_yaml(hand_in):
    bot = hand_in({"x/x/Bot.yml": "command: [node, bot.js]", "x/x/bot.js": "", "x/x/node_modules/a/bot.py": ""}).bot
    assert (bot.command, bot.transport, "bot.js" in files_of(bot)) == (("node", "bot.js"), "stdio", True)


def test_notes_say_what_was_passed_over_and_left_out(hand_in):
    notes = hand_in({"src/Bot.py": MINE, "src/draft.py": OTHER, "report.pdf": PDF}).notes
    assert notes == [
        "Its bot is src/Bot.py, and not src/draft.py.",
        "Left out, since they lie outside src: report.pdf.",
        "Bot.py is entered as bot.py.",
    ]


@pytest.mark.parametrize(
    "names",
    [
        ["first.py", "second.py"],
        ["agent.py", "main.py"],
        ["bot (1).py", "bot (2).py"],
        ["v1/bot.py", "v2/bot.py"],
        ["ana.py", "bots/nash/bot.py"],
    ],
)
def test_an_ambiguous_entry_lists_the_candidates(hand_in, names):
    with pytest.raises(Refusal, match="could be any") as refusal:
        hand_in({**dict(zip(names, (MINE, OTHER), strict=True)), "helper.py": "X = 1"})
    assert f"files: {', '.join(names)}." in str(refusal.value)


@pytest.mark.parametrize(
    ("files", "why"),
    [
        ({"report.pdf": PDF}, "It holds only report.pdf."),
        ({"a.py": "X = 1", "b.py": "Y = 1"}, "None of these files defines play"),
        ({"bot.rar": b"Rar!\x1a\7\0"}, "bot.rar is a RAR archive"),
        ({"bot.zip": zipped({"bot.py": MINE})[:-30]}, "bot.zip is damaged"),
        ({"bot.zip": zipped({"bot.py": MINE}, zipfile.ZIP_BZIP2)}, "unusual method"),
        ({"bot.zip": zipped({"bot.py": MINE, "a": "", "a/b": ""})}, "both a file and a folder"),
        ({"bot.ipynb": "[" + "{}," * 300_000 + "1]"}, "Clear its outputs"),
        ({"bot.ipynb": "[1, 2]"}, "not a Jupyter notebook"),
    ],
)
def test_a_refusal_names_the_cause(hand_in, files, why):
    with pytest.raises(Refusal, match=why):
        hand_in(files)


def link(kind):
    info = tarfile.TarInfo("link")
    info.type, info.linkname = kind, "../secret"
    return info


def zip_link():
    info = zipfile.ZipInfo("link")
    info.external_attr = (stat.S_IFLNK | 0o777) << 16
    return info


def endless():
    data = zipped({"bot.py": MINE})
    for _ in range(6):
        data = zipped({"again.zip": data})
    return data


@pytest.mark.parametrize(
    ("pack", "why"),
    [
        (lambda out: zipped({"bot.py": MINE, "../../escaped": "x"}), "leads out"),
        (lambda out: zipped({"bot.py": MINE, "a\\..\\..\\escaped": "x"}), "leads out"),
        (lambda out: zipped({"bot.py": MINE, "__MACOSX/../../escaped": "x"}), "leads out"),
        (lambda out: tarred({"bot.py": MINE, str(out / "escaped"): "x"}), "leads out"),
        (lambda out: zipped({"bot.py": MINE, zip_link(): "../secret"}), "is a link"),
        (lambda out: tarred({"bot.py": MINE, link(tarfile.SYMTYPE): None}), "is a link"),
        (lambda out: tarred({"bot.py": MINE, link(tarfile.LNKTYPE): None}), "is a link"),
        (lambda out: tarred({"bot.py": MINE, link(tarfile.FIFOTYPE): None}), "not an ordinary file"),
        (lambda out: zipped({"bot.py": MINE, "x" * 300: ""}), "too long a path"),
        (lambda out: zipped({"bot.py": MINE} | {str(n): "" for n in range(10_000)}), "too large"),
        (lambda out: endless(), "archives inside archives"),
    ],
)
def test_an_unsafe_archive_is_refused_and_writes_nothing(tmp_path, monkeypatch, pack, why):
    (scratch := tmp_path / "a" / "b" / "c").mkdir(parents=True)
    monkeypatch.setattr("tempfile.tempdir", str(scratch))
    write_all(tmp_path, {"ana.zip": pack(tmp_path)})
    with pytest.raises(Refusal, match=why):
        read_handin(tmp_path / "ana.zip")
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["a", "ana.zip", "b", "c"]


def declared(kind, size):
    """A tar header alone, with no such contents behind it."""
    info = tarfile.TarInfo("big")
    info.type, info.size = kind, size
    return gzip.compress(info.tobuf(tarfile.GNU_FORMAT) + bytes(2**20))


def zip_of_zeros():
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive, archive.open("big", "w") as file:
        file.writelines([bytes(2**20)] * 101)
    return data.getvalue()


@pytest.mark.parametrize(
    "pack", [zip_of_zeros, lambda: declared(tarfile.REGTYPE, 2**40), lambda: declared(tarfile.GNUTYPE_LONGNAME, 2**32)]
)
def test_what_is_too_large_is_refused_before_it_is_unpacked(tmp_path, pack):
    write_all(tmp_path, {"ana.zip": pack()})
    tracemalloc.start()
    try:
        with pytest.raises(Refusal, match="too large"):
            read_handin(tmp_path / "ana.zip")
        assert tracemalloc.get_traced_memory()[1] < 2**23
    finally:
        tracemalloc.stop()


def test_names_that_macos_wrote_are_read_as_the_author_typed_them(tmp_path):
    decomposed = "an\u0303o.txt".encode()
    data = zipped({"bot.py": MINE, "x" * len(decomposed): "1"}).replace(b"x" * len(decomposed), decomposed)
    assert "año.txt" in files_of(read_handin(write_all(tmp_path, {"ana.zip": data}) / "ana.zip").bot)


def test_a_notebook_gives_its_code_without_magics_or_shell_lines(tmp_path):
    cells = [
        "%matplotlib inline\n!pip install \\\n  numpy\npip install torch\nfiles = !ls\nprint?",
        "%%bash\nrm -r it's",
        "%%time\nA = (7\n% 4)\nB = '''\n!kept\n'''",
        "if A:\n    %time A\nC = (A\n     != 3)",
        MINE,
    ]
    bot = read_handin(write_all(tmp_path, {"ana.ipynb": notebook(*cells)}) / "ana.ipynb").bot
    exec(files_of(bot)["bot.py"], names := {})
    assert (bot.name, names["A"], names["B"], names["C"], "play" in names) == ("ana", 3, "\n!kept\n", False, True)


def writes(name, text):
    return f"%%writefile {name}\n{text}"


@pytest.mark.parametrize(
    ("cells", "beside"),
    [
        ([writes("bot.py", MINE), writes("rival.py", OTHER)], {"rival.py": OTHER}),
        ([MINE, writes("rival.py", OTHER)], {"rival.py": OTHER}),
        ([OTHER, writes("bot.py", OTHER), "#@title Mine\n" + writes("'/content/bot.py'", MINE)], {}),
        ([writes("agent.py", MINE[:16]), writes("-a agent.py", MINE[16:]), "!arena check agent.py"], {}),
        ([writes("data/limit.txt", "5"), writes("../../bot.py", MINE)], {"data/limit.txt": "5\n"}),
    ],
)
def test_each_cell_that_writes_a_file_is_that_file(tmp_path, cells, beside):
    found = files_of(read_handin(write_all(tmp_path, {"ana.ipynb": notebook(*cells)}) / "ana.ipynb").bot)
    assert found.pop("bot.py").decode().removeprefix("# Code cell 1\n") == MINE
    assert {name: text.decode() for name, text in found.items() if name != "ana.ipynb"} == beside


def test_a_file_that_was_handed_in_beats_what_a_notebook_writes_and_two_notebooks_must_agree(tmp_path):
    drafts = {"a.ipynb": notebook(writes("bot.py", OTHER)), "b.ipynb": notebook(writes("bot.py", stands(2)))}
    with pytest.raises(Refusal, match=r"a\.ipynb, b\.ipynb each write bot\.py"):
        read_handin(write_all(tmp_path, {"1.zip": zipped(drafts)}) / "1.zip")
    bot, notes = read_handin(write_all(tmp_path, {"2.zip": zipped(drafts | {"bot.py": MINE})}) / "2.zip")
    assert files_of(bot)["bot.py"] == MINE.encode()
    assert "bot.py counts as it was handed in, and not as a.ipynb writes it." in notes


def test_what_a_notebook_times_or_displays_runs(tmp_path):
    cells = [
        "from __future__ import annotations\n%time A = 4\nB = %time A + 1\n%time\n%timeit C = 1",
        "display(A)\nfrom IPython.display import HTML, clear_output\nclear_output(wait=True)\nHTML('<b>')",
        MINE,
    ]
    bot = read_handin(write_all(tmp_path, {"ana.ipynb": notebook(*cells)}) / "ana.ipynb").bot
    exec(files_of(bot)["bot.py"], names := {})
    assert (names["A"], names["B"], "C" in names) == (4, 5, False)


def test_on_windows_a_name_that_it_cannot_hold_is_changed_with_a_note(tmp_path, monkeypatch):
    monkeypatch.setattr("arena.classroom.handin._ON_WINDOWS", True)
    files = {"bot.py": MINE, "why hit?.txt": "a", "why hit*.txt": "b", "aux.txt": "c", "C:x./10:30": "d"}
    bot, notes = read_handin(write_all(tmp_path, {"ana.zip": zipped(files)}) / "ana.zip")
    assert files_of(bot) == {"bot.py": MINE.encode(), "why hit_.txt": b"a", "_aux.txt": b"c", "C_x_/10_30": b"d"}
    assert notes[:2] == [
        "why hit?.txt is entered as why hit_.txt, since Windows has no such names.",
        "Left out, since this disk cannot tell its name from another's: why hit*.txt.",
    ]


def test_a_file_that_the_disk_will_not_take_refuses_only_its_hand_in(tmp_path, monkeypatch):
    (deep := tmp_path.joinpath(*["d" * 250] * 14)).mkdir(parents=True)  # Linux's paths end at 4,096 bytes.
    monkeypatch.setattr("tempfile.tempdir", str(deep))
    write_all(tmp_path, {"ana.zip": zipped({"bot.py": MINE, "/".join(["n" * 250] * 3): ""})})
    with pytest.raises(Refusal, match="cannot be saved here"):
        read_handin(tmp_path / "ana.zip")
