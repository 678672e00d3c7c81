"""Tables and paragraphs, for a terminal of 80 columns, a spreadsheet, Markdown or a notebook."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from html import escape
from itertools import islice
from typing import Any, NamedTuple

from tabulate import tabulate
from wcwidth import wcswidth, wrap

from arena.language import tr_number
from arena.text import printable

WIDTH = 80
GAP = 2
_LEAST_NAME_WIDTH = 12
_ROWS_AT_ONCE = 2000
# Markup anywhere in a line; what would make a link of a name; and a list's marker at the start.
_MARKUP = re.compile(r"[\\`*_\[\]<>|&~#$@]|:(?=\S)|(?<=www)\.|^[-+]|(?<=\d)[.)](?= )")


class Rows(NamedTuple):
    """Exact values, for programs. `values` may be good for one reading only."""

    columns: tuple[str, ...]
    values: Iterable[tuple[Any, ...]]

    def as_dicts(self) -> list[dict[str, Any]]:
        return [dict(zip(self.columns, row, strict=True)) for row in self.values]


class TextTable(NamedTuple):
    """Rounded text, for people."""

    headers: list[str]
    rows: list[list[str]]
    """Names are as they were given."""


def paragraph(text: str, indent: str = "") -> str:
    return "\n".join(wrap(printable(text), WIDTH, subsequent_indent=indent, break_on_hyphens=False))


def section(title: str, *lines: str) -> str:
    return "\n".join([paragraph(f"== {title} =="), *lines])


def give_or_take(figure: str, error: float, *, digits: int) -> str:
    """An error that would be shown as zero is left out."""
    return f"{figure} ± " + tr_number(error, f",.{digits}f") if round(error, digits) else figure


def grid(headers: Sequence[str], rows: Sequence[Sequence[str]], names: int = 1) -> str:
    """A table of text. Column `names` holds users' text, which is wrapped if the table is too wide."""
    cells = [[printable(cell) for cell in row] for row in rows]
    widths = [max(map(wcswidth, column)) for column in zip(headers, *cells, strict=True)]
    room = max(_LEAST_NAME_WIDTH, WIDTH - sum(widths) + widths[names] - GAP * (len(widths) - 1))
    for row in cells:
        row[names] = "\n".join(_pieces(row[names], room))
    align = ["left" if column == names else "right" for column in range(len(headers))]
    # The headers go in as a row, because tabulate would pad each by two more columns.
    head, *body = tabulate([headers, *cells], tablefmt="plain", colalign=align, disable_numparse=True).split("\n")
    widths[names] = min(widths[names], room)
    return "\n".join([head, (" " * GAP).join("-" * width for width in widths), *body])


def csv_bytes(rows: Rows) -> Iterator[bytes]:
    """In pieces, since the rounds of a run may not fit in memory."""
    yield f"{','.join(rows.columns)}\n".encode()
    values = iter(rows.values)
    while some := list(islice(values, _ROWS_AT_ONCE)):
        text = io.StringIO()
        writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n")
        writer.writerows([cell_text(cell) if type(cell) is str else cell for cell in row] for row in some)
        yield text.getvalue().encode()


@lru_cache(maxsize=4096)
def cell_text(text: str) -> str:
    """A spreadsheet runs a cell that starts like a formula, even a quoted one, unless an apostrophe comes first."""
    line = printable(text)
    return f"'{line}" if line.lstrip().startswith(("=", "+", "-", "@")) else line


def html_tables(tables: Mapping[str, TextTable]) -> str:
    """These classes keep a notebook from reading `$` in a name as the start of a formula."""
    parts = "".join(
        f"<table><caption>{escape(printable(caption))}</caption><thead>{_row('th', table.headers)}</thead>"
        f"<tbody>{''.join(_row('td', row) for row in table.rows)}</tbody></table>"
        for caption, table in tables.items()
    )
    return f'<div class="tex2jax_ignore mathjax_ignore">{parts}</div>'


def ranked_table(table: TextTable) -> str:
    """In Markdown. Each row starts with a rank and a name."""
    return pipe_table(
        table.headers,
        [[rank, escaped(bot), *(f.replace("*", r"\*") for f in figures)] for rank, bot, *figures in table.rows],
    )


def pipe_table(headers: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    """In Markdown, of cells that are already escaped. The second column holds names."""
    align = ["left" if column == 1 else "right" for column in range(len(headers))]
    return tabulate(rows, headers, tablefmt="pipe", colalign=align, disable_numparse=True)


def escaped(text: str) -> str:
    """Users' text, so that Markdown shows it as it is."""
    return _MARKUP.sub(r"\\\g<0>", printable(text))


def _pieces(name: str, width: int) -> Iterator[str]:
    piece = ""
    for character in name:
        if wcswidth(piece + character) > width:
            yield piece
            piece = ""
        piece += character
    yield piece


def _row(tag: str, cells: Sequence[str]) -> str:
    return f"<tr>{''.join(f'<{tag}>{escape(printable(cell))}</{tag}>' for cell in cells)}</tr>"
