"""A strategy chart, for a terminal of 80 columns."""

from arena.coach.chart import MATTA, Chart, chart_key
from arena.rules.cards import points_text

LEGEND = "H: hit. S: stand. A number: hit that many times in 100, depending on the cards or on chance."
_CORNERS = {"player": "face down", "bank": "face up"}
_WORDS = {"matta": "matta", "any": "", "0": "nothing"}
_AS_GOOD_AS_ALWAYS = 0.975


def chart_lines(chart: Chart) -> list[str]:
    columns = [chart_key(total) for total in range(1, MATTA + 1)]
    columns = [column for column in columns if any(column in row for row in chart.rows.values())]
    lines = [[_CORNERS.get(chart.role, ""), *("M" if key == "matta" else label(key) for key in columns)]]
    for known, row in chart.rows.items():
        lines.append([label(known), *(_move(row[key]) if key in row else "" for key in columns)])
    return [f"  {first:>9} {''.join(f'{cell:>4}' for cell in cells)}".rstrip() for first, *cells in lines]


def label(key: str) -> str:
    return _WORDS[key] if key in _WORDS else points_text(float(key))


def _move(chance: float) -> str:
    if max(chance, 1 - chance) >= _AS_GOOD_AS_ALWAYS:
        return "H" if chance > 0.5 else "S"
    return f"{100 * chance:.0f}"
