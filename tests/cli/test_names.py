"""A command takes a name in any spelling."""

import pytest

import arena
from tests.support import POINTS, stands_at
from tests.test_names import APART, NAME, NO_BREAK, SOURCE


def test_a_bot_a_variant_and_a_seat(club):
    config = club.config([stands_at(4, NAME), stands_at(5)], {NAME: POINTS}, deals=2)
    run = club.play(config, gauntlet=APART)
    assert run.results["gauntlet"] == NAME
    game = run.stored.games()[0]["game_id"]
    assert run.stored.replay(game, seat=NO_BREAK).text == run.stored.replay(game, seat=NAME).text
    club.write(f"{APART}.py", SOURCE)
    assert NAME in club.arena("check", f"{NO_BREAK}.py", "--config", config, "--variant", APART).stdout


def test_submit_knows_a_bot_that_is_there_in_another_spelling(club):
    club.write(f"bots/{APART}.py", SOURCE)
    new, bots = club.write("new.py", SOURCE + "\n# new"), club.folder / "bots"
    with pytest.raises(arena.ArenaError, match="already exists"):
        arena.submit(new, name=NO_BREAK, to=bots)
    arena.submit(new, name=NO_BREAK, to=bots, replace=True)
    assert [path.name for path in bots.glob("*.py")] == [f"{NAME}.py"]
