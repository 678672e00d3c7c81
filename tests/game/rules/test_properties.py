"""Random games over all options and table sizes, checked against a plain reading of the rule book."""

import random
from collections import Counter
from functools import cache

import hypothesis
import msgspec
import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from arena import make_rules
from arena.game.json_views import JsonViews
from arena.game.packer import pack_views
from arena.game.protocol import PackedRequest
from arena.game.rules.cards import CODES
from arena.game.rules.deck import ShuffledDeck
from arena.game.rules.game import new_games, play_rounds
from arena.game.rules.hands import RESHUFFLED
from arena.game.rules.state import BET, NEXT_ROUND, NEXT_TURN, PLAY, START
from arena.game.rules.transcript import Playback, Recorder
from arena.game.view import Setting, views
from arena.league import match as packing
from tests.game.rules.rigged import hands

GAMES = 6


BANK_RULES = st.builds(
    make_rules,
    matta=st.sampled_from(["any", "whole", "none"]),
    ties=st.sampled_from(["bank", "push"]),
    bank_passes=st.sampled_from(["each_round", "on_reale", "on_exact", "never"]),
    seats=st.integers(2, 12),
    rounds=st.integers(1, 4),
    chips=st.sampled_from([10, 35, 500]),
    reale_pays=st.integers(1, 3),
    exact_pays=st.integers(1, 3),
    show_exact=st.booleans(),
    reale_wins_ties=st.booleans(),
    bank_stands_at=st.sampled_from([None, 0.5, 5, 7.5]),
    bet_after_first_card=st.booleans(),
)
POINTS_RULES = st.integers(2, 8).flatmap(
    lambda seats: st.builds(
        make_rules,
        extra_play=st.sampled_from(["chain", "once", "none"]),
        **{"game": st.just("points"), "seats": st.just(seats), "rounds": st.just(seats)},
        exact_points=st.sampled_from([7.5, 10, 12.5]),
    )
)
crowded_game = example(make_rules(seats=12, rounds=12, matta="none"), 0, 1.0)


def any_game(test):
    """Every test gets the same games, so each is played once."""
    games = given(BANK_RULES | POINTS_RULES, st.integers(0, 2**32), st.sampled_from([0.3, 0.7, 1.0]))
    return hypothesis.seed(0)(games(test))


@cache
def played(rules, seed, eagerness):
    """Random play: the rounds, each message that a bot would have been sent, and the transcript."""
    rng, asked = random.Random(seed), []
    state = new_games(rules, ShuffledDeck([str(seed).encode()], GAMES, rules))
    recorder = Recorder(state)

    def keep(ask, games):
        for game in games[:, None]:
            packed = pack_views(state.table, ask, int(state.seat[game[0]]), game)
            truth = state.table.copy(game)
            truth.turn_up(np.arange(rules.seats))
            asked.append((hands(truth), packed))

    def bets(games):
        keep("bet", games)
        return np.array([rng.randint(rules.min_bet, most) for most in state.table.most_bet(state.hand[games]).tolist()])

    def hits(games):
        keep("play", games)
        return np.array([rng.random() < eagerness for _ in games])

    return list(play_rounds(state, bets, hits)), asked, recorder.transcript()


def total(hand, rules):
    plain = sum(0.5 if card[0] in "JNK" else int(card[0]) for card in hand)
    if "Kd" not in hand or rules.matta == "none":
        return plain
    values = [n / 2 for n in range(1, 15) if rules.matta == "any" or n == 1 or n % 2 == 0]
    return max([plain - 0.5 + value for value in values if plain - 0.5 + value <= 7.5] or [plain])


def bets_won(player, bank, rules):
    ours, theirs = total(player, rules), total(bank, rules)
    our_reale, their_reale = (ours == 7.5 and len(player) == 2), (theirs == 7.5 and len(bank) == 2)
    win = max(rules.reale_pays * our_reale, rules.exact_pays * (ours == 7.5), 1)
    if ours > 7.5:
        return -1
    if theirs > 7.5 or ours > theirs:
        return win
    if ours == theirs and rules.reale_wins_ties and our_reale != their_reale:
        return win if our_reale else -1
    return 0 if ours == theirs and rules.ties == "push" else -1


@crowded_game
@any_game
def test_gains_follow_from_the_cards_and_chips_are_conserved(rules, seed, eagerness):
    before = np.full((GAMES, rules.seats), rules.chips if rules.game == "bank" else 0)
    for settled in played(rules, seed, eagerness)[0]:
        assert (settled.scores == before + settled.gains).all()
        for game in range(GAMES):
            cards, dealer = hands(settled.table, game), settled.table.dealers[game]
            if rules.game == "bank":
                bets = settled.table.by_seat(settled.table.bets)[game]
                assert [bet > 0 for bet in bets] == [n != dealer and before[game, n] >= 10 for n in range(rules.seats)]
                expected = [bet * bets_won(hand, cards[dealer], rules) for bet, hand in zip(bets, cards, strict=True)]
                expected[dealer] = -sum(expected)
                assert settled.scores[game].sum() == rules.seats * rules.chips
            else:
                expected = [points(settled, game, seat, hand) for seat, hand in enumerate(cards)]
            assert [rules.amount(gain) for gain in settled.gains[game]] == expected
            assert all(total(hand[:size], rules) < 7.5 for hand in cards for size in range(len(hand)))
        before = settled.scores


def points(settled, game, seat, hand):
    rules = settled.table.rules
    extras = [[CODES[c] for c in cards] for who, cards in settled.extra_plays_by_row().get(game, []) if who == seat]
    totals = [total(cards, rules) for cards in (hand, *extras)]
    earned = {"chain": totals.count(7.5), "once": int(totals[0] == 7.5), "none": 0}[rules.extra_play]
    assert len(extras) == earned
    return sum(rules.exact_points if t == 7.5 else t if t < 7.5 else 0 for t in totals)


