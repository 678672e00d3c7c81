"""Rows as CSV in UTF-8. Text is quoted, and numbers are not."""

import csv
import io
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice

from arena.report.rows import Rows
from arena.text import printable

_ROWS_AT_ONCE = 2000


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
