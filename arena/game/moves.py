"""The answers that a bot may give."""

import math
import numbers
import reprlib
from typing import Final

from arena.language import tr_kept, tr_later

HIT: Final = "hit"
STAND: Final = "stand"
_MOVES = dict.fromkeys((HIT, "carta", "otra"), HIT) | dict.fromkeys((STAND, "sto", "basta", "meplanto"), STAND)
"""With what is said at a Spanish or an Italian table, in small letters and without spaces."""
_brief = reprlib.Repr()
_brief.maxstring = _brief.maxother = 60


class IllegalAnswer(ValueError):
    """The message names the value and what is allowed."""


def read_move(answer: object) -> str:
    if isinstance(text := _unwrapped(answer), str) and (move := _MOVES.get("".join(str.split(text)).lower())):
        return move
    message = tr_kept('play returned {answer}. Return "hit" or "stand".', answer=describe_answer(answer))
    if answer is None:
        message += " " + tr_kept("Does every path through it end in a return?")
    raise IllegalAnswer(message)


def read_action(answer: object) -> str:
    """A move of `play_batch`, which may also be the training environment's action."""
    value = _unwrapped(answer)
    if isinstance(value, numbers.Real) and value % 1 == 0:
        return HIT if value else STAND
    try:
        return read_move(value)
    except IllegalAnswer:
        raise IllegalAnswer(
            tr_kept('play_batch returned {answer}. Return "hit" or 1, "stand" or 0.', answer=describe_answer(answer))
        ) from None


def read_bet(answer: object, least: int, most: int) -> int:
    if isinstance(value := _unwrapped(answer), numbers.Real) and not isinstance(value, bool):
        number: float = value  # type: ignore[assignment]
        if least <= number <= most and number == int(number):
            return int(number)
    message = tr_later("bet returned {answer}. Return whole chips from {least} to {most}.")
    raise IllegalAnswer(tr_kept(message, answer=describe_answer(answer), least=least, most=most))


def _unwrapped(answer: object) -> object:
    """The one item of an array, such as `np.where` and models return. Anything else stays as it is."""
    shape = getattr(answer, "shape", None)
    return answer.item() if isinstance(shape, tuple) and math.prod(shape) == 1 and hasattr(answer, "item") else answer


def describe_answer(answer: object) -> str:
    try:
        return _brief.repr(answer)
    except ValueError:  # An integer with more digits than Python will print.
        return "a huge number"