@crowded_game
@any_game
def test_no_card_is_in_two_places(rules, seed, eagerness):
    for settled in played(rules, seed, eagerness)[0]:
        for row, statuses in enumerate(settled.table.by_seat(settled.table.status)):
            held = [h for h, status in zip(hands(settled.table, row), statuses, strict=True) if status != RESHUFFLED]
            assert set(Counter(card for hand in held for card in hand).values()) <= {1}
        for plays in settled.extra_plays_by_row().values():
            assert all(len(set(cards)) == len(cards) for _, cards in plays)


def test_the_crowded_game_runs_out_of_cards():
    rounds = played(make_rules(seats=12, rounds=12, matta="none"), 0, 1.0)[0]
    assert any((settled.table.status == RESHUFFLED).any() for settled in rounds)


@crowded_game
@any_game
def test_no_message_shows_what_its_seat_may_not_see(rules, seed, eagerness):
    for truth, packed in played(rules, seed, eagerness)[1][:: rules.seats]:
        packed = msgspec.msgpack.decode(msgspec.msgpack.encode(PackedRequest(1, packed)), type=PackedRequest).packed
        (view,) = views(Setting(rules), packed)
        (spelled,) = msgspec.json.decode(JsonViews(rules, packed).request(1, range(len(packed))))["views"]
        assert view.total == total([*map(str, view.cards)], rules)
        assert bool(view.cards) == (packed.ask == "play" or rules.bet_after_first_card)
        for number, seat in enumerate(view.seats):
            is_bust = rules.game == "bank" and seat.status == "bust" and total(truth[number], rules) > 7.5
            is_open = number == view.seat or is_bust or (rules.show_exact and total(truth[number], rules) == 7.5)
            shown = [*map(str, seat.cards)]
            assert shown == spelled["seats"][number]["cards"] == truth[number][1 - is_open :]
            assert seat.status != "bust" or is_bust
            if seat.hidden:
                assert packed.places[32 * number + 18 : 32 * number + 32].rstrip(b"\0")[1:] == bytes(
                    CODES.index(card) for card in shown
                ).rstrip(b"\0")
                assert packed.places[32 * number + 18] == 40
                assert truth[number][0] in spelled["unseen"]


@crowded_game
@any_game
def test_a_packed_transcript_gives_the_games_back(rules, seed, eagerness):
    rounds, _, transcript = played(rules, seed, eagerness)
    stored = packing.unpack_transcript(packing.pack_transcript(transcript), GAMES)
    for first, again in zip(rounds, Playback(rules, stored.of_games([4, 1])).rounds(), strict=True):
        assert [hands(first.table, game) for game in (4, 1)] == [hands(again.table, row) for row in (0, 1)]
        assert (first.scores[[4, 1]] == again.scores).all()


def first_players_mean(rules, total):
    state = new_games(rules, ShuffledDeck([b"reference"], 20_000, rules))
    rounds = play_rounds(state, np.ones_like, lambda games: state.table.totals[state.hand[games]] < 2 * total)
    firsts = [settled.gains.ravel()[settled.table.in_playing_order(state.all)[0]] for settled in rounds]
    gains = np.concatenate(firsts) / rules.units
    return pytest.approx(gains.mean(), abs=3.5 * gains.std() / np.sqrt(len(gains)))


@pytest.mark.parametrize(
    ("extra_play", "values"),
    [
        ("chain", (5.075743, 5.187924, 4.983943)),
        ("once", (5.063986, 5.170372, 4.960261)),
        ("none", (4.831461, 4.886165, 4.640385)),
    ],
)
@pytest.mark.slow
def test_the_points_game_averages_its_exact_values(extra_play, values):
    assert [first_players_mean(make_rules("points", extra_play=extra_play), t) for t in (3, 4, 5)] == list(values)


@pytest.mark.parametrize(
    ("options", "values"),
    [
        ({"matta": "any"}, (-0.13162, -0.12490, -0.14612)),
        ({"matta": "whole"}, (-0.14057, -0.13741, -0.16235)),
        ({"matta": "none"}, (-0.13682, -0.14459, -0.18461)),
        ({"matta": "none", "exact_pays": 2, "show_exact": True}, (-0.11132, -0.10905, -0.13718)),
    ],
)
@pytest.mark.slow
def test_the_bank_game_averages_its_exact_values(options, values):
    rules = make_rules(bank_stands_at=5, min_bet=1, rounds=30, **options)
    assert [first_players_mean(rules, total) for total in (4, 5, 6)] == list(values)


@crowded_game
@any_game
def test_games_stepped_in_any_order_come_out_the_same(rules, seed, eagerness):
    """Each step moves some of the games that wait for one thing, so they drift rounds apart."""
    rounds, _, transcript = played(rules, seed, eagerness)
    answers, rng = Playback(rules, transcript), np.random.default_rng(seed)
    state = new_games(rules, ShuffledDeck([str(seed).encode()], GAMES, rules))
    recorder = Recorder(state)
    steps = {
        BET: lambda games: state.bet(games, answers.bets(games)),
        PLAY: lambda games: state.play(games, answers.hits(games)),
        NEXT_TURN: state.next_turn,
        NEXT_ROUND: state.next_round,
    }
    state.start(state.all)
    while (going := np.flatnonzero(state.waits_for != START)).size:
        what = state.waits_for[rng.choice(going)]
        games = state.waiting_for(what)
        steps[what](games[rng.integers(len(games)) :: 2])
    assert packing.pack_transcript(recorder.transcript()) == packing.pack_transcript(transcript)
    assert (state.table.scores == rounds[-1].table.scores).all()
