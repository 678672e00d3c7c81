"""What a bot is shown at a decision."""

import random
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from arena.api.packed import GAME_HANDLE, PLACE, ROUND, PackedViews
from arena.rules.cards import DECK, FACE_DOWN, FACES, HALVES, Card, parse_card
from arena.rules.hands import HIGHEST_TOTAL, SEVEN_AND_A_HALF, total_of
from arena.rules.options import Rules
from arena.rules.status import RESHUFFLED, STATUS_NAMES

_POINTS = [halves / 2 for halves in range(HIGHEST_TOTAL + 1)]
_WHOLE_DECK = bytes(DECK)
_HIDDEN = bytes([FACE_DOWN])


def total(cards: Iterable[Card | str] | str, rules: Rules | None = None) -> float:
    """The best total of a hand, in points. Cards may be codes. Without `rules`, the matta is `any`."""
    hand = cards.split() if isinstance(cards, str) else cards
    return total_of([parse_card(card) for card in hand], rules or Rules()) / 2


@dataclass(slots=True)
class Seat:
    """One seat, as far as I may see it."""

    cards: tuple[Card, ...]
    """The cards that I may see, in the order drawn."""
    hidden: int
    """How many I may not."""
    status: str
    """`waiting`, `playing`, `stood`, `bust` or `out`."""
    bet: int
    score: float
    """Points or chips, as of the last showdown."""
    total: float | None = None
    """In `round_over` only."""
    gain: float | None = None
    """In `round_over` only. It includes extra plays."""
    extra_plays: tuple[tuple[Card, ...], ...] = ()
    """In `round_over` only."""


@dataclass(slots=True)
class Setting:
    """What stays the same for one bot throughout a match."""

    rules: Rules
    rank_by: str = "score"
    params: Mapping[str, Any] = field(default_factory=dict)
    rng_key: str = ""
    _rngs: dict[int, random.Random] = field(default_factory=dict, init=False)

    def rng(self, game: int) -> random.Random:
        if game not in self._rngs:
            self._rngs[game] = random.Random(f"{self.rng_key}/{game}")
        return self._rngs[game]


