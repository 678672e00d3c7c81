"""Line charts as inline SVG. The page's stylesheet colours them, so that they follow its light or dark theme."""

import re

import pygal
from markupsafe import Markup
from pygal.etree import etree
from pygal.style import Style

from arena.rules.deck import Floats

_COLOURS, _DASHES = 7, 5
"""How many page.css has. They share no factor, so the first 35 lines all differ."""


def line_class(number: int) -> str:
    return f"line-{number} colour-{number % _COLOURS} dash-{number % _DASHES}"


def line_chart(games: Floats, amounts: Floats, label: str) -> Markup:
    """A line for each row. `label` is the chart's text for those who cannot see it."""
    chart = pygal.XY(
        width=440,
        height=290,
        margin=6,
        margin_right=22,
        max_scale=6,
        x_title="games played",
        show_legend=False,
        show_dots=False,
        css=(),
        js=(),
        style=Style(label_font_size=13, major_label_font_size=13, title_font_size=13),
        value_formatter=_short,
        x_value_formatter=_short,
    )
    for xs, ys in zip(games.tolist(), amounts.tolist(), strict=True):
        chart.add("", list(zip(xs, ys, strict=True)))
    svg = chart.render_tree()
    # Left out: a script, a stylesheet and a dated comment, and the layers that the script would use.
    svg[:] = svg.findall("g")
    svg[0][:] = [layer for layer in svg[0] if layer.get("class") in ("plot", "titles")]
    lines = (group for group in svg.iter("g") if group.get("class", "").startswith("series "))
    for number, line in enumerate(lines):
        line.set("class", f"series {line_class(number)}")
    del svg.attrib["id"]
    svg.attrib.update({"class": "chart", "role": "img", "aria-label": label})
    for path in svg.iter("path"):
        path.set("d", re.sub(r"(\.\d)\d+", r"\1", path.get("d")))
    return Markup(etree.tostring(svg, encoding="unicode"))


def _short(amount: float) -> str:
    for size, mark in ((1e12, "T"), (1e9, "G"), (1e6, "M"), (1e3, "k")):
        if abs(amount) >= size:
            return f"{amount / size:.4g}{mark}"
    return f"{amount:z.4g}"
