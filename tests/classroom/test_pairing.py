import pytest

from arena.game.rules.options import make_rules
from arena.league.model import Variant
from tests.classroom.equals import verdict_of_an_equal


@pytest.mark.slow
def test_an_equal_is_said_to_beat_its_baseline_in_at_most_one_seed_of_twenty():
    """With four looks at the result. The benchmark has more seeds, and whole games."""
    variant = Variant("v", make_rules("points", rounds=2, extra_play="none"))
    verdicts = [verdict_of_an_equal(variant, seed, max_deals=800, match_deals=200) for seed in range(40)]
    assert verdicts.count("beats") <= 2
