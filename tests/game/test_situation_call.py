from dataclasses import replace

import pytest

import arena
from arena.game.packer import pack_showdown
from arena.game.situation import situation_call
from arena.game.view import Setting, views
from tests.game.rules.test_properties import played

pytestmark = pytest.mark.quick


def seen(view):
    seats = [replace(seat, extra_plays=()) for seat in view.seats]
    return seats, view.seat, view.dealer, view.round, view.is_extra_play, view.unseen, view.rules, view.params


@pytest.mark.parametrize(
    "options",
    [
        {"matta": "whole", "rounds": 3},
        {"seats": 4, "chips": 15, "rounds": 5, "show_exact": True, "bank_passes": "on_exact"},
        {"seats": 3, "chips": 10, "rounds": 4, "bet_after_first_card": True},
        {"game": "points", "seats": 3, "rounds": 3},
        {"game": "points", "rounds": 2, "extra_play": "none"},
    ],
)
def test_the_call_builds_the_same_view_again(options):
    rules = arena.make_rules(**options)
    rounds, asked, _ = played(rules, 1, 0.6)
    news = [pack_showdown(each, seat) for each in rounds if not len(each.extra_plays) for seat in range(rules.seats)]
    for packed in [packed for _, packed in asked] + news:
        for view in views(Setting(rules, params={"a": "b'\n"}), packed):
            assert seen(eval(situation_call(view))) == seen(view), situation_call(view)


def test_a_plain_view_gets_a_short_call():
    assert situation_call(arena.situation("4c Js", game="points")) == "arena.situation('4c Js', game='points')"
