"""For each game: which decisions to ask about, and what the answers are worth."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from arena.coach.analyze.answers import Answers, at_usual_bets, learn_bets, learn_moves
from arena.coach.analyze.context import Context
from arena.coach.analyze.interview import Interview
from arena.coach.analyze.mistakes import NEGLIGIBLE, bet_mistake, play_mistakes
from arena.coach.analyze.result import Figures, Mistake
from arena.rules.arrays import Floats, Ints
from arena.rules.options import Rules
from arena.solver.bank import PlayerStrategy
from arena.solver.decisions import bank_roles, points_roles
from arena.solver.points import PointsRound, PointsStrategy
from arena.solver.solution import solve_bank


class PointsJudge:
    def __init__(self, rules: Rules) -> None:
        self._game = PointsRound(rules)
        self._best = self._game.best()
        self.roles = points_roles(self._game)
        self.context = Context(rules)

    def learn(self, interview: Interview, samples: int) -> Answers:
        return Answers([learn_moves(interview, self.context, role, samples) for role in self.roles])

    def figures(self, answers: Answers) -> Figures:
        value, best = self._game.value(self._strategy(answers)), self._game.value(self._best)
        return Figures(value, best, max(0.0, best - value))

    def mistakes(self, answers: Answers) -> Iterator[Mistake]:
        game, strategy = self._game, self._strategy(answers)
        plays = (strategy.draws, 1.0), (strategy.extra_draws, game.extra_plays(strategy))
        for role, (draws, often) in zip(self.roles, plays, strict=False):
            best = game.prospects(self._best.extra_draws, role.name == "extra_play")
            yield from play_mistakes(self.context, role, best, draws, often)

    def _strategy(self, answers: Answers) -> PointsStrategy:
        return PointsStrategy(*(self.roles[part].strategy(answers.by_role[part].chances) for part in (0, -1)))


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
        self.context = Context(replace(rules, seats=2), bets)

    def learn(self, interview: Interview, samples: int) -> Answers:
        bets, contexts = None, [self.context, self.context]
        if len(self.context.bets) > 1:
            bets = learn_bets(interview, self.context, self._first_cards)
            contexts[0] = at_usual_bets(self.context, bets, self._levels(bets))
        parts = zip(contexts, self.roles, strict=False)
        return Answers([learn_moves(interview, context, role, samples) for context, role in parts], bets)

    def figures(self, answers: Answers) -> Figures:
        game, perfect = self._game, self._solution
        player, bank = self._strategies(answers)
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

    def mistakes(self, answers: Answers) -> Iterator[Mistake]:
        game, perfect = self._game, self._solution
        player, bank = self._strategies(answers)
        best = game.player_prospects(perfect.bank)
        yield from play_mistakes(self.context, self.roles[0], best, player.draws, player.stakes / self._bet)
        if answers.bets is not None:
            stakes = self._best_player.stakes
            costs = ((stakes - player.stakes) * game.gains_by_first_card(best)).sum(axis=0) / self._bet
            for first, bets in zip(self._first_cards, answers.bets, strict=True):
                if costs[first] > NEGLIGIBLE:
                    best_bet = self.context.bets[stakes[:, first].argmax()]
                    yield bet_mistake(self.context, first, bets.mean(), best_bet, float(costs[first]))
        if len(self.roles) > 1:
            best = game.bank_prospects(perfect.player)
            yield from play_mistakes(self.context, self.roles[1], best, bank, 1 / self._bet)

    def _strategies(self, answers: Answers) -> tuple[PlayerStrategy, Floats]:
        draws = [role.strategy(counts.chances) for role, counts in zip(self.roles, answers.by_role, strict=True)]
        stakes = self._game.stakes()
        if answers.bets is not None:
            for level in range(len(stakes)):
                at_level = answers.bets * (self._levels(answers.bets) == level)
                stakes[level, self._first_cards] = at_level.mean(axis=1) / self.context.bets[0]
        return PlayerStrategy(stakes, draws[0]), draws[1] if len(draws) > 1 else self._solution.bank

    def _levels(self, bets: Ints) -> Ints:
        return (2 * bets > sum(self.context.bets)).astype(int)
