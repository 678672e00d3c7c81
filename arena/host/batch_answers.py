"""Reads what `play_batch` and `bet_batch` return."""

from collections.abc import Iterable, Mapping, Set
from typing import Any

from arena.api.batches import Views
from arena.api.moves import HIT, STAND, IllegalAnswer, describe_answer, read_action, read_bet
from arena.protocol.messages import Answer, Failure
from arena.rules.status import Ask

_MOVES: dict[object, Answer] = {0: STAND, 1: HIT, STAND: STAND, HIT: HIT}


def read_batch(ask: Ask, returned: Any, views: Views) -> list[Answer]:
    """An answer for each view. One bad answer is one fault, and the wrong number of them is a fault for each."""
    answers = _as_list(returned)
    if answers is None or len(answers) != len(views):
        what = describe_answer(returned) if answers is None else f"{len(answers):,} answers"
        message = f"{ask}_batch returned {what} for {len(views):,} views. Return a list or array with one for each."
        return [Failure("illegal", message)] * len(views)
    if ask == "play":
        try:
            return list(map(_MOVES.__getitem__, answers))
        except (KeyError, TypeError):
            return [_checked(ask, answer, views, row) for row, answer in enumerate(answers)]
    least = views._setting.rules.min_bet
    return [
        bet if type(bet) is int and bet == least else _checked(ask, bet, views, row) for row, bet in enumerate(answers)
    ]


def _as_list(returned: Any) -> list[Any] | None:
    if hasattr(returned, "reshape") and hasattr(returned, "tolist"):  # An array, perhaps as one column.
        return list(returned.reshape(-1).tolist())
    is_list = isinstance(returned, Iterable) and not isinstance(returned, str | bytes | Mapping | Set)
    return list(returned) if is_list else None


def _checked(ask: Ask, answer: object, views: Views, row: int) -> Answer:
    try:
        return read_action(answer) if ask == "play" else read_bet(answer, views[row].min_bet, views[row].max_bet)
    except IllegalAnswer as error:
        hint = " views.bets(actions) turns actions into chips." * (ask == "bet")
        return Failure("illegal", f"For one view, {error}{hint}".encode(errors="backslashreplace").decode())
