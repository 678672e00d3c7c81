"""Guesses at the cards that are face down, from what the table shows and from how the rivals play."""

import random
from collections.abc import Callable
from itertools import accumulate

from arena.api.packed import PLACE, PackedViews
from arena.api.view import Setting, View, views
from arena.rules.cards import FACE_DOWN
from arena.rules.hands import SEVEN_AND_A_HALF, total_of
from arena.rules.status import OUT, PLAYING, STOOD, WAITING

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
