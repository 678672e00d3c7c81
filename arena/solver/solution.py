"""Best play for a round of the bank game: computed once for each set of rules, then kept."""

from dataclasses import dataclass
from functools import lru_cache

from arena.rules.arrays import Floats
from arena.rules.options import Rules
from arena.solver import cache
from arena.solver.bank import BankRound, PlayerStrategy, bank_round
from arena.solver.equilibrium import find_equilibrium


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
