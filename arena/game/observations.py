"""A view as a row of numbers, to learn from. docs/reference/environments.md has the layout, which never changes."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from arena.game.packer import PLACES, ROUNDS, cards_of
from arena.game.rules.arrays import Bools, Ints
from arena.game.rules.cards import DECK, FACE_DOWN, HALVES, KING_OF_COINS
from arena.game.rules.hands import BUST, HIGHEST_TOTAL, LONGEST_HAND, RESHUFFLED, SEVEN_AND_A_HALF, STOOD, WAITING
from arena.game.rules.options import Rules
from arena.game.view import PackedViews

Observations = NDArray[np.float32]
(
    IS_BET,
    IS_PLAY,
    IS_BANK_GAME,
    IS_BANK,
    IS_EXTRA_PLAY,
    TOTAL,
    FIRST_CARD,
    CARDS,
    HAS_MATTA,
    BUST_CHANCE,
    BET,
    MOST_BET,
    LEAD,
    ROUNDS_LEFT,
    ENDING,
    RIVALS,
    RIVALS_WAITING,
    RIVALS_BUST,
    RIVALS_BET,
) = range(19)
BY_TOTAL = 19
UNSEEN = BY_TOTAL + 16
RIVALS_SHOW = UNSEEN + 9
WIDTH = RIVALS_SHOW + 17
_MOST_RIVALS = 11
_VALUES = (1, 2, 4, 6, 8, 10, 12, 14)
_SUPPLY = np.array([HALVES.count(value) for value in _VALUES], dtype=np.uint8)
_BUSTS = np.arange(HIGHEST_TOTAL + 1)[:, None] + _VALUES > SEVEN_AND_A_HALF
# Cards are added up as 64-bit numbers. `_KINDS` counts each value in a byte of its own, and `_COUNTS` has the
# half points, with a mark above them for the king of coins.
_KINDS = np.array([1 << 8 * _VALUES.index(value) for value in HALVES] + [0], dtype="<u8")
_KING_MARK = 32
_COUNTS = np.array([HALVES[card] + _KING_MARK * (card == KING_OF_COINS) for card in DECK] + [0], dtype=np.uint8)


@dataclass(frozen=True, slots=True)
class Seen:
    """What some views hold, by column. Each may be of another seat."""

    places: NDArray[np.void]
    """The `PLACES` of each view's table, end to end."""
    seats: Ints
    is_bet: Bools
    is_play: Bools
    rounds: Ints
    dealers: Ints
    is_extra_play: Bools
    totals: Ints

    @classmethod
    def of(cls, packed: PackedViews) -> "Seen":
        rounds = np.frombuffer(packed.rounds, ROUNDS)
        return cls(
            places=np.frombuffer(packed.places, PLACES),
            seats=np.full(len(packed), packed.seat),
            is_bet=np.full(len(packed), packed.ask == "bet"),
            is_play=np.full(len(packed), packed.ask == "play"),
            rounds=rounds["number"],
            dealers=rounds["dealer"],
            is_extra_play=rounds["is_extra_play"],
            totals=np.frombuffer(packed.totals, np.uint8),
        )

    def own_hands(self, rules: Rules) -> Ints:
        hands: Ints = np.arange(0, len(self.places), rules.seats) + self.seats
        return hands

    def most_bets(self, rules: Rules) -> Ints:
        """Each view's `max_bet`."""
        chips = self.places["score"][self.own_hands(rules)]
        most: Ints = np.minimum(np.maximum(chips, 0), rules.max_bet if rules.facts.has_bank else 0)
        return most


def observe(rules: Rules, seen: Seen) -> Observations:
    """A row for each view. It is filled a column at a time, so it is built on its side."""
    columns = np.zeros((WIDTH, len(seen.totals)), dtype=np.float32)
    own = seen.own_hands(rules)
    kinds, counts = _visible_cards(seen)
    is_bank_game, rounds_left = rules.facts.has_bank, rules.rounds - seen.rounds
    columns[IS_BET], columns[IS_PLAY] = seen.is_bet, seen.is_play
    columns[IS_BANK_GAME], columns[IS_EXTRA_PLAY] = is_bank_game, seen.is_extra_play
    columns[IS_BANK] = (seen.seats == seen.dealers) & is_bank_game
    columns[ROUNDS_LEFT], columns[ENDING] = rounds_left / rules.rounds, 1 / (1 + rounds_left)
    _own_hand(columns, rules, seen, own, counts[own])
    _unseen(columns, rules, seen, kinds, counts, counts[own])
    _rivals(columns, rules, seen, own, counts)
    return np.ascontiguousarray(columns.T)


def chips_for(actions: Ints, levels: int, least: int, most: Ints) -> Ints:
    """The levels run evenly from the least bet to the most, each rounded to whole chips."""
    chips: Ints = least + (2 * actions.astype(np.int64) * (most - least) + levels - 1) // (2 * (levels - 1))
    return chips


