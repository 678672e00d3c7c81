"""The chance of winning the points game."""

from collections.abc import Sequence
from functools import cached_property, lru_cache

import numpy as np

from arena import cache
from arena.game.rules.arrays import Floats, Ints
from arena.game.rules.hands import SEVEN_AND_A_HALF, points_for
from arena.game.rules.options import Rules
from arena.game.solver.hands import ENDINGS
from arena.game.solver.wins.by_totals import TOTALS, ByTotals
from arena.game.solver.wins.showdown import BUST
from arena.game.solver.wins.table import Chances, Plan, Spot, Ways

_MOST_LEADS = 600
_DECIDED = 1e-6
"""A round that changes the chance by less is not solved."""
_CHAIN = 8
"""A longer chain of extra plays comes less than once in a million."""
_EQUILIBRIA = 120
"""At most, for each round. A lead that has none of its own borrows that of the nearest."""
_IS_EXACT = np.array([ending.is_exact for ending in ENDINGS])


class _PointsChances(Chances):
    def __init__(self, rules: Rules) -> None:
        hands = {"none": rules.rounds, "once": 2 * rules.rounds, "chain": rules.rounds + _CHAIN}[rules.extra_play]
        super().__init__(rules, 0.5, hands * rules.exact_points, _MOST_LEADS)
        self.thresholds = [(self.game.hands.totals < total).astype(float) for total in range(1, SEVEN_AND_A_HALF + 1)]
        """The best extra play is taken from among these."""
        self._threshold_endings = self._endings_of(self.thresholds)
        self._owed = lru_cache(maxsize=32)(self._with_extra_plays)

    @cached_property
    def points(self) -> Floats:
        return np.array([points_for(ending.total, self.rules) / 2 for ending in ENDINGS])

    def worth(self, round: int, is_dealer: bool, lead: float, bet: float) -> Floats:
        worth: Floats = self._worth(round, is_dealer, np.array([lead]))[0]
        return worth

    def extra_worth(self, round: int, is_dealer: bool, lead: float, rival_is_owed: bool) -> Floats:
        owed = self._owed(round, is_dealer)
        after, again = owed[0, int(rival_is_owed)], owed[(0, 1) if is_dealer else (1, int(rival_is_owed))]
        worth: Floats = self._after_extra_play(after, again, 1, np.array([lead]))[0]
        return worth

    def _worth(self, round: int, is_dealer: bool, leads: Floats) -> Floats:
        gains, places = self._gains
        after = (-gains if is_dealer else gains)[:, None] + leads
        by_owed = np.array(
            [[np.interp(after, self.leads, row) for row in rows] for rows in self._owed(round, is_dealer)]
        )
        worth: Floats = np.moveaxis(by_owed[1 * _IS_EXACT[:, None], 1 * _IS_EXACT, places], -1, 0)
        return worth

    @cached_property
    def _gains(self) -> tuple[Floats, Ints]:
        """What the first may gain on the second at the showdown, and which of those each pair of endings is."""
        gains, places = np.unique(self.points[:, None] - self.points, return_inverse=True)
        return gains, places.reshape(len(ENDINGS), len(ENDINGS))

    def _with_extra_plays(self, round: int, is_dealer: bool) -> Floats:
        """My chance after the showdown: by whether the first is owed an extra play, whether the second is, and lead."""
        owed = np.tile(self.table[round, int(not is_dealer)], (2, 2, 1))
        if self.rules.extra_play != "none":
            owed[0, 1] = self._before_extra_play(round, owed[0, 0], is_mine=is_dealer)
            owed[1] = [self._before_extra_play(round, after, is_mine=not is_dealer) for after in owed[0]]
        return owed

    def _before_extra_play(self, round: int, after: Floats, is_mine: bool) -> Floats:
        sign, plan, before = 1 if is_mine else -1, self._extra_plan(is_mine), after
        if plan is not None:
            ways, places = np.unique(plan.ways("extra_play", round, sign * self.leads), return_inverse=True)
            endings = self._endings_of([plan.extra_play[way] for way in ways])[places]
        for _ in range(_CHAIN if self.rules.extra_play == "chain" else 1):
            worth = self._after_extra_play(after, before, sign, self.leads)
            if plan is None:
                before = sign * (sign * self._threshold_endings @ worth.T).max(axis=0)
            else:
                before = (worth * endings).sum(axis=1)
        return before

    def _after_extra_play(self, after: Floats, again: Floats, sign: int, leads: Floats) -> Floats:
        """By lead and ending. `again` is my chance if that seat is owed yet another."""
        rows = [again if is_exact and self.rules.extra_play == "chain" else after for is_exact in _IS_EXACT]
        return np.array(
            [np.interp(leads + sign * x, self.leads, row) for x, row in zip(self.points, rows, strict=True)]
        ).T

    def _extra_plan(self, is_mine: bool) -> Plan | None:
        """None for a seat that plays best."""
        return None

    def _endings_of(self, ways: Sequence[Floats]) -> Floats:
        game = self.game
        stands = game.second_turn.stands(game.second_turn.legal(np.array(ways).T)).T
        endings: Floats = (stands * game.chances) @ np.eye(len(ENDINGS))[game.endings]
        endings[:, BUST] = 1 - endings.sum(axis=1)
        return endings


