"""Finds out whether a bot's play changes with the things that an analysis holds fixed."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import cache

import numpy as np

from arena.coach.analyze.answers import Answers
from arena.coach.analyze.context import Context
from arena.coach.analyze.interview import HitCounts, Interview
from arena.rules.arrays import Ints
from arena.rules.options import Rules, make_rules
from arena.solver.decisions import Decision, Role, RoleName
from arena.solver.graph import FIGURE

_DECISIONS = 200
_BETS = 100
_TIMES_IF_RANDOM = 24
_SIGMAS = 5
"""A bot that randomises is tried at thousands of decisions, so chance alone must almost never reach this."""
_AVERAGE_ROUND = 5
_LEADS = (4, 15)


def find_dependence(interview: Interview, context: Context, roles: list[Role], answers: Answers) -> list[str]:
    """Try the bet and the likeliest decisions in other contexts, and in a process that has no history."""
    likeliest = {role.name: _likeliest(role) for role in roles}

    @cache
    def hit_counts(asked: Interview, context: Context, role: RoleName) -> HitCounts:
        times = np.full(len(likeliest[role]), _TIMES_IF_RANDOM if answers.moves_vary else 1)
        return asked.hits(context, role, likeliest[role], times)

    @cache
    def bets(asked: Interview, context: Context) -> Ints:
        return np.array(asked.bets([context.bet_view(FIGURE)] * _BETS)[0])

    def differ(before: Context, after: Context, other: Interview = interview) -> bool:
        if answers.bets is not None and _bets_differ(bets(interview, before), bets(other, after)):
            return True
        return any(_differ(hit_counts(interview, before, role), hit_counts(other, after, role)) for role in likeliest)

    found = []
    for name, before, after in _contrasts(context):
        if name not in found and differ(before, after):
            found.append(name)
    with interview.afresh() as fresh:
        if interview.hears_results or differ(context, context, fresh):
            found.append("memory")
    return found


def varies_in_a_game(depends_on: Collection[str]) -> bool:
    """The number of seats is the one thing that is the same in every round of a variant."""
    return any(name != "seats" for name in depends_on)


def _likeliest(role: Role) -> list[Decision]:
    return [role.decisions[index] for index in np.argsort(-role.pick(role.met), kind="stable")[:_DECISIONS]]


def _contrasts(context: Context) -> Iterator[tuple[str, Context, Context]]:
    """Pairs of contexts that differ in one thing, and its name."""
    rules = context.rules
    other_size = 4 if rules.seats == 2 else 2
    yield "seats", context, replace(context, rules=_resized(rules, other_size))
    for number in sorted({(rules.rounds + 1) // 2, rules.rounds}):
        later = replace(context, round=number)
        yield "round", context, later
        for scores in _standings(context, number):
            yield "scores", later, replace(later, scores=scores)
    if rules.game == "points":
        for shown in ((), (FIGURE,) * 4, (4,), (7,)):
            yield "rivals_cards", context, replace(context, rivals_show=shown)
    elif len(context.bets) == 1:
        yield "bet", context, replace(context, bets=(min(rules.max_bet, rules.chips),))
    yield "order", context, replace(context, rearranged=True)


def _standings(context: Context, number: int) -> Iterator[tuple[float, float]]:
    """Scores with the bot ahead, and with it behind."""
    rules = context.rules
    if rules.game == "points":
        low = _AVERAGE_ROUND * (number - 1)
        pairs = [(low + lead, low) for lead in _LEADS]
    else:
        low = max(*context.bets, rules.chips // 4)
        pairs = [(2 * rules.chips - low, low)]
    for high, low in pairs:
        yield high, low
        yield low, high


def _resized(rules: Rules, seats: int) -> Rules:
    """The points game needs rounds that the seats divide. The rounds change only if they must."""
    rounds = rules.rounds if rules.game == "bank" else max(1, rules.rounds // seats) * seats
    return make_rules(**{**rules.options(), "seats": seats, "rounds": rounds})


def _differ(before: HitCounts, after: HitCounts) -> bool:
    if before.asked.max() == 1:
        return bool((before.hits != after.hits).any())
    both = (before + after).chances
    spread = np.sqrt(2 * both * (1 - both) / before.asked)
    return bool((np.abs(before.chances - after.chances) > _SIGMAS * spread).any())


def _bets_differ(before: Ints, after: Ints) -> bool:
    return bool(abs(before.mean() - after.mean()) > _SIGMAS * np.sqrt((before.var() + after.var()) / _BETS))
