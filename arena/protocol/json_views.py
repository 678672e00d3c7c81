"""Requests as plain JSON, for bots in other languages."""

from collections.abc import Iterable
from typing import Any

import msgspec

from arena.api.packed import PackedViews
from arena.api.view import Seat, Setting, View, handles, views
from arena.rules.cards import Card

MOST_VIEWS = 256


def encode_request(id: int, setting: Setting, packed: PackedViews) -> bytes:
    asked = [_view(view, handle) for view, handle in zip(views(setting, packed), handles(packed), strict=True)]
    return msgspec.json.encode({"type": packed.ask, "id": id, "views": asked})


def _view(view: View, handle: int) -> dict[str, Any]:
    return {
        "handle": handle,
        "game": view.game,
        "cards": _codes(view.cards),
        "total": view.total,
        "seat": view.seat,
        "dealer": view.dealer,
        "is_bank": view.is_bank,
        "round": view.round,
        "rounds": view.rounds,
        "is_extra_play": view.is_extra_play,
        "min_bet": view.min_bet,
        "max_bet": view.max_bet,
        "unseen": _codes(view.unseen),
        "bust_chance": view.bust_chance,
        "seats": [_seat(seat) for seat in view.seats],
    }


def _seat(seat: Seat) -> dict[str, Any]:
    shown = {"cards": _codes(seat.cards), "hidden": seat.hidden, "status": seat.status}
    money = {"bet": seat.bet, "score": seat.score}
    if seat.gain is None:
        return shown | money
    return shown | money | {"total": seat.total, "gain": seat.gain, "extra_plays": [*map(_codes, seat.extra_plays)]}


def _codes(cards: Iterable[Card]) -> list[str]:
    return [card.rank + card.suit for card in cards]
