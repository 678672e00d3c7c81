"""Results as plain HTML tables, which a notebook styles itself."""

from collections.abc import Iterable, Mapping, Sequence
from html import escape

from arena.report.figures import TextTable
from arena.text import printable


def html_tables(tables: Mapping[str, TextTable]) -> str:
    """These classes keep a notebook from reading `$` in a name as the start of a formula."""
    parts = "".join(
        f"<table><caption>{escape(printable(caption))}</caption><thead>{_row('th', table.headers)}</thead>"
        f"<tbody>{''.join(_row('td', row) for row in table.rows)}</tbody></table>"
        for caption, table in tables.items()
    )
    return f'<div class="tex2jax_ignore mathjax_ignore">{parts}</div>'


def record_table(records: Iterable[object], fields: Sequence[str]) -> TextTable:
    """A row for each record, and a column for each of these attributes."""
    rows = [[_cell(getattr(record, field)) for field in fields] for record in records]
    return TextTable([field.replace("_", " ") for field in fields], rows)


def _cell(value: object) -> str:
    return "-" if value is None else f"{value:z.5g}" if isinstance(value, float) else str(value)


def _row(tag: str, cells: Sequence[str]) -> str:
    return f"<tr>{''.join(f'<{tag}>{escape(printable(cell))}</{tag}>' for cell in cells)}</tr>"
