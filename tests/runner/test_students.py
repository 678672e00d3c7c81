"""Ordinary bots either run in the sandbox, or are told which documented rule stops them."""

import shutil
import socket
import subprocess
import sys
import textwrap

import pytest

from arena.runner import sandbox
from arena.runner.snapshot import take_snapshot
from tests.runner.matches import match
from tests.runner.students import RUNS, SHIPPED, STOPPED, TRAINING
from tests.support import HOUSE, ROOT, Club

pytestmark = pytest.mark.skipif(bool(sandbox.check("auto")), reason="this machine has no full sandbox")

PLAYS = "\ndef play(view): return 'hit' if view.total < LIMIT else 'stand'\n"


@pytest.fixture(scope="module")
def shipped(tmp_path_factory):
    club = Club(tmp_path_factory.mktemp("shipped"))
    for name, text in SHIPPED.items():
        club.write(name, text)
    subprocess.run([sys.executable, "-c", TRAINING], cwd=club.folder, check=True)
    return club.folder


def student(shipped, tmp_path, code):
    folder = shutil.copytree(shipped, tmp_path / "student")
    (folder / "bot.py").write_text(textwrap.dedent(code) + PLAYS)
    return take_snapshot(folder)


@pytest.fixture(scope="module")
def standing_at_five():
    return match(take_snapshot(HOUSE / "threshold.py", params={"stand_at": 5}), deals=30).transcript


@pytest.mark.parametrize("name", RUNS)
def test_it_runs(shipped, tmp_path, standing_at_five, name):
    record = match(student(shipped, tmp_path, RUNS[name]), deals=30, limits={"memory_mb": 512}, sandbox="required")
    assert record.seats[0].first_faults == []
    assert record.transcript == standing_at_five


@pytest.mark.parametrize("name", STOPPED)
def test_it_is_told_the_rule(shipped, tmp_path, name):
    code, rule = STOPPED[name]
    (tmp_path / "notes.txt").touch()
    with socket.create_server(("127.0.0.1", 0)) as server:
        bot = student(shipped, tmp_path, code.format(port=server.getsockname()[1], outside=tmp_path))
        (fault,) = match(bot, sandbox="required").seats[0].first_faults
    assert fault.message.startswith("bot.py, line ")
    assert fault.message.endswith(rule)
    assert rule.removeprefix("The sandbox ").rstrip(".") in (ROOT / "docs/explanation/sandbox.md").read_text(
        encoding="utf-8"
    )


def test_without_the_sandbox_no_error_is_laid_at_its_door(shipped, tmp_path):
    (fault,) = match(student(shipped, tmp_path, STOPPED["never closes a file"][0]), sandbox="off").seats[0].first_faults
    assert "Too many open files" in fault.message
    assert "sandbox" not in fault.message
