"""Goes through the cards of finished rounds in the order dealt, and adds up their luck."""

from collections.abc import Iterator, Sequence

import numpy as np

from arena.luck.values import bank_tables, points_tables
from arena.rules.bank import outcomes
from arena.rules.deck import Floats, Ints
from arena.rules.hands import LONGEST_HAND
from arena.rules.options import Rules
from arena.rules.round import Round
from arena.rules.table import Table
from arena.solver.graph import EMPTY, KIND_OF, SUPPLY, hand_graph

_ROWS_AT_ONCE = 4000
"""Enough to spread numpy's overhead, and few enough to stay in the processor's cache."""


def luck_of(rules: Rules, rounds: Sequence[Round]) -> Floats:
    """Each game's luck, by seat, in the engine's units."""
    luck = np.zeros(rounds[0].gains.shape)
    extras = [extra for settled in rounds for extra in settled.extras]
    for tables in (*_batches([settled.table for settled in rounds]), *_batches(extras)):
        dealt = _Shuffles(rules, tables)
        by_position = _bank_luck(rules, dealt) if rules.game == "bank" else _points_luck(rules, dealt)
        luck += np.bincount(dealt.places.ravel(), by_position.ravel(), luck.size).reshape(luck.shape)
    return luck


def _batches(tables: list[Table]) -> Iterator[list[Table]]:
    start = rows = 0
    for end, table in enumerate(tables, 1):
        rows += len(table.games)
        if rows >= _ROWS_AT_ONCE or end == len(tables):
            yield tables[start:end]
            start, rows = end, 0


class _Shuffles:
    """The hands of many shuffles, by playing position and row, and what is left of each stock."""

    def __init__(self, rules: Rules, tables: list[Table]) -> None:
        def by_position(values: Sequence[Ints]) -> Ints:
            return np.concatenate([v.take(t.order, axis=0) for t, v in zip(tables, values, strict=True)], axis=1)

        self.is_extra_play = tables[0].is_extra_play
        self.sizes = by_position([table.sizes for table in tables])
        self.bets = by_position([table.bets for table in tables])
        self.outcomes = by_position([outcomes(table) for table in tables])
        self.places = np.concatenate([t.games * rules.seats + t.order % rules.seats for t in tables], axis=1)
        self._cards = by_position([table.shown for table in tables])
        self._after = hand_graph(rules.matta).after
        self._hands = np.full(self.sizes.shape, EMPTY)
        self._left = np.tile(SUPPLY.astype(float), (self.sizes.shape[1], 1))
        self._stock = np.full(self.sizes.shape[1], SUPPLY.sum())

    def draws(self, position: int, numbers: range, reserved: int = 0) -> Iterator[tuple[Ints, Ints, Ints, Floats]]:
        """For each of these cards of a position's hands: the rows that have it, the hand that it made,
        the hands that each kind would have made, and the chance of each kind.

        Cards after a reshuffle are left out. That is known before each is drawn, so it adds no bias.
        """
        hands = self._hands[position]
        rows = np.arange(len(hands))
        for number in numbers:
            rows = rows[(self.sizes[position].take(rows) > number) & (self._stock.take(rows) > reserved)]
            if not rows.size:
                return
            kinds = KIND_OF.take(self._cards[position, :, number][rows])
            could_be = self._after.take(hands.take(rows), axis=0)
            chances = self._left.take(rows, axis=0) / self._stock.take(rows)[:, None]
            hands[rows] = made = could_be[np.arange(len(rows)), kinds]
            self._left[rows, kinds] -= 1
            self._stock[rows] -= 1
            yield rows, made, could_be, chances


def _surprise(values: Floats, made: Ints, could_be: Ints, chances: Floats) -> Floats:
    surprise: Floats = values.take(made) - np.einsum("ij,ij->i", values.take(could_be), chances)
    return surprise


_FIRST, _LATER, _ALL = range(1), range(1, LONGEST_HAND), range(LONGEST_HAND)


def _points_luck(rules: Rules, dealt: _Shuffles) -> Floats:
    values = points_tables(rules)[dealt.is_extra_play]
    luck = np.zeros(dealt.sizes.shape)
    for numbers in (_FIRST, _LATER):
        for position in range(rules.seats):
            for rows, made, could_be, chances in dealt.draws(position, numbers):
                luck[position, rows] += _surprise(values, made, could_be, chances)
    return luck


def _bank_luck(rules: Rules, dealt: _Shuffles) -> Floats:
    """No one sees the bank's first card before its turn, so until then it counts as part of the stock."""
    own_values, bank_values = bank_tables(rules)
    luck = np.zeros(dealt.sizes.shape)
    bank = rules.seats - 1
    for numbers in (_FIRST, _LATER):
        # A bet placed after a card must not weigh that card, or the skill of betting would be erased.
        is_before_bets = numbers is _FIRST and rules.bet_after_first_card
        for player in range(bank):
            for rows, made, could_be, chances in dealt.draws(player, numbers, reserved=1):
                stakes = rules.min_bet if is_before_bets else dealt.bets[player].take(rows)
                luck[player, rows] += stakes * _surprise(own_values, made, could_be, chances)
    for rows, made, could_be, chances in dealt.draws(bank, _ALL):
        for player in range(bank):
            row_of_table = dealt.outcomes[player].take(rows).astype(np.intp) * bank_values.shape[1]
            surprise = _surprise(bank_values, row_of_table + made, row_of_table[:, None] + could_be, chances)
            luck[player, rows] += dealt.bets[player].take(rows) * surprise
    luck[bank] = -luck.sum(axis=0)
    return luck
