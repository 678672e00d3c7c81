"""A bot's folder: its own to change, new at every match, and with its shipped files outside the quota."""

import pytest

from arena.runner import sandbox
from arena.runner.folders import MOST_COPIED_FILES
from arena.runner.host import loader as blocked
from arena.runner.launch import MOST_FILE_BYTES
from arena.runner.snapshot import take_snapshot
from tests.runner.matches import STANDS, match, printed, start
from tests.support import PYTHON

VANDAL = """
import json, os, sys
from pathlib import Path

here = Path(__file__).parent
seen = {str(path.relative_to(here)): path.is_file() and path.read_text()[:9] for path in here.rglob("*")}
print(json.dumps(seen), file=sys.stderr, flush=True)
Path("data/table.txt").write_text("changed")
Path("notes.txt").open("a").write("more")
Path("data/gone.txt").unlink()
for folder in ("empty", os.environ["HOME"], os.environ["TMPDIR"]):
    Path(folder, "note").write_text("new")
Path(__file__).write_text("raise SystemExit")
def play(view): return "stand"
if __name__ == "__main__":
    print('{"protocol": 1}', flush=True)
    sys.stdin.read()
"""


@pytest.mark.parametrize("mode", ["auto", "off"])
@pytest.mark.parametrize(
    "entry", [{}, {"command": [PYTHON, "bot.py"], "transport": "stdio"}], ids=["python", "command"]
)
def test_nothing_written_in_one_match_is_seen_in_another(club, entry, mode):
    for name in ("notes.txt", "data/table.txt", "data/gone.txt"):
        club.write(f"bot/{name}", "shipped")
    folder = club.write("bot/bot.py", VANDAL).parent
    (folder / "empty").mkdir()
    bot = take_snapshot(folder, **entry)
    shipped = dict.fromkeys(("notes.txt", "data/table.txt", "data/gone.txt"), "shipped")
    expected = {"bot.py": "import js", "data": False, "empty": False, **shipped}
    assert [printed(start(bot, sandbox=mode)) for _ in range(2)] == [[expected]] * 2


def test_shipped_files_stand_outside_the_quota(club):
    for number in range(3):
        club.write(f"bot/table-{number}", bytes(25 * 2**20))
    for number in range(1200):
        club.write(f"bot/part-{number % 3}/{number}", "")
    club.write("bot/bot.py", "import time\nopen('table-0', 'ab').write(bytes(2**20))\ntime.sleep(0.5)" + STANDS)
    assert match(take_snapshot(club.folder / "bot")).seats[0].first_faults == []


@pytest.mark.skipif(bool(sandbox.check("auto")), reason="this machine has no full sandbox")
@pytest.mark.parametrize("name", ["weights", "library/0"])
def test_what_is_too_large_to_copy_can_be_read_and_not_changed(club, name):
    if name == "weights":
        club.write("bot/weights", bytes(MOST_FILE_BYTES + 1))
    for number in range((MOST_COPIED_FILES + 1) * (name != "weights")):
        club.write(f"bot/library/{number}", b"\0")
    club.write("bot/bot.py", f"assert open('{name}').read(1) == chr(0)\nopen('{name}', 'r+')" + STANDS)
    (fault,) = start(take_snapshot(club.folder / "bot")).record.first_faults
    assert fault.message.startswith("bot.py, line 2: PermissionError")
    assert fault.message.endswith(blocked.READ_ONLY)


def test_pages_of_a_mapped_file_are_not_the_bots_memory(club):
    club.write("bot/table", bytes(30 * 2**20))
    code = """
        import mmap, time
        file = open("table", "rb")
        maps = [mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) for _ in range(10)]
        assert not any(any(each[::4096]) for each in maps)
        time.sleep(0.5)
        def play(view): return "stand"
    """
    bot = take_snapshot(club.write("bot/bot.py", code).parent)
    assert start(bot, limits={"memory_mb": 100}).record.first_faults == []


def test_shared_memory_is_the_bots_memory(club):
    code = "import mmap, time\nhoard = mmap.mmap(-1, 150 << 20)\nhoard[::4096] = bytes(38400)\ntime.sleep(9)" + STANDS
    bot = take_snapshot(club.write("hoarder.py", code))
    assert "used more than memory_mb" in start(bot, limits={"memory_mb": 100}).record.disqualified_for
