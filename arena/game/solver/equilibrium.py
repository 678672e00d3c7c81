"""Best play for a round of the bank game: computed once for each set of rules, then kept.

With a free bank it is an equilibrium, found by discounted counterfactual regret minimisation.

This is the variant of CFR+ from Brown and Sandholm, "Solving Imperfect-Information Games via
Discounted Regret Minimization" (AAAI 2019). Here it gets about ten times as close in the same time.
"""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from arena import cache
from arena.game.rules.arrays import Floats
from arena.game.rules.options import Rules
from arena.game.solver.bank import BankRound, PlayerStrategy, bank_round

_STEPS = 400
_MOST_STEPS = 1000
_CLOSE_ENOUGH = 1e-4
"""Extreme house rules get more steps, until the gap is this small."""
_DIGITS = 3
_TRACE = 1e-9


@dataclass(frozen=True, eq=False)
class Solution:
    """An equilibrium; or, if the bank is fixed, that bank and the best reply to it."""

    game: BankRound
    player: PlayerStrategy
    bank: Floats

    @property
    def value(self) -> float:
        """The player's gain per chip bet."""
        return self.game.value(self.player, self.bank)

    @property
    def exploitability(self) -> float:
        """What the best rival wins a round, per chip bet, if each is the bank half of the time."""
        return self.game.gap(self.player, self.bank) / 2

    @property
    def exploitability_with_order(self) -> float:
        """The same for a rival that also reads the order of the face-up cards."""
        game, player = self.game, self.player
        if game.rules.bank_stands_at is not None:
            return self.exploitability
        more = game.gain(player, game.best_bank(player)) - game.gain_if_bank_reads_order(player)
        return self.exploitability + max(0.0, more) / game.mean_stake(player) / 2


def solve_bank(rules: Rules) -> Solution:
    """The first call for rules with a free bank takes some seconds."""
    return _solve(bank_round(rules))


@lru_cache(maxsize=4)
def _solve(game: BankRound) -> Solution:
    if game.rules.bank_stands_at is not None:
        bank = game.bank_standing_at(game.rules.bank_stands_at)
        return Solution(game, game.best_player(bank), bank)
    key = repr(game.rules)
    shapes = {"stakes": game.player_shape[1:], "draws": game.player_shape, "bank": game.bank_shape}
    if (saved := cache.load(key, shapes)) is not None:
        return Solution(game, PlayerStrategy(saved["stakes"], saved["draws"]), saved["bank"])
    player, bank = find_equilibrium(game)
    cache.save(key, {"stakes": player.stakes, "draws": player.draws, "bank": bank})
    return Solution(game, player, bank)


def find_equilibrium(game: BankRound, steps: int | None = None) -> tuple[PlayerStrategy, Floats]:
    """In just so many `steps`, or else in as many as it takes to come close."""
    raises, player = Choice(game.first_chances.shape), Choice(game.player_shape)
    free = np.flatnonzero(game.bank_turn.free)  # The bank's arrays are the large ones, and half its hands are 7½.
    bank = Choice((len(free), *game.bank_shape[1:]))
    bank_draws = game.bank_turn.legal(np.full(game.bank_shape, 0.5))
    stands = game.bank_turn.stands(bank_draws)
    step = 0
    while True:
        step += 1
        standing = game.player_standing(stands)
        prospects = game.player_turn.prospects(standing, game.player_turn.legal(player.chance))
        gains = game.gains_by_first_card(prospects) * game.bets[:, None]
        raises.learn(step, gains[-1] - gains[0])
        raises.record(step, 1.0)
        player.learn(step, prospects.drawing - prospects.standing)
        draws = game.player_turn.legal(player.chance)
        reach = game.player_turn.reach(draws, game.stakes(raises.chance))
        player.record(step, reach)
        stands = reach * (1 - draws) + game.slips / step**2

        standing = game.bank_standing(stands)
        bank.learn(step, game.bank_turn.prospects(standing, bank_draws).drawing[free] - standing[free])
        bank_draws[free] = bank.chance
        reach = game.bank_turn.reach(bank_draws)
        bank.record(step, reach[free])
        stands = reach * (1 - bank_draws)

        if step == steps or (steps is None and step >= _STEPS and step % 100 == 0):
            average = bank_draws.copy()
            average[free] = bank.average()
            found = _tidy(game, raises.average(), player.average(), average)
            if step in (steps, _MOST_STEPS) or game.gap(*found) < _CLOSE_ENOUGH:
                return found


class Choice:
    """Learns many choices between two moves at once. `chance` is that of the second move."""

    def __init__(self, shape: tuple[int, ...]) -> None:
        self.chance = np.full(shape, 0.5)
        self._regrets = np.zeros((2, *shape))
        self._met = np.zeros(shape)
        self._taken = np.zeros(shape)

    def learn(self, step: int, advantage: Floats) -> None:
        """`advantage` is what the second move gains over the first."""
        self._regrets[0] -= self.chance * advantage
        self._regrets[1] += (1 - self.chance) * advantage
        weight = step * math.sqrt(step)  # Unlike a power, a root is rounded alike on every machine.
        # A positive regret keeps that share, and a negative one half. Either way it is the greater of the two.
        np.maximum(self._regrets * (weight / (weight + 1)), self._regrets * 0.5, out=self._regrets)
        first, second = np.maximum(self._regrets, 0)
        both = first + second
        np.divide(second, both, out=self.chance, where=both > 0)

    def record(self, step: int, reach: Floats | float) -> None:
        weighted = step**3 * reach
        self._met += weighted
        self._taken += weighted * self.chance

    def average(self) -> Floats:
        """It is the average that converges, not the latest choice."""
        average = self.chance.copy()
        np.divide(self._taken, self._met, out=average, where=self._met > 0)
        return average


def _tidy(game: BankRound, raises: Floats, draws: Floats, bank: Floats) -> tuple[PlayerStrategy, Floats]:
    """Round the chances, and settle those that learning leaves to chance or to rounding errors."""
    player = PlayerStrategy(game.stakes(raises), game.player_turn.legal(draws.round(_DIGITS)))
    bank = game.bank_turn.legal(bank.round(_DIGITS))

    # Where its own play never takes a seat, it replies best.
    best = game.bank_turn.prospects(game.bank_standing(game.player_stands(player) + _TRACE * game.slips))
    bank = np.where(game.bank_turn.reach(bank) > _TRACE, bank, best.draws)
    comes = game.player_turn.reach(player.draws) > _TRACE
    player = PlayerStrategy(player.stakes, np.where(comes, player.draws, game.best_player(bank).draws))

    # Where it is all the same whatever the player holds, as with the matta alone, the bank draws.
    against_all = game.bank_turn.prospects(game.bank_standing(game.slips), bank)
    same = np.isclose(against_all.drawing, against_all.standing, rtol=1e-12, atol=0)
    return player, game.bank_turn.legal(np.where(same, 1.0, bank))
