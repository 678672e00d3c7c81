"""Rebuilds a table from a view, and lets the rules finish the round."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from arena.api.face_down import Weights, guess_cards
from arena.api.moves import HIT
from arena.api.packer import pack_views
from arena.api.view import Setting, View, views
from arena.rules.arrays import Bools, Ints
from arena.rules.bank import BankGames
from arena.rules.cards import FACE_DOWN
from arena.rules.game import finish_round, new_games
from arena.rules.options import Rules
from arena.rules.round import Round
from arena.rules.shuffles import ShuffledDeck
from arena.rules.state import Games
from arena.rules.status import OUT, STOOD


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


def roll_out(
    view: View,
    move: str | None,
    mine: Callable[[View], bool],
    theirs: Callable[[View], bool],
    weights: dict[int, Weights],
    count: int,
) -> list[float]:
    rules, betting = view.rules, view._packed.ask == "bet"
    state = _games_that_fit(view, weights, count)
    state.call_on(state.all, view.seat)
    if betting:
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


def _games_that_fit(view: View, weights: dict[int, Weights], count: int) -> Games:
    """The view's table so many times over, each with its own guess at the face-down cards."""
    rules, unseen = view.rules, view._unseen()
    state = new_games(rules, ShuffledDeck([view.rng.randbytes(16)], count, rules))
    table, places = state.table, [view._place(seat) for seat in range(rules.seats)]
    table.rounds[:], table.dealers[:], table.is_extra_play[:] = view.round, view.dealer, view.is_extra_play
    guesses = guess_cards(list(weights.values()), count, view.rng)
    for game, guess in enumerate(guesses):
        state.deck.restock(game, list(unseen.translate(None, bytes(guess))))
    guessed = dict(zip(weights, np.array(guesses).T, strict=True))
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
