"""Adds up what a bot loses at spots that look alike, and says it in words."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from arena.coach.analyze.result import Mistake
from arena.coach.analyze.scene import Scene
from arena.coach.chart import MATTA, Cell, cell_of
from arena.rules.arrays import Floats
from arena.rules.cards import points_text
from arena.solver.spots import Role, RoleName, Spot
from arena.solver.turn import Prospects

NEGLIGIBLE = 1e-12


def play_mistakes(
    scene: Scene, role: Role, best: Prospects, draws: Floats, stakes: Floats | float = 1.0
) -> Iterator[Mistake]:
    """The costs add up to all that `draws` loses against `best`."""
    costs = role.pick(role.turn.costs(best, draws, stakes))
    should_hit = role.pick(best.draws)
    wrong = np.abs(should_hit - role.pick(draws))
    groups: dict[tuple[Cell, float], list[int]] = defaultdict(list)
    for index in np.flatnonzero(costs > NEGLIGIBLE).tolist():
        groups[cell_of(role.name, role.spots[index]), should_hit[index]].append(index)
    for (cell, hit), members in groups.items():
        cost = costs[members].sum()
        share = cost / (costs[members] / wrong[members]).sum()
        did = ("stands" if hit else "hits") + ("" if share > 0.995 else f" {share:.0%} of the time")
        cards, shown = scene.codes(role.name, role.spots[members[costs[members].argmax()]])
        situation = _situation(role.name, cell, scene)
        yield Mistake(role.name, situation, cards, shown, did, "hit" if hit else "stand", 100 * float(cost))


def bet_mistake(scene: Scene, first_card: int, mean_bet: float, best_bet: int, cost: float) -> Mistake:
    spot = Spot((first_card,), 0)
    situation = f"about to bet, with {_face_down(cell_of('player', spot).known)}"
    cards, _ = scene.codes("player", spot)
    return Mistake("player", situation, cards, [], f"bets {mean_bet:,.0f}", f"bet {best_bet:,}", 100 * cost)


def _situation(role: RoleName, cell: Cell, scene: Scene) -> str:
    held = "on 7 with the matta" if cell.total == MATTA else f"on {points_text(cell.total / 2)}"
    bet = f", at a {('low', 'high')[cell.level]} bet" if len(scene.bets) > 1 else ""
    if role == "player":
        return held + ("" if cell.known == MATTA else f", with {_face_down(cell.known)}") + bet
    if role == "bank":
        shown = {0: "no card", MATTA: "the matta"}.get(cell.known, points_text(cell.known / 2))
        return f"{held}, against a player who shows {shown}{bet}"
    return held


def _face_down(halves: int) -> str:
    return {1: "a figure", 2: "an ace", MATTA: "the matta"}.get(halves, f"a {halves // 2}") + " face down"
