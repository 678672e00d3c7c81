"""A glob skips nothing in silence."""

import shlex

import pytest

import arena
from arena.league.config.file import LeagueFile
from tests.classroom.packing import notebook, stands, write_all, zipped
from tests.support import POINTS

CODE = stands(5)
SKIPPED = {
    "a b.zip": zipped({"bot.py": CODE}),
    "c.ipynb": notebook(CODE),
    "d/d/bot.py": CODE,
    "e/main.py": CODE,
    "f/Bot.py": CODE,
    "g/bot (1).py": CODE,
}


def test_each_skipped_thing_is_named_with_a_command_that_enters_it(club):
    write_all(club.folder / "bots", SKIPPED | {"x.py": CODE, "y.py": CODE, "notes.txt": "", "_draft.zip": ""})
    config = club.config(["bots/*"], {"v": POINTS}, deals=1)
    *notices, rest = LeagueFile(config).entries.skip_notices()
    assert [notice.split(":")[0] for notice in notices] == [
        f"Skipped {club.folder}/bots/{n.split('/')[0]}" for n in SKIPPED
    ]
    assert "notes.txt" in rest
    assert "\n".join(notices) in club.play(config).stderr
    for notice in (notices[0], notices[3]):
        club.arena(
            *shlex.split(notice.partition("To enter it: arena ")[2].partition(", then")[0]), "--variant", "points"
        )
    assert [bot.name for bot in LeagueFile(config).league.bots] == ["a b", "e", "x", "y"]


@pytest.mark.quick
def test_what_another_entry_enters_is_not_skipped(club):
    write_all(club.folder, {"x.py": CODE, "js/bot.js": "", "more/y.py": CODE})
    assert (
        LeagueFile(club.config(["*", "more/*", {"dir": "js", "command": "node bot.js"}])).entries.skip_notices() == []
    )


@pytest.mark.quick
def test_a_glob_that_matches_only_such_things_says_so(club):
    write_all(club.folder / "bots", SKIPPED)
    with pytest.raises(arena.ArenaError, match=r"matches no bot.*Skipped .*c\.ipynb"):
        _ = LeagueFile(club.config(["bots/*"])).league


@pytest.mark.quick
def test_transport_goes_only_with_a_command(club):
    write_all(club.folder, {"x.py": CODE, "js/bot.js": ""})
    (bot,) = LeagueFile(club.config([{"dir": "js", "command": "node bot.js", "transport": "STDIO"}])).league.bots
    assert bot.transport == "stdio"
    with pytest.raises(arena.ArenaError, match="transport goes with"):
        _ = LeagueFile(club.config([{"path": "x.py", "transport": "stdio"}])).league
