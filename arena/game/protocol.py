"""The messages between the referee and a bot, their plain JSON form, and the one reader of all that a bot sends."""

import struct
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, lru_cache
from typing import Annotated, Any, Literal, NamedTuple, TypeVar

import msgspec
from msgspec import Meta, Struct

from arena.game.rules.cards import CODES, DECK, FACE_DOWN, HALVES
from arena.game.rules.hands import LONGEST_HAND, RESHUFFLED, SEVEN_AND_A_HALF, STATUS_NAMES, Ask, total_of
from arena.game.rules.options import Rules
from arena.game.view import ROUND, PackedViews, Setting, handles

VERSION = 1
MOST_BYTES = 2**20
"""The largest message that a bot may send."""
FLUSH_SECONDS = 0.05
"""How long the Python host holds answers before it sends what it has."""
MOST_VIEWS = 256
"""In one request in JSON."""
_PLACE = struct.Struct(f"<qq{2 + LONGEST_HAND}s")
"""`view.PLACE`, with the status, the number of cards and the cards as one field."""
_WHOLE_DECK = 2 ** len(DECK) - 1
"""A set of cards is a number with a bit for each."""
_QUARTERS = [0x3FF << start for start in DECK[::10]]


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
    """The request as JSON, with the values that each `View` would give.

    It is put together from remembered pieces of text, since building the views takes ten times as long.
    """
    rules, own, size = setting.rules, packed.seat, setting.rules.seats
    bets, scores, fields = zip(*_PLACE.iter_unpack(packed.places), strict=True)
    hands = list(map(_hand, fields))
    amounts = {score: str(rules.amount(score)) for score in set(scores)}
    endings = _showdowns(rules, packed, hands) if packed.ask == "round_over" else [""] * len(hands)
    seats = [
        f'{{{hand.for_all},"bet":{bet},"score":{amounts[score]}{ending}}}'
        for hand, bet, score, ending in zip(hands, bets, scores, endings, strict=True)
    ]
    rounds = list(ROUND.iter_unpack(packed.rounds))
    round_texts = {each: _round(rules, own, *each) for each in set(rounds)}
    max_bet = rules.max_bet if rules.facts.has_bank else 0
    max_bets = {score: max(0, min(max_bet, score)) for score in amounts}
    a, b, c, d = _QUARTERS
    views, firsts = [], range(0, len(hands), size)
    for first, handle, halves, round in zip(firsts, handles(packed), packed.totals, rounds, strict=True):
        mine, unseen = hands[first + own], _WHOLE_DECK
        for hand in hands[first : first + size]:
            unseen &= hand.leaves_unseen
        codes = f"{_codes_in(unseen & a)}{_codes_in(unseen & b)}{_codes_in(unseen & c)}{_codes_in(unseen & d)}"
        views.append(
            f'{{"handle":{handle},"game":"{rules.game}","cards":{mine.cards},"total":{_quotient(halves, 2)},'
            f'{round_texts[round]},"max_bet":{max_bets[scores[first + own]]},"unseen":[{codes[:-1]}],'
            f'"bust_chance":{_quotient((unseen & mine.busted_by).bit_count(), unseen.bit_count())},'
            f'"seats":[{",".join(seats[first : first + size])}]}}'
        )
    return f'{{"type":"{packed.ask}","id":{id},"views":[{",".join(views)}]}}'.encode()


class _Hand(NamedTuple):
    shown: bytes
    cards: str
    """The JSON of `shown`."""
    for_all: str
    """The JSON of its seat's `cards`, `hidden` and `status`."""
    leaves_unseen: int
    busted_by: int


@lru_cache(2**14)
def _hand(field: bytes) -> _Hand:
    status, size = field[:2]
    shown = field[2 : 2 + size].removeprefix(bytes([FACE_DOWN]))
    cards, room = _json([CODES[card] for card in shown]), SEVEN_AND_A_HALF - sum(HALVES[card] for card in shown)
    return _Hand(
        shown=shown,
        cards=cards,
        for_all=f'"cards":{cards},"hidden":{size - len(shown)},"status":"{STATUS_NAMES[status]}"',
        leaves_unseen=_WHOLE_DECK if status == RESHUFFLED else _WHOLE_DECK - _set_of(shown),
        busted_by=_worth_more_than(room),
    )


def _round(rules: Rules, seat: int, number: int, dealer: int, is_extra_play: bool) -> str:
    has_bank = rules.facts.has_bank
    return _fields(
        seat=seat,
        dealer=dealer,
        is_bank=has_bank and dealer == seat,
        round=number,
        rounds=rules.rounds,
        is_extra_play=is_extra_play,
        min_bet=rules.min_bet if has_bank else 0,
    )


def _showdowns(rules: Rules, packed: PackedViews, hands: Sequence[_Hand]) -> Iterator[str]:
    """What `round_over` adds to each seat of each game."""
    for row, gains in enumerate(packed.gains):
        plays = packed.extra_plays.get(row, ())
        for seat, gain in enumerate(gains):
            yield "," + _fields(
                total=total_of(hands[row * rules.seats + seat].shown, rules) / 2,
                gain=rules.amount(gain),
                extra_plays=[[CODES[card] for card in cards] for player, cards in plays if player == seat],
            )


def _set_of(cards: Iterable[int]) -> int:
    return sum(1 << card for card in set(cards))


@cache
def _worth_more_than(halves: int) -> int:
    return _set_of(card for card in DECK if HALVES[card] > halves)


@cache
def _codes_in(cards: int) -> str:
    """Each with a comma after it. The sets within one quarter of the deck are few enough to remember."""
    return "".join([f'"{CODES[card]}",' for card in DECK if cards >> card & 1])


@cache
def _quotient(part: int, whole: int) -> str:
    return _json(part / whole if whole else 0.0)


def _fields(**values: object) -> str:
    return _json(values)[1:-1]


def _json(value: object) -> str:
    return msgspec.json.encode(value).decode()
