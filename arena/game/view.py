"""What a bot is shown at a decision, and the packed form in which it travels. Nothing else ever reaches a bot.

The docstrings of the fields of `View` and `Seat` are the reference that bots' authors read.
"""

import random
import struct
from array import array
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any, Final

from arena.game.rules.cards import DECK, FACE_DOWN, FACES, HALVES, Card, parse_card
from arena.game.rules.hands import (
    HIGHEST_TOTAL,
    LONGEST_HAND,
    RESHUFFLED,
    SEVEN_AND_A_HALF,
    STATUS_NAMES,
    Ask,
    total_of,
)
from arena.game.rules.options import Rules

PLACE = struct.Struct(f"<qqBB{LONGEST_HAND}s")
"""What lies before one seat: bet, score, status, number of cards, and the cards as the viewer sees them."""
ROUND = struct.Struct("<HB?")
"""A round's number, its dealer, and whether this is an extra play."""
GAME_HANDLE: Final = "H"
"""The array type of the numbers that tell a match's games apart."""
_COLUMNS = ("games", "rounds", "totals", "places")
_POINTS = [halves / 2 for halves in range(HIGHEST_TOTAL + 1)]
_WHOLE_DECK = bytes(DECK)
_HIDDEN = bytes([FACE_DOWN])


class View:
    """One seat's view of one game. It is a snapshot: keep it or change it as you like."""

    # Most bots read `total` and little else, so the rest is decoded when asked for.
    __slots__ = ("__dict__", "_packed", "_row", "_seats", "_setting", "total")

    total: float
    """Your best total, such as 4.5. 0 before the deal."""

    _setting: "Setting"
    _packed: "PackedViews"
    _row: int

    @property
    def game(self) -> str:
        """`"bank"` or `"points"`."""
        return self._setting.rules.game

    @property
    def rules(self) -> Rules:
        """The variant's options, such as `view.rules.ties`."""
        return self._setting.rules

    @property
    def rank_by(self) -> str:
        """What the league ranks by: `"score"` or `"wins"`."""
        return self._setting.rank_by

    @property
    def params(self) -> Mapping[str, Any]:
        """Your entry's `params` in the league file."""
        return self._setting.params

    @property
    def rng(self) -> random.Random:
        """A `random.Random` for this game and seat. It is unrelated to the shuffle."""
        return self._setting.rng(handles(self._packed)[self._row])

    @property
    def seat(self) -> int:
        """Your seat's number, from 0."""
        return self._packed.seat

    @property
    def dealer(self) -> int:
        """The number of the dealer's seat. In the bank game, the dealer is the bank."""
        return self._round()[1]

    @property
    def is_bank(self) -> bool:
        """Whether you are the bank."""
        return self._setting.has_bank and self._round()[1] == self._packed.seat

    @property
    def round(self) -> int:
        """This round, counted from 1."""
        return self._round()[0]

    @property
    def rounds(self) -> int:
        """How many rounds the game has."""
        return self._setting.rules.rounds

    @property
    def is_extra_play(self) -> bool:
        """Whether this is an extra play of the points game."""
        return self._round()[2]

    @property
    def min_bet(self) -> int:
        """The least that you may bet. 0 in the points game."""
        setting = self._setting
        return setting.rules.min_bet if setting.has_bank else 0

    @property
    def max_bet(self) -> int:
        """The most that you may bet: the table's limit, or your chips if they are fewer. 0 in the points game."""
        setting = self._setting
        return max(0, min(setting.rules.max_bet, self._place(self._packed.seat)[1])) if setting.has_bank else 0

    @property
    def cards(self) -> tuple[Card, ...]:
        """Your cards in the order drawn, the face-down one first. Empty before the deal."""
        return self._faces(self._place(self._packed.seat)[3])

    @property
    def seats(self) -> tuple["Seat", ...]:
        """A `Seat` for each seat, yours included, by its number."""
        try:
            return self._seats
        except AttributeError:
            self._seats: tuple[Seat, ...] = tuple(map(self._seat, range(self._setting.rules.seats)))
            return self._seats

    @property
    def unseen(self) -> tuple[Card, ...]:
        """The cards of this shuffle that you have not seen, in deck order. Rivals' face-down cards are among them."""
        return self._faces(self._unseen())

    @property
    def bust_chance(self) -> float:
        """The share of `unseen` that would bust you."""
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

    def _seat(self, number: int) -> "Seat":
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


