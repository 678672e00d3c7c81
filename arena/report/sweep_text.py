"""A sweep as a table, as a plot of characters, and as a picture."""

import json

from arena.coach.sweep import Sweep, SweptValue
from arena.layout import grid, paragraph
from arena.report.figures import TextTable
from arena.report.rows import Rows
from arena.text import count, printable, shorten

_PLOT_WIDTH = 56


def sweep_title(sweep: Sweep) -> str:
    return f"{sweep.bot} against {sweep.against} at {sweep.variant}, on the same {count(sweep.deals, 'deal')}"


def sweep_table(sweep: Sweep) -> TextTable:
    def figures(mean: float | None, low: float | None, high: float | None) -> list[str]:
        return ["-" if mean is None else f"{mean:+z.3f}", "-" if low is None else f"{low:+z.3f} to {high:+z.3f}"]

    rows = [
        [_label(r), *figures(r.lead, r.low, r.high), *figures(r.gap, r.gap_low, r.gap_high), "*" * r.is_worse]
        for r in sweep.rows
    ]
    return TextTable([shorten(printable(sweep.key), 12), "lead", "95% interval", "to the best", "paired 95%", ""], rows)


def sweep_rows(sweep: Sweep) -> Rows:
    names = SweptValue.__struct_fields__
    return Rows(names, [tuple(getattr(row, name) for name in names) for row in sweep.rows])


def render_sweep(sweep: Sweep) -> str:
    played = [row for row in sweep.rows if row.lead is not None]
    notes = [
        f"The best is {sweep.key} = {_label(SweptValue(value=sweep.best))}. Figures are {sweep.unit} a game, "
        "with luck taken out. * marks a value that is really worse than the best.",
        *(f"With {_label(row)} it is disqualified: {row.disqualified}" for row in sweep.rows if row.disqualified),
        *(f"With {_label(row)} it had {count(row.faults, 'fault')}." for row in played if row.faults),
    ]
    if len(played) > 1 and len({(row.lead, row.high) for row in played}) == 1:
        notes.append(f"Warning: every value played alike. Does the bot read view.params[{sweep.key!r}]?")
    parts = [paragraph(sweep_title(sweep)), grid(*sweep_table(sweep), names=0), _plot(played)]
    return "\n\n".join([*parts, "\n".join(map(paragraph, notes))])


def sweep_svg(sweep: Sweep) -> str:
    import pygal

    chart = pygal.Line(width=720, height=400, show_legend=False, js=(), style=pygal.style.CleanStyle)
    chart.title, chart.x_title = printable(sweep_title(sweep)), printable(sweep.key)
    chart.y_title = f"lead in {sweep.unit} a game, with its 95% interval"
    chart.x_labels = [printable(_label(row)) for row in sweep.rows]
    chart.x_label_rotation = 60 * (len(sweep.rows) > 12)
    chart.range = _span([row for row in sweep.rows if row.lead is not None])
    intervals = [{} if row.low is None else {"ci": {"low": row.low, "high": row.high}} for row in sweep.rows]
    chart.add("", [{"value": row.lead, **interval} for row, interval in zip(sweep.rows, intervals, strict=True)])
    svg: str = chart.render(is_unicode=True)
    return svg


def _label(row: SweptValue) -> str:
    return row.value if isinstance(row.value, str) else json.dumps(row.value)


def _ends(row: SweptValue) -> tuple[float, float, float]:
    lead = row.lead or 0.0
    return lead if row.low is None else row.low, lead, lead if row.high is None else row.high


def _span(rows: list[SweptValue]) -> tuple[float, float]:
    least, most = min(_ends(row)[0] for row in rows), max(_ends(row)[2] for row in rows)
    return (least, most) if most > least else (least - 1, most + 1)


def _plot(rows: list[SweptValue]) -> str:
    (least, most), lines = _span(rows), []
    for row in rows:
        low, lead, high = (round((_PLOT_WIDTH - 1) * (end - least) / (most - least)) for end in _ends(row))
        bar = " " * low + "-" * (lead - low) + "o" + "-" * (high - lead)
        lines.append(f"{shorten(printable(_label(row)), 12):>12} |{bar}")
    left, right = f"{least:+z.3g}", f"{most:+z.3g}"
    return "\n".join([*lines, f"{'':12} +{'-' * _PLOT_WIDTH}", f"{'':14}{left}{right:>{_PLOT_WIDTH - len(left)}}"])