def _visible_cards(seen: Seen) -> tuple[Ints, Ints]:
    """The sums of `_KINDS` and of `_COUNTS` over the cards of each hand that the seat can see."""
    sizes = seen.places["size"].copy()
    cards = cards_of(seen.places)
    first_cards = cards[:, 0].copy()
    first_cards[sizes == 0] = FACE_DOWN
    kinds, counts = _KINDS.take(first_cards), _COUNTS.take(first_cards)
    hands, number = (sizes > 1).nonzero()[0], 1
    while hands.size:
        drawn = cards[:, number][hands]
        kinds[hands] += _KINDS.take(drawn)
        counts[hands] += _COUNTS.take(drawn)
        number += 1
        hands = hands[sizes[hands] > number]
    return kinds, counts


def _own_hand(columns: Observations, rules: Rules, seen: Seen, own: Ints, counts: Ints) -> None:
    totals = np.minimum(seen.totals, SEVEN_AND_A_HALF + 1)
    columns[TOTAL] = np.minimum(totals, SEVEN_AND_A_HALF) / SEVEN_AND_A_HALF
    columns[BY_TOTAL:UNSEEN] = totals == np.arange(SEVEN_AND_A_HALF + 1, dtype=np.uint8)[:, None]
    sizes = seen.places["size"][own]
    columns[FIRST_CARD] = (sizes > 0) * (_COUNTS.take(cards_of(seen.places)[:, 0][own]) % _KING_MARK) / SEVEN_AND_A_HALF
    columns[CARDS] = sizes / LONGEST_HAND
    columns[HAS_MATTA] = (counts >= _KING_MARK) & rules.has_matta
    columns[BET] = seen.places["bet"][own] / rules.max_bet
    columns[MOST_BET] = seen.most_bets(rules) / rules.max_bet


def _unseen(columns: Observations, rules: Rules, seen: Seen, kinds: Ints, counts: Ints, own_counts: Ints) -> None:
    is_out_of_stock = seen.places["status"] != RESHUFFLED
    gone = _by_seat(kinds * is_out_of_stock, rules).sum(axis=0, dtype="<u8").view(np.uint8).reshape(-1, len(_VALUES))
    left = (_SUPPLY - gone).T.astype(np.float32, order="C")
    busts = (left * _BUSTS.T.take(own_counts % _KING_MARK, axis=1)).sum(axis=0)
    columns[BUST_CHANCE] = busts / np.maximum(left.sum(axis=0), 1)
    columns[UNSEEN : RIVALS_SHOW - 1] = left / _SUPPLY[:, None]
    if rules.has_matta:
        columns[RIVALS_SHOW - 1] = ~_by_seat((counts >= _KING_MARK) & is_out_of_stock, rules).any(axis=0)


def _rivals(columns: Observations, rules: Rules, seen: Seen, own: Ints, counts: Ints) -> None:
    rivals, size = rules.seats - 1, len(own)
    after_me = (np.arange(1, rules.seats)[:, None] + np.arange(rules.seats)) % rules.seats
    hands = own - seen.seats + after_me.take(seen.seats, axis=1)
    status, bets, counts = seen.places["status"][hands], seen.places["bet"][hands], counts[hands]
    lead = seen.places["score"][own] - seen.places["score"][hands].max(axis=0)
    columns[LEAD] = lead / (np.abs(lead) + (rules.max_bet if rules.facts.has_bank else 10 * rules.units))
    columns[RIVALS] = rivals / _MOST_RIVALS
    is_bust = (status == BUST) | (status == RESHUFFLED)
    columns[RIVALS_WAITING] = (status == WAITING).sum(axis=0) / rivals
    columns[RIVALS_BUST] = is_bust.sum(axis=0) / rivals
    columns[RIVALS_BET] = (bets * ~is_bust).sum(axis=0) / (rivals * rules.max_bet)

    weights = (status == STOOD) * np.maximum(bets, 1)
    shares = weights / np.maximum(weights.sum(axis=0), 1)
    sums = np.minimum(counts % _KING_MARK, SEVEN_AND_A_HALF).astype(np.intp)
    if rules.has_matta:
        sums[counts >= _KING_MARK] = SEVEN_AND_A_HALF + 1
    for places, share in zip((RIVALS_SHOW + sums) * size + np.arange(size), shares, strict=True):
        columns.reshape(-1)[places] += share
    if rivals > 1:
        np.minimum(columns[RIVALS_SHOW:], 1, out=columns[RIVALS_SHOW:])  # Shares may add up to a hair over 1.


def _by_seat(values: NDArray[np.generic], rules: Rules) -> NDArray[np.generic]:
    """A row for each seat, since numpy adds long rows much faster than short ones."""
    return values.reshape(-1, rules.seats).T.copy()
