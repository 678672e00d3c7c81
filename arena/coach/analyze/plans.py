"""The chance of winning at two seats, worked out from what a bot has answered."""

from functools import cache

import numpy as np

from arena.coach.analyze.interview import Context, Interview
from arena.coach.analyze.strategy import Answers
from arena.game.rules.arrays import Floats, Ints
from arena.game.solver.decisions import Role
from arena.game.solver.lattice import SUPPLY
from arena.game.solver.wins import Plan, Spot

_SAMPLED_BETS = 20


def plan_of(context: Context, roles: list[Role], answers: Answers, follower: Interview | None = None) -> Plan:
    """For a bot that draws alike in every round. A `follower` is asked for its bet at every round and lead."""
    rules = context.rules
    draws = [role.strategy(counts.chances) for role, counts in zip(roles, answers.by_role, strict=True)]
    if answers.bets is None:
        return Plan(draws[:1], draws[:1], draws[-1:])
    firsts = list(range(len(answers.bets)))
    levels = range(len(context.bets))
    usual = np.quantile(answers.bets, (np.arange(_SAMPLED_BETS) + 0.5) / _SAMPLED_BETS, axis=1, method="nearest").T
    usual = usual[:, :1] if (usual == usual[:, :1]).all() else usual

    @cache
    def asked(round: int, leads: tuple[float, ...]) -> Floats:
        assert follower is not None
        rounded = [(rules.chips + int(lead) // 2, rules.chips - int(lead) // 2) for lead in leads]
        scores = [(max(mine, rules.min_bet), theirs) for mine, theirs in rounded]
        seen = firsts if rules.bet_after_first_card else firsts[:1]
        views = [Context(rules, round=round, scores=each).bet_view(first) for each in scores for first in seen]
        return np.reshape(follower.bets(views)[0], (len(leads), -1, 1)).astype(float)

    def bets(round: int, leads: Floats) -> Floats:
        found = asked(round, tuple(leads.tolist())) if follower else np.tile(usual, (len(leads), 1, 1))
        if rules.bet_after_first_card:  # Without a matta its kind is never dealt, but it still has a place.
            return found.take(range(len(SUPPLY)), axis=1, mode="clip").astype(float)
        return found[:, :1].astype(float)

    def by_level(spot: Spot) -> Ints:
        return (2 * spot.bets > context.bets[0] + context.bets[-1]) * levels[-1]

    first, *second = ([each[:, [level]] for level in levels] for each in draws)
    return Plan(first, second[0] if second else (), bets=bets, choice=by_level)
