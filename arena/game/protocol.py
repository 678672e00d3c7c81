"""The messages between the referee and a bot, their plain JSON form, and the one reader of all that a bot sends."""

from collections.abc import Callable, Iterable
from typing import Annotated, Any, Literal, TypeVar

import msgspec
from msgspec import Meta, Struct

from arena.game.rules.cards import Card
from arena.game.rules.hands import Ask
from arena.game.rules.options import Rules
from arena.game.view import PackedViews, Seat, Setting, View, handles, views

VERSION = 1
MOST_BYTES = 2**20
"""The largest message that a bot may send."""
FLUSH_SECONDS = 0.05
"""How long the Python host holds answers before it sends what it has."""
MOST_VIEWS = 256


class Start(Struct, tag="start"):
    """The referee's greeting, once a bot has connected."""

    protocol: int
    seat: int
    rules: Rules
    rank_by: str
    params: dict[str, Any]
    rng_key: str


class Ready(Struct):
    """A bot's greeting: what it wants to be asked, or why it cannot play."""

    protocol: int
    asks: frozenset[Ask] = frozenset(["play"])
    error: str = ""
    trace: str = ""


class PackedRequest(Struct, array_like=True):
    """What the Python host gets, as MessagePack. Other bots get the same situations spelled out in JSON."""

    id: int
    packed: PackedViews


class Failure(Struct, frozen=True):
    """In place of an answer: the bot could not give one."""

    fault: Literal["error", "illegal"]
    message: str
    trace: str = ""


Answer = str | int | float | bool | Failure | None


class Reply(Struct):
    """The next answers to a request, in order."""

    id: int
    answers: Annotated[list[Answer], Meta(min_length=1)]


class ProtocolError(ValueError):
    """A bot sent something that the protocol does not allow."""


Message = TypeVar("Message", Ready, Reply)
_DECODERS: dict[type, Callable[[bytes], Any]] = {kind: msgspec.json.Decoder(kind).decode for kind in (Ready, Reply)}


def read(data: bytes, kind: type[Message]) -> Message:
    try:
        message: Message = _DECODERS[kind](data)
    except (ValueError, msgspec.DecodeError, RecursionError) as error:
        wanted = "greeting" if kind is Ready else "reply"
        raise ProtocolError(f"sent {data[:40]!r}, which is no valid {wanted}: {error}") from error
    return message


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
