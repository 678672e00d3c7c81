"""Bots with play_batch and bet_batch."""

from types import SimpleNamespace

import numpy as np
import pytest

import arena
from arena.game.batches import batch
from arena.game.situation import pack_situations
from arena.game.view import Setting
from arena.runner.host.responder import Responder
from tests.support import BANK, POINTS, stands_at

AT_FIVE = """
    import numpy as np

    def play_batch(views):
        return views.observations[:, 5] < 4.9 / 7.5

    def bet_batch(views):
        return views.bets(np.zeros(len(views), dtype=int))
"""
HANDS = [arena.situation(cards) for cards in ("1c", "4c", "7c")]
quick = pytest.mark.quick


def answers(views, **functions):
    responder = Responder(SimpleNamespace(**functions), Setting(views[0].rules), folder="\0")
    given = [answer for reply in responder.replies(pack_situations(views)) for answer in reply]
    return [getattr(answer, "fault", answer) for answer in given]


@quick
@pytest.mark.parametrize(
    ("returned", "expected"),
    [
        (["hit", " Stand", "stand"], ["hit", "stand", "stand"]),
        (np.array([[3], [1], [0]]), ["hit", "hit", "stand"]),
        (np.array([True, False, False]), ["hit", "stand", "stand"]),
        ((np.int64(2), np.True_, np.array(0.0)), ["hit", "hit", "stand"]),
        (np.where([1, 1, 0], "hit", "stand"), ["hit", "hit", "stand"]),
        ([0.3, 1, None], ["illegal", "hit", "illegal"]),
        ([float("nan"), [1], 0], ["illegal", "illegal", "stand"]),
        (np.zeros((3, 2)), ["illegal"] * 3),
        ("hit", ["illegal"] * 3),
        (None, ["illegal"] * 3),
    ],
)
def test_moves(returned, expected):
    assert answers(HANDS, play_batch=lambda views: returned) == expected


@quick
def test_bets_are_chips_and_actions_are_converted_for_each_view():
    views = [arena.situation(scores=[chips, 500]) for chips in (500, 500, 35)]
    assert answers(views, bet_batch=lambda views: np.array([10.0, 1, 36])) == [10, "illegal", "illegal"]
    assert answers(views, bet_batch=lambda views: views.bets([0, 1, 1])) == [10, 100, 35]
    assert batch(views).bets([1, 2, 1], bet_levels=3).tolist() == [55, 100, 23]
    with pytest.raises(ValueError, match="below bet_levels"):
        batch(views).bets([0, 2, 0])


@quick
def test_play_wins_over_play_batch():
    assert answers(HANDS, play=lambda view: "stand", play_batch=lambda views: [1, 1, 1]) == ["stand"] * 3


@quick
def test_an_exception_is_a_fault_only_for_the_views_that_cause_it():
    sizes = []

    def play_batch(views):
        sizes.append(len(views))
        return [1 / (view.total - 7) < 0 for view in views]

    views = HANDS[:2] * 200 + HANDS[2:] + HANDS[:2] * 100
    assert answers(views, play_batch=play_batch) == ["hit"] * 400 + ["error"] + ["hit"] * 200
    assert max(sizes) == 256 and len(sizes) < 25


def test_in_a_league_it_plays_like_the_same_bot_with_play(club):
    run = club.league([club.write("batches.py", AT_FIVE), stands_at(5)], {"bank": BANK, "points": POINTS}, deals=300)
    for variant in ("bank", "points"):
        ours, theirs = (run.standings(variant)[bot] for bot in ("batches", "at-5"))
        assert (ours["faults"], ours["mean"], ours["wins"]) == (0, theirs["mean"], theirs["wins"])


def test_analyze_and_the_clock_work_for_it(club):
    result = arena.analyze(club.write("batches.py", AT_FIVE), rule={"bank_stands_at": 5})
    assert round(result.value, 5) == -0.12490
    hangs = club.write("hangs.py", "def play_batch(views):\n    while True: pass")
    config = club.config([], {"v": POINTS}, limits={"move_seconds": 0.2})
    assert arena.check(hangs, config=config).steps[0].fault.kind == "timeout"
