"""The messages between the referee and a bot, and the one reader of all that a bot sends."""

from collections.abc import Callable
from typing import Annotated, Any, Literal, TypeVar

import msgspec
from msgspec import Meta, Struct

from arena.game.rules.hands import Ask
from arena.game.rules.options import Rules
from arena.game.view import PackedViews
from arena.language import tr_kept

VERSION = 1
MOST_BYTES = 2**20
"""The largest message that a bot may send."""
FLUSH_SECONDS = 0.05
"""How long the Python host holds answers before it sends what it has."""
MOST_VIEWS = 256
"""In one request in JSON."""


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
        if kind is Ready:
            text = tr_kept("sent {data!r}, which is no valid greeting: {error}", data=data[:40], error=error)
        else:
            text = tr_kept("sent {data!r}, which is no valid reply: {error}", data=data[:40], error=error)
        raise ProtocolError(text) from error
    return message
