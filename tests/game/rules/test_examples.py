"""Hands worked out from the rule book."""

import numpy as np
import pytest

import arena
from arena.game.rules.deck import LOT, ReadyDeck, ShuffledDeck
from arena.game.rules.game import WIN, new_games, wins
from arena.game.rules.transcript import TranscriptError
from tests.game.rules.rigged import gains, hands, play, playback

pytestmark = pytest.mark.quick


@pytest.mark.parametrize(
    ("cards", "any_value", "whole", "plain"),
    [
        ("Kd", 7, 7, 0.5),
        ("Kd 3c", 7.5, 7, 3.5),
        ("Kd Jc", 7.5, 7.5, 1),
        ("7c Kd", 7.5, 7.5, 7.5),
        ("Kd 3c 2c", 7.5, 7, 5.5),
        ("Kd 6c 2c", 8.5, 8.5, 8.5),
        ("1c 3c Kc", 4.5, 4.5, 4.5),
        ("", 0, 0, 0),
    ],
)
def test_totals(cards, any_value, whole, plain):
    totals = [arena.total(cards.split(), arena.make_rules(matta=matta)) for matta in ("any", "whole", "none")]
    assert totals == [any_value, whole, plain]
    assert arena.total(cards, arena.make_rules("points")) == plain


def test_the_four_seat_example():
    (settled,) = play("6c Jc 5c 4c 7c 2c Kc 2s", "s h h s h h s", [20, 20, 20], seats=4)
    assert hands(settled.table) == [["6c"], ["Jc", "7c"], ["5c", "2c"], ["4c", "Kc", "2s"]]
    assert gains(settled) == [-20, 40, 20, -40]


@pytest.mark.parametrize(
    ("cards", "moves", "options", "gain"),
    [
        ("6c 6s", "s s", {}, -10),
        ("6c 6s", "s s", {"ties": "push"}, 0),
        ("1c 6s 5c", "s h", {}, 10),
        ("6c 6s 5c", "h", {}, -10),
        ("Jc 6s 7c 5c", "h h", {"reale_pays": 3}, 30),
        ("Kd 6s 2c", "h s", {}, 20),
        ("Kd 6s 2c", "h s s", {"matta": "whole"}, 10),
        ("Jc 6s 7c 1c Js", "h h h", {}, -10),
        ("Jc 6s 7c 1c Js", "h h h", {"reale_wins_ties": True}, 20),
        ("6s Jc 1c Js 7c", "h h h", {"ties": "push"}, 0),
        ("6s Jc 1c Js 7c", "h h h", {"ties": "push", "reale_wins_ties": True}, -10),
        ("Js Jc 7s 7c", "h h", {"ties": "push", "reale_wins_ties": True}, 0),
        ("5s 4c Jc Js", "s", {"bank_stands_at": 5}, -10),
        ("6s 6c 1c Js", "h h s", {"exact_pays": 3}, 30),
        ("6s 6c 1c Js 5c", "h h h", {"exact_pays": 3}, 30),
        ("7s 6c", "s s", {"exact_pays": 3}, 10),
        ("7s 6c Js", "h s", {"exact_pays": 3}, 30),
        ("7s 6c Js", "h s", {"exact_pays": 3, "reale_pays": 4}, 40),
        ("6s 7c 1c Js Jc", "h h h", {"exact_pays": 3}, -10),
        ("6s 7c Jc", "s h", {"exact_pays": 3}, -10),
    ],
)
def test_what_a_bet_of_ten_gains(cards, moves, options, gain):
    assert gains(play(cards, moves, [10], **options)[0]) == [gain, -gain]