@dataclass(slots=True)
class Seat:
    """One seat at the table, as far as you may see it."""

    cards: tuple[Card, ...]
    """The cards that you may see, in the order drawn."""
    hidden: int
    """How many cards you may not see. Under `show_exact`, a rival that stood with none hidden has 7½."""
    status: str
    """`waiting`, `playing`, `stood`, `bust` or `out`. In the points game a bust shows as `stood` until `round_over`."""
    bet: int
    """Its bet in this round. 0 until it is placed."""
    score: float
    """Its points or chips after the last showdown."""
    total: float | None = None
    """In `round_over` only: the total of its hand."""
    gain: float | None = None
    """In `round_over` only: what it gained in this round, extra plays included."""
    extra_plays: tuple[tuple[Card, ...], ...] = ()
    """In `round_over` only: the cards of each of its extra plays."""


def total(cards: Iterable[Card | str] | str, rules: Rules | None = None) -> float:
    """The best total of a hand, in points.

    Args:
        cards: Cards or their codes, or the codes in one string, such as `"Kd 3s"`.
        rules: The rules that say what the matta may count. Without them, the matta is `any`.
    """
    hand = cards.split() if isinstance(cards, str) else cards
    return total_of([parse_card(card) for card in hand], rules or Rules()) / 2


@dataclass(slots=True)
class Setting:
    """What stays the same for one bot throughout a match."""

    rules: Rules
    rank_by: str = "score"
    params: Mapping[str, Any] = field(default_factory=dict)
    rng_key: str = ""
    has_bank: bool = field(init=False)
    """Kept here, since a bot may ask at every move."""
    _rngs: dict[int, random.Random] = field(default_factory=dict, init=False)

    def __post_init__(self) -> None:
        self.has_bank = self.rules.facts.has_bank

    def rng(self, game: int) -> random.Random:
        if game not in self._rngs:
            self._rngs[game] = random.Random(f"{self.rng_key}/{game}")
        return self._rngs[game]


@dataclass(slots=True)
class PackedViews:
    """A batch of views, packed by column so that a view decodes only what its bot looks at."""

    ask: Ask
    seat: int
    games: bytes
    rounds: bytes
    """A `ROUND` for each game."""
    totals: bytes
    places: bytes
    """A `PLACE` for each seat of each game."""
    gains: list[list[int]] = field(default_factory=list)
    """Once a round is over: each seat's gain, in each game."""
    extra_plays: dict[int, list[tuple[int, bytes]]] = field(default_factory=dict)
    """Once a round is over: the seat and cards of each extra play, by the game's place in this batch."""

    def __len__(self) -> int:
        return len(self.totals)

    def part(self, start: int, stop: int) -> "PackedViews":
        """The situations from `start` up to `stop`."""
        size = len(self)
        if start == 0 and stop >= size:
            return self

        def cut(column: bytes) -> bytes:
            width = len(column) // size
            return column[start * width : stop * width]

        return PackedViews(
            ask=self.ask,
            seat=self.seat,
            **{name: cut(getattr(self, name)) for name in _COLUMNS},
            gains=self.gains[start:stop],
            extra_plays={row - start: plays for row, plays in self.extra_plays.items() if start <= row < stop},
        )

    @staticmethod
    def joined(parts: Sequence["PackedViews"]) -> "PackedViews":
        """Single situations of one seat and kind of decision as one batch, each in a game of its own."""
        columns = {name: b"".join([getattr(part, name) for part in parts]) for name in _COLUMNS}
        return PackedViews(
            ask=parts[0].ask,
            seat=parts[0].seat,
            **columns | {"games": array(GAME_HANDLE, range(len(parts))).tobytes()},
            gains=[gains for part in parts for gains in part.gains],
            extra_plays={row: part.extra_plays[0] for row, part in enumerate(parts) if part.extra_plays},
        )


def views(setting: Setting, packed: PackedViews) -> Iterator[View]:
    """A view of each of the packed situations."""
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
    """The situation in one line, for a fault or a debugger. Runs store it, and the viewer draws a table from it."""
    role = "the bank" if view.is_bank else "in an extra play" if view.is_extra_play else "a player"
    parts = [f"{view.game} game, round {view.round}, seat {view.seat} is {role}"]
    if view.cards:
        parts.append(f"holds {' '.join(map(str, view.cards))} (total {view.total:g})")
    if view.rules.facts.has_bank:
        parts.append(f"has {view.seats[view.seat].score} chips")
    for number, seat in enumerate(view.seats):
        if number != view.seat and (seat.cards or seat.hidden):
            parts.append(f"seat {number} shows {' '.join(['?'] * seat.hidden + [*map(str, seat.cards)])}")
    return "; ".join(parts)


@cache
def _cards_up_to(halves: int) -> bytes:
    return bytes(card for card in DECK if HALVES[card] <= halves)
