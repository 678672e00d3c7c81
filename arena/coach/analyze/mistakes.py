"""Adds up what a bot loses at decisions that look alike, and says it in words."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from arena.coach.analyze.context import Context
from arena.coach.analyze.interview import HitCounts
from arena.coach.analyze.result import Mistake
from arena.coach.chart import MATTA, TURNED_UP, Cell, cell_of
from arena.rules.arrays import Floats
from arena.rules.cards import points_text
from arena.solver.decisions import Decision, Role, RoleName
from arena.solver.turn import Prospects

NEGLIGIBLE = 1e-12


class Cost(NamedTuple):
    """What one kind of decision loses."""

    per_round: float
    """In the unit of the analysis's `loss`."""
    per_game: float
    """In points or chips."""


def play_mistakes(
    context: Context, role: Role, best: Prospects, counts: HitCounts, stakes: Floats | float, to_a_game: float
) -> Iterator[Mistake]:
    """With the faults, the costs add up to all that the bot loses against `best`.

    `to_a_game` turns a cost for one round into points or chips a game.
    """
    should_hit = role.pick(best.draws)
    played_wrong = np.abs(should_hit - counts.chances)
    wrong = np.where(should_hit, counts.asked - counts.hits - counts.faults, counts.hits) / counts.asked
    costs = role.pick(role.turn.costs(best, role.strategy(counts.chances), stakes))
    costs = costs * wrong / np.maximum(played_wrong, NEGLIGIBLE)
    groups: dict[tuple[Cell, float], list[int]] = defaultdict(list)
    for index in np.flatnonzero(costs > NEGLIGIBLE).tolist():
        groups[cell_of(role.name, role.decisions[index]), should_hit[index]].append(index)
    for (cell, hit), members in groups.items():
        cost = costs[members].sum()
        share = cost / (costs[members] / wrong[members]).sum()
        did = ("stands" if hit else "hits") + ("" if share > 0.995 else f" {share:.0%} of the time")
        costliest = role.decisions[members[costs[members].argmax()]]
        cards, shown = context.codes(role.name, costliest)
        yield Mistake(
            role=role.name,
            situation=_situation(role.name, cell, context),
            cards=cards,
            rival_cards=shown,
            rival_hidden=int(role.name == "bank" and not costliest.shows_all),
            did=did,
            better="hit" if hit else "stand",
            cost_per_100_rounds=100 * float(cost),
            cost_per_game=to_a_game * float(cost),
        )


def bet_mistake(context: Context, first_card: int | None, mean_bet: float, best_bet: float, cost: Cost) -> Mistake:
    situation, cards = "about to bet", list[str]()
    if first_card is not None:
        decision = Decision(cards=(first_card,), total=0)
        situation += f", with {_face_down(cell_of('player', decision).known)}"
        cards, _ = context.codes("player", decision)
    return Mistake(
        role="player",
        situation=situation,
        cards=cards,
        rival_cards=[],
        did=f"bets {mean_bet:,.0f}",
        better=f"bet {best_bet:,.0f}",
        cost_per_100_rounds=100 * cost.per_round,
        cost_per_game=cost.per_game,
    )


def _situation(role: RoleName, cell: Cell, context: Context) -> str:
    held = "on 7 with the matta" if cell.total == MATTA else f"on {points_text(cell.total / 2)}"
    bet = f", at a {('low', 'high')[cell.level]} bet" if len(context.bets) > 1 else ""
    if role == "player":
        return held + ("" if cell.known == MATTA else f", with {_face_down(cell.known)}") + bet
    if role == "bank":
        shown = {0: "no card", MATTA: "the matta", TURNED_UP: "7½"}.get(cell.known, points_text(cell.known / 2))
        return f"{held}, against a player who shows {shown}{bet}"
    return held


def _face_down(halves: int) -> str:
    return {1: "a figure", 2: "an ace", MATTA: "the matta"}.get(halves, f"a {halves // 2}") + " face down"
