"""For each game: which spots to ask about, and what the answers are worth."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from arena.coach.analyze.habits import Habits, at_usual_bets, learn_bets, learn_moves
from arena.coach.analyze.interview import Subject
from arena.coach.analyze.mistakes import NEGLIGIBLE, bet_mistake, play_mistakes
from arena.coach.analyze.result import Figures, Mistake
from arena.coach.analyze.scene import Scene
from arena.rules.arrays import Floats, Ints
from arena.rules.options import Rules
from arena.solver.bank import Player
from arena.solver.points import PointsRound, Scorer
from arena.solver.solution import solve_bank
from arena.solver.spots import bank_roles, points_roles


class PointsJudge:
    def __init__(self, rules: Rules) -> None:
        self._game = PointsRound(rules)
        self._best = self._game.best()
        self.roles = points_roles(self._game)
        self.scene = Scene(rules)

    def learn(self, subject: Subject, samples: int) -> Habits:
        return Habits([learn_moves(subject, self.scene, role, samples) for role in self.roles])

    def figures(self, habits: Habits) -> Figures:
        value, best = self._game.value(self._scorer(habits)), self._game.value(self._best)
        return Figures(value, best, max(0.0, best - value))

    def mistakes(self, habits: Habits) -> Iterator[Mistake]:
        game, scorer = self._game, self._scorer(habits)
        plays = (scorer.draws, 1.0), (scorer.extra_draws, game.extra_plays(scorer))
        for role, (draws, often) in zip(self.roles, plays, strict=False):
            best = game.prospects(self._best.extra_draws, role.name == "extra_play")
            yield from play_mistakes(self.scene, role, best, draws, often)

    def _scorer(self, habits: Habits) -> Scorer:
        return Scorer(*(self.roles[part].strategy(habits.tallies[part].chances) for part in (0, -1)))


class BankJudge:
    """Losses are counted in bets: those of best play, on average, where bets follow the first card."""

    def __init__(self, rules: Rules) -> None:
        self._solution = solve_bank(rules)
        self._game = game = self._solution.game
        self._best_player = game.best_player(self._solution.bank)
        self._bet = game.mean_stake(self._solution.player)
        self._first_cards: list[int] = np.flatnonzero(game.hands.supply).tolist()
        self.roles = bank_roles(game)
        bets = tuple(game.bets.tolist()) if len(game.bets) > 1 else (rules.min_bet,)
        self.scene = Scene(replace(rules, seats=2), bets)

    def learn(self, subject: Subject, samples: int) -> Habits:
        bets, scenes = None, [self.scene, self.scene]
        if len(self.scene.bets) > 1:
            bets = learn_bets(subject, self.scene, self._first_cards)
            scenes[0] = at_usual_bets(self.scene, bets, self._levels(bets))
        parts = zip(scenes, self.roles, strict=False)
        return Habits([learn_moves(subject, scene, role, samples) for scene, role in parts], bets)

    def figures(self, habits: Habits) -> Figures:
        game, perfect = self._game, self._solution
        player, bank = self._strategies(habits)
        loss = game.gain(self._best_player, perfect.bank) - game.gain(player, perfect.bank)
        figures = Figures(game.value(player, perfect.bank), perfect.value, max(0.0, loss) / self._bet)
        figures.exploitability = game.gap(player, bank) * game.mean_stake(player) / self._bet / 2
        if len(self.roles) > 1:
            figures.worst_value = game.value(player, game.best_bank(player))
            figures.bank_value = -game.value(perfect.player, bank)
            figures.bank_best_value = -perfect.value
            figures.bank_loss = max(
                0.0, -game.value(perfect.player, game.best_bank(perfect.player)) - figures.bank_value
            )
            figures.bank_worst_value = -game.gain(game.best_player(bank), bank) / self._bet
        return figures

    def mistakes(self, habits: Habits) -> Iterator[Mistake]:
        game, perfect = self._game, self._solution
        player, bank = self._strategies(habits)
        best = game.player_prospects(perfect.bank)
        yield from play_mistakes(self.scene, self.roles[0], best, player.draws, player.stakes / self._bet)
        if habits.bets is not None:
            stakes = self._best_player.stakes
            costs = ((stakes - player.stakes) * game.gains_by_first_card(best)).sum(axis=0) / self._bet
            for first, bets in zip(self._first_cards, habits.bets, strict=True):
                if costs[first] > NEGLIGIBLE:
                    best_bet = self.scene.bets[stakes[:, first].argmax()]
                    yield bet_mistake(self.scene, first, bets.mean(), best_bet, float(costs[first]))
        if len(self.roles) > 1:
            best = game.bank_prospects(perfect.player)
            yield from play_mistakes(self.scene, self.roles[1], best, bank, 1 / self._bet)

    def _strategies(self, habits: Habits) -> tuple[Player, Floats]:
        draws = [role.strategy(tally.chances) for role, tally in zip(self.roles, habits.tallies, strict=True)]
        stakes = self._game.stakes()
        if habits.bets is not None:
            for level in range(len(stakes)):
                at_level = habits.bets * (self._levels(habits.bets) == level)
                stakes[level, self._first_cards] = at_level.mean(axis=1) / self.scene.bets[0]
        return Player(stakes, draws[0]), draws[1] if len(draws) > 1 else self._solution.bank

    def _levels(self, bets: Ints) -> Ints:
        return (2 * bets > sum(self.scene.bets)).astype(int)
