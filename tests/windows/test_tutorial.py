"""The tutorial's commands on Windows. It has a file of its own, so that it runs beside the other tests."""

import os

import pytest

from arena.coach.init import STARTER
from tests import test_docs
from tests.support import HOUSE

pytestmark = pytest.mark.slow


def test_the_tutorial_works_as_written(windows, monkeypatch):
    """Only its league is smaller: `init` keeps a config that is there. The author has said yes once.

    A check starts some twenty processes, which takes a minute here. So only the one within `submit` is run.
    """
    bots = ["../bots/bold.py", "../bots/careful.py"]
    windows.config(bots, file="club/configs/league.yaml", limits={"start_seconds": 120})
    windows.write("club/my_bot.py", STARTER)
    alone = windows.config(["club/my_bot.py", HOUSE / "bold.py"], deals=1, limits={"start_seconds": 120})
    windows.arena("run", alone.name, "--trust-bots")
    monkeypatch.setenv("PATH", str(windows.commands), prepend=os.pathsep)
    test_docs.follow_the_tutorial(windows, but=["arena check my_bot.py"])
