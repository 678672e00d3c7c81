"""Writes the call of `situation` that builds a view again, for an author to paste into a test."""

from arena.api.view import Seat, View
from arena.rules.options import make_rules
from arena.rules.status import RESHUFFLED


def situation_call(view: View) -> str:
    """The view that it builds lacks only a round's extra plays, and hands that went back into the stock."""
    rules, ask, seats = view.rules, view._packed.ask, view.seats
    order = [(view.dealer + 1 + position) % rules.seats for position in range(rules.seats)]
    rivals = [seat for seat in order if seat != view.seat] if ask == "round_over" else order[: order.index(view.seat)]
    scores = [seat.score - (seat.gain or 0) for seat in seats]  # Before the showdown.
    usual = make_rules(rules.game, seats=rules.seats).options() | {"game": "bank", "seats": 2}
    given = {
        "rivals": ["" if view._place(seat)[2] == RESHUFFLED else _hand(seats[seat]) for seat in rivals],
        "is_bank": view.is_bank,
        "is_extra_play": view.is_extra_play,
        "ask": ask != "play" and ask,
        "round": view.round > 1 and view.round,
        "scores": any(score != rules.starting_score for score in scores) and scores,
        "bets": rules.game == "bank" and [seat.bet for seat in seats],
        "params": dict(view.params),
        "rank_by": view.rank_by != "score" and view.rank_by,
    }
    keywords = {name: value for name, value in given.items() if value}
    if view.dealer != rules.seats - 1 or ask == "round_over":
        keywords |= {"seat": view.seat, "dealer": view.dealer}
    keywords |= {name: value for name, value in rules.options().items() if value != usual[name]}
    arguments = [repr(_hand(seats[view.seat])), *(f"{name}={value!r}" for name, value in keywords.items())]
    return f"arena.situation({', '.join(arguments)})"


def _hand(seat: Seat) -> str:
    return " ".join(["?"] * seat.hidden + [*map(str, seat.cards)])
