"""A bot's whole strategy for a round, as far as asking can tell it, and what else its play depends on."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from arena.coach.analyze.interview import Context, HitCounts, Interview
from arena.game.rules.arrays import Bools, Floats, Ints
from arena.game.rules.options import Rules, make_rules
from arena.game.solver.decisions import Decision, Role, RoleName
from arena.game.solver.lattice import FIGURE

_SECOND_LOOK = 4000
"""How many of the likelier decisions of each role are asked again, to see whether the answers vary."""
_FIRST_BETS = 100
_MOST_BETS = 2000
_DECISIONS = 200
_BETS = 100
_TIMES_IF_RANDOM = 24
_SIGMAS = 5
"""A bot that randomises is tried at thousands of decisions, so chance alone must almost never reach this."""
_AVERAGE_ROUND = 5
_LEADS = (4, 15)


@dataclass(frozen=True, slots=True)
class Answers:
    by_role: list[HitCounts]
    bets: Ints | None = None
    """In the bank game: a row of bets for each kind of first card, whether or not the bot sees that before it bets."""
    bet_faults: Bools | None = None
    """Which of those the referee placed, after a fault."""

    @property
    def moves_vary(self) -> bool:
        return any(counts.varies for counts in self.by_role)

    @property
    def bets_vary(self) -> bool:
        return self.bets is not None and _vary(self.bets)

    @property
    def randomises(self) -> bool:
        return self.moves_vary or self.bets_vary

    def resampled(self, rng: np.random.Generator) -> "Answers":
        """What another interview might have given, if these were the bot's true chances. It is for figures only."""
        by_role = [replace(counts, hits=rng.binomial(counts.asked, counts.chances)) for counts in self.by_role]
        if self.bets is None:
            return Answers(by_role)
        picks = rng.integers(self.bets.shape[1], size=self.bets.shape)
        return Answers(by_role, np.take_along_axis(self.bets, picks, axis=1))


@dataclass(frozen=True, slots=True)
class Dependence:
    """The names of what changes a bot's answers."""

    of_bets: list[str]
    of_draws: list[str]
    of_either: list[str]


def learn_bets(interview: Interview, context: Context, first_cards: list[int]) -> tuple[Ints, Bools]:
    """As `Answers.bets` and `Answers.bet_faults`."""

    def ask(times: int) -> tuple[Ints, Bools]:
        bets, faults = zip(*(interview.bets([context.bet_view(first)] * times) for first in first_cards), strict=True)
        return np.array(bets), np.array(faults)

    bets, faults = ask(_FIRST_BETS)
    return ask(_MOST_BETS) if _vary(bets) else (bets, faults)


def learn_moves(interview: Interview, context: Context, role: Role, samples: int) -> HitCounts:
    """Ask about every decision. If the answers vary, ask `samples` times more, mostly about likely decisions."""
    met = role.pick(role.met)
    counts = interview.hits(context, role.name, role.decisions, 1 + _shares(met, _SECOND_LOOK))
    if counts.varies:
        return counts + interview.hits(context, role.name, role.decisions, _shares(met, samples))
    return counts


def at_usual_bets(context: Context, bets: Ints, levels: Ints) -> Context:
    """The context in which the player has made its own average bet of each level."""
    usual = [
        round(float(bets[levels == level].mean())) if level in levels else bet for level, bet in enumerate(context.bets)
    ]
    return replace(context, bets=tuple(usual))


def _shares(weights: Floats, total: int) -> Ints:
    shares: Ints = np.diff(np.rint(total * weights.cumsum() / weights.sum()).astype(int), prepend=0)
    return shares


def _vary(bets: Ints) -> bool:
    return bool((bets != bets[:, :1]).any())


def find_dependence(interview: Interview, context: Context, roles: list[Role], answers: Answers) -> Dependence:
    """Try the bet and the likeliest decisions in other contexts, and in a process that has no history."""
    likeliest = {role.name: _likeliest(role) for role in roles}

    @cache
    def hit_counts(asked: Interview, context: Context, role: RoleName) -> HitCounts:
        times = np.full(len(likeliest[role]), _TIMES_IF_RANDOM if answers.moves_vary else 1)
        return asked.hits(context, role, likeliest[role], times)

    @cache
    def bets(asked: Interview, context: Context) -> Ints:
        return np.array(asked.bets([context.bet_view(FIGURE)] * _BETS)[0])

    found = Dependence([], [], [])

    def compare(name: str, before: Context, after: Context, other: Interview = interview) -> None:
        has_bets = answers.bets is not None
        if has_bets and name not in found.of_bets and _bets_differ(bets(interview, before), bets(other, after)):
            found.of_bets.append(name)
        counts = ((hit_counts(interview, before, role), hit_counts(other, after, role)) for role in likeliest)
        if name not in found.of_draws and any(_differ(*pair) for pair in counts):
            found.of_draws.append(name)
        if name in found.of_bets + found.of_draws and name not in found.of_either:
            found.of_either.append(name)

    for contrast in _contrasts(context):
        compare(*contrast)
    if interview.hears_results:
        return Dependence(*([*names, "memory"] for names in (found.of_bets, found.of_draws, found.of_either)))
    with interview.afresh() as fresh:
        compare("memory", context, context, fresh)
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
    if not rules.facts.has_bank:
        for shown in ((), (FIGURE,) * 4, (4,), (7,)):
            yield "rivals_cards", context, replace(context, rivals_show=shown)
    elif len(context.bets) == 1:
        yield "bet", context, replace(context, bets=(min(rules.max_bet, rules.chips),))
    yield "order", context, replace(context, rearranged=True)


def _standings(context: Context, number: int) -> Iterator[tuple[float, float]]:
    """Scores with the bot ahead, and with it behind."""
    rules = context.rules
    if not rules.facts.has_bank:
        low = _AVERAGE_ROUND * (number - 1)
        pairs = [(low + lead, low) for lead in _LEADS]
    else:
        low = max(*context.bets, rules.chips // 4)
        pairs = [(2 * rules.chips - low, low)]
    for high, low in pairs:
        yield high, low
        yield low, high


def _resized(rules: Rules, seats: int) -> Rules:
    return make_rules(**{**rules.options(), "seats": seats, "rounds": rules.facts.rounds_for(seats)})


def _differ(before: HitCounts, after: HitCounts) -> bool:
    if before.asked.max() == 1:
        return bool((before.hits != after.hits).any())
    both = (before + after).chances
    spread = np.sqrt(2 * both * (1 - both) / before.asked)
    return bool((np.abs(before.chances - after.chances) > _SIGMAS * spread).any())


def _bets_differ(before: Ints, after: Ints) -> bool:
    return bool(abs(before.mean() - after.mean()) > _SIGMAS * np.sqrt((before.var() + after.var()) / _BETS))
