import json

from tests.support import FIXTURES, HOUSE, POINTS, stands_at


def duel(club, *args):
    return json.loads(club.arena("duel", *args, "--seed", 1, "--format", "json").stdout)


def test_it_finds_the_better_bot_and_its_exact_lead(club):
    config = club.config([stands_at(4), stands_at(5)], {"v": POINTS})
    result = duel(club, "at-5", "at-4", "--config", config)
    assert (result["verdict"], result["winner"], result["unit"]) == ("b", "at-4", "points")
    assert result["low"] < 12 * (4.983943 - 5.187924) < result["high"] < 0


def test_two_versions_with_one_name_can_be_close(club):
    club.write("old/threshold.py", "def play(view): return 'hit' if view.total < 5 else 'stand'")
    result = duel(club, HOUSE / "threshold.py", "old/threshold.py")
    assert (result["a"], result["verdict"], result["winner"], result["lead"]) == ("threshold (A)", "close", None, 0)


def test_the_budget_ends_it(club):
    result = duel(club, "counter", "threshold", "--max-deals", 250, "--margin", 0.001)
    assert (result["verdict"], result["deals"], result["games"]) == ("undecided", 250, 500)


def test_a_larger_table_is_filled(club):
    config = club.config([], {"v": {**POINTS, "seats": 3}})
    assert "counter is better than timid at v." in club.arena("duel", "timid", "counter", "--config", config).stdout


def test_a_broken_bot_cannot_be_compared(club):
    assert "ZeroDivisionError" in club.arena("duel", FIXTURES / "broken/always_raises.py", "bold", status=1).stderr
