"""One round at two seats, of either game, where each pair of endings may be worth anything.

The first seat knows its own cards. The second knows its own, and the first's face-up cards but not their order.
Every card that is dealt is missing from the deck.

A `worth` is what the round is worth to the seat that moves: by case, by the first's ending and by the second's.
"""

from functools import lru_cache

import numpy as np

from arena.game.rules.arrays import Floats, Ints
from arena.game.rules.options import Rules
from arena.game.solver.hands import ENDINGS, endings_of, face_up, live_hands, shown_cards
from arena.game.solver.lattice import EMPTY, SUPPLY, Kinds, Prospects, Turn

BUST = 0
"""Its place in `ENDINGS`."""
_NODES_AT_ONCE = 250_000
"""Few enough to stay in the processor's cache."""


class Showdown:
    """An end is one way in which the first's turn can stop: a node, a face-down card, and any card that busts it.

    The first's strategies go by node and face-down card. The second's go by hand and column.
    """

    def __init__(self, matta: str, show_exact: bool, hides_busts: bool) -> None:
        self.hands = hands = live_hands(matta)
        self.shown = shown = shown_cards(matta)
        self.face_up = face_up(matta, show_exact)
        self.endings = endings_of(hands.totals, hands.sizes)
        self.chances = hands.chances()
        free = hands.has_choice[shown.hands]
        self.first_turn = Turn(shown.lattice, free, np.zeros_like(free))
        self.second_turn = hands.turn(more_axes=1)
        self.columns: list[Kinds] = list(self.face_up.cards)
        """What the second may see. Where a bust stays hidden, that includes cards that no live hand shows."""
        self._bust_columns: dict[Kinds, int] = {}

        stands = (shown.hands != EMPTY).nonzero()
        left = hands.supply - hands.counts
        *busts, last = (free[..., None] & ((hands.after == EMPTY) & (left > 0))[shown.hands]).nonzero()
        self._stands, self._busts = stands, tuple(busts)
        held, before_bust = shown.hands[stands], shown.hands[self._busts]
        self._firsts = np.concatenate([stands[1], busts[1]])
        self._end_endings = np.concatenate([self.endings[held], np.full(len(last), BUST)])
        next_card = left[before_bust, last] / left[before_bust].sum(axis=1)
        self._end_chances = np.concatenate([self.chances[held], self.chances[before_bust] * next_card])

        # Only the ends that the second must answer have a column.
        gone = hands.counts[held]
        seen = self.face_up.by_node(np.indices((len(self.columns), 1, len(SUPPLY)))[0].astype(float))
        self._columns = seen[stands[0], 0, stands[1]].astype(np.intp)
        if hides_busts:
            gone = np.concatenate([gone, hands.counts[before_bust] + np.eye(len(SUPPLY), dtype=int)[last]])
            cards = [(*shown.lattice.cards[node], kind) for node, kind in zip(busts[0], last.tolist(), strict=True)]
            self._columns = np.concatenate([self._columns, [self._add_column(each) for each in cards]])
        self._joint = self._end_chances[: len(gone), None] * hands.chances(gone)

    def column(self, cards: Kinds, is_whole_hand: bool = False) -> int | None:
        found = self.face_up.find(cards, is_whole_hand)
        return self._bust_columns.get(tuple(sorted(cards))) if found is None else found

    def as_first(self, draws: Floats) -> Floats:
        """A strategy in the first's shape, from one by hand or one of `BankRound`."""
        by_node = draws[self.shown.hands] if draws.ndim == 1 else draws.reshape(self.shown.hands.shape)
        return self.first_turn.legal(by_node)

    def as_second(self, draws: Floats) -> Floats:
        shape = len(self.endings), len(self.columns)
        return np.broadcast_to(self.second_turn.legal(draws.reshape(len(draws), -1)), shape)

    def ends(self, first: Floats) -> Floats:
        """How often the first's strategy comes to each end."""
        reach = self.first_turn.reach(first)
        return np.concatenate([(reach * (1 - first))[self._stands], (reach * first)[self._busts]])

    def answers(self, second: Floats) -> Floats:
        """The chance of each end's cards, in one order, and then of each ending of the second's strategy."""
        stands = np.ascontiguousarray(self.second_turn.stands(second).T)
        answers = np.zeros((len(self._end_chances), len(ENDINGS)))
        answers[: len(self._joint)] = (self._joint * stands[self._columns]) @ np.eye(len(ENDINGS))[self.endings]
        answers[:, BUST] = self._end_chances - answers.sum(axis=1)
        return answers

    def odds(self, ends: Floats, answers: Floats) -> Floats:
        """The chance of each face-down card of the first's, with each pair of endings."""
        places = (self._firsts * len(ENDINGS) + self._end_endings)[:, None] * len(ENDINGS) + np.arange(len(ENDINGS))
        shape = len(SUPPLY), len(ENDINGS), len(ENDINGS)
        odds = np.bincount(places.ravel(), (ends[:, None] * answers).ravel(), int(np.prod(shape)))
        return np.asarray(odds, dtype=float).reshape(shape)

    def first_prospects(self, answers: Floats, worth: Floats) -> Prospects:
        """Best play by node, face-down card and case. Each value is multiplied by the chance of its cards."""
        shape, count = self.shown.hands.shape, len(self._stands[0])
        standing, busts = np.zeros((*shape, len(worth))), np.zeros((*shape, len(ENDINGS)))
        for ending in range(1, len(ENDINGS)):
            ends = np.flatnonzero(self._end_endings == ending)
            standing[self._stands[0][ends], self._stands[1][ends]] = answers[ends] @ worth[:, ending].T
        np.add.at(busts, self._busts, answers[count:])
        turn = Turn(self.shown.lattice, self.first_turn.free[..., None], self.first_turn.dealt[..., None])
        return turn.prospects(standing, busting=busts @ worth[:, BUST].T)

    def beliefs(self, ends: Floats, by_first: Floats | None = None) -> Floats:
        """The chance of each of the second's hands, in one order, with each column and each ending of the first's.

        `by_first` weighs the first's face-down cards.
        """
        weights = ends if by_first is None else ends * by_first[self._firsts]
        met = np.flatnonzero(weights[: len(self._joint)])
        beliefs = np.zeros((len(self.columns), len(ENDINGS), len(self.endings)))
        np.add.at(beliefs, (self._columns[met], self._end_endings[met]), weights[met, None] * self._joint[met])
        return beliefs.transpose(2, 0, 1)

    def belief(self, ends: Floats, column: int, by_first: Floats) -> Floats:
        """`beliefs` for just one column."""
        met = np.flatnonzero(self._columns == column)
        weights = ends[met] * by_first[self._firsts[met]]
        belief: Floats = (weights[:, None] * self._joint[met]).T @ np.eye(len(ENDINGS))[self._end_endings[met]]
        return belief[:, None]

    def second_prospects(self, beliefs: Floats, worth: Floats, draws: Floats | None = None) -> Prospects:
        """By hand, column and case, counted from what a bust is worth."""
        over_bust = (worth - worth[:, :, [BUST]]).T[self.endings]
        return self.hands.turn(more_axes=2).prospects(beliefs @ over_bust, draws)

    def second_values(self, ends: Floats, worth: Floats) -> Floats:
        """What the second's best reply is worth in each case."""
        beliefs = self.beliefs(ends)
        beliefs = np.ascontiguousarray(beliefs[:, beliefs[EMPTY].any(axis=1)])
        parts = np.array_split(worth, 1 + len(worth) * beliefs[..., 0].size // _NODES_AT_ONCE)
        gains = np.concatenate([self.second_prospects(beliefs, part).at_start.sum(axis=0) for part in parts])
        values: Floats = gains + worth[..., BUST] @ np.bincount(self._end_endings, ends * self._end_chances)
        return values

    def alone(self, worth: Floats, gone: Ints | None = None, draws: Floats | None = None) -> Prospects:
        """A hand whose own ending is all that matters. The values are not multiplied by chances."""
        chances = self.hands.chances(gone)
        found = self.hands.turn().prospects(chances * (worth[self.endings] - worth[BUST]), draws)
        standing, drawing = (
            each / np.maximum(chances, 1e-300) + worth[BUST] for each in (found.standing, found.drawing)
        )
        return Prospects(standing, drawing, found.draws)

    def _add_column(self, cards: Kinds) -> int:
        if (column := self.column(cards)) is None:
            column = self._bust_columns[tuple(sorted(cards))] = len(self.columns)
            self.columns.append(cards)
        return column


def showdown(rules: Rules) -> Showdown:
    return _showdown(rules.matta, rules.show_exact, not rules.facts.has_bank)


_showdown = lru_cache(maxsize=4)(Showdown)