class View:
    """One seat's view of one game. It is a snapshot: keep it or change it as you like."""

    # Most bots read `total` and little else, so the rest is decoded when asked for.
    __slots__ = ("__dict__", "_packed", "_row", "_seats", "_setting", "total")

    total: float
    """My best total, in points; 0 before the deal."""

    _setting: Setting
    _packed: PackedViews
    _row: int

    @property
    def game(self) -> str:
        """`"bank"` or `"points"`."""
        return self._setting.rules.game

    @property
    def rules(self) -> Rules:
        return self._setting.rules

    @property
    def rank_by(self) -> str:
        """`"score"` or `"wins"`."""
        return self._setting.rank_by

    @property
    def params(self) -> Mapping[str, Any]:
        """This entry's `params` from the config."""
        return self._setting.params

    @property
    def rng(self) -> random.Random:
        """A reproducible generator of this game and seat. It says nothing of the deal."""
        return self._setting.rng(handles(self._packed)[self._row])

    @property
    def seat(self) -> int:
        return self._packed.seat

    @property
    def dealer(self) -> int:
        return self._round()[1]

    @property
    def is_bank(self) -> bool:
        return self._setting.rules.game == "bank" and self._round()[1] == self._packed.seat

    @property
    def round(self) -> int:
        """This round, counted from 1."""
        return self._round()[0]

    @property
    def rounds(self) -> int:
        return self._setting.rules.rounds

    @property
    def is_extra_play(self) -> bool:
        return self._round()[2]

    @property
    def min_bet(self) -> int:
        """The least that I may bet; 0 in the points game."""
        rules = self._setting.rules
        return rules.min_bet if rules.game == "bank" else 0

    @property
    def max_bet(self) -> int:
        """The most that I may bet: the table's limit, or my chips if they are fewer."""
        rules = self._setting.rules
        return max(0, min(rules.max_bet, self._place(self._packed.seat)[1])) if rules.game == "bank" else 0

    @property
    def cards(self) -> tuple[Card, ...]:
        """My cards in the order drawn, the face-down one first."""
        return self._faces(self._place(self._packed.seat)[3])

    @property
    def seats(self) -> tuple[Seat, ...]:
        """Every seat, mine too, by its number."""
        try:
            return self._seats
        except AttributeError:
            self._seats: tuple[Seat, ...] = tuple(map(self._seat, range(self._setting.rules.seats)))
            return self._seats

    @property
    def unseen(self) -> tuple[Card, ...]:
        """The cards of this shuffle that I have not seen, rivals' hidden ones included."""
        return self._faces(self._unseen())

    @property
    def bust_chance(self) -> float:
        """The share of `unseen` that would bust me."""
        unseen = self._unseen()
        room = SEVEN_AND_A_HALF - sum([HALVES[card] for card in self._place(self._packed.seat)[3]])
        return len(unseen.translate(None, _cards_up_to(room))) / len(unseen) if unseen else 0.0

    def __repr__(self) -> str:
        return f"<View: {describe(self)}>"

    def _place(self, seat: int) -> tuple[int, int, int, bytes]:
        """A seat's bet, score, status and cards."""
        offset = (self._row * self._setting.rules.seats + seat) * PLACE.size
        bet, score, status, size, cards = PLACE.unpack_from(self._packed.places, offset)
        return bet, score, status, cards[:size]

    def _round(self) -> tuple[int, int, bool]:
        return ROUND.unpack_from(self._packed.rounds, self._row * ROUND.size)

    def _faces(self, cards: bytes) -> tuple[Card, ...]:
        faces = FACES[self._setting.rules.has_matta]
        return tuple([faces[card] for card in cards])

    def _unseen(self) -> bytes:
        places = map(self._place, range(self._setting.rules.seats))
        seen = b"".join([cards for _, _, status, cards in places if status != RESHUFFLED])
        return _WHOLE_DECK.translate(None, seen)

    def _seat(self, number: int) -> Seat:
        rules, packed = self._setting.rules, self._packed
        bet, score, status, cards = self._place(number)
        shown = cards.removeprefix(_HIDDEN)
        seat = Seat(self._faces(shown), len(cards) - len(shown), STATUS_NAMES[status], bet, rules.amount(score))
        if packed.ask == "round_over":
            plays = packed.extra_plays.get(self._row, ())
            seat.total = total_of(cards, rules) / 2
            seat.gain = rules.amount(packed.gains[self._row][number])
            seat.extra_plays = tuple([self._faces(hand) for player, hand in plays if player == number])
        return seat


@cache
def _cards_up_to(halves: int) -> bytes:
    return bytes(card for card in DECK if HALVES[card] <= halves)


def views(setting: Setting, packed: PackedViews) -> Iterator[View]:
    new = View.__new__  # An `__init__` would double the cost of a view, which is much of a simple bot's move.
    for row, halves in enumerate(packed.totals):
        view = new(View)
        view._setting, view._packed, view._row = setting, packed, row
        view.total = _POINTS[halves]
        yield view


def handles(packed: PackedViews) -> memoryview:
    """The number of each situation's game within its match."""
    return memoryview(packed.games).cast(GAME_HANDLE)


def describe(view: View) -> str:
    """The situation in one line, for a fault or a debugger."""
    role = "the bank" if view.is_bank else "in an extra play" if view.is_extra_play else "a player"
    parts = [f"{view.game} game, round {view.round}, seat {view.seat} is {role}"]
    if view.cards:
        parts.append(f"holds {' '.join(map(str, view.cards))} (total {view.total:g})")
    if view.game == "bank":
        parts.append(f"has {view.seats[view.seat].score} chips")
    for number, seat in enumerate(view.seats):
        if number != view.seat and (seat.cards or seat.hidden):
            parts.append(f"seat {number} shows {' '.join(['?'] * seat.hidden + [*map(str, seat.cards)])}")
    return "; ".join(parts)
