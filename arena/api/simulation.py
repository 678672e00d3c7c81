"""Looking ahead from inside a bot."""

from collections.abc import Callable

from arena.api.moves import HIT, STAND, IllegalAnswer, read_move
from arena.api.view import View

Policy = Callable[[View], str]
MOST_ROUNDS = 50_000


def _stand_at_five(view: View) -> str:
    return HIT if view.total < 5 else STAND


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
    Face-down cards are drawn from `view.unseen`, among those that fit what the table shows.
    Chance comes from `view.rng`.
    """
    from arena.api.rollout import roll_out

    if not 1 <= rounds <= MOST_ROUNDS:
        raise ValueError(f"rounds must be from 1 to {MOST_ROUNDS:,}, not {rounds!r}.")
    if view.seats[view.seat].gain is not None:
        raise ValueError("This round is over, so there is nothing to simulate.")
    try:
        first = None if move is None else read_move(move)
    except IllegalAnswer:
        raise ValueError(f'move must be "hit", "stand" or None, not {move!r}.') from None
    return roll_out(view, first, policy or _stand_at_five, rivals or _stand_at_five, rounds)
