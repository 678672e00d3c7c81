"""Lays a table out by hand, and lets the rules finish its round.

This is the part of `simulate` and `situation` that needs numpy, so they import it only when they are called.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from arena.game.moves import HIT
from arena.game.packer import pack_views
from arena.game.rules.arrays import Bools, Ints
from arena.game.rules.bank import BankGames
from arena.game.rules.cards import FACE_DOWN
from arena.game.rules.deck import ShuffledDeck
from arena.game.rules.game import finish_round, new_games
from arena.game.rules.hands import OUT, STOOD
from arena.game.rules.options import Rules
from arena.game.rules.state import Games
from arena.game.rules.table import Round
from arena.game.view import Setting, View, views

Guesser = Callable[[], list[tuple[int, ...]]]
"""Gives, for each round, a card for each seat that has one face down."""


def roll_out(
    view: View,
    move: str | None,
    bet: int,
    mine: Callable[[View], bool],
    theirs: Callable[[View], bool],
    guess: Guesser,
    count: int,
) -> list[float]:
    """The viewer's gain in each of `count` rounds. `mine` and `theirs` say whether a seat hits."""
    rules, betting = view.rules, view._packed.ask == "bet"
    state = _games_that_fit(view, guess, count)
    state.call_on(state.all, view.seat)
    if betting:
        state.table.bets[state.hand] = bet
        state.open_round(state.all)
    elif isinstance(state, BankGames) and view.is_bank:
        state.start_banks_turn(state.all)
    else:
        state.start_turn(state.all)
    setting = Setting(rules, view.rank_by, view.params, view.rng.randbytes(16).hex())
    seats = _Policies(state, setting, [mine if seat == view.seat else theirs for seat in range(rules.seats)], move)
    finish_round(state, seats.bets, seats.hits)
    return [rules.amount(gain) for gain in state.table.by_seat(state.gains)[:, view.seat].tolist()]


def settle(
    rules: Rules, round: int, dealer: int, hands: Sequence[bytes], scores: Sequence[int], bets: Sequence[int]
) -> Round:
    """The showdown of these finished hands. No extra play follows."""
    state = new_games(replace(rules, extra_play="none"), ShuffledDeck([b""], 1, rules))
    state.table.rounds[:], state.table.dealers[:] = round, dealer
    for seat, hand in enumerate(hands):
        _lay_out(state, seat, bets[seat], scores[seat], STOOD if hand else OUT, [*map(np.array, hand)])
    state.showdown(state.all)
    return state.settled(state.all)


class _Policies:
    """Seats that follow policies, which say whether to hit, after a given first move."""

    def __init__(
        self, state: Games, setting: Setting, policies: Sequence[Callable[[View], bool]], first: str | None
    ) -> None:
        self._state = state
        self._setting = setting
        self._policies = policies
        self._first = first

    def bets(self, games: Ints) -> Ints:
        """Those not yet placed are the minimum."""
        return np.maximum(self._state.table.bets[self._state.hand[games]], self._state.rules.min_bet)

    def hits(self, games: Ints) -> Bools:
        first, self._first = self._first, None
        hits = np.full(len(games), first == HIT)
        if first is None:
            for seat, its in self._state.by_seat_asked(games):
                asked = views(self._setting, pack_views(self._state.table, "play", seat, games[its]))
                hits[its] = [self._policies[seat](view) for view in asked]
        return hits


def _games_that_fit(view: View, guess: Guesser, count: int) -> Games:
    """The view's table so many times over, each with its own guess at the face-down cards."""
    rules, unseen = view.rules, view._unseen()
    state = new_games(rules, ShuffledDeck([view.rng.randbytes(16)], count, rules))
    table, places = state.table, [view._place(seat) for seat in range(rules.seats)]
    table.rounds[:], table.dealers[:], table.is_extra_play[:] = view.round, view.dealer, view.is_extra_play
    guesses = guess()
    for game, face_down in enumerate(guesses):
        state.deck.restock(game, list(unseen.translate(None, bytes(face_down))))
    hiding = [seat for seat, (_, _, _, hand) in enumerate(places) if FACE_DOWN in hand]
    guessed = dict(zip(hiding, np.array(guesses).T, strict=True))
    for seat, (bet, score, status, hand) in enumerate(places):
        cards = [guessed[seat] if card == FACE_DOWN else np.array(card) for card in hand]
        hands = _lay_out(state, seat, bet, score, status, cards)
        if seat != view.seat and seat not in guessed:
            table.turn_up(hands)
    return state


def _lay_out(state: Games, seat: int, bet: int, score: int, status: int, cards: Sequence[Ints]) -> Ints:
    """Puts these before one seat in every game, and returns its hands."""
    table, hands = state.table, state.all * state.rules.seats + seat
    table.bets[hands], table.scores[hands], table.status[hands] = bet, score, status
    for number, card in enumerate(cards):
        (table.give_face_up if number else table.give_face_down)(hands, card)
    return hands
