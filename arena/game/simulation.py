"""Looking ahead from inside a bot: `simulate`, and its guesses at the face-down cards. `rollout` plays the rounds."""

import random
from collections.abc import Callable
from contextvars import ContextVar
from itertools import accumulate
from math import ceil

from arena.game.moves import HIT, IllegalAnswer, describe_answer, read_bet, read_move
from arena.game.rules.cards import FACE_DOWN
from arena.game.rules.hands import HIGHEST_TOTAL, OUT, PLAYING, SEVEN_AND_A_HALF, STOOD, WAITING, total_of
from arena.game.view import PLACE, PackedViews, Setting, View, views
from arena.values import read_whole

Policy = Callable[[View], str]
Weights = dict[int, float]
"""How likely each card is, up to a factor."""
MOST_ROUNDS = 50_000
_HIDDEN = bytes([FACE_DOWN])
_ATTEMPTS = 100
_SLIP = 1e-6
"""The weight of a move that a rival would not make, and again for each half point to a total where it would."""
_LEAST_WEIGHT = 1e-300
_ROUNDS_A_TRY = 40
"""Asking a rival about each of some forty cards then costs about as much as asking it in the rounds."""
_is_asking_a_rival = ContextVar("is_asking_a_rival", default=False)


class _Circular(BaseException):
    """A rival that is asked about its past moves would ask the same of its own rivals, and so on without end."""


def simulate(
    view: View,
    move: str | None = None,
    *,
    bet: int | None = None,
    policy: Policy | None = None,
    rivals: Policy | None = None,
    rounds: int = 200,
) -> list[float]:
    """Play this round to its end many times, by the referee's own rules, and return your gain in each.

    Other bets not yet placed are the minimum. Face-down cards are drawn from `view.unseen`, among those with which
    `rivals` would have played as the table shows, or else those with which it comes nearest. Chance comes from
    `view.rng`.

    Args:
        view: The situation to start from.
        move: What you do now, `"hit"` or `"stand"`. Without it, `policy` decides.
        bet: What you bet now, if you are about to bet.
        policy: A `play` function that you follow from then on. By default it stands at 5.
        rivals: A `play` function that all the other seats follow. By default it stands at 5.
        rounds: How many times to play, up to 50,000.
    """
    from arena.game.rollout import roll_out

    if not isinstance(view, View):
        raise ValueError(f"view must be a bot's view, or come from situation(), not {describe_answer(view)}.")
    if view.seats[view.seat].gain is not None:
        raise ValueError("This round is over, so there is nothing to simulate.")
    count, first = read_whole("rounds", rounds, 1, MOST_ROUNDS), _first_move(view, move)
    chips = _own_bet(view, bet)
    mine, theirs = _whether_it_hits("policy", policy), _whether_it_hits("rivals", rivals)
    weights = list(_face_down_cards(view, theirs, count).values())
    return roll_out(view, first, chips, mine, theirs, lambda: _guess_cards(weights, count, view.rng), count)


def _first_move(view: View, move: str | None) -> str | None:
    if move is None:
        return None
    try:
        first = read_move(move)
    except IllegalAnswer:
        raise ValueError(f'move must be "hit", "stand" or None, not {describe_answer(move)}.') from None
    if view._packed.ask == "bet" or view.total >= 7.5 or (view.is_bank and view.rules.bank_stands_at is not None):
        raise ValueError("It is not my turn to hit or stand, so leave `move` out.")
    return first


def _own_bet(view: View, bet: int | None) -> int:
    if bet is None:
        return view.min_bet
    if view._packed.ask != "bet":
        raise ValueError("It is not my turn to bet, so leave `bet` out.")
    try:
        return read_bet(bet, view.min_bet, view.max_bet)
    except IllegalAnswer:
        allowed = f"whole chips from {view.min_bet} to {view.max_bet}"
        raise ValueError(f"bet must be {allowed}, not {describe_answer(bet)}.") from None


def _hits_below_five(view: View) -> bool:
    return view.total < 5


def _whether_it_hits(name: str, play: Policy | None) -> Callable[[View], bool]:
    if play is None:
        return _hits_below_five
    if isinstance(play, type) or not callable(play):
        raise ValueError(f"{name} must be one function like play(view), not {describe_answer(play)}.")

    def hits(view: View) -> bool:
        answer = play(view)
        try:
            return read_move(answer) == HIT
        except IllegalAnswer:
            raise ValueError(f'{name} returned {describe_answer(answer)}. It must return "hit" or "stand".') from None

    return hits


def _face_down_cards(view: View, theirs: Callable[[View], bool], count: int) -> dict[int, Weights]:
    setting = Setting(view.rules, view.rank_by, view.params, view.rng.randbytes(16).hex())
    if theirs is not _hits_below_five:
        if _is_asking_a_rival.get():
            raise _Circular
        token = _is_asking_a_rival.set(True)
        try:
            return _weigh_cards(view, theirs, setting, tries=ceil(count / _ROUNDS_A_TRY))
        except _Circular:
            pass
        finally:
            _is_asking_a_rival.reset(token)
    return _weigh_cards(view, _hits_below_five, setting, tries=1)


def _weigh_cards(view: View, hits: Callable[[View], bool], setting: Setting, tries: int) -> dict[int, Weights]:
    """For each seat with a card face down. `hits` is asked `tries` times about each move, since it may toss for it."""
    unseen, weights = view._unseen(), {}
    for seat in range(view.rules.seats):
        _, _, status, hand = view._place(seat)
        if hand.startswith(_HIDDEN) and status == STOOD:
            weights[seat] = _after_its_turn(view, seat, hits, setting, tries)
        elif hand.startswith(_HIDDEN):
            weights[seat] = dict.fromkeys(unseen, 1.0)
    return weights


def _guess_cards(weights: list[Weights], count: int, rng: random.Random) -> list[tuple[int, ...]]:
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
    most_hidden = HIGHEST_TOTAL  # Above this, the hand would have been turned up.
    if view.rules.facts.has_bank:
        most_hidden = SEVEN_AND_A_HALF - 1 if view.rules.show_exact else SEVEN_AND_A_HALF
    weights = {
        card: 1.0
        for card, (*before, last) in totals.items()
        if max(before, default=0) < SEVEN_AND_A_HALF and last <= most_hidden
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
