"""What to ask a bot about the points game, and what its answers are worth."""

from collections.abc import Iterator, Sequence

from arena.coach.analyze.answers import Answers, learn_moves
from arena.coach.analyze.context import Context
from arena.coach.analyze.interview import Interview
from arena.coach.analyze.mistakes import play_mistakes
from arena.coach.analyze.result import Figures, Mistake
from arena.coach.chart import Chart
from arena.coach.solve import points_charts
from arena.rules.options import Rules
from arena.solver.decisions import points_roles
from arena.solver.points import PointsRound, PointsStrategy


class PointsJudge:
    """A rival's play changes nothing in a seat's own average, so it only sets the score to beat."""

    def __init__(self, rules: Rules) -> None:
        self._game = PointsRound(rules)
        self._best = self._game.best()
        self.roles = points_roles(self._game)
        self.context = Context(rules)

    def learn(self, interviews: Sequence[Interview], samples: int) -> list[Answers]:
        return [Answers([learn_moves(each, self.context, role, samples) for role in self.roles]) for each in interviews]

    def figures(self, answers: Answers, rival: Answers | None = None) -> Figures:
        value, best = self._game.value(self._strategy(answers)), self._game.value(self._best)
        loss, rounds = max(0.0, best - value), self._game.rules.rounds
        figures = Figures(value=value, best_value=best, loss=loss, loss_per_game=rounds * loss)
        if rival:
            to_beat = self._game.value(self._strategy(rival))
            figures.lead, figures.best_lead = rounds * (value - to_beat), rounds * (best - to_beat)
        return figures

    def mistakes(self, answers: Answers, rival: Answers | None = None) -> Iterator[Mistake]:
        game, strategy = self._game, self._strategy(answers)
        for role, counts, often in zip(self.roles, answers.by_role, (1.0, game.extra_plays(strategy)), strict=False):
            best = game.prospects(self._best.extra_draws, role.name == "extra_play")
            yield from play_mistakes(self.context, role, best, counts, often, game.rules.rounds)

    def lead_holds(self, answers: Sequence[Answers]) -> bool:
        """No rule carries anything from one round into the next."""
        return True

    def best_reply(self, rival: Answers) -> list[Chart]:
        return points_charts(self._game, self._best)

    def _strategy(self, answers: Answers) -> PointsStrategy:
        in_round, in_extra_play = (self.roles[part].strategy(answers.by_role[part].chances) for part in (0, -1))
        return PointsStrategy(draws=in_round, extra_draws=in_extra_play)
