"""The chance of winning the bank game.

A round has only a few outcomes: what the player gains per chip, and whether the bank passes. How to draw depends only
on what those are worth against one another, whatever the lead and the bet. That is the round's shape: the worth of
each outcome, from 0 for the worst to 1 for the best. So a few hundred shapes are solved, for millions of situations.
"""

from abc import abstractmethod
from dataclasses import replace
from itertools import product

import numpy as np

from arena import cache
from arena.game.rules.arrays import Floats, Ints
from arena.game.rules.hands import Hand, largest_payoff, payoff
from arena.game.rules.options import Rules
from arena.game.solver.bank import BankRound, bank_round
from arena.game.solver.equilibrium import find_equilibrium
from arena.game.solver.hands import ENDINGS, endings_of
from arena.game.solver.lattice import SUPPLY, Kinds
from arena.game.solver.wins.table import ROUNDING, Chances, Options, Plan, Spot, Ways

_MOST_BETS = 100
_LEADS_TIMES_ROUNDS = 80_000
_MOST_LEADS = 4000
_BY_SCORE = 1e-11
"""Where every outcome is worth the same, play for chips."""
_STEPS = 960
"""Of learning, for all the equilibria together."""
_CASES = (2**22, 2**18, 2**22)
"""Room for the rival's ways, for what its bets tell, and for my own ways or shapes."""
_VALUES_AT_ONCE = 200_000


def level_round(rules: Rules) -> BankRound:
    """The round in whose shapes a plan's ways may be."""
    return bank_round(replace(rules, bet_after_first_card=False))


