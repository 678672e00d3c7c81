"""A round of the points game, made small enough to find hundreds of equilibria in a second.

The first seat knows its face-down card and its total. The second knows its own total, and the sum of the first's
face-up cards. A card's chance is the average over the real hands that look alike, and the two hands are independent.

Arrays go by total, by what else the seat knows, and by case. A total of 0 is a bust, or the second before its deal.
"""

import numpy as np

from arena.game.rules.arrays import Floats
from arena.game.rules.hands import SEVEN_AND_A_HALF
from arena.game.solver.equilibrium import Choice
from arena.game.solver.lattice import EMPTY, KIND_HALVES, KING
from arena.game.solver.wins.showdown import BUST, Showdown

TOTALS = SEVEN_AND_A_HALF + 1
_HALVES = np.array(KIND_HALVES[:KING])
_CAN_DRAW = (np.arange(TOTALS) < SEVEN_AND_A_HALF)[:, None, None]


class ByTotals:
    first_shape = TOTALS, len(_HALVES)
    second_shape = TOTALS, TOTALS

    def __init__(self, game: Showdown) -> None:
        self._game = game
        hands, held = game.hands, game.shown.hands[:, :KING]
        self._sums = np.array([min(sum(KIND_HALVES[kind] for kind in cards), TOTALS - 1) for cards in game.columns])
        left = (hands.supply - hands.counts)[:, :KING]
        next_card = left / left.sum(axis=1, keepdims=True)
        met = game.first_turn.reach(game.as_first(hands.careless))[:, :KING] * game.chances[held] * (held != EMPTY)
        cards = np.zeros((*self.first_shape, len(_HALVES)))
        np.add.at(cards, (hands.totals[held], np.arange(KING)), met[..., None] * next_card[held])
        second_cards = cards.sum(axis=1, keepdims=True)
        second_cards[0] = next_card[EMPTY]
        self._first_steps, self._second_steps = _steps(cards), np.repeat(_steps(second_cards), TOTALS, axis=2)

        self._dealt = np.zeros((*self.first_shape, 1))
        self._dealt[_HALVES, np.arange(KING), 0] = next_card[EMPTY]
        totals, firsts = (np.arange(TOTALS)[:, None] >= _HALVES).nonzero()
        self._held, self._shows = (totals, firsts), (totals, totals - _HALVES[firsts])
        self._busts = np.zeros((TOTALS, *self.first_shape))
        """The chance that the first's next card busts it and leaves each sum face up."""
        for kind, halves in enumerate(_HALVES):
            chances = _normal(cards)[totals, firsts, kind] * (totals + halves > SEVEN_AND_A_HALF)
            self._busts[np.minimum(self._shows[1] + halves, TOTALS - 1), totals, firsts] += chances

    def real_first(self, draws: Floats) -> Floats:
        held = self._game.shown.hands
        real: Floats = draws[self._game.hands.totals[held], np.arange(held.shape[1]) % KING]
        return real

    def real_second(self, draws: Floats) -> Floats:
        real: Floats = draws[self._game.hands.totals][:, self._sums]
        return real

    def equilibria(self, worth: Floats, steps: int) -> tuple[Floats, Floats, Floats]:
        """For each case of the first's `worth`: both strategies, and the chance of each pair of endings."""
        worth = np.ascontiguousarray(np.moveaxis(worth, 0, -1))
        cases, over_bust = worth.shape[-1], worth[:, [BUST]] - worth
        first, second = Choice((*self.first_shape, cases)), Choice((*self.second_shape, cases))
        slips = self._first_ends(first.chance)[1]
        answers = self._second_ends(second.chance)[1]
        for step in range(1, steps + 1):
            by_ending = np.einsum("bsn,abn->asn", answers, worth)
            standing = np.zeros_like(first.chance)
            standing[self._held] = by_ending[self._shows]
            busting = np.tensordot(self._busts, by_ending[BUST], (0, 0))
            first.learn(step, _advantage(self._first_steps, first.chance, standing, busting))
            reach, ends = self._first_ends(first.chance)
            first.record(step, reach)

            standing = np.einsum("asn,abn->bsn", ends + slips / (10 * step**2), over_bust)
            second.learn(step, _advantage(self._second_steps, second.chance, standing, np.zeros_like(standing)))
            reach, answers = self._second_ends(second.chance)
            second.record(step, reach)
        draws = first.average().round(3), second.average().round(3)
        odds = np.einsum("asn,bsn->nab", self._first_ends(draws[0])[1], self._second_ends(draws[1])[1])
        return np.moveaxis(draws[0], -1, 0), np.moveaxis(draws[1], -1, 0), odds

    def _first_ends(self, draws: Floats) -> tuple[Floats, Floats]:
        """The chance of each node; and that of each ending with each sum face up."""
        draws = draws * _CAN_DRAW
        reach = _reach(self._first_steps, draws, self._dealt)
        ends = np.zeros((*self.second_shape, draws.shape[-1]))
        ends[self._shows] = (reach * (1 - draws))[self._held]
        ends[BUST] = np.tensordot(self._busts, reach * draws)
        return reach, ends

    def _second_ends(self, draws: Floats) -> tuple[Floats, Floats]:
        """The chance of each node, and of each ending, given each sum face up."""
        draws = draws * _CAN_DRAW
        draws[0] = 1
        reach = _reach(self._second_steps, draws, np.eye(TOTALS)[0][:, None, None])
        ends = reach * (1 - draws)
        ends[BUST] = 1 - ends.sum(axis=0)
        return reach, ends


def _normal(cards: Floats) -> Floats:
    chances: Floats = cards / np.maximum(cards.sum(axis=-1, keepdims=True), 1e-300)
    return chances


def _steps(cards: Floats) -> Floats:
    """The chance of going from each total to each other with one card, by what else the seat knows."""
    steps, chances = np.zeros((TOTALS, *cards.shape[:2])), _normal(cards)
    for kind, halves in enumerate(_HALVES):
        totals = np.arange(TOTALS - halves)
        steps[totals, totals + halves] = chances[totals, :, kind]
    return steps


def _reach(steps: Floats, draws: Floats, start: Floats) -> Floats:
    reach, onward = start + np.zeros_like(draws), np.zeros_like(draws)
    for total in range(TOTALS):
        reach[total] += np.einsum("tk,tkn->kn", steps[:total, total], onward[:total])
        onward[total] = reach[total] * draws[total]
    return reach


def _advantage(steps: Floats, draws: Floats, standing: Floats, busting: Floats) -> Floats:
    """What drawing gains over standing."""
    values, gains = standing.copy(), busting - standing
    for total in range(SEVEN_AND_A_HALF - 1, 0, -1):
        gains[total] += np.einsum("tk,tkn->kn", steps[total, total + 1 :], values[total + 1 :])
        values[total] += draws[total] * gains[total]
    return gains
