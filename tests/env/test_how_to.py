from importlib.util import find_spec

import pytest

import arena
from tests.env.how_to import train


@pytest.mark.skipif(not find_spec("torch"), reason="torch is not installed")
@pytest.mark.slow
def test_a_few_seconds_of_the_how_to_give_a_bot_that_is_entered_and_has_learned_something(club):
    train(club, seconds=5)
    club.arena("submit", "learner")
    assert arena.duel(club.folder / "bots" / "learner", "timid", seed=1).winner == "learner"
