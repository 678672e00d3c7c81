"""Heavy libraries are loaded once, and no bot can tell but by the time."""

import pickle
import sys

import numpy as np
import pytest

from arena.runner import launcher as preload
from arena.runner.launcher import close_launchers, launching, preload_for
from arena.runner.snapshot import take_snapshot
from tests.runner.matches import STANDS, printed, start

forks = pytest.mark.skipif(sys.platform != "linux", reason="only Linux has the fork server")

DICE = """
import json, random, sys
was_loaded = "{library}" in sys.modules
import numpy as np, {library}
print(json.dumps([was_loaded, hasattr(np, "note"), random.random(), np.random.rand(), {draw}]))
np.note = 1
"""


@pytest.mark.quick
@pytest.mark.parametrize(
    ("files", "libraries"),
    [
        ({"bot.py": "import os, numpy as np"}, {"numpy"}),
        ({"bot.py": "def play(view):\n    from sklearn.tree import Tree"}, {"numpy", "scipy", "sklearn"}),
        ({"bot.py": "try: import pandas\nexcept: pass"}, {"numpy", "pandas"}),
        ({"bot.py": "def play_batch(views): ..."}, {"numpy"}),
        ({"bot.py": "# import pandas\nimport math", "train.py": "import pandas"}, set()),
        (
            {"bot.py": "from . import net", "net.py": "from lib.a import b", "lib/a.py": "import scipy"},
            {"numpy", "scipy"},
        ),
        ({"bot.py": "import pickle", "data/q.pkl": pickle.dumps(np.zeros(1))}, {"numpy"}),
        ({"bot.py": "import numpy", "numpy.py": ""}, set()),
        ({"bot.py": "import pandas", "numpy/__init__.py": ""}, set()),
        ({"bot.py": "import antigravity, this"}, set()),
    ],
)
def test_the_libraries_are_read_from_the_files_that_the_bot_uses(club, files, libraries):
    for name, text in files.items():
        club.write(name, text)
    assert {name.partition(".")[0] for name in preload_for(club.folder, "").libraries} == libraries


@pytest.mark.quick
def test_a_bot_cannot_name_what_runs_outside_the_sandbox(club):
    club.write("bot.py", "import numpy.f2py.__main__")
    assert preload_for(club.folder, "").libraries == ("numpy", "numpy.random", "numpy.linalg")


@forks
@pytest.mark.parametrize(
    ("library", "draw"),
    [("numpy", "np.random.randn()"), pytest.param("torch", "torch.rand(1).item()", marks=pytest.mark.slow)],
)
def test_a_preloaded_library_is_fresh_and_seeded_as_if_the_bot_had_imported_it(club, library, draw):
    if not preload.find_spec(library):
        pytest.skip(f"{library} is not installed")
    bot = take_snapshot(club.write("dice.py", DICE.format(library=library, draw=draw) + STANDS))
    limits = {"start_seconds": 60}
    first, second, alone = (printed(start(bot, limits, portable=portable))[0] for portable in (False, False, True))
    assert first == second == [True, False, *alone[2:]]
    assert alone[0] is False


@forks
def test_a_bots_own_module_wins_over_one_that_a_library_loads(club):
    club.write("bot/secrets.py", "MINE = 1")
    club.write("bot/bot.py", "import secrets\nprint(secrets.MINE)\nif False: import numpy" + STANDS)
    assert printed(start(take_snapshot(club.folder / "bot"))) == [1]


@forks
@pytest.mark.parametrize(
    ("library", "is_preloaded"),
    [
        ("", True),
        ("import mmap; notes = mmap.mmap(-1, 4096)", False),
        ("notes = open(__file__)", False),
        ("1 / 0", False),
    ],
)
def test_a_library_that_would_share_something_or_that_fails_is_not_preloaded(club, monkeypatch, library, is_preloaded):
    monkeypatch.syspath_prepend(club.write("site-packages/heavy.py", library).parent)
    monkeypatch.setitem(preload._MODULES, "heavy", "heavy")
    code = "import sys\nprint(int('heavy' in sys.modules))\nif False: import heavy" + STANDS
    close_launchers()
    with launching():
        assert printed(start(take_snapshot(club.write("bot.py", code)), sandbox="off")) == [is_preloaded]