@pytest.mark.parametrize(
    ("passes", "cards", "moves", "next_bank"),
    [
        ("each_round", "6c 6s 6b", "s s s", 0),
        ("never", "6c Js 6b 7s", "s h s", 2),
        ("on_reale", "6c 6s 6b", "s s s", 2),
        ("on_reale", "6c Js 6b 7s", "s h s", 1),
        ("on_reale", "Jc Js 6b 7c 7s", "h h s", 0),
        ("on_reale", "6c Js Jb 7s 7b", "s h h", 2),
        ("on_reale", "6c 6s 6b 1s Js", "s h h s", 2),
        ("on_exact", "6c 6s 6b 1s Js", "s h h s", 1),
        ("on_exact", "6c Js 6b 1c Jc 7s", "h h h s", 0),
        ("on_exact", "6c Js 6b 7s 1c Jc", "s h h h", 2),
        ("on_exact", "6c 6s 6b", "s s s", 2),
    ],
)
def test_the_bank_passes(passes, cards, moves, next_bank):
    game = playback(cards, moves, [10, 10], seats=3, rounds=2, bank_passes=passes)
    next(game.rounds())
    game.state.next_round(game.state.all)
    assert game.state.table.dealers == [next_bank]


def test_a_broke_player_sits_out_but_still_banks_and_may_go_into_debt():
    first, second, third = play("1c 6s 6c 1s", "s s s s", [10, 20], chips=10, rounds=3)
    assert [settled.scores[0].tolist() for settled in (first, second, third)] == [[0, 20], [-20, 40], [-20, 40]]
    assert hands(third.table) == [[], []]


def test_points_with_a_bust_and_a_chain_of_extra_plays():
    first, second = play("Jc 1s 7c 3s Ks 7b Jb 6c 6s 5s 4c", "h h h s h s h s", game="points")
    assert gains(first) == [10 + 10 + 6, 4.5]
    assert gains(second) == [5, 0]
    assert second.table.dealers == [0]


@pytest.mark.parametrize(("extra_play", "cards", "moves", "points"), [("once", "7b Jb", "h", 16), ("none", "", "", 8)])
def test_extra_play_options(extra_play, cards, moves, points):
    options = {"game": "points", "extra_play": extra_play, "exact_points": 8}
    assert gains(play(f"Jc 6s 7c {cards} 1c 1s", f"h s {moves} s s", **options)[0]) == [points, 6]


def test_the_highest_card_deals_and_ties_draw_again():
    lot = "Jc 7c Js Nc Kc"
    assert play("6c 6s 6b", "s s s", [10, 10], seats=3, lot=lot)[0].table.dealers == [2]


def test_the_lot_is_fair():
    rules = arena.make_rules(seats=12)
    state = new_games(rules, ShuffledDeck([b"lot"], 24_000, rules))
    state.start(state.all)
    counts = np.bincount(state.table.dealers)
    assert np.abs(counts - 2000).max() < 4 * np.sqrt(2000)


def test_a_shuffle_is_a_uniform_permutation():
    deck, games = ShuffledDeck([b"shuffle"], 20_000, arena.make_rules(seats=12)), np.arange(20_000)
    cards = np.array([deck.draw(games) for _ in range(40)])
    assert (np.sort(cards, axis=0) == np.arange(40)[:, None]).all()
    counts = np.array([np.bincount(position) for position in cards])
    assert 0.88 < ((counts - 500) ** 2 / 500).sum() / (40 * 39) < 1.12


def test_seats_that_share_the_top_share_the_win():
    assert (wins(np.array([[3, 3, 3], [1, 5, 5], [2, 1, 0]])) * 6 // WIN).tolist() == [[2, 2, 2], [0, 3, 3], [6, 0, 0]]


@pytest.mark.parametrize("cards", ["6c", "6c 6s 6b"])
def test_a_transcript_that_does_not_fit_is_refused(cards):
    with pytest.raises(TranscriptError):
        play(cards, "s s", [10])


@pytest.mark.parametrize("count", [1, 700, 2500])
def test_cards_that_are_worked_out_ahead_are_the_same_cards(count):
    rules, games = arena.make_rules(seats=4, rounds=5), np.arange(count)
    decks = ShuffledDeck([b"key"], count, rules), ReadyDeck([b"key"], count, rules)
    for rounds, again in [(LOT, 1), (1 + games % 5, 0), (5, games % 3), (2, 0)]:
        for deck in decks:
            deck.shuffle(games, rounds, again)
        for some in [games[::2]] * 3 + [games] * 37:
            assert (decks[0].draw(some) == decks[1].draw(some)).all()
