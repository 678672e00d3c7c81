"""A request as bots in other languages get it: JSON, with the values that each `View` would give.

To build the views as objects would take many times as long as the rest of a match. So the text is written a column at
a time, for all the views at once. A column has a row of bytes for each view, padded with zeros that go at the end.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from arena.game.packer import PLACES, cards_of
from arena.game.rules.arrays import Ints
from arena.game.rules.cards import CODES, DECK, FACE_DOWN, HALVES
from arena.game.rules.hands import HIGHEST_TOTAL, RESHUFFLED, SEVEN_AND_A_HALF, STATUS_NAMES, total_of
from arena.game.rules.options import Rules
from arena.game.view import GAME_HANDLE, ROUND, PackedViews

Column = NDArray[np.uint8]
_json = msgspec.json.Encoder().encode


class JsonViews:
    """Views that may take several requests. A call of numpy has a fixed cost, so all are written at once."""

    def __init__(self, rules: Rules, packed: PackedViews) -> None:
        self.packed = packed
        self._views = _views(rules, packed)

    def request(self, id: int, rows: range) -> bytes:
        text = self._views[rows.start : rows.stop].tobytes().translate(None, b"\0").removesuffix(b",")
        return b'{"type":"%b","id":%d,"views":[%b]}' % (self.packed.ask.encode(), id, text)


def _views(rules: Rules, packed: PackedViews) -> Column:
    """Each with a comma after it."""
    size = rules.seats
    places, own = np.frombuffer(packed.places, PLACES), slice(packed.seat, None, size)
    cards, hidden = _visible_cards(places)
    codes = _card_list(cards)
    unseen = _unseen(cards, places["status"], size)
    busters = _BUSTERS.take(_HALVES.take(cards[own]).sum(axis=1))
    most_bets = np.clip(places["score"][own], 0, rules.max_bet if rules.facts.has_bank else 0)
    seats = _joined(
        [
            *(b'{"cards":[', codes, _STATUSES.take(hidden * len(STATUS_NAMES) + places["status"], axis=0)),
            *(b',"bet":', _each(places["bet"], _json), b',"score":', _each(places["score"], _amount(rules))),
            *([_showdowns(rules, packed, cards)] if packed.ask == "round_over" else []),
            b"},",
        ]
    ).reshape(len(packed), -1)
    return _joined(
        [
            *(b'{"handle":', _column(map(_json, np.frombuffer(packed.games, GAME_HANDLE).tolist()))),
            *(b',"game":%b,"cards":[' % _json(rules.game), codes[own]),
            *(b'],"total":', _TOTALS.take(np.frombuffer(packed.totals, np.uint8), axis=0)),
            _each(np.frombuffer(packed.rounds, "<u4"), lambda round: _round(rules, packed.seat, round)),
            *(b',"max_bet":', _each(most_bets, _json), b',"unseen":[', _card_set(unseen)),
            *(b'],"bust_chance":', _SHARES[np.bitwise_count(unseen & busters), np.bitwise_count(unseen)]),
            *(b',"seats":[', seats[:, :-1], b"]},"),
        ]
    )


def _visible_cards(places: NDArray[np.void]) -> tuple[Ints, Ints]:
    """A row for each hand, with `FACE_DOWN` where there is no card to see; and how many of its cards are hidden."""
    sizes = places["size"]
    cards = cards_of(places)[:, : max(1, sizes.max())]
    cards = np.where(np.arange(cards.shape[1]) < sizes[:, None], cards, FACE_DOWN)
    return cards, (sizes > 0) & (cards[:, 0] == FACE_DOWN)


def _unseen(cards: Ints, statuses: Ints, seats: int) -> Ints:
    """For each table, a number with a bit for each card."""
    seen = _BITS.take(cards.T).sum(axis=0) * (statuses != RESHUFFLED)
    unseen: Ints = _BITS.sum() & ~np.bitwise_or.reduce(seen.reshape(-1, seats), axis=1)
    return unseen


def _card_list(cards: Ints) -> Column:
    return _without_first_comma(_CARDS.take(cards, axis=0).reshape(len(cards), -1))


def _card_set(sets: Ints) -> Column:
    eights = sets.astype("<i8").view(np.uint8).reshape(-1, 8)[:, : len(DECK) // 8]
    return _without_first_comma(_EIGHT_CARDS.take(eights + np.arange(0, len(_EIGHT_CARDS), 256), axis=0))


def _without_first_comma(lists: Column) -> Column:
    lists = lists.reshape(len(lists), -1)
    lists[np.arange(len(lists)), (lists != 0).argmax(axis=1)] = 0
    return lists


def _amount(rules: Rules) -> Callable[[int], bytes]:
    return lambda units: _json(rules.amount(units))


def _round(rules: Rules, seat: int, packed: int) -> bytes:
    number, dealer, is_extra_play = ROUND.unpack(packed.to_bytes(ROUND.size, "little"))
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


def _showdowns(rules: Rules, packed: PackedViews, cards: Ints) -> Column:
    """What `round_over` adds to each seat of each game."""
    hands = iter(cards.tolist())
    return _column(
        _fields(
            total=total_of([card for card in next(hands) if card != FACE_DOWN], rules) / 2,
            gain=rules.amount(gain),
            extra_plays=[[CODES[card] for card in play] for by, play in packed.extra_plays.get(row, ()) if by == seat],
        )
        for row, gains in enumerate(packed.gains)
        for seat, gain in enumerate(gains)
    )


def _fields(**values: object) -> bytes:
    return b"," + _json(values)[1:-1]


def _each(values: Ints, write: Callable[[Any], bytes]) -> Column:
    """It writes each different value once."""
    different = sorted(set(values.tolist()))
    return _column(map(write, different)).take(np.searchsorted(different, values), axis=0)


def _column(texts: Iterable[bytes]) -> Column:
    return np.array(list(texts))[:, None].view(np.uint8)


def _joined(columns: Sequence[Column | bytes]) -> Column:
    """Bytes stand for a column that has them in every row."""
    arrays = [np.frombuffer(each, np.uint8) if isinstance(each, bytes) else each for each in columns]
    joined, start = np.empty((len(arrays[1]), sum(each.shape[-1] for each in arrays)), np.uint8), 0
    for each in arrays:
        joined[:, start : (start := start + each.shape[-1])] = each
    return joined


def _listed(cards: Iterable[int]) -> bytes:
    return b"".join([b"," + _json(CODES[card]) for card in cards])


# By card, and then for `FACE_DOWN`.
_CARDS = _column([*(_listed([card]) for card in DECK), b""])
_BITS = np.array([*(1 << card for card in DECK), 0])
_HALVES = np.array([*HALVES, 0])

_EIGHT_CARDS = _column(
    _listed(first + bit for bit in range(8) if byte >> bit & 1) for first in DECK[::8] for byte in range(256)
)
"""For each byte of a set of cards, by its value."""
_BUSTERS = (np.arange(HIGHEST_TOTAL + 1)[:, None] + _HALVES > SEVEN_AND_A_HALF) @ _BITS
"""By what a hand counts at the least: the set of cards that would bust it."""
_TOTALS = _column(_json(halves / 2) for halves in range(HIGHEST_TOTAL + 1))
_STATUSES = _column(b"]" + _fields(hidden=hidden, status=name) for hidden in (0, 1) for name in STATUS_NAMES)
_COUNTS = range(len(DECK) + 1)
_SHARES = _column(_json(part / whole if whole else 0.0) for part in _COUNTS for whole in _COUNTS)
_SHARES = _SHARES.reshape(len(_COUNTS), len(_COUNTS), -1)
