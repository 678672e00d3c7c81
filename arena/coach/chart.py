"""A strategy as a player would want it on a card: a row for what the seat knows, a column for its total."""

from collections import defaultdict
from typing import NamedTuple

from msgspec import Struct

from arena.game.rules.arrays import Floats
from arena.game.rules.hands import SEVEN_AND_A_HALF
from arena.game.solver.decisions import Decision, Role, RoleName
from arena.game.solver.lattice import KIND_HALVES, KING, Kinds

MATTA = SEVEN_AND_A_HALF
"""In place of a total, for cards that include the matta."""
TURNED_UP = MATTA + 1
"""In place of a total, for a player's 7½ that the bank has been shown."""


class Cell(NamedTuple):
    """The decisions that look alike at a glance. Values are in half points."""

    level: int
    known: int
    """The player's face-down card; for the bank, the sum of the player's face-up cards."""
    total: int


class Chart(Struct):
    role: RoleName
    bet: int | None
    """The bet that it is for, where that matters."""
    rows: dict[str, dict[str, float]]
    """The chance of hitting, by what the seat knows and by its total."""


def cell_of(role: RoleName, decision: Decision) -> Cell:
    known = decision.cards[:1] if role == "player" else decision.shown
    return Cell(
        decision.level,
        TURNED_UP if decision.shows_all else _halves(known),
        MATTA if KING in decision.cards else decision.total,
    )


def make_chart(role: Role, draws: Floats, met: Floats, level: int = 0, bet: int | None = None) -> Chart:
    """A cell is the average over its decisions, by how often they are `met`, or else how often they might be."""
    weights = role.pick(met + 1e-9 * role.met)
    sums: dict[Cell, list[float]] = defaultdict(lambda: [0.0, 0.0])
    for decision, hits, weight in zip(role.decisions, role.pick(draws).tolist(), weights.tolist(), strict=True):
        if decision.level == level:
            cell = sums[cell_of(role.name, decision)]
            cell[0] += weight * hits
            cell[1] += weight
    rows: dict[str, dict[str, float]] = {}
    for (_, known, total), (hits, weight) in sorted(sums.items()):
        row = chart_key(known) if role.name in ("player", "bank") else "any"
        rows.setdefault(row, {})[chart_key(total)] = round(hits / weight, 3)
    return Chart(role.name, bet, rows)


def _halves(cards: Kinds) -> int:
    return MATTA if KING in cards else sum(KIND_HALVES[kind] for kind in cards)


def chart_key(halves: int) -> str:
    return {MATTA: "matta", TURNED_UP: "7.5"}.get(halves, f"{halves / 2:g}")
