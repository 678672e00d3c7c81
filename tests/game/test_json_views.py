"""The JSON that bots in other languages get."""

import json

import pytest

from arena import make_rules
from arena.game.json_views import JsonViews
from arena.game.rules.deck import deck_for_matches
from arena.game.rules.game import new_games
from arena.game.view import Setting, handles, views
from tests.league.test_lockstep import play_out

pytestmark = pytest.mark.quick


def codes(cards):
    return [*map(str, cards)]


def spelled_out(view, handle):
    """By way of the Python view, in the documented order of the keys."""
    keys = "total seat dealer is_bank round rounds is_extra_play min_bet max_bet"
    seats = []
    for seat in view.seats:
        seats.append(
            {"cards": codes(seat.cards), **{key: getattr(seat, key) for key in ("hidden", "status", "bet", "score")}}
        )
        if seat.gain is not None:
            seats[-1] |= {"total": seat.total, "gain": seat.gain, "extra_plays": [*map(codes, seat.extra_plays)]}
    return {
        **{"handle": handle, "game": view.game, "cards": codes(view.cards)},
        **{key: getattr(view, key) for key in keys.split()},
        **{"unseen": codes(view.unseen), "bust_chance": view.bust_chance, "seats": seats},
    }


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"seats": 3, "chips": 25, "bet_after_first_card": True, "matta": "whole", "show_exact": True},
        {"seats": 12, "rounds": 3, "matta": "none"},
        {"game": "points"},
        {"game": "points", "seats": 8, "rounds": 8},
    ],
)
def test_every_request_says_just_what_the_python_views_say(options):
    """The seats hit nine times in ten, so there are extra plays, and at twelve seats reshuffles."""
    rules = make_rules(**options)
    players = play_out(
        new_games(rules, deck_for_matches([b"json"], 12, rules)),
        play=lambda view: "hit" if view.rng.random() < 0.9 else "stand",
        bet=lambda view: view.rng.randint(view.min_bet, view.max_bet),
        round_over=lambda view: None,
    )
    requests = [packed for player in players[:3] for packed in player.requests]
    assert {packed.ask for packed in requests} >= {"play", "round_over"}
    for packed in requests:
        asked = list(map(spelled_out, views(Setting(rules), packed), handles(packed)))
        for rows in (range(len(asked)), range(len(asked) // 2, len(asked))):
            expected = {"type": packed.ask, "id": 7, "views": asked[rows.start :]}
            assert JsonViews(rules, packed).request(7, rows).decode() == json.dumps(expected, separators=(",", ":"))
