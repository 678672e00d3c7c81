"""Rebuilds a table from a view, guesses the face-down cards, and lets the rules finish the round."""

import random
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import accumulate

import numpy as np

from arena.game.moves import HIT
from arena.game.packer import pack_views
from arena.game.rules.arrays import Bools, Ints
from arena.game.rules.bank import BankGames
from arena.game.rules.cards import FACE_DOWN
from arena.game.rules.deck import ShuffledDeck
from arena.game.rules.game import finish_round, new_games
from arena.game.rules.hands import OUT, PLAYING, SEVEN_AND_A_HALF, STOOD, WAITING, total_of
from arena.game.rules.options import Rules
from arena.game.rules.state import Games
from arena.game.rules.table import Round
from arena.game.view import PLACE, PackedViews, Setting, View, views

Weights = dict[int, float]
"""How likely each card is, up to a factor."""
_HIDDEN = bytes([FACE_DOWN])
_ATTEMPTS = 100
_SLIP = 1e-6
"""The weight of a move that a rival would not make, and again for each half point to a total where it would."""
_LEAST_WEIGHT = 1e-300


def weigh_cards(view: View, hits: Callable[[View], bool], setting: Setting, tries: int) -> dict[int, Weights]:
    """For each seat with a card face down. `hits` is asked `tries` times about each move, since it may toss for it."""
    unseen, weights = view._unseen(), {}
    for seat in range(view.rules.seats):
        _, _, status, hand = view._place(seat)
        if hand.startswith(_HIDDEN) and status == STOOD:
            weights[seat] = _after_its_turn(view, seat, hits, setting, tries)
        elif hand.startswith(_HIDDEN):
            weights[seat] = dict.fromkeys(unseen, 1.0)
    return weights


def guess_cards(weights: list[Weights], count: int, rng: random.Random) -> list[tuple[int, ...]]:
    """So many guesses, each with a different card for each seat."""
    if not weights:
        return [()] * count
    choices = [(list(each), list(accumulate(each.values()))) for each in weights]
    guesses: list[tuple[int, ...]] = []
    for _ in range(_ATTEMPTS):
        drawn = [rng.choices(cards, cum_weights=sums, k=count - len(guesses)) for cards, sums in choices]
        guesses += [guess for guess in zip(*drawn, strict=True) if len(set(guess)) == len(guess)]
        if len(guesses) == count:
            break
    # Drawing again after a clash is exact, but never ends where several seats need the same few cards.
    return guesses + [_seat_by_seat(weights, rng) for _ in range(count - len(guesses))]


def _after_its_turn(view: View, seat: int, hits: Callable[[View], bool], setting: Setting, tries: int) -> Weights:
    """The chance that it would have made each of its moves, with each card that the rules allow it."""
    shown = view._place(seat)[3][1:]
    totals = {
        card: [total_of([card, *shown[:drawn]], view.rules) for drawn in range(len(shown) + 1)]
        for card in view._unseen()
    }
    most_hidden = SEVEN_AND_A_HALF - view.rules.show_exact
    weights = {
        card: 1.0
        for card, (*before, last) in totals.items()
        if max(before, default=0) < SEVEN_AND_A_HALF and (view.game == "points" or last <= most_hidden)
    }
    if not weights:
        raise ValueError(f"No face-down card fits the hand of seat {seat}.")
    for drawn in range(len(shown) + 1):
        did_hit, at = drawn < len(shown), {card: totals[card][drawn] for card in weights}
        chances = dict.fromkeys(weights, 1.0)  # A hand of 7½ or more stops unasked.
        asked = [card for card in weights if at[card] < SEVEN_AND_A_HALF]
        past = _past_views(view, seat, [bytes([card]) + shown[:drawn] for card in asked], [at[card] for card in asked])
        for card, then in zip(asked, views(setting, past), strict=True):
            chances[card] = sum(hits(then) == did_hit for _ in range(tries)) / tries
        # If it would make the move with no card, a draw is likeliest on the lowest total, and a stand on the highest.
        likely = {at[card] for card in weights if chances[card]} or {min(at.values()) if did_hit else max(at.values())}
        for card in weights:
            weights[card] *= chances[card] or _SLIP ** (1 + min(abs(at[card] - total) for total in likely))
        most = max(weights.values())
        weights = {card: max(weight / most, _LEAST_WEIGHT) for card, weight in weights.items()}
    return weights


def _past_views(view: View, seat: int, hands: list[bytes], totals: list[int]) -> PackedViews:
    """What the seat saw in its turn, if it held each of these hands: those after it had yet to play."""
    seats, places = view.rules.seats, []
    order = [(view.dealer + 1 + turn) % seats for turn in range(seats)]
    for number in range(seats):
        bet, score, status, cards = view._place(number)
        if order.index(number) > order.index(seat) and status != OUT:
            status, cards = WAITING, _HIDDEN
        places.append(PLACE.pack(bet, score, status, len(cards), cards))
    before, after, (bet, score, _, _) = b"".join(places[:seat]), b"".join(places[seat + 1 :]), view._place(seat)
    now = view._packed.part(view._row, view._row + 1)
    return PackedViews(
        ask="play",
        seat=seat,
        games=now.games * len(hands),
        rounds=now.rounds * len(hands),
        totals=bytes(totals),
        places=b"".join([before + PLACE.pack(bet, score, PLAYING, len(hand), hand) + after for hand in hands]),
    )


def _seat_by_seat(weights: list[Weights], rng: random.Random) -> tuple[int, ...]:
    """The seats with the fewest cards to choose from go first, so that a dead end is rare."""
    for _ in range(_ATTEMPTS):
        chosen: dict[int, int] = {}
        for seat in sorted(range(len(weights)), key=lambda seat: (len(weights[seat]), rng.random())):
            free = {card: weight for card, weight in weights[seat].items() if card not in chosen.values()}
            if not free:
                break
            (chosen[seat],) = rng.choices(list(free), list(free.values()))
        else:
            return tuple(chosen[seat] for seat in range(len(weights)))
    raise ValueError("No face-down cards fit the hands on this table.")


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
