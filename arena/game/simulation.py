"""Looking ahead from inside a bot."""

from collections.abc import Callable
from contextvars import ContextVar
from math import ceil

from arena.game.moves import HIT, IllegalAnswer, describe_answer, read_move
from arena.game.rollout import Weights, weigh_cards
from arena.game.view import Setting, View
from arena.values import read_whole

Policy = Callable[[View], str]
MOST_ROUNDS = 50_000
_ROUNDS_A_TRY = 40
"""Asking a rival about each of some forty cards then costs about as much as asking it in the rounds."""
_is_asking_a_rival = ContextVar("is_asking_a_rival", default=False)


class _Circular(BaseException):
    """A rival that is asked about its past moves would ask the same of its own rivals, and so on without end."""


def simulate(
    view: View,
    move: str | None = None,
    *,
    policy: Policy | None = None,
    rivals: Policy | None = None,
    rounds: int = 200,
) -> list[float]:
    """Play this round to its end `rounds` times, by the referee's own rules, and return my gains.

    `move` is what I do now. After it I follow `policy`, and the other seats follow `rivals`;
    both are `play` functions, and stand at 5 by default. Bets not yet placed are the minimum.
    Face-down cards are drawn from `view.unseen`, among those with which `rivals` would have played as the
    table shows, or else those with which it comes nearest. Chance comes from `view.rng`.
    """
    from arena.game.rollout import roll_out

    if not isinstance(view, View):
        raise ValueError(f"view must be a bot's view, or come from situation(), not {describe_answer(view)}.")
    if view.seats[view.seat].gain is not None:
        raise ValueError("This round is over, so there is nothing to simulate.")
    count, first = read_whole("rounds", rounds, 1, MOST_ROUNDS), _first_move(view, move)
    mine, theirs = _whether_it_hits("policy", policy), _whether_it_hits("rivals", rivals)
    return roll_out(view, first, mine, theirs, _face_down_cards(view, theirs, count), count)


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
            return weigh_cards(view, theirs, setting, tries=ceil(count / _ROUNDS_A_TRY))
        except _Circular:
            pass
        finally:
            _is_asking_a_rival.reset(token)
    return weigh_cards(view, _hits_below_five, setting, tries=1)
