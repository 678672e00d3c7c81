"""Paragraphs and tables that fit a terminal of 80 columns."""

from collections.abc import Iterator, Sequence

from tabulate import tabulate
from wcwidth import wcswidth, wrap

from arena.text import printable

WIDTH = 80
GAP = 2
_LEAST_NAME_WIDTH = 12


def paragraph(text: str, indent: str = "") -> str:
    return "\n".join(wrap(printable(text), WIDTH, subsequent_indent=indent, break_on_hyphens=False))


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


def _pieces(name: str, width: int) -> Iterator[str]:
    piece = ""
    for character in name:
        if wcswidth(piece + character) > width:
            yield piece
            piece = ""
        piece += character
    yield piece
