"""The order in which seats are asked: it changes no game, and it gives nothing away."""

import hashlib
import zlib
from types import SimpleNamespace

import numpy as np
import pytest

from arena import make_rules
from arena.game.packer import pack_views
from arena.game.rules.deck import deck_for_matches
from arena.game.rules.game import new_games
from arena.game.rules.transcript import Recorder
from arena.game.view import Setting, handles
from arena.league import match as packing
from arena.league.referee import play_in_lockstep
from arena.league.seats import Seats
from arena.league.workers.inline import InlineBot, InlinePlayer
from tests.game.rules.rigged import stacked_games

pytestmark = pytest.mark.quick


class Listening(InlinePlayer):
    def __init__(self, rules, seat, **functions):
        super().__init__(
            InlineBot("bot", "", "", module=SimpleNamespace(**functions)), Setting(rules, rng_key=f"r{seat}")
        )
        self.requests = []

    def answer(self, packed):
        self.requests.append(packed)
        return super().answer(packed)


def play_out(state, **functions):
    players = [Listening(state.rules, seat, **functions) for seat in range(state.rules.seats)]
    state.start(state.all)
    list(play_in_lockstep(state, [Seats(state.rules, players)]))
    return players


@pytest.mark.parametrize(
    ("options", "digest"),
    [
        ({}, "bf1b236f20df347e"),
        (
            {"seats": 3, "chips": 25, "bank_passes": "on_reale", "bet_after_first_card": True, "matta": "whole"},
            "83f0ec83f3dfa8e6",
        ),
        ({"seats": 12, "matta": "none"}, "9adb56a6d3609ac3"),
        ({"seats": 4, "bank_stands_at": 5, "bank_passes": "never"}, "f755917e5c984846"),
        ({"game": "points"}, "fbcf411bdcc5bf8b"),
        ({"game": "points", "seats": 8}, "52dec9dd6e646ad4"),
        ({"game": "points", "seats": 3, "extra_play": "once"}, "fe66ecb9e1dad6ad"),
    ],
)
def test_a_key_gives_the_games_that_release_1_0_gave(options, digest):
    """The seats hit nine times in ten, so there are chains of extra plays, and at twelve seats reshuffles."""
    rules = make_rules(**options)
    state = new_games(rules, deck_for_matches([b"released"], 40, rules))
    recorder = Recorder(state)
    play_out(
        state,
        play=lambda view: "hit" if view.rng.random() < 0.9 else "stand",
        bet=lambda view: view.rng.randint(view.min_bet, view.max_bet),
    )
    stored = zlib.decompress(packing.pack_transcript(recorder.transcript()))
    assert hashlib.sha256(stored).hexdigest()[:16] == digest


@pytest.mark.parametrize(("game", "face_up", "ends_turn"), [("bank", "Jc", "7s"), ("points", "3c", "6s")])
def test_a_hidden_seven_and_a_half_or_bust_changes_no_request_to_a_rival(game, face_up, ends_turn):
    """Every seat draws one card. Seat 0 plays first in the first game, and seat 1 in the others."""

    def requests(face_down):
        rules = make_rules(game, rounds=1 if game == "bank" else 2)
        rest = " 1d 1c 2d 2c"
        stocks = [f"1d Kb {face_down} 2s {face_up} 1b" + rest] + ["Kb 1d 1s 2s 1c 1b" + rest] * 2
        state = stacked_games(rules, stocks)
        players = play_out(state, play=lambda view: "hit" if len(view.cards) == 1 else "stand")
        return [[packed for packed in player.requests if packed.rounds[0] == 1] for player in players]

    (asked_once, rivals), (asked_twice, rivals_again) = requests(ends_turn), requests("1s")
    assert sum(map(len, asked_once)) < sum(map(len, asked_twice))
    assert [(packed.games, packed.totals) for packed in rivals] == [(p.games, p.totals) for p in rivals_again]


def test_heads_up_nearly_every_request_serves_both_halves_of_the_games():
    """Half the games start with each seat as the bank. Asked apart, they would take 40 turns."""
    rules = make_rules()
    players = play_out(new_games(rules, deck_for_matches([b""], 100, rules)), play=lambda view: "stand")
    assert sum(len(player.requests) for player in players) <= 22


@pytest.mark.parametrize("options", [{"seats": 3}, {"game": "points"}, {"seats": 12, "rounds": 2}])
def test_every_request_of_a_turn_is_what_its_seat_sees_then(options):
    rules = make_rules(**options)
    state = new_games(rules, deck_for_matches([b""], 20, rules))

    class Comparing(Listening):
        def answer(self, packed):
            assert packed == pack_views(state.table, "play", packed.seat, np.array(handles(packed), dtype=int))
            return super().answer(packed)

    players = [Comparing(rules, seat, play=lambda view: "hit") for seat in range(rules.seats)]
    state.start(state.all)
    list(play_in_lockstep(state, [Seats(rules, players)]))
    assert all(player.requests for player in players)