class PointsReply(_PointsChances):
    """The chances of a given plan, or of the best reply, against a given rival."""

    def __init__(self, rules: Rules, rival: Plan, mine: Plan | None) -> None:
        super().__init__(rules)
        self.rival, self._mine = rival, mine
        self._odds = lru_cache(maxsize=None)(self._odds_of)
        self._fill(self._before)

    def _extra_plan(self, is_mine: bool) -> Plan | None:
        return self._mine if is_mine else self.rival

    def _before(self, round: int, is_dealer: bool) -> Floats:
        game, worth = self.game, self._worth(round, is_dealer, self.leads)
        row, is_open = worth[:, BUST, BUST].copy(), np.ptp(worth, axis=(1, 2)) > _DECIDED
        worth, leads, values = worth[is_open], self.leads[is_open], np.zeros(is_open.sum())
        theirs = self.rival.ways("first" if is_dealer else "second", round, -leads)
        own = self._mine.ways("second" if is_dealer else "first", round, leads) if self._mine else 0 * theirs
        for their_way, own_way in np.unique([theirs, own], axis=1).T.tolist():
            cases = (theirs == their_way) & (own == own_way)
            if self._mine:
                values[cases] = np.tensordot(worth[cases], self._odds(is_dealer, own_way, their_way))
            elif is_dealer:
                values[cases] = game.second_values(self._rivals_ends(their_way), worth[cases])
            else:
                values[cases] = game.first_prospects(self._rivals_answers(their_way), worth[cases]).at_start.sum(axis=0)
        row[is_open] = values
        return row

    def _odds_of(self, is_dealer: bool, own_way: int, their_way: int) -> Floats:
        ends = self._rivals_ends(their_way) if is_dealer else self._ends(own_way, self._mine)
        answers = self._answers(own_way, self._mine) if is_dealer else self._rivals_answers(their_way)
        odds: Floats = self.game.odds(ends, answers).sum(axis=0)
        return odds


class BestPointsPlay(_PointsChances):
    """Equilibria of `ByTotals`, a smaller game. `options` then judges each decision on the real cards."""

    error = 0.005

    def __init__(self, rules: Rules) -> None:
        super().__init__(rules)
        self._small = small = ByTotals(self.game)
        key, count = f"whole game {rules!r}", (rules.rounds, _EQUILIBRIA)
        shapes = {
            "table": self.table.shape,
            "leads": count,
            "first": (*count, *small.first_shape),
            "second": (*count, *small.second_shape),
        }
        saved = cache.load(key, shapes)
        self._found = found = saved or {name: np.zeros(shape) for name, shape in shapes.items()}
        if saved is None:
            self._fill(self._before, is_symmetric=True)
            found["table"] = self.table
            cache.save(key, found)
        self.table = found["table"]
        first = Ways(rules.rounds * _EQUILIBRIA, lambda way: small.real_first(found["first"][divmod(way, _EQUILIBRIA)]))
        second = Ways(len(first), lambda way: small.real_second(found["second"][divmod(way, _EQUILIBRIA)]))
        self.rival = Plan(first, second, self.thresholds, choice=self._choose)

    def _before(self, round: int, is_dealer: bool) -> Floats:
        worth = self._worth(round, is_dealer, self.leads)[:, :TOTALS, :TOTALS]
        left = self.rules.rounds - round + 1  # Only late rounds call for much mixing, and differ from lead to lead.
        count, steps = max(16, _EQUILIBRIA // left), 20 + 100 // left
        weights = np.sqrt(worth.std(axis=(1, 2))).cumsum()  # Closer together where more is at stake.
        chosen = np.unique(weights.searchsorted((np.arange(count) + 0.5) / count * weights[-1]))
        first, second, odds = self._small.equilibria(worth[chosen], steps)
        for name, array in (("leads", self.leads[chosen]), ("first", first), ("second", second)):
            self._found[name][round - 1] = array.take(range(_EQUILIBRIA), axis=0, mode="clip")
        odds = odds.take(range(_EQUILIBRIA), axis=0, mode="clip")
        row: Floats = (worth * odds[self._nearest(round, self.leads)]).sum(axis=(1, 2))
        return row

    def _nearest(self, round: int, leads: Floats) -> Ints:
        solved = self._found["leads"][round - 1]
        nearest: Ints = ((solved[1:] + solved[:-1]) / 2).searchsorted(leads)
        return nearest

    def _choose(self, spot: Spot) -> Ints:
        if spot.role == "extra_play":  # A plan is not told who deals, which hardly matters here.
            owed = self._owed(spot.round, True)
            worth = self._after_extra_play(owed[0, 0], owed[0, 1], 1, spot.leads)
            best: Ints = (worth @ self._threshold_endings.T).argmax(axis=1)
            return best
        leads = spot.leads if spot.role == "first" else -spot.leads
        return (spot.round - 1) * _EQUILIBRIA + self._nearest(spot.round, leads)

    def _mixes(self) -> Plan:
        return self.rival
