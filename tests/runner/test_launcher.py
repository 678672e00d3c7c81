"""What a thread's launcher leaves behind."""

import os
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor

import msgspec
import psutil
import pytest

from arena.game.rules.options import Rules
from arena.game.view import Setting
from arena.runner.bot import Conditions
from arena.runner.launch import Launch, python_command
from arena.runner.launcher import launching
from arena.runner.player import BotPlayer
from arena.runner.snapshot import take_snapshot
from tests.support import HOUSE


def test_the_outermost_block_of_any_thread_leaves_nothing(tmp_path_factory, monkeypatch):
    temp = tmp_path_factory.mktemp("t")
    monkeypatch.setenv("TMPDIR", str(temp))
    me = psutil.Process()
    before = set(me.children())

    def play():
        with launching():
            with launching(), BotPlayer(take_snapshot(HOUSE / "timid.py"), 0, Setting(Rules()), Conditions()) as player:
                assert "play" in player.asks
            return set(me.children()) - before

    with ThreadPoolExecutor(1) as pool:
        helpers = pool.submit(play).result()
    assert len(helpers) == 2
    assert not any(helper.is_running() for helper in helpers)
    assert list(temp.iterdir()) == []


@pytest.mark.parametrize(("parent", "said"), [(os.getpid(), "\0started\n"), (-1, "")], ids=["alive", "gone"])
def test_a_bot_whose_parent_has_just_died_does_not_start(tmp_path, parent, said):
    launch = Launch(folder=str(tmp_path), memory_mb=200, command=(shutil.which("echo"), "started"), parent=parent)
    spawn = python_command("system.posix.child", "spawned", msgspec.json.encode(launch).decode())
    with_report = ["sh", "-c", 'exec "$@" 3 3>&1', "sh", *spawn]
    assert subprocess.run(with_report, capture_output=True, text=True, check=False).stdout == said
