"""Finds out whether a bot's play changes with the things that an analysis holds fixed."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from arena.coach.analyze.interview import Subject, Tally
from arena.coach.analyze.scene import Scene
from arena.rules.options import Rules, make_rules
from arena.solver.graph import FIGURE
from arena.solver.spots import Role

_SPOTS = 200
_TIMES_IF_RANDOM = 24
_SIGMAS = 5
"""A bot that randomises is tried at thousands of spots, so chance alone must almost never reach this."""
_AVERAGE_ROUND = 5
_LEADS = (4, 15)


def find_dependence(subject: Subject, scene: Scene, roles: list[Role], seats: int, randomises: bool) -> list[str]:
    """Try the likeliest spots in other scenes. `seats` is the size of the variant's own table."""
    found = []
    tallies: dict[tuple[Scene, str], Tally] = {}

    def tally(scene: Scene, role: Role) -> Tally:
        if (scene, role.name) not in tallies:
            spots = [role.spots[index] for index in np.argsort(-role.pick(role.met), kind="stable")[:_SPOTS]]
            times = np.full(len(spots), _TIMES_IF_RANDOM if randomises else 1)
            tallies[scene, role.name] = subject.hits(scene, role.name, spots, times)
        return tallies[scene, role.name]

    for name, before, after in _contrasts(scene, seats):
        if name not in found and any(_differ(tally(before, role), tally(after, role)) for role in roles):
            found.append(name)
    return found


def _contrasts(scene: Scene, seats: int) -> Iterator[tuple[str, Scene, Scene]]:
    """Pairs of scenes that differ in one thing, and its name."""
    rules = scene.rules
    other_size = next(size for size in (seats, 2, 4) if size != rules.seats)
    yield "seats", scene, replace(scene, rules=_resized(rules, other_size))
    for number in sorted({(rules.rounds + 1) // 2, rules.rounds}):
        later = replace(scene, round=number)
        yield "round", scene, later
        for scores in _standings(scene, number):
            yield "scores", later, replace(later, scores=scores)
    if rules.game == "points":
        for shown in ((), (FIGURE,) * 4, (4,), (7,)):
            yield "rivals_cards", scene, replace(scene, rivals_show=shown)
    elif len(scene.bets) == 1:
        yield "bet", scene, replace(scene, bets=(min(rules.max_bet, rules.chips),))
    yield "order", scene, replace(scene, rearranged=True)


def _standings(scene: Scene, number: int) -> Iterator[tuple[float, float]]:
    """Scores with the bot ahead, and with it behind."""
    rules = scene.rules
    if rules.game == "points":
        low = _AVERAGE_ROUND * (number - 1)
        pairs = [(low + lead, low) for lead in _LEADS]
    else:
        low = max(*scene.bets, rules.chips // 4)
        pairs = [(2 * rules.chips - low, low)]
    for high, low in pairs:
        yield high, low
        yield low, high


def _resized(rules: Rules, seats: int) -> Rules:
    """The points game needs rounds that the seats divide. The rounds change only if they must."""
    rounds = rules.rounds if rules.game == "bank" else max(1, rules.rounds // seats) * seats
    return make_rules(**{**rules.options(), "seats": seats, "rounds": rounds})


def _differ(before: Tally, after: Tally) -> bool:
    if before.asked.max() == 1:
        return bool((before.hits != after.hits).any())
    both = (before + after).chances
    spread = np.sqrt(2 * both * (1 - both) / before.asked)
    return bool((np.abs(before.chances - after.chances) > _SIGMAS * spread).any())
