"""What a thread's launcher leaves behind."""

from concurrent.futures import ThreadPoolExecutor

import psutil

from arena.api.view import Setting
from arena.model.match import Conditions
from arena.model.snapshot import take_snapshot
from arena.rules.options import Rules
from arena.runner.launcher import launching
from arena.runner.player import BotPlayer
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