class _BankChances(Chances):
    """Bets go by lead, by the player's first card if it has seen that, and by the bets on offer or sampled."""

    _is_reply: bool
    """Whether my draws are the best reply to the rival's."""

    def __init__(self, rules: Rules) -> None:
        most = min(rules.max_bet, rules.chips * (1 + largest_payoff(rules)) ** rules.rounds)
        self._swing = 2 * most * largest_payoff(rules)
        super().__init__(rules, 2, rules.rounds * self._swing, min(_MOST_LEADS, _LEADS_TIMES_ROUNDS // rules.rounds))
        self._sizes = np.unique(np.linspace(rules.min_bet, most, _MOST_BETS + 1).round())
        if len(self._sizes) <= most - rules.min_bet:
            self._sizes = np.union1d(self._sizes, np.geomspace(rules.min_bet, most, _MOST_BETS // 4).round())
            self.has_every_lead = False
        pairs = [[payoff(player, bank, rules), _passes(player, bank, rules)] for player in ENDINGS for bank in ENDINGS]
        self._outcomes, places = np.unique(pairs, axis=0, return_inverse=True)
        self._outcome_of = places.reshape(len(ENDINGS), len(ENDINGS))
        self._grain = {2: 1, 3: 32, 4: 16, 5: 8, 6: 6}.get(len(self._outcomes), 4)
        self._groups = len(SUPPLY) if rules.bet_after_first_card else 1
        self._known: dict[tuple[bool, int], Floats] = {}
        """The odds of each group and outcome, for the situations that `_values` has met."""

    def worth(self, round: int, is_dealer: bool, lead: float, bet: float) -> Floats:
        worth: Floats = self._after(round, is_dealer, np.array(lead), np.array(bet))[self._outcome_of]
        return worth

    def best_bets(self, round: int, leads: Floats) -> Floats:
        """By lead and first card. Of those that are as good, the least."""
        bets = self._on_offer(leads)
        values = self._values(round, False, leads, bets)
        best = (values >= values.max(axis=-1, keepdims=True) - ROUNDING / 10).argmax(axis=-1, keepdims=True)
        return np.take_along_axis(np.broadcast_to(bets, values.shape), best, axis=-1)

    def bet_options(self, round: int, lead: float, kinds: Kinds) -> Options | None:
        if self.rules.chips + lead / 2 < self.rules.min_bet:
            return None
        leads = np.array([lead])
        bets = np.unique(self._on_offer(leads))
        by_group = self._values(round, False, leads, bets[None, None])[0]
        values = by_group.sum(axis=0)
        if self._groups > 1 and kinds:
            values = by_group[kinds[0]] * SUPPLY.sum() / self.game.hands.supply[kinds[0]]
        best = bets[(values >= values.max() - ROUNDING / 10).argmax()]
        error = ROUNDING + (self.error + 1e-3) / 4 * float(np.ptp(self._after(round, False, leads, bets[-1:])))
        return Options(dict(zip(bets.astype(int).tolist(), values.tolist(), strict=True)), int(best), None, error)

    def _before(self, round: int, is_dealer: bool, bettor: Plan | None) -> Floats:
        """A row of the table. Without a `bettor`, I bet best."""
        rules, sign = self.rules, -1 if is_dealer else 1
        row: Floats = self.table[round, int(is_dealer ^ (rules.bank_passes == "each_round"))].copy()
        is_open = np.abs(self.leads) <= (rules.rounds - round + 1) * self._swing
        is_open &= rules.chips + sign * self.leads / 2 >= rules.min_bet
        leads = self.leads[is_open]
        if bettor is None:
            row[is_open] = self._values(round, is_dealer, leads, self._on_offer(leads)).max(axis=-1).sum(axis=-1)
        else:
            bets = self._bets_of(bettor, round, sign * leads)
            row[is_open] = self._values(round, is_dealer, leads, bets).mean(axis=-1).sum(axis=-1)
        return row

    def _on_offer(self, leads: Floats) -> Floats:
        return self._legal(self._sizes, leads)

    def _legal(self, bets: Floats, leads: Floats) -> Floats:
        held = np.floor(self.rules.chips + leads[:, None, None] / 2)
        legal: Floats = np.maximum(np.minimum(bets, np.minimum(held, self.rules.max_bet)), self.rules.min_bet)
        return legal

    def _bets_of(self, plan: Plan, round: int, leads: Floats) -> Floats:
        bets = np.zeros(len(leads)) if plan.bets is None else np.asarray(plan.bets(round, leads), dtype=float)
        if bets.ndim == 1 or self._groups == 1:
            bets = bets.reshape(len(leads), 1, -1)
        return self._legal(bets, leads)

    def _after(self, round: int, is_dealer: bool, leads: Floats, bets: Floats) -> Floats:
        """My chance after each outcome."""
        swing, rows = -2 * bets if is_dealer else 2 * bets, self.table[round]
        chances = [
            np.interp(leads + gain * swing, self.leads, rows[is_dealer ^ passes]) for gain, passes in self._outcomes
        ]
        return np.stack(chances, axis=-1)

    def _shapes(self, after: Floats, is_dealer: bool) -> Ints:
        """Each shape as one number."""
        worth = np.moveaxis(after, -1, 0)
        nudges = (-_BY_SCORE if is_dealer else _BY_SCORE) * self._outcomes[:, 0]
        worth = np.array([each + nudge for each, nudge in zip(worth, nudges, strict=True)])
        worth -= worth.min(axis=0)
        digits = np.rint(worth * (self._grain / np.maximum(worth.max(axis=0), 1e-300))).astype(np.intp)
        return np.asarray(np.ravel_multi_index(tuple(digits), self._shape_digits))

    @property
    def _shape_digits(self) -> tuple[int, ...]:
        return (self._grain + 1,) * len(self._outcomes)

    def _worth_of(self, shape: int) -> Floats:
        return np.array(np.unravel_index(shape, self._shape_digits)) / self._grain

    def _values(self, round: int, is_dealer: bool, leads: Floats, bets: Floats) -> Floats:
        """My chance at each bet, times the chance of its group of first cards."""
        leads = leads[:, None, None]
        after = self._after(round, is_dealer, leads, bets)
        cases, places = np.unique(self._cases(round, is_dealer, leads, bets, after), return_inverse=True)
        for case in cases.tolist():
            if (is_dealer, case) not in self._known:
                self._known[is_dealer, case] = self._odds(is_dealer, case)
        odds = np.array([self._known[is_dealer, case] for case in cases.tolist()])
        places = places.reshape(len(leads), -1, bets.shape[-1])
        if self._is_reply and (self._groups == 1 or not is_dealer):
            return _best_of(odds, cases // _CASES[-1], places, after)
        values: Floats = np.einsum("...k,...k", odds[places, np.arange(self._groups)[:, None]], after)
        return values

    def _cases(self, round: int, is_dealer: bool, leads: Floats, bets: Floats, after: Floats) -> Ints:
        """A number for each situation, which says all that `_odds` needs."""
        return self._shapes(after, is_dealer)

    @abstractmethod
    def _odds(self, is_dealer: bool, case: int) -> Floats:
        """The chance of each group of first cards with each outcome."""

    def _best_player(self, answers: Floats, shape: int) -> Floats:
        return self.game.first_prospects(answers, self._worth_of(shape)[self._outcome_of][None]).draws[..., 0]

    def _by_outcome(self, ends: Floats, answers: Floats) -> Floats:
        odds: Floats = np.tensordot(self.game.odds(ends, answers), np.eye(len(self._outcomes))[self._outcome_of])
        return odds if self._groups > 1 else odds.sum(axis=0, keepdims=True)

    def _told_by_bet(self, round: int, lead: float, bet: float) -> Floats:
        if self._groups == 1:
            return np.ones(len(SUPPLY))
        bets = self._bets_of(self.rival, round, np.array([-lead]))[0]
        slack = (self._sizes[-1] - self._sizes[0]) / 3 if self.error else 0
        told: Floats = (np.abs(bets - bet) <= slack).mean(axis=-1) + np.full(len(SUPPLY), 1e-6 + self.error)
        return told


class BankReply(_BankChances):
    """The chances of a given plan, or of the best reply, against a given rival."""

    def __init__(self, rules: Rules, rival: Plan, mine: Plan | None) -> None:
        super().__init__(rules)
        self.rival, self._mine, self._is_reply = rival, mine, mine is None
        self._tells: dict[tuple[float, ...], int] = {(1.0,) * len(SUPPLY): 0}
        """The ways in which a bet has weighed the rival's first cards, numbered."""
        self._beliefs: dict[tuple[int, int], Floats] = {}
        own_bets = mine if mine and mine.bets else None
        self._fill(lambda round, is_dealer: self._before(round, is_dealer, rival if is_dealer else own_bets))
        self._beliefs.clear()

    def _cases(self, round: int, is_dealer: bool, leads: Floats, bets: Floats, after: Floats) -> Ints:
        theirs = self.rival.ways("first" if is_dealer else "second", round, -leads, bets)
        if self._mine is not None:
            own = self._mine.ways("second" if is_dealer else "first", round, leads, bets)
        else:
            own = self._shapes(after, is_dealer)
        tells = self._number_tells(bets) if is_dealer and self._mine is None and bets.shape[1] > 1 else 0
        return np.asarray(np.ravel_multi_index((theirs, tells, own), _CASES))

    def _number_tells(self, bets: Floats) -> Ints:
        rows, places = np.unique(bets, axis=0, return_inverse=True)
        numbers = np.zeros(rows.shape, dtype=np.intp)
        for row, its in zip(rows, numbers, strict=True):
            for bet in np.unique(row):
                its[row == bet] = self._tells.setdefault(tuple((row == bet).mean(axis=1).tolist()), len(self._tells))
        return numbers[places.ravel()]

    def _odds(self, is_dealer: bool, case: int) -> Floats:
        theirs, tell, own = map(int, np.unravel_index(case, _CASES))
        game, mine = self.game, self._mine
        if not is_dealer:
            answers = self._rivals_answers(theirs)
            ends = self._ends(own, mine) if mine else game.ends(self._best_player(answers, own))
            return self._by_outcome(ends, answers)
        ends = self._rivals_ends(theirs)
        if mine or self.rules.bank_stands_at is not None:
            return self._by_outcome(ends, self._answers(own, mine))
        if (theirs, tell) not in self._beliefs:
            self._beliefs = {(theirs, tell): np.ascontiguousarray(game.beliefs(ends, np.array([*self._tells][tell])))}
        best = game.second_prospects(self._beliefs[theirs, tell], self._worth_of(own)[self._outcome_of][None])
        return self._by_outcome(ends, game.answers(best.draws[..., 0]))


class BestBankPlay(_BankChances):
    """Against a fixed bank, the player's best reply. Against a free one, the best of a few equilibria.

    Those are for the shapes that matter most. In any other, each seat plays the one whose worst case is best.
    Their bank reads nothing into a bet, so they are only rough where the bet follows the first card.
    """

    def __init__(self, rules: Rules) -> None:
        super().__init__(rules)
        self._is_free = rules.bank_stands_at is None
        self._is_reply = not self._is_free
        count = {2: 1, 3: 6}.get(len(self._outcomes), 8) if self._is_free else 0
        if self._is_free:
            self.error = 0.05 if rules.bet_after_first_card and len(self._sizes) > 1 else 0.005
        key, game = f"whole game {rules!r}", self.game
        shapes = {
            "table": self.table.shape,
            "players": (count, *game.shown.hands.shape),
            "banks": (count, len(game.endings), len(game.columns)),
        }
        if (saved := cache.load(key, shapes)) is not None:
            self._adopt(saved["players"], saved["banks"])
            self.table = saved["table"]
            return
        players, banks = np.zeros(shapes["players"]), np.zeros(shapes["banks"])
        if self._is_free:
            self._find_equilibria(players, banks)
        self._solve(players, banks)
        cache.save(key, {"table": self.table, "players": players, "banks": banks})

    def _adopt(self, players: Floats, banks: Floats) -> None:
        replies = Ways(_CASES[0], lambda shape: self._best_player(self._rivals_answers(0), shape))
        self.rival = Plan(list(players) or replies, list(banks), bets=self.best_bets, choice=self._choose)
        self._known.clear()
        self._rivals_ends.cache_clear()
        self._rivals_answers.cache_clear()
        pairs = [
            [self._by_outcome(self._rivals_ends(player), self._rivals_answers(bank)) for bank in range(len(banks))]
            for player in range(len(players))
        ]
        self._pairs = np.array(pairs)
        """The odds when each player meets each bank."""

    def _solve(self, players: Floats, banks: Floats) -> None:
        self._adopt(players, banks)
        self._fill(lambda round, is_dealer: self._before(round, is_dealer, None), is_symmetric=True)

    def _find_equilibria(self, players: Floats, banks: Floats) -> None:
        """The first is for chips. A table made with that alone shows which other shapes come up."""
        steps = min(400, _STEPS // len(players))
        by_score = self._outcomes[:, 0] - self._outcomes[:, 0].min()
        chosen = [by_score / by_score.max()]
        players[:], banks[:] = self._equilibrium(chosen[0], steps)
        self._solve(players[:1], banks[:1])
        shapes, stakes = self._shapes_met()
        for number in range(1, len(players)):
            misfit = np.min([((shapes - each) ** 2).sum(axis=1) for each in chosen], axis=0)
            gains = [stakes @ np.maximum(misfit - ((shapes - each) ** 2).sum(axis=1), 0) for each in shapes]
            if max(gains) > 0:
                chosen.append(shapes[np.argmax(gains)])
                players[number], banks[number] = self._equilibrium(chosen[-1], steps)

    def _shapes_met(self) -> tuple[Floats, Floats]:
        """The shapes at the best bets of the last rounds, and how much rides on each."""
        shapes, stakes = [], []
        for left in range(min(4, self.rules.rounds)):
            round, leads = self.rules.rounds - left, self.leads[np.abs(self.leads) <= (left + 1) * self._swing]
            after = self._after(round, False, leads[:, None, None], self.best_bets(round, leads))
            shapes.append(self._shapes(after, is_dealer=False).ravel())
            stakes.append(np.ptp(after, axis=-1).ravel())
        distinct, places = np.unique(np.concatenate(shapes), return_inverse=True)
        weights = np.asarray(np.bincount(places, np.concatenate(stakes)), dtype=float)
        return np.array([self._worth_of(shape) for shape in distinct]), weights

    def _equilibrium(self, shape: Floats, steps: int) -> tuple[Floats, Floats]:
        def worth(player: Hand, bank: Hand, rules: Rules) -> float:
            endings = endings_of(np.array([player.total, bank.total]), np.array([player.size, bank.size]))
            return float(shape[self._outcome_of[tuple(endings)]])

        player, bank = find_equilibrium(BankRound(level_round(self.rules).rules, worth), steps)
        return player.draws[:, 0], bank[:, 0]

    def _safest(self, shape: int) -> tuple[int, int]:
        """The player's way and the bank's."""
        values = self._pairs.sum(axis=2) @ self._worth_of(shape)
        return int(values.min(axis=1).argmax()), int(values.max(axis=0).argmin())

    def _choose(self, spot: Spot) -> Ints:
        """Against a fixed bank, the number of the player's way is its shape."""
        is_bank = spot.role == "second"
        if is_bank and not self._is_free:
            return np.zeros(len(spot.leads), dtype=np.intp)
        after = self._after(spot.round, False, -spot.leads if is_bank else spot.leads, spot.bets)
        shapes, places = np.unique(self._shapes(after, is_dealer=False), return_inverse=True)
        return np.array([self._safest(shape)[is_bank] if self._is_free else shape for shape in shapes])[places]

    def _odds(self, is_dealer: bool, case: int) -> Floats:
        if not self._is_free:
            return self._by_outcome(self._ends(case), self._rivals_answers(0))
        odds: Floats = self._pairs[self._safest(case)]
        return odds

    def _mixes(self) -> Plan:
        return self.rival


def _best_of(odds: Floats, rivals: Ints, places: Ints, after: Floats) -> Floats:
    """Each situation takes the best of all the replies that were found to its rival's way, not just its own shape's."""
    values = np.empty((len(places), odds.shape[1], places.shape[-1]))
    after = np.broadcast_to(after, (*values.shape, odds.shape[-1]))
    rival_at = np.broadcast_to(rivals[places], values.shape)
    for rival, group in product(np.unique(rivals), range(odds.shape[1])):
        replies = np.unique(odds[rivals == rival, group].round(12), axis=0)
        is_met = rival_at[:, group] == rival
        worth = after[:, group][is_met]
        parts = np.array_split(worth, 1 + len(worth) * len(replies) // _VALUES_AT_ONCE)
        values[:, group][is_met] = np.concatenate([(replies @ part.T).max(axis=0) for part in parts])
    return values


def _passes(player: Hand, bank: Hand, rules: Rules) -> bool:
    if rules.bank_passes == "on_reale":
        return player.is_reale and not bank.is_reale
    if rules.bank_passes == "on_exact":
        return player.is_exact and not bank.is_exact
    return rules.bank_passes == "each_round"
