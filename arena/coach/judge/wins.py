"""The judge of a game for wins at two seats, by the solver's table of winning chances."""

from functools import cache, cached_property

import numpy as np

from arena.coach.judge.judge import Judge
from arena.coach.judge.play import Finder, Play
from arena.coach.judge.rollouts import Horizon
from arena.game.moves import HIT, STAND
from arena.game.packer import pack_views
from arena.game.rules.arrays import Floats, Ints
from arena.game.rules.hands import SEVEN_AND_A_HALF
from arena.game.rules.options import Rules
from arena.game.rules.table import Table
from arena.game.solver.lattice import KIND_HALVES, kinds_of
from arena.game.solver.wins import Chances, Options, best_play
from arena.game.solver.wins.table import Part
from arena.game.steps import BETS, DEALT, Decisions, Steps, face_up_totals
from arena.game.view import Setting, views

_MOST_BETS = 100
_PARTS: tuple[Part, ...] = ("first", "second", "extra_play")


class WinsPlay(Play):
    """Best play for the win."""

    def __init__(self, rules: Rules) -> None:
        self._rules, self._plan, self._game = rules, best_play(rules).rival, best_play(rules).game
        game, self._kinds = self._game, kinds_of(rules.matta)
        self._hands = Finder(rules.matta, game.hands.lattice.cards)
        self._nodes = Finder(rules.matta, game.shown.lattice.cards)
        self._columns = Finder(rules.matta, game.face_up.cards, game.face_up.is_whole_hand)
        self._way = cache(self._draws)
        self._best_bets: dict[tuple[int, int], Ints] = {}

    def hit_chances(self, table: Table, hands: Ints) -> Floats:
        rows, chances = hands // 2, np.empty(len(hands))
        parts = np.where(table.is_extra_play[rows], 2, hands % 2 == table.dealers[rows])
        spots = table.rounds[rows] * len(_PARTS) + parts
        for spot in np.unique(spots).tolist():
            (round, part), its = divmod(spot, len(_PARTS)), np.flatnonzero(spots == spot)
            own, role = hands[its], _PARTS[part]
            leads = (table.scores[own] - table.scores[own ^ 1]) / self._rules.units
            ways = self._plan.ways(role, round, leads, (table.bets[own] + table.bets[own ^ 1]).astype(float))
            places = self._places(table, own, role)
            for way in np.unique(ways).tolist():
                chosen = ways == way
                chances[its[chosen]] = self._way(role, way)[tuple(each[chosen] for each in places)]
        return chances

    def bets(self, table: Table, hands: Ints, tosses: Floats) -> Ints:
        assert self._plan.bets is not None
        spots = np.stack([table.rounds[hands // 2], table.scores[hands] - table.scores[hands ^ 1]], axis=1)
        distinct, which = np.unique(spots, axis=0, return_inverse=True)
        keys = [(round, lead) for round, lead in distinct.tolist()]
        for round in {key[0] for key in keys}:
            if new := [key for key in keys if key[0] == round and key not in self._best_bets]:
                found = self._plan.bets(round, np.array([float(lead) for _, lead in new]))
                self._best_bets.update(zip(new, found[..., 0].astype(int), strict=True))
        first = self._kinds[table.first_cards[hands]] if self._rules.bet_after_first_card else 0
        bets: Ints = np.array([self._best_bets[key] for key in keys])[which.ravel(), first]
        return bets

    def _places(self, table: Table, hands: Ints, role: Part) -> tuple[Ints, ...]:
        if role == "first":
            return self._nodes.drawn(table, hands), self._kinds[table.first_cards[hands]]
        if role == "extra_play":
            return (self._hands.whole(table, hands),)
        if self._rules.facts.has_bank:
            return self._hands.whole(table, hands), self._columns.as_seen(table, hands ^ 1)
        return table.totals[hands], face_up_totals(table, hands ^ 1)

    def _draws(self, role: Part, way: int) -> Floats:
        """In the points game the second's ways are hundreds, and go by totals alone, so only those are kept."""
        game, draws = self._game, getattr(self._plan, role)[way]
        if role != "second":
            return game.as_first(draws) if role == "first" else np.asarray(draws)
        return game.as_second(draws) if self._rules.facts.has_bank else np.asarray(draws[self._by_totals])

    @cached_property
    def _by_totals(self) -> tuple[Ints, ...]:
        """A hand of each total, and a column of each sum of face-up cards."""
        sums = np.array([sum(KIND_HALVES[kind] for kind in cards) for cards in self._game.columns])
        totals = np.arange(SEVEN_AND_A_HALF + 1)[:, None]
        return np.ix_((self._game.hands.totals == totals).argmax(axis=1), (sums == totals).argmax(axis=1))


class WinsJudge(Judge):
    """Moves are judged by `chances`: a best reply to some rival, or else best play."""

    def __init__(self, rules: Rules, play: Play, chances: Chances | None = None) -> None:
        super().__init__(rules, "wins", play)
        self.is_exact = True
        self._best = best_play(rules)
        self._chances = chances or self._best

    @cached_property
    def horizon(self) -> Horizon:
        def horizon(played: Ints, dealers: Ints, scores: Ints) -> Floats:
            leads, chances = (scores[:, 0] - scores[:, 1]) / self.rules.units, np.empty(len(played))
            spots = 2 * played + (dealers == 0)
            for spot in np.unique(spots).tolist():
                its = spots == spot
                chances[its] = np.interp(leads[its], self._best.leads, self._best.table[divmod(spot, 2)])
            return np.stack([chances, 1 - chances], axis=1)

        return horizon

    def all_bets(self, decisions: Decisions) -> Ints:
        bets = np.unique(np.linspace(self.rules.min_bet, self.rules.max_bet, _MOST_BETS + 1).round().astype(int))
        legal: Ints = np.minimum(bets, decisions.table.most_bet(decisions.hands)[:, None])
        return legal

    def gains(self, steps: Steps, rows: Ints, moves: Ints, hands: int) -> tuple[Floats, Floats]:
        decisions, at = steps.decisions.take(rows), steps.decided[rows]
        table, are_bets = decisions.table, steps.kinds[at[0]] == BETS
        alike = np.stack([table.rounds, table.scores[decisions.hands], table.first_cards[decisions.hands]], axis=1)
        _, firsts, which = np.unique(alike if are_bets else at, axis=0, return_index=True, return_inverse=True)
        gains, errors = np.zeros((2, *moves.shape))
        for number, first in enumerate(firsts.tolist()):
            its, options = np.flatnonzero(which.ravel() == number), self._options(decisions, first)
            values = options.values if are_bets else {0: options.values[STAND], 1: options.values[HIT]}
            known = np.array([*values], dtype=float), [*values.values()]
            gains[its] = np.interp(moves[its], *known) - np.interp(steps.values[at[its], None], *known)
            errors[its] = options.error
        return gains, errors

    def rough_gains(self, steps: Steps, rows: Ints, moves: Ints, hands: int) -> Floats:
        """The solver takes milliseconds for each choice, while most bets are alike."""
        if steps.kinds[steps.decided[rows[0]]] == BETS:
            return self.gains(steps, rows, moves, hands)[0]
        return self.rolled_out(steps, rows, moves, hands, guesses=False)[0]

    def outlook(self, steps: Steps, hands: int) -> tuple[Floats, Floats, Floats]:
        """No one has seen the dealer's face-down card before its turn, so that is when it moves the result."""
        count, rules = len(steps.kinds), self.rules
        chances, luck = np.zeros(count + 1), np.zeros(count)
        leads = np.append(-np.diff(steps.scores[0], axis=1), -np.diff(steps.results[0])) / rules.units
        deals = np.append(steps.dealers[0] == 0, False)
        starts = [self._best.at(number + 1, leads[number], bool(deals[number])) for number in range(rules.rounds + 1)]
        chances[0] = starts[0]
        for number in np.unique(steps.rounds).tolist():
            its = np.flatnonzero(steps.rounds == number)
            turns, bet = _turns(steps, its), int(steps.values[its][steps.kinds[its] == BETS].sum())
            first, second, *extra = ([int(card) for card in steps.values[turn]] for turn in turns)
            is_second = [bool(steps.seats[turn[0]] == steps.dealers[0, number - 1]) for turn in turns[2:]]
            plays = list(zip(is_second, extra, strict=True))
            drawn = self._best.cards(number, leads[number - 1], bool(deals[number - 1]), bet, first, second, plays)
            by_step = dict(zip([step for turn in turns for step in turn], drawn, strict=True))
            luck[list(by_step)] = [each.after - each.before for each in drawn]
            face_down, coming = by_step.pop(turns[1][0]), starts[number]
            dealers_moves = its[(steps.seats[its] == steps.seats[turns[1][0]]) & (its > turns[1][0])]
            for step in its[::-1].tolist():  # A move leads to the chance before the next card.
                card = by_step.get(step)
                chances[step + 1], coming = (card.after, card.before) if card else (coming, coming)
                if dealers_moves.size and step == dealers_moves[0]:
                    coming = face_down.before
            chances[its[-1] + 1] = starts[number]
        return np.stack([chances, 1 - chances], axis=1), luck * (1 - 2 * steps.seats), np.zeros(count)

    def _options(self, decisions: Decisions, row: int) -> Options:
        packed = pack_views(decisions.table, "play", int(decisions.seats[row]), np.array([row]), np.array([0]))
        options = self._chances.options(next(views(Setting(self.rules, "wins"), packed)))
        assert options is not None
        return options


def _turns(steps: Steps, of_round: Ints) -> list[list[int]]:
    """The steps of each hand's cards: the first seat's, the dealer's, and then each extra play's."""
    turns: list[list[int]] = []
    latest: dict[int, list[int]] = {}
    for step in of_round[steps.kinds[of_round] < BETS].tolist():
        seat = int(steps.seats[step])
        if steps.kinds[step] == DEALT:
            latest[seat] = []
            turns.append(latest[seat])
        latest[seat].append(step)
    return turns
