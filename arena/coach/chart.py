"""A strategy as a player would want it on a card: a row for what the seat knows, a column for its total."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from msgspec import Struct

from arena.game.rules.arrays import Floats
from arena.game.rules.cards import points_text
from arena.game.rules.hands import SEVEN_AND_A_HALF
from arena.game.solver.decisions import Decision, Role, RoleName
from arena.game.solver.lattice import KIND_HALVES, KING, Kinds
from arena.language import tr, tr_later, trc
from arena.tables import TextTable, paragraph, section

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


# The wording

_AS_GOOD_AS_ALWAYS = 0.975
_TITLES = {
    "player": tr_later("The player: by total and face-down card"),
    "bank": tr_later("The bank: by total and the player's face-up cards"),
    "round": tr_later("In a round: by total"),
    "extra_play": tr_later("In an extra play: by total"),
}
_TITLES_AT_A_BET = {
    "player": tr_later("The player, at a bet of {bet:,}: by total and face-down card"),
    "bank": tr_later("The bank, at a bet of {bet:,}: by total and the player's face-up cards"),
}


def charts_text(charts: Sequence[Chart], rules: Mapping[str, Any]) -> str:
    pictures = [section(chart_title(chart), _picture(chart_table(chart))) for chart in charts]
    return "\n\n".join([*pictures, paragraph(chart_legend(rules))])


def chart_title(chart: Chart) -> str:
    return tr((_TITLES if chart.bet is None else _TITLES_AT_A_BET)[chart.role], bet=chart.bet)


def chart_table(chart: Chart) -> TextTable:
    totals = [key for key in map(chart_key, range(1, MATTA + 1)) if any(key in row for row in chart.rows.values())]
    corner = {"player": trc("column", "face down"), "bank": trc("column", "face up")}.get(chart.role, "")
    return TextTable(
        [corner, *(_letters()["matta"] if key == "matta" else label(key) for key in totals)],
        [
            [label(known), *(_move(row[key]) if key in row else "" for key in totals)]
            for known, row in chart.rows.items()
        ],
    )


def _picture(table: TextTable) -> str:
    lines = [table.headers, *table.rows]
    width = max(9, *(len(first) for first, *_ in lines))
    return "\n".join(
        f"  {first:>{width}} {''.join(f'{cell:>4}' for cell in cells)}".rstrip() for first, *cells in lines
    )


def _letters() -> dict[str, str]:
    return {
        "hit": trc("in a chart, a letter for hit", "H"),
        "stand": trc("in a chart, a letter for stand", "S"),
        "matta": trc("in a chart, up to three letters for the matta", "M"),
    }


def chart_legend(rules: Mapping[str, Any]) -> str:
    key = tr(
        "{hit}: hit. {stand}: stand. A number: hit that many times in 100, depending on the cards or on chance.",
        **_letters(),
    )
    if rules.get("matta", "none") == "none":
        return key
    return " ".join([key, tr("{matta}: a total of 7 with the matta.", **_letters())])


def label(key: str) -> str:
    words = {"matta": trc("a chart's row", "matta"), "any": "", "0": trc("a chart's row", "nothing")}
    return words[key] if key in words else points_text(float(key))


def _move(chance: float) -> str:
    if max(chance, 1 - chance) >= _AS_GOOD_AS_ALWAYS:
        return _letters()["hit" if chance > 0.5 else "stand"]
    return f"{100 * chance:.0f}"
