"""What to ask a bot about the bank game, and what its answers are worth."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from arena.coach.analyze.answers import Answers, at_usual_bets, learn_bets, learn_moves
from arena.coach.analyze.context import Context
from arena.coach.analyze.interview import Interview
from arena.coach.analyze.mistakes import NEGLIGIBLE, Cost, bet_mistake, play_mistakes
from arena.coach.analyze.result import Figures, Mistake
from arena.coach.chart import Chart
from arena.coach.solve import bank_charts
from arena.rules.arrays import Floats, Ints
from arena.rules.options import Rules
from arena.solver.bank import PlayerStrategy
from arena.solver.decisions import bank_roles
from arena.solver.solution import solve_bank


class _Opponent(NamedTuple):
    """The play against which a bot is judged: perfect play, or a rival's."""

    player: PlayerStrategy
    bank: Floats
    best_player: PlayerStrategy
    """The best reply to its bank, bets included."""
    best_stake: float
    """Best play's average bet, in minimum bets. A player's losses are counted in this."""


class BankJudge:
    def __init__(self, rules: Rules) -> None:
        self._solution = solution = solve_bank(rules)
        self._game = game = solution.game
        self._first_cards: list[int] = np.flatnonzero(game.hands.supply).tolist()
        self._least, self._most = rules.min_bet, min(rules.max_bet, rules.chips)
        self._has_levels = len(game.bets) > 1
        self.roles = bank_roles(game)
        self.context = Context(rules, (self._least, self._most)[: len(game.bets)])
        self._to_a_game = rules.min_bet * rules.rounds / 2
        """From minimum bets a round in one role, to chips a game."""
        player, best = (
            self._betting(each, solution.bank) for each in (solution.player, game.best_player(solution.bank))
        )
        self._perfect = _Opponent(player, solution.bank, best, game.mean_stake(player))

    def learn(self, interviews: Sequence[Interview], samples: int) -> list[Answers]:
        """One bot, or two. Each plays after its own usual bets, and banks against the other's."""
        bets = [learn_bets(each, self.context, self._first_cards) for each in interviews]
        usual = [at_usual_bets(self.context, each, self._levels(each)) for each, _ in bets]
        faced = usual[::-1] if len(usual) > 1 else [self.context]
        return [
            Answers([learn_moves(bot, seen, role, samples) for seen, role in zip(both, self.roles, strict=False)], *its)
            for bot, its, *both in zip(interviews, bets, usual, faced, strict=True)
        ]

    def figures(self, answers: Answers, rival: Answers | None = None) -> Figures:
        game, opponent, (player, bank) = self._game, self._opponent(rival), self._strategies(answers)
        gain, best_gain = game.gain(player, opponent.bank), game.gain(opponent.best_player, opponent.bank)
        paid, least_paid = (game.gain(opponent.player, each) for each in (bank, game.best_bank(opponent.player)))
        figures = Figures(
            value=game.value(player, opponent.bank),
            best_value=game.value(opponent.best_player, opponent.bank) if rival else self._solution.value,
            loss=max(0.0, best_gain - gain) / opponent.best_stake,
            loss_per_game=max(0.0, best_gain - gain) * self._to_a_game,
            mean_bet=game.mean_stake(player) * self._least,
            best_bet=opponent.best_stake * self._least,
        )
        exploiter = game.best_player(bank)
        exploited = game.gain(exploiter, bank) / game.mean_stake(self._solution.player)
        worst = game.gain(player, game.best_bank(player))
        figures.exploitability = max(0.0, exploited - worst / self._perfect.best_stake) / 2
        if len(self.roles) > 1:
            staked = game.mean_stake(opponent.player)
            figures.worst_value = worst / game.mean_stake(player)
            figures.bank_value = -paid / staked
            figures.bank_best_value = -least_paid / staked if rival else -self._solution.value
            figures.bank_loss = max(0.0, paid - least_paid) / staked
            figures.bank_loss_per_game = max(0.0, paid - least_paid) * self._to_a_game
            figures.bank_worst_value = -exploited
        if rival:
            chips = 2 * self._to_a_game  # What one wins, the other loses.
            figures.lead, figures.best_lead = chips * (gain - paid), chips * (best_gain - least_paid)
        return figures

    def mistakes(self, answers: Answers, rival: Answers | None = None) -> Iterator[Mistake]:
        game, opponent, (player, _) = self._game, self._opponent(rival), self._strategies(answers)
        best, unit = game.player_prospects(opponent.bank), opponent.best_stake
        yield from play_mistakes(
            self.context, self.roles[0], best, answers.by_role[0], player.stakes / unit, unit * self._to_a_game
        )
        yield from self._bet_mistakes(answers, opponent, game.gains_by_first_card(best))
        if len(self.roles) > 1:
            best, unit = game.bank_prospects(opponent.player), game.mean_stake(opponent.player)
            yield from play_mistakes(
                self.context, self.roles[1], best, answers.by_role[1], 1 / unit, unit * self._to_a_game
            )

    def _bet_mistakes(self, answers: Answers, opponent: _Opponent, gains: Floats) -> Iterator[Mistake]:
        """Of the bets that the bot itself placed. `gains` are as from `gains_by_first_card`."""
        assert answers.bets is not None and answers.bet_faults is not None
        is_own, best = ~answers.bet_faults, opponent.best_player.stakes
        own, share = self._stakes(answers.bets * is_own), self._stakes(self._least * is_own).sum(axis=0)
        costs = ((share * best - own) * gains).sum(axis=0)
        by_card: list[tuple[int | None, float]] = [(None, float(costs.sum()))]
        if self._has_levels:
            by_card = [(first, float(costs[first])) for first in self._first_cards]
        for first, cost in by_card:
            if cost > NEGLIGIBLE:
                card = first or 0
                chips, best_chips = self._least * own[:, card].sum() / share[card], self._least * best[:, card].sum()
                yield bet_mistake(
                    self.context, first, chips, best_chips, Cost(cost / opponent.best_stake, cost * self._to_a_game)
                )

    def lead_holds(self, answers: Sequence[Answers]) -> bool:
        """Whether a real game is just so many rounds like the one that was asked about, half of them in each role."""
        rules = self.context.rules
        largest = max(int(each.bets.max()) for each in answers if each.bets is not None)
        chips_last = rules.rounds * largest * max(rules.reale_pays, rules.exact_pays) <= rules.chips
        return chips_last and rules.bank_passes in ("each_round", "never") and not self._has_levels

    def best_reply(self, rival: Answers) -> list[Chart]:
        opponent = self._opponent(rival)
        return bank_charts(self._game, opponent.best_player, self._game.best_bank(opponent.player), opponent.player)

    def _opponent(self, rival: Answers | None) -> _Opponent:
        if rival is None:
            return self._perfect
        player, bank = self._strategies(rival)
        best = self._betting(self._game.best_player(bank), bank)
        return _Opponent(player, bank, best, self._game.mean_stake(best))

    def _betting(self, player: PlayerStrategy, bank: Floats) -> PlayerStrategy:
        """A bet made before the deal tells the bank nothing. It should be the most if the player has the edge."""
        if self._has_levels or self._game.gain(player, bank) <= 0:
            return player
        return replace(player, stakes=player.stakes * self._most / self._least)

    def _strategies(self, answers: Answers) -> tuple[PlayerStrategy, Floats]:
        assert answers.bets is not None
        draws = [role.strategy(counts.chances) for role, counts in zip(self.roles, answers.by_role, strict=True)]
        player = PlayerStrategy(stakes=self._stakes(answers.bets), draws=draws[0])
        return player, draws[1] if len(draws) > 1 else self._solution.bank

    def _stakes(self, bets: Ints) -> Floats:
        stakes = self._game.stakes()
        if self._has_levels:
            for level in range(len(stakes)):
                at_level = bets * (self._levels(bets) == level)
                stakes[level, self._first_cards] = at_level.mean(axis=1) / self._least
        else:
            stakes *= bets.mean() / self._least
        return stakes

    def _levels(self, bets: Ints) -> Ints:
        return ((2 * bets > self._least + self._most) & self._has_levels).astype(int)
